// What the readers of GLSL, HLSL and assembly share.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "runtime/base/error.h"
#include "runtime/base/file.h"
#include "runtime/base/limits.h"

namespace shrike {

// glslang and the assembler would take a zero byte for the end, and drop the rest.
inline void RejectZeroBytes(std::string_view text, size_t first_line) {
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
    Reject("line {}: a zero byte: the file is not UTF-8 text",
           first_line + std::ranges::count(text.substr(0, zero), '\n'));
  }
}

// A file that another file names. A pipe or a device is refused, since reading it may never end.
inline Bytes ReadNamedFile(const std::filesystem::path& path, uint64_t most_bytes) {
  std::error_code error;
  if (exists(path, error) && !is_regular_file(path, error)) Reject("it is not a regular file");
  if (const uint64_t size = file_size(path, error); !error) CheckLimit("the file's size in bytes", size, most_bytes);
  return Unwrap(ReadFile(path));
}

}  // namespace shrike
