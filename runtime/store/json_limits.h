// Holds JSON to the limits before it is parsed, since a parsed value takes many times the bytes of its text.
#pragma once

#include <string_view>

namespace shrike {

// Abandons the enclosing Guard if the text passes a limit. What is malformed is left to the parser.
void CheckJsonLimits(std::string_view text);

}  // namespace shrike
