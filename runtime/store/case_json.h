// The stored form of a case: one self-contained JSON object, which every later release reads.
//
// Its members are named after those of Case, with "version" before them. What is absent in the case is left out.
// Stages, formats and the other enumerations are names, and each memory is a string of hexadecimal bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike {

inline constexpr uint32_t kCaseVersion = 1;

// On one line. Equal cases give equal text.
std::string WriteCase(const Case& launch);

// Takes any text, and gives only cases that pass CheckCase. A later version than ours is unsupported.
Result<Case> ReadCase(std::string_view text);

// The member "state" alone. Only a case can show whether it is valid.
Result<SharedState> ReadState(std::string_view text);

}  // namespace shrike
