// The rows of opcodes.inc as constants, for this folder's own hot paths and derived tables. Others call Info.
#pragma once

#include <cstddef>

#include "compiler/isa/opcode.h"

namespace shrike::isa {

inline constexpr OpcodeInfo kRows[] = {
#define SHRIKE_OPCODE(enumerator, name, encoding, number, dst, a, b, c, traits) \
  {Opcode::enumerator, name, Encoding::k##encoding, number, Type::k##dst, {Type::k##a, Type::k##b, Type::k##c}, traits},
#include "compiler/isa/opcodes.inc"
#undef SHRIKE_OPCODE
};

constexpr const OpcodeInfo& RowOf(Opcode opcode) { return kRows[static_cast<size_t>(opcode)]; }

}  // namespace shrike::isa
