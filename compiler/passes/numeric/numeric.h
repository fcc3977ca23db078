// Lowerings of arithmetic that hardware lacks. registry.cc says what each does.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/shader.h"
#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerIdiv(PassContext& context);
bool LowerInt64(PassContext& context);
bool LowerBitSize(PassContext& context);
bool LowerSubgroups(PassContext& context);

// What each of those removes.
using InstrPredicate = bool (*)(const ir::Shader& shader, ir::InstrId instr);
bool IsDivision(const ir::Shader& shader, ir::InstrId instr);
bool IsInt64Arithmetic(const ir::Shader& shader, ir::InstrId instr);
bool IsNarrowArithmetic(const ir::Shader& shader, ir::InstrId instr);
bool IsReduction(const ir::Shader& shader, ir::InstrId instr);

// Replaces each instruction that `matches` with what `expand` builds before it, and so on for those that `expand`
// makes. Their float arithmetic is marked exact.
bool ExpandAll(ir::Shader& shader, InstrPredicate matches, ir::Value (*expand)(ir::Builder& b, ir::InstrId instr));

}  // namespace shrike::passes
