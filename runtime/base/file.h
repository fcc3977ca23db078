// Whole files in and out. Error messages give the cause, and leave the path to the caller.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike {

inline constexpr size_t kMaxFileBytes = size_t{64} << 20;

Result<Bytes> ReadFile(const std::string& path);

// Writes beside `path` and renames, so that a reader never sees half a file. Devices and pipes are written directly.
Result<void> WriteFile(const std::string& path, ByteSpan contents);

// The text of a file as editors save it: a UTF-8 byte-order mark is dropped, and CRLF becomes LF.
std::string DecodeText(ByteSpan bytes);

}  // namespace shrike
