// lower_atomic_counters and apply_dynamic_offsets: both let a buffer start further into a larger one.
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/state/bindings.h"
#include "compiler/passes/state/state.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

// The handle of the buffer that an instruction asks about or accesses, or none.
ir::Value BufferHandleOf(const ir::Shader& shader, ir::InstrId id) {
  using enum ir::Op;
  const ir::Instr& instr = shader[id];
  if (instr.op == kBufferSize || instr.op == kBufferAddress) return shader.operand(id, 0);
  const bool accesses = instr.op == kLoad || instr.op == kStore || instr.op == kAtomic;
  return accesses && HasDescriptor(instr.attrs.mode) ? shader.operand(id, 1) : ir::Value();
}

// Lets the instruction see the buffer `handle` from the byte `start` on.
void SkipBufferBytes(ir::Builder& b, ir::InstrId instr, ir::Value handle, ir::Value start) {
  ir::Shader& shader = b.shader;
  const ir::Op op = shader[instr].op;
  if (op == ir::Op::kBufferSize) return shader.Replace(instr, b.Isub(b.Emit(op, {32, 1}, {handle}), start));
  if (op == ir::Op::kBufferAddress) {
    const ir::Value address = b.Emit(op, {64, 1}, {handle});
    return shader.Replace(instr, b.Iadd(address, b.Convert(ir::Op::kU2u, start, 64)));
  }
  shader.SetSrc(instr, 0, b.Iadd(shader.operand(instr, 0), start));
  shader.SetSrc(instr, 1, handle);
}

// `first` is the place of the binding's first offset among all.
ir::Value LoadDynamicOffset(ir::Builder& b, const DeviceState& state, ir::Value handle, uint32_t first,
                            uint32_t count) {
  ir::Value place = b.Int(uint64_t{4} * first);
  if (count > 1) {
    const ir::Value descriptor = Resolve(b.shader, handle).value;
    if (b.shader[descriptor].op != ir::Op::kDescriptor) Unsupported("a choice between handles of dynamic buffers");
    const ir::Value element = b.Umin(b.shader.operand(descriptor, 0), b.Int(count - 1));
    place = b.Iadd(place, b.Ishl(element, b.Int(2)));
  }
  return LoadDriverWords(b, state, driver_binding::kDynamicOffsets, place, 1);
}

}  // namespace

bool LowerAtomicCounters(PassContext& context) {
  ir::Shader& shader = context.shader;
  const DeviceState& state = *context.state;
  MarkedHandles handles(shader, state.counters);
  for (const ir::InstrId instr : AllInstrs(shader)) {
    const Counters* counters = handles.Find(BufferHandleOf(shader, instr));
    if (counters == nullptr) continue;
    ir::Builder b = ir::Builder::Replacing(shader, instr);
    if (shader[instr].op == ir::Op::kBufferSize) {
      shader.Replace(instr, b.Int(counters->bytes));
    } else {
      if (shader[instr].attrs.mode == ir::Mode::kUniform) shader[instr].attrs.mode = ir::Mode::kStorage;
      const ir::Value buffer = DriverHandle(b, state, driver_binding::kCounters, counters->buffer);
      SkipBufferBytes(b, instr, buffer, b.Int(counters->offset));
    }
  }
  for (const ir::InstrId instr : AllInstrs(shader)) {
    if (shader[instr].op == ir::Op::kDescriptor && !shader.has_uses(instr)) shader.Erase(instr);
  }
  for (const ir::VarId var : shader.variables.ids()) {
    if (EntryOfVariable(state.counters, shader[var]) != nullptr) shader.variables.Erase(var);
  }
  const uint32_t buffers = std::ranges::max(state.counters, {}, &Counters::buffer).buffer + 1;
  DeclareDriverBuffer(
      shader, state,
      {.name = "counters", .mode = ir::Mode::kStorage, .binding = driver_binding::kCounters, .count = buffers},
      shader.types.Holding({32, 1}), 0);
  return true;
}

bool ApplyDynamicOffsets(PassContext& context) {
  ir::Shader& shader = context.shader;
  const DeviceState& state = *context.state;
  std::vector<uint32_t> firsts = {0};
  for (const DynamicBuffer& buffer : state.dynamic_buffers) firsts.push_back(firsts.back() + buffer.count);
  MarkedHandles handles(shader, state.dynamic_buffers);
  bool progress = false;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    const ir::Value handle = BufferHandleOf(shader, instr);
    const DynamicBuffer* buffer = handles.Find(handle);
    if (buffer == nullptr) continue;
    ir::Builder b = ir::Builder::Replacing(shader, instr);
    const uint32_t first = firsts[buffer - state.dynamic_buffers.data()];
    SkipBufferBytes(b, instr, handle, LoadDynamicOffset(b, state, handle, first, buffer->count));
    progress = true;
  }
  if (!progress) return false;
  // Accesses now reach past the end of a variable's own type.
  for (const ir::VarId var : shader.variables.ids()) {
    ir::Variable& variable = shader[var];
    if (EntryOfVariable(state.dynamic_buffers, variable) == nullptr || variable.mode == ir::Mode::kImage ||
        shader[variable.type].unsized)
      continue;
    const ir::TypeId rest = shader.types.Array(shader.types.Holding({32, 1}), 0);
    variable.type = shader.types.Struct({{0, variable.type}, {(shader[variable.type].size + 15) / 16 * 16, rest}});
  }
  DeclareDriverBuffer(
      shader, state,
      {.name = "dynamic_offsets", .mode = ir::Mode::kUniform, .binding = driver_binding::kDynamicOffsets},
      shader.types.Holding({32, 1}), firsts.back());
  return true;
}

}  // namespace shrike::passes
