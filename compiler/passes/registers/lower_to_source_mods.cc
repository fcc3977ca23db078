// For hardware that negates an operand, takes its absolute value and saturates a result for free. The IR has no fields
// for these, so the pass leaves them as instructions, in the forms that IsSourceModifier and IsResultModifier accept.
// A chain of them becomes at most a negation of an absolute value, of which each use gets its own copy, and a
// subtraction becomes the sum of a negation. Floats and integers have different modifiers, which never mix.
#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

// Longer chains are left to opt_algebraic, which keeps the pass linear.
constexpr int kMaxModifierChain = 8;

struct SignOps {
  Op negate;
  Op absolute;
};

// Those that an operand can take.
std::optional<SignOps> SignOpsOf(const ir::Instr& user, uint32_t position) {
  using enum Op;
  constexpr std::array kSignedOps = {kIadd, kIsub, kImul, kImin, kImax, kIneg,  kIabs,
                                     kIeq,  kIne,  kIlt,  kIge,  kI2f,  kI2fRtz};
  if (user.kind() != ir::OpKind::kAlu) return std::nullopt;
  if (user.info().srcs[position].is_float()) return SignOps{kFneg, kFabs};
  if (std::ranges::count(kSignedOps, user.op) != 0) return SignOps{kIneg, kIabs};
  return std::nullopt;
}

bool IsSignOp(Op op) { return op == Op::kFneg || op == Op::kFabs || op == Op::kIneg || op == Op::kIabs; }

struct ModifiedSource {
  ir::Operand operand;
  bool negate = false;
  bool absolute = false;
  // How many sign ops were passed, and whether all of them are modifiers already.
  int passed = 0;
  bool folds = true;
};

// Goes inward from the use, so a negation inside an absolute value counts for nothing.
ModifiedSource ChaseModifiers(const ir::Shader& shader, ir::Operand operand, SignOps ops) {
  ModifiedSource chased = {operand};
  for (int i = 0; i < kMaxModifierChain; ++i) {
    const InstrId instr = operand.value;
    const Op op = shader[instr].op;
    if (op != ops.negate && op != ops.absolute && op != Op::kMov) break;
    operand = SourceOf(shader, operand, 0);
    if (op == Op::kMov) continue;
    chased.operand = operand;
    chased.negate ^= op == ops.negate && !chased.absolute;
    chased.absolute |= op == ops.absolute;
    chased.folds &= IsSourceModifier(shader, instr);
    ++chased.passed;
  }
  return chased;
}

bool GatherModifiers(ir::Shader& shader, InstrId alu, uint32_t position) {
  const std::optional<SignOps> ops = SignOpsOf(shader[alu], position);
  if (!ops) return false;
  const ir::Src& src = shader.src(alu, position);
  auto [operand, negate, absolute, passed, folds] =
      ChaseModifiers(shader, {src.value, src.swizzle, shader.shape(alu).components}, *ops);
  if (Op& op = shader[alu].op; position == 1 && (op == Op::kFsub || op == Op::kIsub)) {
    op = op == Op::kFsub ? Op::kFadd : Op::kIadd;
    negate = !negate;
  } else if (folds && passed == negate + absolute) {
    return false;
  }
  ir::Builder builder = ir::Builder::Replacing(shader, alu);
  if (absolute) operand = builder.Alu(ops->absolute, {&operand, 1});
  if (negate) operand = builder.Alu(ops->negate, {&operand, 1});
  shader.SetSrc(alu, position, operand.value, operand.swizzle);
  return true;
}

// Whether the instruction is an fsat that could be a result modifier, were it in the right place.
bool SaturatesOwnArithmetic(const ir::Shader& shader, InstrId instr) {
  if (shader[instr].op != Op::kFsat) return false;
  const ir::Value value = shader.operand(instr, 0);
  const ir::Instr& producer = shader[value];
  return producer.kind() == ir::OpKind::kAlu && producer.info().result.is_float() && !IsSignOp(producer.op) &&
         producer.block == shader[instr].block && shader.has_one_use(value);
}

bool JoinSaturation(ir::Shader& shader, InstrId fsat) {
  if (!SaturatesOwnArithmetic(shader, fsat) || IsResultModifier(shader, fsat)) return false;
  const ir::Src& src = shader.src(fsat, 0);
  const ir::Value producer = src.value;
  ir::Builder builder = ir::Builder::Replacing(shader, producer);
  builder.cursor = Before(shader, fsat);
  shader.SetSrc(fsat, 0, BuildSwizzledAlu(builder, {producer, src.swizzle, shader.shape(fsat).components}));
  shader.Erase(producer);
  return true;
}

}  // namespace

bool IsSourceModifier(const ir::Shader& shader, InstrId instr) {
  if (!IsSignOp(shader[instr].op) || !shader.has_one_use(instr)) return false;
  const ir::SrcId use = shader[instr].first_use;
  const ir::Instr& user = shader[shader[use].user];
  const std::optional<SignOps> ops = SignOpsOf(user, use.index - user.first_src.index);
  return ops && user.block == shader[instr].block &&
         (shader[instr].op == ops->negate || shader[instr].op == ops->absolute);
}

bool IsResultModifier(const ir::Shader& shader, InstrId instr) {
  if (!SaturatesOwnArithmetic(shader, instr)) return false;
  const ir::Src& src = shader.src(instr, 0);
  const ir::Shape shape = shader.shape(instr);
  return shader[instr].previous == src.value && shader.shape(src.value) == shape &&
         std::equal(src.swizzle.begin(), src.swizzle.begin() + shape.components, ir::kIdentitySwizzle.begin());
}

bool LowerToSourceMods(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const InstrId instr : AllInstrs(shader)) {
    if (IsSignOp(shader[instr].op)) continue;
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) changed |= GatherModifiers(shader, instr, i);
    changed |= JoinSaturation(shader, instr);
  }
  if (!changed) return false;
  const std::vector<InstrId> instrs = AllInstrs(shader);
  for (const InstrId instr : std::views::reverse(instrs)) {
    if ((IsSignOp(shader[instr].op) || shader[instr].op == Op::kMov) && !shader.has_uses(instr)) shader.Erase(instr);
  }
  return true;
}

}  // namespace shrike::passes
