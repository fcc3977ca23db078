#include "runtime/base/file.h"

#include <iconv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

namespace shrike {
namespace {

namespace fs = std::filesystem;

// The file that `path` leads to, which need not exist. None if a rename must not replace it: it is no regular file, or
// is named through a descriptor, whose holder would be left with the old one.
std::optional<fs::path> ReplaceableFile(fs::path path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return std::nullopt;
  while (fs::is_symlink(path, error)) {
    if (fs::canonical(path.parent_path(), error).native().starts_with("/proc/")) return std::nullopt;
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

bool Put(const fs::path& path, ByteSpan contents, std::ios::openmode mode) {
  std::ofstream stream(path, std::ios::binary | mode);
  stream << AsText(contents);
  stream.close();
  return stream.good();
}

bool Replace(const fs::path& file, ByteSpan contents) {
  const fs::path draft = file.parent_path() / fmt::format(".shrike-{}.part", gettid());
  std::error_code ignored;
  if (Put(draft, contents, std::ios::trunc)) {
    if (const fs::file_status old = fs::status(file, ignored); fs::exists(old))
      fs::permissions(draft, old.permissions(), ignored);
    if (std::rename(draft.c_str(), file.c_str()) == 0) return true;
  }
  const int cause = errno;
  fs::remove(draft, ignored);
  errno = cause;
  return false;
}

// Stops at what is not UTF-16, and leaves a zero byte there, which every reader rejects with its line.
std::string FromUtf16(std::string_view text) {
  std::string converted(2 * text.size(), '\0');
  char* from = const_cast<char*>(text.data());
  char* to = converted.data();
  size_t unread = text.size();
  size_t room = converted.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  converted.resize(converted.size() - room + (unread == 0 ? 0 : 1));
  return converted;
}

std::string WithLineFeeds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t end = 0; (end = text.find('\r')) != std::string_view::npos;) {
    result.append(text.substr(0, end)) += '\n';
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  result += text;
  return result;
}

}  // namespace

Result<Bytes> ReadFile(const std::string& path) {
  return Guard([&] {
    std::ifstream stream(path, std::ios::binary);
    Bytes bytes;
    std::array<char, 1 << 16> block;
    while (stream.read(block.data(), block.size()).gcount() > 0) {
      if (bytes.size() + stream.gcount() > kMaxFileBytes)
        Unsupported("the file is over the limit of {} MiB", kMaxFileBytes >> 20);
      bytes.insert(bytes.end(), block.begin(), block.begin() + stream.gcount());
    }
    if (!stream.eof()) Reject("cannot read the file: {}", std::strerror(errno));
    return bytes;
  });
}

Result<void> WriteFile(const std::string& path, ByteSpan contents) {
  return Guard([&] {
    const std::optional<fs::path> file = ReplaceableFile(path);
    const bool written = file ? Replace(*file, contents) : Put(path, contents, std::ios::app);
    if (!written) Reject("cannot write the file: {}", std::strerror(errno));
  });
}

std::string DecodeText(ByteSpan bytes) {
  const std::string_view text = AsText(bytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return WithLineFeeds(FromUtf16(text));
  return WithLineFeeds(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

}  // namespace shrike
