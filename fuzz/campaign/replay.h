#pragma once

#include <filesystem>
#include <optional>

#include "runtime/base/bytes.h"
#include "validate/finding/finding.h"

namespace shrike::fuzz {

// Runs an input through those of the sanitized fuzzers in a folder that could take it. A memory error may show only
// there.
std::optional<validate::Finding> ReplaySanitized(const std::filesystem::path& fuzzers, ByteSpan input);

}  // namespace shrike::fuzz
