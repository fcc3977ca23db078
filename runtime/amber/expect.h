// Judges a script's expectations, by Amber's rules.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "runtime/amber/script.h"

namespace shrike::amber {

// Each returns the place and the values if the expectation fails, and rejects one that does not fit its buffers.
std::optional<std::string> Judge(const ExpectValues& expect, std::span<const Buffer> buffers);
std::optional<std::string> Judge(const ExpectPixels& expect, std::span<const Buffer> buffers);
std::optional<std::string> Judge(const ExpectBuffers& expect, std::span<const Buffer> buffers);

}  // namespace shrike::amber
