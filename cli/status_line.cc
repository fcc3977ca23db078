#include "cli/status_line.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "cli/output.h"

namespace shrike::cli {

constexpr std::string_view kEraseLine = "\r\033[K";

StatusLine::StatusLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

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
