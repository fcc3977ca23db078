// What the readers of GLSL and of assembly share.
#pragma once

#include <algorithm>
#include <string_view>

#include "runtime/base/error.h"

namespace shrike {

// glslang and the assembler would take a zero byte for the end, and drop the rest.
inline void RejectZeroBytes(std::string_view text, size_t first_line) {
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
    Reject("line {}: a zero byte: the file is not UTF-8 text",
           first_line + std::ranges::count(text.substr(0, zero), '\n'));
  }
}

}  // namespace shrike
