// When two instructions compute the same, for the hash tables of value numbering.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "compiler/ir/query.h"
#include "compiler/ir/shader.h"

namespace shrike::passes {

// A source as one number: the value, and the part of the swizzle that is read.
inline uint64_t SourceKey(const ir::Shader& shader, const ir::Instr& instr, uint32_t position) {
  const ir::Src& src = shader[instr.src_id(position)];
  const uint32_t read = instr.kind() == ir::OpKind::kAlu ? ComponentsRead(instr, position) : 0;
  return uint64_t{src.value.index} << 32 | (std::bit_cast<uint32_t>(src.swizzle) & ir::BitMask(8 * read));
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
    // The terms are independent, so that the processor overlaps their products.
    const auto term = [](uint64_t word, uint64_t salt) {
      return (word ^ word >> 29) * (0x9e3779b97f4a7c15 + 2 * salt * 0x632be59bd9b4e019);
    };
    const ir::Attributes& attrs = instr.attrs;
    uint64_t hash =
        term(static_cast<uint64_t>(instr.op) | instr.shape.bits << 16 | uint64_t{expression.stretch} << 32, 0) +
        term(uint64_t{attrs.var.index} << 32 | attrs.index, 1) + term(uint64_t{attrs.base} << 32 | attrs.binding, 2);
    for (uint32_t i = 0; i < ir::kMaxComponents; ++i) hash += term(instr.constant[i], 3 + i);
    const bool commutes = instr.info().is(ir::op_property::kCommutative);
    for (uint32_t i = 0; i < instr.num_srcs; ++i)
      hash += term(SourceKey(shader_, instr, i), commutes && i == 1 ? 7 : 7 + i);
    return hash ^ hash >> 32;
  }

  bool operator()(Expression a, Expression b) const {
    const ir::Instr& first = shader_[a.id];
    const ir::Instr& second = shader_[b.id];
    if (a.stretch != b.stretch || first.op != second.op || first.shape != second.shape) return false;
    if (first.num_srcs != second.num_srcs || (first.op == ir::Op::kConst && first.constant != second.constant))
      return false;
    // The attributes of ALU ops are flags, which merge.
    if (first.kind() != ir::OpKind::kAlu && first.attrs != second.attrs) return false;
    const auto same = [&](uint32_t i, uint32_t j) {
      return SourceKey(shader_, first, i) == SourceKey(shader_, second, j);
    };
    const bool swapped = first.info().is(ir::op_property::kCommutative) && same(0, 1) && same(1, 0);
    for (uint32_t i = swapped ? 2 : 0; i < first.num_srcs; ++i) {
      if (!same(i, i)) return false;
    }
    return true;
  }

 private:
  const ir::Shader& shader_;
};

// Replaces an instruction with an equal one, which takes on the stricter flags of the two.
inline void MergeInto(ir::Shader& shader, ir::InstrId duplicate, ir::InstrId kept) {
  shader[kept].attrs.exact |= shader[duplicate].attrs.exact;
  shader[kept].attrs.relaxed &= shader[duplicate].attrs.relaxed;
  shader.Replace(duplicate, kept);
}

}  // namespace shrike::passes
