// Reading the inputs that a command names, of which one may be standard input.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::cli {

// As the path of an input or an output.
inline constexpr std::string_view kStandardStream = "-";

// Puts a copy of standard input in its place, which each process can then read whole, as often as it likes.
void KeepStandardInput();

Result<Bytes> ReadInput(const std::string& path);

// A name whose extension tells the kind of input: the path, or for "-" `stdin_name`, or else one that fits the
// contents.
Result<std::string_view> KindName(std::string_view path, ByteSpan contents, std::string_view stdin_name);

}  // namespace shrike::cli
