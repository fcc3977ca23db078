// The families of instructions inside blocks, each in the file of its name. A family's function translates an
// instruction at the builder's cursor, or returns false if the opcode is not its own. Phis, calls and branches belong
// to function.cc.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

bool TranslateMemory(Context& context, const Instruction& instruction);
bool TranslateComposite(Context& context, const Instruction& instruction);
bool TranslateArithmetic(Context& context, const Instruction& instruction);
bool TranslateConversion(Context& context, const Instruction& instruction);
bool TranslateMatrix(Context& context, const Instruction& instruction);
bool TranslateImage(Context& context, const Instruction& instruction);
bool TranslateAtomic(Context& context, const Instruction& instruction);
bool TranslateSubgroup(Context& context, const Instruction& instruction);
bool TranslateStage(Context& context, const Instruction& instruction);
bool TranslateDotProduct(Context& context, const Instruction& instruction);
bool TranslateCooperative(Context& context, const Instruction& instruction);
bool TranslateBfloat(Context& context, const Instruction& instruction);
bool TranslateRay(Context& context, const Instruction& instruction);
bool TranslateExtended(Context& context, const Instruction& instruction);

// What one family lends to another.

// `a` where the condition holds and `b` elsewhere, part by part.
const Object& Select(Context& context, ir::Value condition, const Object& a, const Object& b);
// The bits of `value`, lowest component first, in another shape.
ir::Value Bitcast(Context& context, ir::Value value, ir::Shape shape);
// Between the bits of a bfloat16 and a 32-bit float.
ir::Value FromBfloat(const Alu& alu, ir::Value bits);
ir::Value ToBfloat(const Alu& alu, ir::Value x, bool toward_zero = false);
ir::Value AddSaturating(const Alu& alu, ir::Value a, ir::Value b, bool is_signed);
// From the Memory Operands at `position`, if there are any.
ir::Access AccessOf(const Instruction& instruction, uint32_t position);
ir::Value Determinant(Context& context, Id matrix);
const Object& MatrixInverse(Context& context, Id matrix);
// A mask of four words with the bits below the 32-bit `lane` set.
ir::Value LanesBelow(Context& context, ir::Value lane);
// A load, a store or an atomic on the texel that a pointer names. Its operands are those that the op takes.
ir::Value AccessTexel(Context& context, const Pointer& texel, ir::Op op, ir::Value data = {}, ir::Value comparand = {},
                      ir::AtomicOp atomic = {});
// The integer that an acceleration structure was converted from, if it has no descriptor.
std::optional<Id> AddressOfScene(Context& context, Id scene);

// What a terminator does to end the invocation, if it does that.
void TranslateExit(Context& context, const Instruction& terminator);

// An instruction of GLSL.std.450, whose operands start with the first argument.
void TranslateGlsl(Context& context, const Instruction& instruction, uint32_t number);

}  // namespace shrike::spirv
