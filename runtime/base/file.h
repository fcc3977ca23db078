// Whole files in and out. Error messages give the cause, and leave the path to the caller.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike {

Result<Bytes> ReadFile(const std::string& path);

// Writes a draft beside the file and renames it, so the file holds either what it held or all of `contents`. Symbolic
// links are followed, and permissions kept. Devices, pipes and open descriptors (/dev/stdout) are appended to instead.
Result<void> WriteFile(const std::string& path, ByteSpan contents);

// The text of a file as editors save it, in UTF-8 with LF. A byte-order mark is dropped, UTF-16 that has one is
// converted, and CRLF and a lone CR become LF.
std::string DecodeText(ByteSpan bytes);

}  // namespace shrike
