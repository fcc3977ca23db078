// What sanitizers, run-time libraries and other compilers write, brought to a cause that can stand in a signature.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "validate/finding/finding.h"

namespace shrike::validate {

// The report of a sanitizer or of libFuzzer in a log, as a finding without a step.
std::optional<Finding> ReadSanitizerReport(std::string_view log);

// The words of a failed assertion, a panic or an uncaught exception in a log that are the same for every input.
std::optional<std::string> ReadLastWords(std::string_view log);

// The last line of a log that is not blank, cut to a length that suits a message.
std::string_view LastLine(std::string_view log);

// A few words of a complaint, without what varies from input to input.
std::string EssenceOf(std::string_view complaint);

}  // namespace shrike::validate
