#include "compiler/passes/state/bindings.h"

#include <set>

#include "compiler/passes/common/scalar.h"
#include "runtime/base/error.h"

namespace shrike::passes {

std::optional<size_t> HandleTracer::Find(ir::Value handle) {
  if (const auto known = known_.find(handle.index); known != known_.end()) return known->second;
  std::set<std::optional<size_t>> origins;
  std::set<std::pair<uint32_t, uint8_t>> seen;
  for (std::vector<Scalar> pending = {{handle}}; !pending.empty();) {
    const Scalar scalar = pending.back();
    pending.pop_back();
    if (!seen.insert({scalar.value.index, scalar.component}).second) continue;
    const ir::Instr& instr = shader_[scalar.value];
    const auto follow = [&](uint32_t position) {
      const ir::Src& src = shader_.src(scalar.value, position);
      pending.push_back({src.value, src.swizzle[scalar.component]});
    };
    if (instr.op == ir::Op::kDescriptor) {
      const auto found = std::ranges::find(marked_, BindingId{instr.attrs.set, instr.attrs.binding});
      origins.insert(found == marked_.end() ? std::nullopt : std::optional<size_t>(found - marked_.begin()));
    } else if (IsMove(instr.op)) {
      pending.push_back(MovedFrom(shader_, scalar));
    } else if (instr.op == ir::Op::kPhi || instr.op == ir::Op::kBcsel) {
      for (uint32_t i = instr.op == ir::Op::kBcsel ? 1 : 0; i < instr.num_srcs; ++i) follow(i);
    } else if (instr.op == ir::Op::kReadFirst || instr.op == ir::Op::kShuffle) {
      follow(0);
    } else if (instr.op != ir::Op::kUndef) {
      Unsupported("a handle that comes from a {}, when its binding may have device state", instr.info().name);
    }
  }
  if (origins.size() > 1) Unsupported("a handle that may come from bindings with different device state");
  return known_[handle.index] = origins.empty() ? std::nullopt : *origins.begin();
}

ir::Value DriverHandle(ir::Builder& b, const DeviceState& state, uint32_t binding, uint32_t element) {
  return b.Emit(ir::Op::kDescriptor, {32, 1}, {b.Int(element)}, {.set = state.driver_set, .binding = binding});
}

void DeclareDriverBuffer(ir::Shader& shader, const DeviceState& state, ir::Variable buffer, ir::TypeId element,
                         uint32_t length) {
  buffer.type = shader.types.Struct({{0, shader.types.Array(element, length)}});
  buffer.set = state.driver_set;
  shader.variables.Add(std::move(buffer));
}

ir::Value LoadDriverWords(ir::Builder& b, const DeviceState& state, uint32_t binding, ir::Value offset,
                          uint32_t words) {
  return b.Emit(ir::Op::kLoad, {32, words}, {offset, DriverHandle(b, state, binding)}, {.mode = ir::Mode::kUniform});
}

}  // namespace shrike::passes
