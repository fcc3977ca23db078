// RelaxedPrecision, which lets another compiler cut 32-bit values to 16 bits. Ours ignores it.
//
// A decorated instruction's result may be cut, and so may its operands if it computes with them. So may whatever is
// loaded from or stored to a decorated variable, parameter or member.
#pragma once

#include "oracle/reference/decoder.h"

namespace shrike::oracle::reference {

bool IsRelaxed(const SpirvModule& module, Id id);

// The registers of `values`, or new ones with what may be left of them. With `whole` false, only the relaxed members of
// structures are cut.
Registers RelaxValue(Decoder& decoder, const SpirvType& type, Registers values, bool whole = true);
// For a phi or a parameter, whose registers are fixed.
void RelaxInPlace(Decoder& decoder, const Instruction& instruction);

// Call these before and after decoding a decorated instruction.
void RelaxOperands(Decoder& decoder, const Instruction& instruction);
void RelaxResult(Decoder& decoder, const Instruction& instruction);

}  // namespace shrike::oracle::reference
