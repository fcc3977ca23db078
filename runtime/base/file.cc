#include "runtime/base/file.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace shrike {

Result<Bytes> ReadFile(const std::string& path) {
  return Guard([&] {
    std::ifstream stream(path, std::ios::binary);
    Bytes bytes;
    std::array<char, 1 << 16> block;
    while (stream.read(block.data(), block.size()).gcount() > 0) {
      bytes.insert(bytes.end(), block.begin(), block.begin() + stream.gcount());
      if (bytes.size() > kMaxFileBytes) Unsupported("the file is over the limit of {} MiB", kMaxFileBytes >> 20);
    }
    if (!stream.eof()) Reject("cannot read the file: {}", std::strerror(errno));
    return bytes;
  });
}

Result<void> WriteFile(const std::string& path, ByteSpan contents) {
  return Guard([&] {
    std::error_code ignored;
    const bool special = std::filesystem::is_other(path, ignored) || std::filesystem::is_symlink(path, ignored);
    const std::string draft = special ? path : fmt::format("{}.{}.part", path, getpid());
    std::ofstream stream(draft, std::ios::binary);
    stream << AsText(contents);
    stream.close();
    if (stream && (special || std::rename(draft.c_str(), path.c_str()) == 0)) return;
    const std::string cause = std::strerror(errno);
    if (!special) std::filesystem::remove(draft, ignored);
    Reject("cannot write the file: {}", cause);
  });
}

std::string DecodeText(ByteSpan bytes) {
  std::string_view text = AsText(bytes);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) decoded += text[i];
  }
  return decoded;
}

}  // namespace shrike
