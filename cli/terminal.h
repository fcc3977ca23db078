// What only a person at a terminal gets: colour, and a line of progress.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include "cli/commands.h"

namespace shrike::cli {

// The word in the colour of the status, if the stream is a terminal and NO_COLOR is unset or empty.
std::string Coloured(std::string_view word, ExitStatus status, std::FILE* stream);

// From now on Ctrl-C and SIGTERM do not end this process. The function says whether one has come.
std::function<bool()> WatchForInterruption();

// A line of progress on standard error, which is rewritten in place. Without a terminal there is none.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { Clear(); }

  bool on_terminal() const { return on_terminal_; }
  void Show(std::string_view text);
  // Makes way for other output.
  void Clear();

 private:
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace shrike::cli
