// SPIR-V instructions, as views of a module's words whose accessors check their bounds.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

namespace shrike::spirv {

using Id = uint32_t;

struct Instruction {
  spv::Op opcode = spv::Op::OpNop;
  // In words from the start of the module.
  uint32_t offset = 0;
  // 0 where the opcode has none.
  Id type = 0;
  Id result = 0;
  // The words after the result.
  std::span<const uint32_t> operands;

  uint32_t size() const { return static_cast<uint32_t>(operands.size()); }
  uint32_t operator[](uint32_t position) const;
  template <typename Enum>
  Enum As(uint32_t position) const {
    return static_cast<Enum>((*this)[position]);
  }
  std::span<const uint32_t> From(uint32_t position) const;
  // A literal of one word or, if `bits` is 64, of two.
  uint64_t Literal(uint32_t position, uint32_t bits) const;
  std::string String(uint32_t position) const;
};

// The instruction being read, which an error message starts with.
struct Place {
  spv::Op opcode = spv::Op::OpNop;
  uint32_t offset = 0;

  void MoveTo(const Instruction& instruction) { *this = {instruction.opcode, instruction.offset}; }
  std::string Describe() const;
};

// Checks the header, and that each result id is in bounds and defined once.
std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words, Place& place);

// The specification's name, or the number if there is none.
std::string NameOf(spv::Op value);
std::string NameOf(spv::BuiltIn value);
std::string NameOf(spv::Capability value);
std::string NameOf(spv::ExecutionMode value);
std::string NameOf(spv::StorageClass value);

}  // namespace shrike::spirv
