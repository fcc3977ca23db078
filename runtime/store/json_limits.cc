#include "runtime/store/json_limits.h"

#include "runtime/base/limits.h"

namespace shrike {

void CheckJsonLimits(std::string_view text) {
  uint32_t depth = 0;
  uint32_t values = 0;
  uint32_t structure = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '[' || letter == '{') CheckLimit("the nesting of the JSON", ++depth, kMaxJsonDepth);
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
    if (letter == ',') CheckLimit("the number of JSON values", ++values, kMaxJsonValues);
    if (letter == '[' || letter == '{' || letter == '"')
      CheckLimit("the number of JSON lists, objects and strings", ++structure, kMaxJsonStructure);
    if (letter != '"') continue;
    for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  }
}

}  // namespace shrike
