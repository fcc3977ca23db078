// A SPIR-V module as a list of instructions to edit.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace shrike::fuzz {

struct EditableInstr {
  spv::Op op = spv::Op::OpNop;
  // 0 if the instruction has none.
  uint32_t type = 0;
  uint32_t result = 0;
  std::vector<uint32_t> operands = {};
  // The positions of the operands that are ids.
  std::vector<uint32_t> id_positions = {};

  void AppendTo(std::vector<uint32_t>& words) const;
};

struct EditableModule {
  uint32_t version = 0;
  uint32_t bound = 0;
  std::vector<EditableInstr> instrs;

  // Nothing if the words do not follow SPIR-V's grammar. They need not be a valid module.
  static std::optional<EditableModule> Parse(std::span<const uint32_t> words);
  std::vector<uint32_t> Words() const;

  uint32_t NewId() { return bound++; }
  // The instruction with this result, or null.
  const EditableInstr* Definition(uint32_t id) const;
};

}  // namespace shrike::fuzz
