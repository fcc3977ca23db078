// Any command that turns one SPIR-V file into another.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/bytes.h"

namespace shrike::validate {

inline constexpr std::string_view kToolStage = "tool";

// The command, with these for its {in} and {out}. They must need no quoting.
std::string FillInCommand(std::string command, std::string_view in, std::string_view out);

// What the command wrote. Its crash or hang is thrown as Found. If it exits with an error, the enclosing Guard is
// abandoned as unsupported; if it cannot start, or succeeds and writes nothing, as invalid.
Bytes RunTool(const std::string& command, std::span<const uint32_t> words, double seconds);

// Tries the command on an empty shader. One that cannot serve abandons the enclosing Guard; a crash is left for later.
void RequireUsableTool(const std::string& command, double seconds);

}  // namespace shrike::validate
