// Mutations that suit any text format, since they keep its words whole.
#pragma once

#include <string>
#include <string_view>

#include "fuzz/targets/target.h"

namespace shrike::fuzz {

// Copies, replaces or removes a word or a line, puts an edge value in place of a number, or changes a few bytes. Words
// lie between `separators`.
std::string EditText(std::string_view text, std::string_view separators, Random& random,
                     const ByteMutator& mutate_bytes);

}  // namespace shrike::fuzz
