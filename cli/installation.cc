#include "cli/installation.h"

#include <fmt/format.h>

#include <cstdlib>

namespace shrike::cli {
namespace {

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

std::string DescribeVersion(std::span<const validate::Subject* const> rows) {
  std::string text = fmt::format("shrike {}", kRelease);
  for (const validate::Subject* row : rows) text += row->version != nullptr ? '\n' + row->version() : "";
  return text;
}

}  // namespace shrike::cli
