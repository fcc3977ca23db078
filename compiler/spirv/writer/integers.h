// Integer ops, with the IR's result for every operand. All terms are unsigned or Boolean.
#pragma once

#include <span>

#include "compiler/spirv/writer/code.h"

namespace shrike::spirv::writer {

Term WriteIntegerOp(Module& module, Code& code, ir::Op op, Form result, std::span<const Term> operands);
// bit_count, find_lsb, ufind_msb or ifind_msb.
Term CountBits(Code& code, ir::Op op, const Term& value);

}  // namespace shrike::spirv::writer
