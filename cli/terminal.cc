#include "cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/output.h"

namespace shrike::cli {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool TakesEscapes(std::FILE* stream) { return isatty(fileno(stream)) != 0 && Variable("TERM") != "dumb"; }

}  // namespace

std::string Coloured(std::string_view word, ExitStatus status, std::FILE* stream) {
  if (!TakesEscapes(stream) || !Variable("NO_COLOR").empty()) return std::string(word);
  constexpr int kRed = 31;
  constexpr int kGreen = 32;
  constexpr int kYellow = 33;
  const int colour = status == ExitStatus::kSuccess ? kGreen : status == ExitStatus::kFailure ? kRed : kYellow;
  return fmt::format("\033[{}m{}\033[0m", colour, word);
}

void ShowProgress(std::string_view text) {
  if (TakesEscapes(stderr)) Write(stderr, fmt::format("\r\033[K{}", text));
}

}  // namespace shrike::cli
