// Which instructions of a fragment shader run inside its interlock.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "validate/interface/reach.h"

namespace shrike::validate::interface {

enum class Section : uint8_t { kOutside = 1, kInside = 2, kEither = kOutside | kInside };

// For each instruction of the module, by its index. It is valid for those among `steps`.
std::vector<Section> FindSections(const Module& module, std::span<const Step> steps);

}  // namespace shrike::validate::interface
