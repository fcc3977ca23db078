// Any fuzzing input, as text for a person.
#pragma once

#include <string>

#include "runtime/base/bytes.h"
#include "validate/finding/fields.h"

namespace shrike::fuzz {

struct Listing {
  std::string program;
  // Of a case file: what it goes through.
  std::string subjects = {};

  SHRIKE_FIELDS(program, subjects)
};

// It parses the input, and so may crash on one that shows a parser's bug.
Listing ListInput(ByteSpan input);

// Text as it is, and anything else in hexadecimal.
std::string ListBytes(ByteSpan input);

}  // namespace shrike::fuzz
