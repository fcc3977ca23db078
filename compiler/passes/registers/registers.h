// Passes into and out of register form, and those that prepare for it. registry.cc says what each does.
#pragma once

#include <cstdint>

#include "compiler/ir/builder.h"
#include "compiler/passes/context.h"

namespace shrike::passes {

bool AnalyzeBooleanResolves(PassContext& context);
bool DuplicateIntrinsics(PassContext& context);
bool FromSsa(PassContext& context);
bool LowerLocalsToRegs(PassContext& context);
bool LowerRegsToSsa(PassContext& context);
bool LowerToSourceMods(PassContext& context);
bool LowerVecToMovs(PassContext& context);
bool MoveVecSrcUsesToDest(PassContext& context);

// The modifiers that a back end takes from lower_to_source_mods. A negation or an absolute value is a source modifier
// if its one use is in the same block, as an operand that hardware can modify in that way.
bool IsSourceModifier(const ir::Shader& shader, ir::InstrId instr);
// An fsat is a result modifier if it alone takes all of the float arithmetic right before it, unswizzled.
bool IsResultModifier(const ir::Shader& shader, ir::InstrId instr);

// Puts declarations at the top of the entry point, in the order in which they are asked for.
class RegisterDeclarer {
 public:
  explicit RegisterDeclarer(ir::Shader& shader) : shader_(shader) {}

  ir::Value Declare(ir::TypeId type);
  ir::Value Declare(ir::Shape shape) { return Declare(shader_.types.Holding(shape)); }

 private:
  ir::Shader& shader_;
  ir::Value last_;
};

// A register, or the element `index` + `base` of an array of them.
struct RegisterPlace {
  ir::Value reg;
  ir::Value index = {};
  uint32_t base = 0;
};

// What a load_reg or a store_reg accesses.
RegisterPlace RegisterPlaceOf(const ir::Shader& shader, ir::InstrId access);
ir::Value BuildLoadReg(ir::Builder& builder, RegisterPlace place);
void BuildStoreReg(ir::Builder& builder, RegisterPlace place, ir::Operand value, uint32_t keep = 0);

// Builds the ALU instruction that made `picked` again, so that it gives just those components.
ir::Value BuildSwizzledAlu(ir::Builder& builder, ir::Operand picked);

// Whether no instruction but `user` takes the value.
bool IsUsedOnlyBy(const ir::Shader& shader, ir::Value value, ir::InstrId user);

}  // namespace shrike::passes
