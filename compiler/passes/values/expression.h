// When two instructions compute the same, for the hash tables of value numbering.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "compiler/ir/query.h"
#include "compiler/ir/shader.h"

namespace shrike::passes {

// A source as one number: the value, and the part of the swizzle that is read.
inline uint64_t SourceKey(const ir::Shader& shader, ir::InstrId id, uint32_t position) {
  const ir::Src& src = shader.src(id, position);
  uint64_t key = src.value.index;
  if (shader[id].kind() != ir::OpKind::kAlu) return key;
  for (uint32_t i = 0; i < ComponentsRead(shader[id], position); ++i) key = key << 2 | src.swizzle[i];
  return key;
}

struct Expression {
  ir::InstrId id;
  // 0 for an instruction that may be merged anywhere.
  uint32_t stretch = 0;
};

// The hash function and the equality of expressions.
class ExpressionTraits {
 public:
  explicit ExpressionTraits(const ir::Shader& shader) : shader_(shader) {}

  size_t operator()(Expression expression) const {
    const ir::Instr& instr = shader_[expression.id];
    uint64_t hash = static_cast<uint64_t>(instr.op) | uint64_t{instr.shape.bits} << 16;
    const auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15; };
    mix(expression.stretch);
    for (const uint32_t word : {instr.attrs.var.index, instr.attrs.index, instr.attrs.base, instr.attrs.binding})
      mix(word);
    for (const uint64_t component : instr.constant) mix(component);
    for (uint32_t i = 0; i < instr.num_srcs; ++i) mix(Source(expression.id, i));
    return hash;
  }

  bool operator()(Expression a, Expression b) const {
    const ir::Instr& first = shader_[a.id];
    const ir::Instr& second = shader_[b.id];
    if (a.stretch != b.stretch || first.op != second.op || first.shape != second.shape) return false;
    if (first.constant != second.constant || first.num_srcs != second.num_srcs) return false;
    // The attributes of ALU ops are flags, which merge.
    if (first.kind() != ir::OpKind::kAlu && first.attrs != second.attrs) return false;
    for (uint32_t i = 0; i < first.num_srcs; ++i) {
      if (Source(a.id, i) != Source(b.id, i)) return false;
    }
    return true;
  }

 private:
  // With commutative sources in a fixed order.
  uint64_t Source(ir::InstrId id, uint32_t position) const {
    if (position > 1 || !shader_[id].info().is(ir::op_property::kCommutative)) return SourceKey(shader_, id, position);
    const uint64_t a = SourceKey(shader_, id, 0);
    const uint64_t b = SourceKey(shader_, id, 1);
    return position == 0 ? std::min(a, b) : std::max(a, b);
  }

  const ir::Shader& shader_;
};

// Replaces an instruction with an equal one, which takes on the stricter flags of the two.
inline void MergeInto(ir::Shader& shader, ir::InstrId duplicate, ir::InstrId kept) {
  shader[kept].attrs.exact |= shader[duplicate].attrs.exact;
  shader[kept].attrs.relaxed &= shader[duplicate].attrs.relaxed;
  shader.Replace(duplicate, kept);
}

}  // namespace shrike::passes
