// Where values come from, for those that SPIR-V cannot hold in the IR's way.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/ir/shader.h"

namespace shrike::spirv::writer {

// One component of a value.
struct Scalar {
  ir::Value value;
  uint32_t component = 0;

  auto operator<=>(const Scalar&) const = default;
};

struct Binding {
  uint32_t set = 0;
  uint32_t binding = 0;

  auto operator<=>(const Binding&) const = default;
};

inline Binding BindingOf(const ir::Variable& variable) { return {variable.set, variable.binding}; }

struct HandleOrigin {
  Binding binding;
  // None once accesses are lowered.
  ir::VarId var = {};
};

class Origins {
 public:
  explicit Origins(const ir::Shader& shader);

  // Looks through movs and vecs.
  Scalar Resolve(Scalar scalar) const;
  // What a component of an ALU instruction reads from one source, resolved.
  Scalar Source(Scalar result, uint32_t position) const;
  // A handle is written as its descriptor's element, so its binding must be the same on every path. None if it is not.
  std::optional<HandleOrigin> OfHandle(ir::Value handle) const;

 private:
  const ir::Shader& shader_;
  ir::IdMap<ir::Value, std::array<Scalar, ir::kMaxComponents>> copied_;
};

// Whether the instruction takes the address of a buffer that has a descriptor.
bool TakesBufferAddress(const ir::Shader& shader, ir::InstrId instr);

// SPIR-V cannot ask for such an address, so the writer makes one up. This finds the values that may hold one, in a
// shader without calls or copies, and refuses a shader that could tell the difference.
ir::IdMap<ir::Value, bool> FindMadeUpAddresses(const ir::Shader& shader);

}  // namespace shrike::spirv::writer
