// Instruction selection: one walk over the entry point, which hands each instruction to its family. The few that have
// no family are here.
#include <algorithm>
#include <utility>

#include "compiler/backend/select/selector.h"
#include "compiler/backend/stages.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::backend {
namespace {

using ir::Op;

// An undef has no bits set, so it becomes zero.
Words SelectConstant(const ir::Instr& instr) {
  Words words;
  for (uint32_t component = 0; component < instr.shape.components; ++component) {
    const uint64_t bits = instr.op == Op::kConst ? instr.constant[component] : 0;
    words.push_back(instr.shape.bits == 1 && bits != 0 ? kAllLanes : Constant(bits & UINT32_MAX));
    if (instr.shape.bits == 64) words.push_back(Constant(bits >> 32));
  }
  return words;
}

Operand SelectSystemValue(Selector& selector, ir::InstrId instr) {
  Emitter& out = selector.out;
  const ir::Attributes& attrs = selector.shader[instr].attrs;
  switch (attrs.value) {
    case ir::SystemValue::kLocalInvocationId:
      return out.Launch(File::kVector, abi::vgpr::kLocalId + attrs.index);
    case ir::SystemValue::kLocalInvocationIndex:
      return out.Launch(File::kVector, abi::vgpr::kLocalIndex);
    case ir::SystemValue::kWorkgroupId:
      return out.Launch(File::kScalar, abi::sgpr::kWorkgroupId + attrs.index);
    case ir::SystemValue::kNumWorkgroups:
      return out.Launch(File::kScalar, abi::sgpr::kWorkgroupCount + attrs.index);
    case ir::SystemValue::kSubgroupId:
      return out.Launch(File::kScalar, abi::sgpr::kSubgroupId);
    case ir::SystemValue::kSubgroupInvocation:
      return out.Vector(Opcode::kVMbcntLoU32B32, kAllLanes, Constant(0));
    case ir::SystemValue::kSubgroupSize:
      return Constant(abi::kWaveSize);
    default:
      RejectUnlowered(selector.shader, instr);
  }
}

Operand SelectDescriptor(Selector& selector, ir::InstrId instr) {
  const ir::Attributes& attrs = selector.shader[instr].attrs;
  const std::vector<abi::Binding>& bindings = selector.bindings;
  const uint32_t index = std::ranges::lower_bound(bindings, abi::Binding{attrs.set, attrs.binding}) - bindings.begin();
  const auto handle = [&](uint32_t place, uint32_t element) {
    return Constant(abi::DescriptorHandle(place, bindings.size(), element));
  };
  const Operand element = selector.SourceWord(instr, 0);
  if (element.is_constant()) return handle(index, element.bits);
  Emitter& out = selector.out;
  if (element.is_vector()) return out.Vector(Opcode::kVMadU32U24, element, handle(0, 1), handle(index, 0));
  return out.Scalar(Opcode::kSAddI32, out.Scalar(Opcode::kSMulI32, element, handle(0, 1)), handle(index, 0));
}

void WaitForAllMemory(Emitter& out) {
  out.Emit(Opcode::kSWaitcnt, {}, {}, isa::WaitCounts{.vm = 0, .lgkm = 0}.Pack());
  out.Emit(Opcode::kSWaitcntVscnt, {}, {});
}

void SelectBarrier(Emitter& out, ir::Scope scope) {
  WaitForAllMemory(out);
  if (scope == ir::Scope::kWorkgroup) out.Emit(Opcode::kSBarrier, {}, {});
  out.Emit(Opcode::kBufferGl0Inv, {}, {});
  out.Emit(Opcode::kBufferGl1Inv, {}, {});
}

void SelectPrint(Selector& selector, Operand word) {
  constexpr uint32_t kCapacity = kPrintLogBytes / 4 - 1;
  Emitter& out = selector.out;
  selector.WithoutHelpers([&] {
    const Operand log = selector.RecordOffset();
    const Operand count = LoadFromWindow(selector, abi::Window::kPrintLog, log, 0);
    const Operand fits = out.Vector(Opcode::kVCmpGtU32, Constant(kCapacity), count);
    const Operand awake = out.Scalar(Opcode::kSAndSaveexecB32, fits);
    StoreToWindow(selector, abi::Window::kPrintLog, out.Vector(Opcode::kVLshlAddU32, count, Constant(2), log), 4, word);
    StoreToWindow(selector, abi::Window::kPrintLog, log, 0, out.Vector(Opcode::kVAddNcU32, count, Constant(1)));
    out.Assign(kExec, Opcode::kSMovB32, awake);
  });
}

void SelectIntrinsic(Selector& selector, ir::InstrId id) {
  Emitter& out = selector.out;
  const ir::Instr& instr = selector.shader[id];
  const auto define_field = [&](uint32_t field, uint32_t size) {
    selector.Define(id, Split(selector.LoadDescriptor(selector.SourceWord(id, 0), field, size)));
  };
  switch (instr.op) {
    case Op::kLoad:
    case Op::kStore:
    case Op::kAtomic:
    case Op::kInterpolate:
      return SelectMemoryAccess(selector, id);
    case Op::kSystemValue:
      return selector.Define(id, {SelectSystemValue(selector, id)});
    case Op::kDescriptor:
      return selector.Define(id, {SelectDescriptor(selector, id)});
    case Op::kBufferSize:
      return define_field(abi::descriptor::kSize, 1);
    case Op::kBufferAddress:
      return define_field(abi::descriptor::kAddress, 2);
    case Op::kBarrier:
      return SelectBarrier(out, instr.attrs.scope);
    case Op::kUnreachable:
      return;
    case Op::kDemote:
      MarkDiscarded(selector);
      return out.Assign(selector.helpers, Opcode::kSOrB32, selector.helpers, kExec);
    case Op::kIsHelper:
      // A copy, since a later demote changes the mask.
      return selector.Define(
          id, {selector.helpers.present() ? out.Scalar(Opcode::kSMovB32, selector.helpers) : Constant(0)});
    case Op::kSetMeshSize:
      return SelectGroupCounts(selector, id);
    case Op::kEmitVertex:
      WaitForAllMemory(out);
      out.Emit(Opcode::kSSendmsg, {}, {}, isa::EmitMessage(instr.attrs.index));
      return;
    case Op::kEndPrimitive:
      out.Emit(Opcode::kSSendmsg, {}, {}, isa::CutMessage(instr.attrs.index));
      return;
    case Op::kPrint:
      return SelectPrint(selector, selector.SourceWord(id, 0));
    default:
      return SelectCrossLane(selector, id);
  }
}

bool CaresForHelpers(const ir::Instr& instr) {
  if (instr.op == Op::kStore) return !HelpersWrite(instr.attrs.mode);
  return instr.info().is(ir::op_property::kWritesMemory) || instr.op == Op::kIsHelper || instr.op == Op::kPrint;
}

// Finds the bindings, and reads the helper flag if anything needs it.
void SelectPrologue(Selector& selector) {
  const ir::Shader& shader = selector.shader;
  bool needs_helpers = false;
  for (const ir::InstrId id : AllInstrs(shader, shader[shader.entry].body)) {
    const ir::Instr& instr = shader[id];
    if (instr.op == Op::kDescriptor) selector.bindings.push_back({instr.attrs.set, instr.attrs.binding});
    needs_helpers |= CaresForHelpers(instr);
  }
  std::ranges::sort(selector.bindings);
  selector.bindings.erase(std::ranges::unique(selector.bindings).begin(), selector.bindings.end());

  if (shader.info.stage != Stage::kFragment) return;
  selector.whole_quads = true;
  if (!needs_helpers) return;
  const Operand flag = LoadFromWindow(selector, abi::Window::kInputs, selector.RecordOffset(), slot::kHelperInvocation);
  selector.helpers = selector.out.Accumulator(selector.out.Vector(Opcode::kVCmpNeU32, Constant(0), flag));
}

}  // namespace

