// The front end's one way to make ALU instructions. It checks operands against the op's row, so that a module with
// wrong types is rejected whichever expansion they reach, and it applies the float controls.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <variant>

#include "compiler/ir/builder.h"

namespace shrike::spirv {

// An operand, or a literal that takes the size which the op needs in its place.
struct Term {
  Term() = default;
  Term(ir::Value value) : content(ir::Operand(value)) {}
  Term(ir::Operand operand) : content(operand) {}
  Term(double real) : content(real) {}
  Term(std::integral auto integer) : content(static_cast<uint64_t>(integer)) {}

  std::variant<ir::Operand, double, uint64_t> content;
};

// Each field holds the float sizes to which it applies, or-ed together.
struct FloatControls {
  uint32_t exact = 0;
  uint32_t toward_zero = 0;
  uint32_t flush = 0;
};

inline constexpr uint32_t kAllFloatSizes = 16 | 32 | 64;

class Alu {
 public:
  Alu(ir::Builder& builder, FloatControls controls) : builder_(&builder), controls_(controls) {}

  // Variants: one whose float instructions no rewrite may change, one that rounds as told, and one for the inside of
  // an expansion, which rounds to nearest and flushes nothing.
  Alu Exact() const { return {*builder_, {kAllFloatSizes, controls_.toward_zero, controls_.flush}}; }
  Alu Rounding(bool toward_zero) const {
    return {*builder_, {controls_.exact, toward_zero ? kAllFloatSizes : 0, controls_.flush}};
  }
  Alu Inner() const { return {*builder_, {.exact = controls_.exact}}; }

  // As ir::Builder's.
  ir::Value Emit(ir::Op op, std::span<const Term> terms, uint32_t result_bits = 0) const;
#define SHRIKE_ALU(name, ...) \
  ir::Value name(Term a, Term b = {}, Term c = {}, Term d = {}) const { return UpToFour(ir::Op::k##name, a, b, c, d); }
#include "compiler/ir/alu_ops.def"
#undef SHRIKE_ALU
  ir::Value Convert(ir::Op op, ir::Operand operand, uint32_t result_bits) const;
  ir::Value Vec(std::span<const ir::Operand> scalars) const;
  ir::Value Float(double value, uint32_t bits) const;
  ir::Value Int(uint64_t value, uint32_t bits = 32) const { return builder_->Int(value, bits); }

  uint32_t Bits(ir::Operand operand) const { return builder_->shape(operand).bits; }
  uint32_t Count(ir::Operand operand) const { return builder_->shape(operand).components; }
  bool IsExact(ir::Operand operand) const { return (controls_.exact & Bits(operand)) != 0; }
  ir::Operand Component(ir::Operand vector, uint32_t index) const { return Components(vector, index, 1); }
  ir::Operand Components(ir::Operand vector, uint32_t first, uint32_t count) const;

  // The components combined from first to last.
  ir::Value Reduce(ir::Op op, ir::Operand vector) const;
  ir::Value Dot(ir::Operand a, ir::Operand b) const { return Reduce(ir::Op::kFadd, Fmul(a, b)); }
  // A component chosen by a 32-bit index; the first if it is out of range.
  ir::Value Extract(ir::Operand vector, ir::Value index) const;
  // The sign bit of a float, in place.
  ir::Value SignBit(ir::Operand x) const { return Iand(x, uint64_t{1} << (Bits(x) - 1)); }
  // `x`, or a zero of its sign if it is a denormal of a size that is flushed.
  ir::Value Flush(ir::Operand x) const;
  // `x`, or a zero of its sign if its magnitude is below `threshold`.
  ir::Value ZeroBelow(ir::Operand x, double threshold) const;

 private:
  ir::Value UpToFour(ir::Op op, Term a, Term b, Term c, Term d) const;
  ir::Operand Resolve(const Term& term, uint32_t bits) const;
  void CheckOperands(const ir::OpInfo& info, std::span<const ir::Operand> operands, uint32_t shared_bits) const;

  ir::Builder* builder_;
  FloatControls controls_;
};

}  // namespace shrike::spirv
