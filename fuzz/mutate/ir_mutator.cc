#include "fuzz/mutate/ir_mutator.h"

#include <algorithm>
#include <array>
#include <vector>

#include "compiler/analysis/repair_ssa.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/mutate/generator.h"
#include "fuzz/mutate/value_pool.h"

namespace shrike::fuzz {
namespace {

using ir::Builder;
using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::OpKind;
using ir::Shader;
using ir::SrcId;
using ir::Value;

// A mutation gets a random instruction, and returns false if it does not apply there.
using Mutation = bool (*)(Shader& shader, InstrId instr, Random& random);

// A source that is plain data, rather than a place, a handle or a lane.
SrcId DataSrc(const Shader& shader, InstrId id, Random& random) {
  const ir::Instr& instr = shader[id];
  if (instr.num_srcs == 0) return {};
  const bool stores = instr.op == Op::kStoreDeref || instr.op == Op::kStore || instr.op == Op::kStoreReg;
  if (!stores && instr.kind() != OpKind::kAlu && instr.op != Op::kPhi && instr.op != Op::kCondition) return {};
  const SrcId src = instr.src_id(stores ? instr.num_srcs - 1 : random.Below(instr.num_srcs));
  return IsOpaque(shader, shader[src].value) ? SrcId{} : src;
}

bool IsMovable(const Shader& shader, InstrId instr) {
  return shader[instr].op != Op::kPhi && shader[instr].op != Op::kCondition && shader[instr].op != Op::kDeclReg;
}

// Feeds a source from new code, or with size 0 from another value.
bool Rewire(Shader& shader, InstrId instr, Random& random) {
  const SrcId src = DataSrc(shader, instr, random);
  if (!src) return false;
  Builder b(shader, BeforeUse(shader, src));
  const ir::Shape shape = shader.shape(shader[src].value);
  Value value;
  if (shader[instr].info().srcs[0].is_float()) {
    ValuePool pool(b, random);
    pool.AddDominating();
    value = b.Materialize(pool.Float(shape));
    if (shape.bits >= 16 && random.OneIn(2))
      value = b.Alu(random.Pick({Op::kFadd, Op::kFmul, Op::kFmax}), {{value, shader[src].value}});
  } else {
    value = GenerateCode(b, random, random.Pick({0, 1, 3, 8}), shape);
    if (!random.OneIn(3)) value = b.Ixor(value, shader[src].value);
  }
  shader.SetValue(src, value);
  return true;
}

bool SameTypes(const ir::OperandType& a, const ir::OperandType& b) {
  return a.kind == b.kind && (a.sizes & b.sizes) != 0 && a.fixed_size() == b.fixed_size() &&
         a.components == b.components && a.resized == b.resized;
}

bool ChangeOp(Shader& shader, InstrId instr, Random& random) {
  const ir::OpInfo& old = shader[instr].info();
  if (old.kind != OpKind::kAlu) return false;
  std::vector<Op> candidates;
  for (const ir::OpInfo& info : ir::AllOps()) {
    if (info.kind == OpKind::kAlu && info.op != old.op && info.num_srcs == old.num_srcs &&
        SameTypes(info.result, old.result) &&
        std::equal(info.srcs.begin(), info.srcs.begin() + info.num_srcs, old.srcs.begin(), SameTypes)) {
      candidates.push_back(info.op);
    }
  }
  if (candidates.empty()) return false;
  shader[instr].op = random.Pick(candidates);
  return true;
}

bool UseConstant(Shader& shader, InstrId instr, Random& random) {
  const SrcId src = DataSrc(shader, instr, random);
  if (!src) return false;
  const ir::Shape shape = shader.shape(shader[src].value);
  const bool floating = shader[instr].info().srcs[0].is_float() && shape.bits >= 16;
  ir::Constant constant;
  constant.fill(floating ? EdgeFloat(random, shape.bits) : EdgeInteger(random, shape.bits));
  shader.SetValue(src, Builder(shader, BeforeUse(shader, src)).Const(shape, constant));
  return true;
}

bool ChangeSwizzle(Shader& shader, InstrId instr, Random& random) {
  const SrcId src = DataSrc(shader, instr, random);
  if (!src || shader[instr].kind() != OpKind::kAlu || shader.shape(shader[src].value).components == 1) return false;
  for (uint8_t& component : shader[src].swizzle) component = random.Below(shader.shape(shader[src].value).components);
  return true;
}

bool ToggleExact(Shader& shader, InstrId instr, Random&) {
  if (shader[instr].kind() != OpKind::kAlu || !shader[instr].info().result.is_float()) return false;
  shader[instr].attrs.exact = !shader[instr].attrs.exact;
  return true;
}

// Makes phis depend on each other, which is where copies must be parallel.
bool CrossPhis(Shader& shader, InstrId instr, Random& random) {
  if (shader[instr].op != Op::kPhi || shader[instr].num_srcs < 2 || shader[shader[instr].block].previous) return false;
  const Value other = random.Pick(Phis(shader, shader[instr].block));
  if (shader.shape(other) != shader.shape(instr)) return false;
  const NodeId latch = Predecessors(shader, shader[instr].block).back();
  shader.SetSrc(instr, shader.PhiPosition(instr, latch), other);
  if (random.OneIn(2)) shader.SetSrc(other, shader.PhiPosition(other, latch), instr);
  return true;
}

Value NewCondition(Builder& b, Random& random) { return GenerateCode(b, random, 0, {1, 1}); }

// Puts a few instructions into an if, or into a loop that runs once.
bool Wrap(Shader& shader, InstrId instr, Random& random) {
  if (!IsMovable(shader, instr) || shader[instr].kind() == OpKind::kJump) return false;
  InstrId end = shader[instr].next;
  bool has_results = shader.has_uses(instr);
  for (; end && shader[end].kind() != OpKind::kJump && !random.OneIn(6); end = shader[end].next)
    has_results |= shader.has_uses(end);
  Builder b(shader, Before(shader, instr));
  // Results that an if may skip would be undefined after it.
  const bool loop = has_results || random.OneIn(4);
  const NodeId construct = loop ? b.PushLoop() : b.PushIf(NewCondition(b, random));
  b.cursor = MoveRange(shader, {Before(shader, instr), {shader[instr].block, end}}, b.cursor);
  if (shader[construct].kind == ir::NodeKind::kLoop) b.Jump(Op::kBreak);
  return true;
}

bool InsertExit(Shader& shader, InstrId instr, Random& random) {
  if (!IsMovable(shader, instr)) return false;
  const bool in_loop = static_cast<bool>(EnclosingLoop(shader, shader[instr].block));
  if (!in_loop && !random.OneIn(4)) return false;
  Builder b(shader, Before(shader, instr));
  b.PushIf(NewCondition(b, random));
  if (shader.info.stage == Stage::kFragment && random.OneIn(2)) {
    b.Emit(random.Pick({Op::kTerminate, Op::kDemote}), ir::kNoResult, {});
    return true;
  }
  const InstrId jump = InsertJump(
      shader, b.cursor, in_loop ? random.Pick({Op::kBreak, Op::kBreak, Op::kContinue, Op::kReturn}) : Op::kReturn);
  for (const auto& [phi, undef] : DescribeExit(shader, jump).phi_values) {
    b.cursor = Before(shader, jump);
    const Value value = GenerateCode(b, random, 0, shader.shape(phi));
    shader.SetSrc(phi, shader.PhiPosition(phi, shader[jump].block), value);
  }
  return true;
}

bool ChangeIf(Shader& shader, InstrId instr, Random& random) {
  if (shader[instr].op != Op::kCondition) return false;
  if (random.OneIn(2)) {
    SwapArms(shader, shader[instr].block);
  } else {
    InlineArm(shader, shader[instr].block, random.Below(2));
  }
  return true;
}

// Erases a store or a call, or lets a source stand in for a result.
bool Remove(Shader& shader, InstrId instr, Random& random) {
  if (!IsMovable(shader, instr) || shader[instr].kind() == OpKind::kJump) return false;
  if (shader.has_uses(instr)) {
    const SrcId src = DataSrc(shader, instr, random);
    if (!src || shader.shape(shader[src].value) != shader.shape(instr)) return false;
    shader.ReplaceUses(instr, shader[src].value);
  }
  shader.Erase(instr);
  return true;
}

constexpr auto kMutations =
    std::to_array<Mutation>({Rewire, Rewire, Rewire, ChangeOp, ChangeOp, UseConstant, ChangeSwizzle, ToggleExact,
                             CrossPhis, CrossPhis, Wrap, InsertExit, ChangeIf, ChangeIf, Remove});

}  // namespace

void MutateIr(Shader& shader, Random& random) {
  const std::vector<InstrId> instrs = AllInstrsAndConditions(shader);
  for (int attempt = 0; attempt < 20 && !instrs.empty(); ++attempt) {
    const Mutation mutation = random.Pick(kMutations);
    for (int place = 0; place < 8; ++place) {
      if (!mutation(shader, random.Pick(instrs), random)) continue;
      RepairSsa(shader, analysis::Dominance(shader));
      return;
    }
  }
}

}  // namespace shrike::fuzz
