// A look at GLSL or HLSL before it is preprocessed. It knows comments and continued lines, but no macro or #if.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shrike {

// As in `#include "a.glsl"`, whose name is `include`.
struct Directive {
  // The offsets of its # and of its line's end.
  size_t begin = 0;
  size_t end = 0;
  std::string name;
  // Without comments, and without blanks around it.
  std::string argument;
};

// Spaces take the place of each comment and each line's continuation, so offsets stay true.
std::string WithoutComments(std::string_view text);

std::vector<Directive> FindDirectives(std::string_view text);

}  // namespace shrike
