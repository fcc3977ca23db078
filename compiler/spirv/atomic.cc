// Atomics and barriers. The IR has one kind of fence, which orders all memory, and every scope is coherent.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/ir/atomics.h"
#include "compiler/ir/query.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/untyped.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using enum spv::Op;
using ir::AtomicOp;
using ir::Value;

struct AtomicRow {
  spv::Op opcode;
  AtomicOp op = {};
};

constexpr auto kAtomics = std::to_array<AtomicRow>({
    {OpAtomicLoad},
    {OpAtomicStore},
    {OpAtomicExchange, AtomicOp::kExchange},
    {OpAtomicCompareExchange, AtomicOp::kCompareExchange},
    {OpAtomicIIncrement, AtomicOp::kAdd},
    {OpAtomicIDecrement, AtomicOp::kAdd},
    {OpAtomicIAdd, AtomicOp::kAdd},
    {OpAtomicISub, AtomicOp::kAdd},
    {OpAtomicSMin, AtomicOp::kImin},
    {OpAtomicUMin, AtomicOp::kUmin},
    {OpAtomicSMax, AtomicOp::kImax},
    {OpAtomicUMax, AtomicOp::kUmax},
    {OpAtomicAnd, AtomicOp::kAnd},
    {OpAtomicOr, AtomicOp::kOr},
    {OpAtomicXor, AtomicOp::kXor},
    {OpAtomicFAddEXT, AtomicOp::kFadd},
    {OpAtomicFMinEXT, AtomicOp::kFmin},
    {OpAtomicFMaxEXT, AtomicOp::kFmax},
});

void Barrier(Context& context, ir::Scope scope) {
  context.builder.Emit(ir::Op::kBarrier, ir::kNoResult, {}, {.scope = scope});
}

// A fence, if the semantics have the ordering `half` (Acquire or Release) or a stronger one.
void FenceFor(Context& context, Id semantics, spv::MemorySemanticsMask half) {
  using enum spv::MemorySemanticsMask;
  if ((context.ConstantWord(semantics) & std::to_underlying(half | AcquireRelease | SequentiallyConsistent)) != 0) {
    Barrier(context, ir::Scope::kNone);
  }
}

ir::Scope ExecutionScope(Context& context, Id id) {
  switch (static_cast<spv::Scope>(context.ConstantWord(id))) {
    case spv::Scope::Workgroup:
      if (context.program.stage != Stage::kTessControl) context.RequireWorkgroups();
      return ir::Scope::kWorkgroup;
    case spv::Scope::Subgroup:
      return ir::Scope::kSubgroup;
    default:
      Reject("the execution scope is not Workgroup or Subgroup");
  }
}

Value DataOf(Context& context, const Instruction& instruction, const Type& type) {
  const auto operand = [&](uint32_t position) { return context.ValueOf(context.Get(instruction[position], type)); };
  switch (instruction.opcode) {
    case OpAtomicLoad:
      return {};
    case OpAtomicIIncrement:
      return context.alu.Int(1, type.shape.bits);
    case OpAtomicIDecrement:
      return context.alu.Int(UINT64_MAX, type.shape.bits);
    case OpAtomicISub:
      return context.alu.Ineg(operand(3));
    case OpAtomicCompareExchange:
      return operand(4);
    default:
      return operand(3);
  }
}

Value Access(Context& context, const Instruction& instruction, AtomicOp op) {
  const Pointer pointer = GetPointerTo(
      context, instruction[0],
      instruction.opcode == OpAtomicStore ? *context.Get(instruction[3]).type : context.ResultType(instruction));
  const Type& type = *pointer.pointee;
  const bool takes_halves = IsFloatAtomic(op) || op == AtomicOp::kExchange || instruction.opcode == OpAtomicLoad ||
                            instruction.opcode == OpAtomicStore;
  if (!type.is_numeric() || type.is_vector() || type.is_bfloat || type.shape.bits < (takes_halves ? 16 : 32))
    Reject("the pointee is not a scalar that has this atomic");
  const FloatControls& controls = context.float_controls;
  if (IsFloatAtomic(op) &&
      ((controls.flush | (op == AtomicOp::kFadd ? controls.toward_zero : 0)) & type.shape.bits) != 0)
    Unsupported("atomic arithmetic on floats under DenormFlushToZero or RoundingModeRTZ");
  const Value data = DataOf(context, instruction, type);
  const Value comparand =
      op == AtomicOp::kCompareExchange ? context.ValueOf(context.Get(instruction[5], type)) : Value{};

  if (pointer.image != nullptr) {
    if (instruction.opcode == OpAtomicLoad) return AccessTexel(context, pointer, ir::Op::kImageLoad);
    if (instruction.opcode == OpAtomicStore) return AccessTexel(context, pointer, ir::Op::kImageStore, data);
    return AccessTexel(context, pointer, ir::Op::kImageAtomic, data, comparand, op);
  }
  if (instruction.opcode == OpAtomicLoad) return context.ValueOf(Load(context, pointer, ir::Access::kAtomic));
  const Value deref = WritableDerefOf(context, pointer);
  const ir::Mode mode = ir::PointeeOf(context.shader, deref).mode;
  if (mode != ir::Mode::kStorage && mode != ir::Mode::kGlobal && mode != ir::Mode::kShared &&
      (mode != ir::Mode::kPayload || context.program.stage != Stage::kTask)) {
    Reject("{} memory has no atomics", ModeName(mode));
  }
  if (mode == ir::Mode::kPayload && type.shape.bits == 16) Unsupported("an atomic of 16 bits on a payload");
  if (instruction.opcode == OpAtomicStore) {
    context.builder.StoreDeref(deref, data, ir::Access::kAtomic);
    return {};
  }
  return context.builder.Emit(ir::Op::kAtomicDeref, type.shape, {deref, data, comparand}, {.atomic = op});
}

}  // namespace

bool TranslateAtomic(Context& context, const Instruction& instruction) {
  if (instruction.opcode == OpControlBarrier || instruction.opcode == OpMemoryBarrier) {
    Barrier(context,
            instruction.opcode == OpMemoryBarrier ? ir::Scope::kNone : ExecutionScope(context, instruction[0]));
    return true;
  }
  const auto* row = std::ranges::find(kAtomics, instruction.opcode, &AtomicRow::opcode);
  if (row == kAtomics.end()) return false;
  FenceFor(context, instruction[2], spv::MemorySemanticsMask::Release);
  const Value old_value = Access(context, instruction, row->op);
  FenceFor(context, instruction[2], spv::MemorySemanticsMask::Acquire);
  if (instruction.opcode != OpAtomicStore) context.Define(instruction, old_value);
  return true;
}

}  // namespace shrike::spirv
