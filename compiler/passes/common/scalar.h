// Single components of values, seen through the movs and vecs that only carry them.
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

inline bool IsMove(ir::Op op) { return op == ir::Op::kMov || IsVec(op); }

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

}  // namespace shrike::passes
