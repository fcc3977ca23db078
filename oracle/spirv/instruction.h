// The words of a SPIR-V module, cut into instructions.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/limits.h"

namespace shrike::oracle {

using Id = uint32_t;

struct Instruction {
  spv::Op op = spv::Op::OpNop;
  Id type = 0;    // 0 if the instruction has none.
  Id result = 0;  // Likewise.
  // The words after the result type and id.
  std::span<const uint32_t> operands;
  // The index of the instruction's first word in the module.
  uint32_t position = 0;

  // These Reject an instruction that is too short.
  uint32_t operator[](size_t index) const;
  std::span<const uint32_t> From(size_t index) const;
  std::string StringAt(size_t index) const;

  // "OpLoad at word 120".
  std::string Describe() const;
};

std::string_view NameOf(spv::Capability capability);
std::string_view NameOf(spv::BuiltIn built_in);
std::string_view NameOf(spv::StorageClass storage);

// The instructions point into `words`. Rejects a malformed header or stream.
std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words);

}  // namespace shrike::oracle
