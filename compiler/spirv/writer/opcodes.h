// The one SPIR-V instruction that is nearest to an ALU op. It may be undefined for some operands.
#pragma once

#include "compiler/spirv/writer/code.h"

namespace shrike::spirv::writer {

// `form` is the result's. The op must have such an instruction, and the operands their right kinds.
Term EmitPlainly(Code& code, ir::Op op, Form form, const Operands& operands);

}  // namespace shrike::spirv::writer
