// Any fuzzing input, as text for a person.
#pragma once

#include <string>

#include "runtime/base/bytes.h"

namespace shrike::fuzz {

struct Listing {
  std::string program;
  // Of a case file: its passes and back end, or the other compilers.
  std::string recipe = {};
};

// It parses the input, and so may crash on one that shows a parser's bug.
Listing ListInput(ByteSpan input);

// Text as it is, and anything else in hexadecimal.
std::string ListBytes(ByteSpan input);

}  // namespace shrike::fuzz
