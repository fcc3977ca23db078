// Facts about opcodes that the reference interpreter and the Vulkan engine both need.
#pragma once

#include <cstddef>
#include <optional>

#include "oracle/spirv/instruction.h"

namespace shrike::oracle {

bool IsSubgroupOperation(spv::Op op);

// The index of the mask of image operands, if the instruction may have one.
std::optional<size_t> ImageOperandsAt(spv::Op op);

}  // namespace shrike::oracle
