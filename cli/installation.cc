#include "cli/installation.h"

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

}  // namespace shrike::cli
