// A line of progress on standard error, which is rewritten in place. Without a terminal there is none.
#pragma once

#include <string_view>

namespace shrike::cli {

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
