#include "cli/installation.h"

#include <fmt/format.h>

#include <cstdlib>

#include "validate/others/spirv_cross.h"
#include "validate/others/spirv_opt.h"

namespace shrike::cli {
namespace {

constexpr std::string_view kRelease = "0.1.0";

std::filesystem::path Locate(const char* variable, const char* under_prefix) {
  if (const char* value = std::getenv(variable)) return value;
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / under_prefix;
}

}  // namespace

std::filesystem::path FuzzersFolder() { return Locate("SHRIKE_FUZZERS", "libexec/shrike"); }
std::filesystem::path CorpusFolder() { return Locate("SHRIKE_CORPUS", "share/shrike/corpus"); }

void UseInstalledSymbolizer() {
  const std::filesystem::path symbolizer = FuzzersFolder() / "llvm-symbolizer";
  if (std::error_code absent; exists(symbolizer, absent)) setenv("ASAN_SYMBOLIZER_PATH", symbolizer.c_str(), 0);
}

std::string DescribeVersion() {
  return fmt::format("shrike {}\n{}\n{}", kRelease, validate::SpirvOptVersion(), validate::SpirvCrossVersion());
}

}  // namespace shrike::cli
