// Reading the inputs that a command names, of which one may be standard input.
#pragma once

#include <string>
#include <string_view>

#include "fuzz/triage/replay.h"

namespace shrike::cli {

// As the path of an input or an output.
inline constexpr std::string_view kStandardStream = "-";

// Puts a copy of standard input in its place, which each process can then read whole, as often as it likes.
void KeepStandardInput();

// The name of standard input is `stdin_name`, or else one that fits the contents. A failure abandons the enclosing
// Guard.
fuzz::NamedInput ReadInput(const std::string& path, const std::string& stdin_name);

}  // namespace shrike::cli