void MarkDiscarded(Selector& selector) {
  selector.WithoutHelpers(
      [&] { StoreToWindow(selector, abi::Window::kOutputs, selector.RecordOffset(), slot::kDiscarded, Constant(1)); });
}

void SelectGroupCounts(Selector& selector, ir::InstrId instr) {
  Emitter& out = selector.out;
  const Words counts = selector.Source(instr, 0);
  const Operand is_first =
      out.Vector(Opcode::kVCmpEqU32, Constant(0), out.Launch(File::kVector, abi::vgpr::kLocalIndex));
  const Operand awake = out.Scalar(Opcode::kSAndSaveexecB32, is_first);
  for (uint32_t i = 0; i < counts.size(); ++i)
    StoreToWindow(selector, abi::Window::kPatchOutputs, {}, slot::kGroupCounts + 4 * i, counts[i]);
  out.Assign(kExec, Opcode::kSMovB32, awake);
}

void SelectInstr(Selector& selector, ir::InstrId instr) {
  switch (selector.shader[instr].kind()) {
    case ir::OpKind::kAlu:
      return SelectAlu(selector, instr);
    case ir::OpKind::kConst:
    case ir::OpKind::kUndef:
      return selector.Define(instr, SelectConstant(selector.shader[instr]));
    case ir::OpKind::kIntrinsic:
      return SelectIntrinsic(selector, instr);
    case ir::OpKind::kTexture:
      return SelectTexture(selector, instr);
    default:
      RejectUnlowered(selector.shader, instr);
  }
}

Program SelectInstructions(const ir::Shader& shader) {
  const ir::ShaderInfo& info = shader.info;
  if (info.shared_bytes > abi::kMaxLdsBytes) {
    Unsupported("{} bytes of shared memory; the limit is {}", info.shared_bytes, abi::kMaxLdsBytes);
  }
  Selector selector(shader);
  SelectPrologue(selector);
  SelectControlFlow(selector);
  Program program = std::move(selector.out).Finish();
  program.kernel = {.stage = info.stage,
                    .workgroup_size = info.workgroup_size,
                    .lds_bytes = (info.shared_bytes + 3) / 4 * 4,
                    .scratch_bytes = info.scratch_bytes,
                    .constant_data = info.constant_data,
                    .bindings = std::move(selector.bindings)};
  return program;
}

}  // namespace shrike::backend
