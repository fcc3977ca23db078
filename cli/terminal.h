// What only a person at a terminal gets: colour, and a line of progress.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "cli/commands.h"

namespace shrike::cli {

// The word in the colour of the status, if the stream is a terminal and NO_COLOR is unset or empty.
std::string Coloured(std::string_view word, ExitStatus status, std::FILE* stream);

// Replaces the line of progress on standard error, if that is a terminal. Empty text clears it, as it must be before
// other output.
void ShowProgress(std::string_view text);

}  // namespace shrike::cli
