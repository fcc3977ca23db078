// Passes that split vectors and change how wide values are. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerAluToScalar(PassContext& context);
bool LowerBoolToInt32(PassContext& context);
bool LowerDoublePacking(PassContext& context);
bool LowerLoadConstToScalar(PassContext& context);
bool LowerPhisToScalar(PassContext& context);

// What lower_bool_to_int32 and lower_double_packing remove.
bool IsLastingBit(const ir::Shader& shader, ir::InstrId instr);
bool IsWideMove(const ir::Shader& shader, ir::InstrId id);

}  // namespace shrike::passes
