#include "cli/input.h"

#include <unistd.h>

#include "runtime/base/file.h"
#include "validate/isolate/process.h"
#include "validate/job/load.h"

namespace shrike::cli {
namespace {

constexpr const char* kStandardInput = "/dev/stdin";

// Binary forms, IR and case files need no extension.
std::string_view NameByContents(ByteSpan contents) {
  const std::string text = DecodeText(contents);
  if (text.starts_with("#!amber") || text.contains("\n[test]")) return "-.amber";
  if (validate::LooksLikeSpirv(contents) || validate::LooksLikeIr(contents)) return kStandardStream;
  if (text.contains("#version")) return "-.glsl";
  return text.contains("OpMemoryModel") ? "-.spvasm" : kStandardStream;
}

}  // namespace

void KeepStandardInput() {
  // One byte past the limit is enough for ReadFile to refuse the copy.
  std::string text;
  std::array<char, 1 << 16> block;
  while (text.size() <= kMaxFileBytes && std::feof(stdin) == 0 && std::ferror(stdin) == 0)
    text.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
  const validate::SharedFile copy;
  copy.Replace(text);
  dup2(copy.get(), STDIN_FILENO);
}

fuzz::NamedInput ReadInput(const std::string& path, const std::string& stdin_name) {
  if (path != kStandardStream) return fuzz::ReadNamedInput(path);
  Bytes contents = Unwrap(ReadFile(kStandardInput));
  return {stdin_name.empty() ? std::string(NameByContents(contents)) : stdin_name, std::move(contents)};
}

}  // namespace shrike::cli
