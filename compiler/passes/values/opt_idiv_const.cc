// Division and remainders by a constant, as a high multiplication and shifts. After Granlund and Montgomery, "Division
// by Invariant Integers using Multiplication", figures 4.1, 4.2 and 5.2.
#include <bit>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/numeric/numeric.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::Op;
using ir::Operand;
using Wide = unsigned __int128;

// ceil(2^(bits + shift) / divisor), which has bits + 1 bits at most.
struct Reciprocal {
  Wide multiplier;
  uint32_t shift;
};

// The one with the least shift that is exact for every dividend up to 2^precision. The divisor is no power of two.
Reciprocal FindReciprocal(uint64_t divisor, uint32_t bits, uint32_t precision) {
  Wide quotient = (Wide{1} << bits) / divisor;
  Wide remainder = (Wide{1} << bits) % divisor;
  uint32_t shift = 0;
  for (; divisor - remainder >= Wide{1} << (shift + bits - precision); ++shift) {
    quotient = 2 * quotient + 2 * remainder / divisor;
    remainder = 2 * remainder % divisor;
  }
  return {quotient + 1, shift};
}

// Builds the division of one scalar.
class Divider {
 public:
  Divider(ir::Builder& builder, Operand dividend)
      : builder_(builder), dividend_(dividend), bits_(builder.shape(dividend).bits) {}

  Operand Build(Op op, uint64_t divisor) {
    if (divisor == 0) return Int(0);
    const int64_t signed_divisor = ir::SignExtend(divisor, bits_);
    switch (op) {
      case Op::kUdiv:
        return UnsignedQuotient(divisor);
      case Op::kIdiv:
        return SignedQuotient(signed_divisor);
      case Op::kUmod:
        if (std::has_single_bit(divisor)) return builder_.Iand(dividend_, Int(divisor - 1));
        return Remainder(UnsignedQuotient(divisor), divisor);
      case Op::kIrem:
        return Remainder(SignedQuotient(signed_divisor), divisor);
      default:
        return Modulo(signed_divisor);
    }
  }

 private:
  Operand Int(uint64_t value) { return builder_.Int(value, bits_); }
  Operand Ushr(Operand value, uint32_t shift) { return shift == 0 ? value : builder_.Ushr(value, builder_.Int(shift)); }
  Operand Ishr(Operand value, uint32_t shift) { return shift == 0 ? value : builder_.Ishr(value, builder_.Int(shift)); }

  Operand UnsignedQuotient(uint64_t divisor) {
    if (std::has_single_bit(divisor)) return Ushr(dividend_, std::countr_zero(divisor));
    const auto [multiplier, shift] = FindReciprocal(divisor, bits_, bits_);
    const Operand high = builder_.UmulHigh(dividend_, Int(static_cast<uint64_t>(multiplier)));
    if (multiplier >> bits_ == 0) return Ushr(high, shift);
    // The multiplier's top bit adds the dividend once more. Halving first keeps that sum from wrapping.
    return Ushr(builder_.Iadd(high, Ushr(builder_.Isub(dividend_, high), 1)), shift - 1);
  }

  Operand SignedQuotient(int64_t divisor) {
    const auto magnitude = divisor < 0 ? 0 - static_cast<uint64_t>(divisor) : static_cast<uint64_t>(divisor);
    const Operand quotient = magnitude == 1 ? dividend_ : QuotientByPositive(magnitude);
    return divisor < 0 ? builder_.Ineg(quotient) : quotient;
  }

  Operand QuotientByPositive(uint64_t divisor) {
    const Operand sign = Ishr(dividend_, bits_ - 1);
    if (std::has_single_bit(divisor)) {
      const uint32_t shift = std::countr_zero(divisor);
      return Ishr(builder_.Iadd(dividend_, Ushr(sign, bits_ - shift)), shift);
    }
    const auto [multiplier, shift] = FindReciprocal(divisor, bits_, bits_ - 1);
    Operand high = builder_.ImulHigh(dividend_, Int(static_cast<uint64_t>(multiplier)));
    if (multiplier >> (bits_ - 1) != 0) high = builder_.Iadd(high, dividend_);
    return builder_.Isub(Ishr(high, shift), sign);
  }

  Operand Remainder(Operand quotient, uint64_t divisor) {
    return builder_.Isub(dividend_, builder_.Imul(quotient, Int(divisor)));
  }

  Operand Modulo(int64_t divisor) {
    const auto pattern = static_cast<uint64_t>(divisor);
    if (divisor > 0 && std::has_single_bit(pattern)) return builder_.Iand(dividend_, Int(pattern - 1));
    const Operand remainder = Remainder(SignedQuotient(divisor), pattern);
    const Operand zero = Int(0);
    const Operand wrong_sign = divisor > 0 ? builder_.Ilt(remainder, zero) : builder_.Ilt(zero, remainder);
    return builder_.Bcsel(wrong_sign, builder_.Iadd(remainder, Int(pattern)), remainder);
  }

  ir::Builder& builder_;
  Operand dividend_;
  uint32_t bits_;
};

}  // namespace

bool OptIdivConst(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (!IsDivision(shader, id)) continue;
    std::vector<uint64_t> divisors;
    for (uint32_t i = 0; i < instr.shape.components; ++i) {
      if (const auto divisor = ResolveConstant(shader, OperandOf(shader, id, 1), i)) divisors.push_back(*divisor);
    }
    if (divisors.size() != instr.shape.components || !context.MayRewrite(instr.info().name)) continue;

    ir::Builder builder = ir::Builder::Replacing(shader, id);
    std::vector<Operand> results;
    results.reserve(divisors.size());
    for (uint32_t i = 0; i < divisors.size(); ++i) {
      results.push_back(Divider(builder, Channel(OperandOf(shader, id, 0), i)).Build(instr.op, divisors[i]));
    }
    shader.Replace(id, builder.Vec(results));
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes
