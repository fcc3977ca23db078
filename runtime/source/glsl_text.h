// Reading what glslang prints: its log, and preprocessed source.
#pragma once

#include <string>
#include <string_view>

namespace shrike {

// How glslang knows the shader's own text. A place in it reads "line 7", and one in an included file "common.glsl:7".
struct OwnText {
  // As in its #line directive. Empty if it has none.
  std::string name;
  size_t first_line = 1;
};

// Abandons the enclosing Guard with all of the log's errors, and then its warnings, one a line.
[[noreturn]] void RejectWithLog(std::string_view log, const OwnText& own);

// Abandons the enclosing Guard if preprocessed source is past a limit.
void CheckExpandedSource(std::string_view text, const OwnText& own);

}  // namespace shrike
