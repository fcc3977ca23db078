#include "cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "cli/output.h"

namespace shrike::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";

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

std::function<bool()> WatchForInterruption() {
  // A signal handler has nowhere else to leave word.
  static volatile std::sig_atomic_t interrupted = 0;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
  return [] { return interrupted != 0; };
}

StatusLine::StatusLine() : on_terminal_(TakesEscapes(stderr)) {}

void StatusLine::Show(std::string_view text) {
  if (!on_terminal_) return;
  // A line that wraps could not be erased.
  if (winsize size = {}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0)
    text = text.substr(0, size.ws_col - 1);
  Write(stderr, fmt::format("{}{}", kEraseLine, text));
  shown_ = true;
}

void StatusLine::Clear() {
  if (std::exchange(shown_, false)) Write(stderr, kEraseLine);
}

}  // namespace shrike::cli
