// Components of values, seen through swizzles and through the movs and vecs that only carry them.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/builder.h"
#include "compiler/ir/shader.h"

namespace shrike::passes {

struct Scalar {
  ir::Value value;
  uint8_t component = 0;

  bool operator==(const Scalar&) const = default;
};

// What some components of a component-wise ALU instruction read from one of its sources.
inline ir::Operand SourceOf(const ir::Shader& shader, ir::Operand picked, uint32_t position) {
  const ir::Src& src = shader.src(picked.value, position);
  ir::Operand read(src.value, {}, picked.components != 0 ? picked.components : shader.shape(picked.value).components);
  for (uint32_t i = 0; i < read.components; ++i) read.swizzle[i] = src.swizzle[picked.swizzle[i]];
  return read;
}

// What a component of a mov or vec is a copy of.
inline Scalar MovedFrom(const ir::Shader& shader, Scalar moved) {
  const bool is_mov = shader[moved.value].op == ir::Op::kMov;
  const ir::Src& src = shader.src(moved.value, is_mov ? 0 : moved.component);
  return {src.value, src.swizzle[is_mov ? moved.component : 0]};
}

// Where a component of an operand is computed. Longer chains of moves than this are left to opt_copy_prop.
inline Scalar Resolve(const ir::Shader& shader, ir::Operand operand, uint32_t component = 0) {
  constexpr int kMaxMoves = 4;
  Scalar scalar{operand.value, operand.swizzle[component]};
  for (int i = 0; i < kMaxMoves && IsMove(shader[scalar.value].op); ++i) scalar = MovedFrom(shader, scalar);
  return scalar;
}

inline std::optional<uint64_t> ResolveConstant(const ir::Shader& shader, ir::Operand operand, uint32_t component = 0) {
  const Scalar scalar = Resolve(shader, operand, component);
  if (shader[scalar.value].op != ir::Op::kConst) return std::nullopt;
  return shader[scalar.value].constant[scalar.component];
}

// The component of a vector that an index picks: a mov, or a chain of selects.
inline ir::Value ExtractComponent(ir::Builder& builder, ir::Value vector, ir::Value index) {
  if (const std::optional<uint64_t> known = ResolveConstant(builder.shader, index)) {
    // It may have become a constant only now, and be out of range.
    return builder.Mov(Channel(vector, *known % builder.shape(vector).components));
  }
  ir::Operand picked = Channel(vector, 0);
  for (uint32_t i = 1; i < builder.shape(vector).components; ++i) {
    picked = builder.Bcsel(builder.Ieq(index, builder.Int(i)), Channel(vector, i), picked);
  }
  return picked.value;
}

}  // namespace shrike::passes
