// Texts and reports as one string, which a child process can return to its parent.
#pragma once

#include <string>
#include <string_view>

#include "validate/pipeline/report.h"

namespace shrike::fuzz {

// What these give may be joined, and taken off the front in the same order. A report leaves its counts behind.
std::string PackText(std::string_view text);
std::string PackReport(const validate::Report& report);

std::string TakeText(std::string_view& packed);
validate::Report TakeReport(std::string_view& packed);

}  // namespace shrike::fuzz
