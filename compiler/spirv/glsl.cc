// GLSL.std.450. Most instructions are one op, or the formula that their specification gives. Transcendental functions
// of 16-bit floats are computed in 32 bits.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/transcendental.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using enum Type::Kind;
using ir::Op;
using ir::Operand;
using ir::Value;

// An instruction that is one IR op, or two.
struct GlslOpRow {
  uint32_t number;
  Op op;
  Type::Kind operands;
  // For a clamp, the op that applies the upper bound.
  std::optional<Op> then = std::nullopt;
};

constexpr auto kGlslOps = std::to_array<GlslOpRow>({
    {GLSLstd450Round, Op::kFroundEven, kFloat},
    {GLSLstd450RoundEven, Op::kFroundEven, kFloat},
    {GLSLstd450Trunc, Op::kFtrunc, kFloat},
    {GLSLstd450Floor, Op::kFfloor, kFloat},
    {GLSLstd450Ceil, Op::kFceil, kFloat},
    {GLSLstd450Fract, Op::kFfract, kFloat},
    {GLSLstd450FAbs, Op::kFabs, kFloat},
    {GLSLstd450SAbs, Op::kIabs, kInt},
    {GLSLstd450Sqrt, Op::kFsqrt, kFloat},
    {GLSLstd450InverseSqrt, Op::kFrsq, kFloat},
    {GLSLstd450Fma, Op::kFfma, kFloat},
    {GLSLstd450FMin, Op::kFmin, kFloat},
    {GLSLstd450NMin, Op::kFmin, kFloat},
    {GLSLstd450UMin, Op::kUmin, kInt},
    {GLSLstd450SMin, Op::kImin, kInt},
    {GLSLstd450FMax, Op::kFmax, kFloat},
    {GLSLstd450NMax, Op::kFmax, kFloat},
    {GLSLstd450UMax, Op::kUmax, kInt},
    {GLSLstd450SMax, Op::kImax, kInt},
    {GLSLstd450FClamp, Op::kFmax, kFloat, Op::kFmin},
    {GLSLstd450NClamp, Op::kFmax, kFloat, Op::kFmin},
    {GLSLstd450UClamp, Op::kUmax, kInt, Op::kUmin},
    {GLSLstd450SClamp, Op::kImax, kInt, Op::kImin},
    {GLSLstd450FindILsb, Op::kFindLsb, kInt},
    {GLSLstd450FindSMsb, Op::kIfindMsb, kInt},
    {GLSLstd450FindUMsb, Op::kUfindMsb, kInt},
});

struct TranscendentalRow {
  uint32_t number;
  Value (*unary)(const Alu&, Value) = nullptr;
  Value (*binary)(const Alu&, Value, Value) = nullptr;
};

constexpr auto kTranscendentals = std::to_array<TranscendentalRow>({
    {GLSLstd450Sin, [](const Alu& alu, Value x) { return alu.Fsin(x); }},
    {GLSLstd450Cos, [](const Alu& alu, Value x) { return alu.Fcos(x); }},
    {GLSLstd450Exp2, [](const Alu& alu, Value x) { return alu.Fexp2(x); }},
    {GLSLstd450Log2, [](const Alu& alu, Value x) { return alu.Flog2(x); }},
    {GLSLstd450Tan, Tan},
    {GLSLstd450Asin, Asin},
    {GLSLstd450Acos, Acos},
    {GLSLstd450Atan, Atan},
    {GLSLstd450Sinh, Sinh},
    {GLSLstd450Cosh, Cosh},
    {GLSLstd450Tanh, Tanh},
    {GLSLstd450Asinh, Asinh},
    {GLSLstd450Acosh, Acosh},
    {GLSLstd450Atanh, Atanh},
    {GLSLstd450Exp, Exp},
    {GLSLstd450Log, Log},
    {GLSLstd450Atan2, nullptr, Atan2},
    {GLSLstd450Pow, nullptr, Pow},
});

// A word of normalized integers.
struct PackingRow {
  uint32_t pack;
  uint32_t unpack;
  uint32_t bits;
  bool is_signed;

  double scale() const { return static_cast<double>(ir::BitMask(is_signed ? bits - 1 : bits)); }
};

constexpr auto kPackings = std::to_array<PackingRow>({
    {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 8, true},
    {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 8, false},
    {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 16, true},
    {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 16, false},
});

class GlslInstruction {
 public:
  GlslInstruction(Context& context, const Instruction& instruction, uint32_t number)
      : context_(context), instruction_(instruction), number_(number), alu_(context.alu) {}

  void Translate() {
    switch (number_) {
      case GLSLstd450Modf:
      case GLSLstd450ModfStruct:
        return Modf();
      case GLSLstd450Frexp:
      case GLSLstd450FrexpStruct:
        return Frexp();
      case GLSLstd450MatrixInverse:
        return context_.Define(instruction_, MatrixInverse(context_, instruction_[0]));
      case GLSLstd450InterpolateAtCentroid:
      case GLSLstd450InterpolateAtSample:
        // A pixel has one sample, at its centre.
        return context_.Define(instruction_, Load(context_, Interpolant()));
      default:
        return context_.Define(instruction_, Compute());
    }
  }

 private:
  Value Float(uint32_t position, uint32_t components = 0) { return context_.Float(instruction_[position], components); }
  bool IsAmong(std::initializer_list<uint32_t> numbers) const { return std::ranges::count(numbers, number_) != 0; }
  uint32_t ResultBits() const { return context_.ResultType(instruction_).shape.bits; }

  Value Compute() {
    if (const auto* row = std::ranges::find(kGlslOps, number_, &GlslOpRow::number); row != kGlslOps.end())
      return Direct(*row);
    for (const TranscendentalRow& row : kTranscendentals) {
      if (row.number == number_) return Transcendental(row);
    }
    for (const PackingRow& row : kPackings) {
      if (row.pack == number_) return Pack(row);
      if (row.unpack == number_) return Unpack(row);
    }
    const bool geometric = IsAmong({GLSLstd450Length, GLSLstd450Distance, GLSLstd450Cross, GLSLstd450Normalize,
                                    GLSLstd450FaceForward, GLSLstd450Reflect, GLSLstd450Refract});
    return geometric ? Geometric() : Formula();
  }

  Value Direct(const GlslOpRow& row) {
    // These promise what becomes of a NaN.
    const Alu alu = IsAmong({GLSLstd450NMin, GLSLstd450NMax, GLSLstd450NClamp}) ? alu_.Exact() : alu_;
    const auto operand = [&](uint32_t position) { return context_.Number(instruction_[position], row.operands); };
    std::vector<Term> terms(Info(row.op).num_srcs);
    for (uint32_t i = 0; i < terms.size(); ++i) terms[i] = operand(i);
    const Value result = alu.Emit(row.op, terms);
    if (row.then) return alu.Emit(*row.then, std::array<Term, 2>{result, operand(2)});
    return row.operands == kInt ? alu.Convert(Op::kI2i, result, ResultBits()) : result;
  }

  Value Transcendental(const TranscendentalRow& row) {
    if (ResultBits() == 64) Reject("the function has no 64-bit form");
    const Alu inner = alu_.Inner();
    const auto operand = [&](uint32_t position) { return inner.Convert(Op::kF2f, alu_.Flush(Float(position)), 32); };
    const Value result =
        row.unary != nullptr ? row.unary(inner, operand(0)) : row.binary(inner, operand(0), operand(1));
    return alu_.Flush(inner.Convert(Op::kF2f, result, ResultBits()));
  }

  Value Pack(const PackingRow& row) {
    const Value x = Float(0, 32 / row.bits);
    const Value clamped = row.is_signed ? alu_.Fmin(alu_.Fmax(x, -1.0), 1.0) : alu_.Fsat(x);
    const Value codes = alu_.Convert(Op::kF2i, alu_.FroundEven(alu_.Fmul(clamped, row.scale())), 32);
    Value word = alu_.Mov(alu_.Component(codes, 0));
    for (uint32_t i = 1; i < alu_.Count(x); ++i)
      word = alu_.Bfi(word, alu_.Component(codes, i), i * row.bits, row.bits);
    return word;
  }

  Value Unpack(const PackingRow& row) {
    const Value word = context_.Int(instruction_[0], 1);
    const Value starts = context_.builder.Const({32, 32 / row.bits}, {0, row.bits, 2 * row.bits, 3 * row.bits});
    const Value codes = row.is_signed ? alu_.Ibfe(word, starts, row.bits) : alu_.Ubfe(word, starts, row.bits);
    const Value x = alu_.Fdiv(alu_.Convert(Op::kI2f, codes, 32), row.scale());
    return row.is_signed ? alu_.Fmax(x, -1.0) : x;
  }

  Value Formula() {
    switch (number_) {
      case GLSLstd450FSign: {
        const Value x = Float(0);
        const Value positive =
            alu_.Bcsel(alu_.Flt(0.0, x), 1.0, alu_.IsExact(x) ? alu_.Flush(x) : alu_.Float(0, alu_.Bits(x)));
        return alu_.Bcsel(alu_.Flt(x, 0.0), -1.0, positive);
      }
      case GLSLstd450SSign:
        return alu_.Imin(alu_.Imax(context_.Int(instruction_[0]), -1), 1);
      case GLSLstd450Radians:
        return alu_.Fmul(Float(0), std::numbers::pi / 180);
      case GLSLstd450Degrees:
        return alu_.Fmul(Float(0), 180 / std::numbers::pi);
      case GLSLstd450FMix: {
        const Value t = Float(2);
        return alu_.Fadd(alu_.Fmul(Float(0), alu_.Fsub(1.0, t)), alu_.Fmul(Float(1), t));
      }
      case GLSLstd450Step:
        return alu_.Convert(Op::kB2f, alu_.Inot(alu_.Flt(Float(1), Float(0))), ResultBits());
      case GLSLstd450SmoothStep: {
        const Value low = Float(0);
        const Value t = alu_.Fsat(alu_.Fdiv(alu_.Fsub(Float(2), low), alu_.Fsub(Float(1), low)));
        return alu_.Fmul(alu_.Fmul(t, t), alu_.Fsub(3.0, alu_.Fmul(2.0, t)));
      }
      case GLSLstd450Ldexp:
        return alu_.Ldexp(Float(0), Exponent(context_.Int(instruction_[1])));
      case GLSLstd450Determinant:
        return Determinant(context_, instruction_[0]);
      case GLSLstd450PackHalf2x16:
        return Bitcast(context_, alu_.Exact().Convert(Op::kF2f, Float(0, 2), 16), {32, 1});
      case GLSLstd450UnpackHalf2x16:
        return alu_.Exact().Convert(Op::kF2f, Bitcast(context_, context_.Int(instruction_[0]), {16, 2}), 32);
      case GLSLstd450PackDouble2x32:
        return Bitcast(context_, context_.Int(instruction_[0], 2), {64, 1});
      case GLSLstd450UnpackDouble2x32:
        return Bitcast(context_, Float(0, 1), {32, 2});
      case GLSLstd450InterpolateAtOffset:
        return InterpolateAtOffset();
      default:
        Reject("GLSL.std.450 has no instruction {}", number_);
    }
  }

  Value Exponent(Value exponent) {
    if (alu_.Bits(exponent) == 64) exponent = alu_.Imin(alu_.Imax(exponent, INT32_MIN), INT32_MAX);
    return alu_.Convert(Op::kI2i, exponent, 32);
  }

  Value Length(Value x) { return alu_.Count(x) == 1 ? alu_.Fabs(x) : alu_.Fsqrt(alu_.Dot(x, x)); }

  Value Geometric() {
    const Value x = Float(0);
    switch (number_) {
      case GLSLstd450Length:
        return Length(x);
      case GLSLstd450Distance:
        return Length(alu_.Fsub(x, Float(1)));
      case GLSLstd450Cross: {
        const auto turned = [](Value vector, ir::Swizzle order) { return Operand(vector, order, 3); };
        const Value y = Float(1, 3);
        if (alu_.Count(x) != 3) Reject("the operands do not have three components");
        return alu_.Fsub(alu_.Fmul(turned(x, {1, 2, 0}), turned(y, {2, 0, 1})),
                         alu_.Fmul(turned(x, {2, 0, 1}), turned(y, {1, 2, 0})));
      }
      case GLSLstd450Normalize:
        return alu_.Fmul(x, alu_.Frsq(alu_.Dot(x, x)));
      case GLSLstd450FaceForward:
        return alu_.Bcsel(alu_.Flt(alu_.Dot(Float(2), Float(1)), 0.0), x, alu_.Fneg(x));
      case GLSLstd450Reflect: {
        const Value normal = Float(1);
        return alu_.Fsub(x, alu_.Fmul(alu_.Fmul(2.0, alu_.Dot(normal, x)), normal));
      }
      default:
        return Refract(x, Float(1), alu_.Convert(Op::kF2f, Float(2, 1), alu_.Bits(x)));
    }
  }

  Value Refract(Value incident, Value normal, Value eta) {
    const Value cosine = alu_.Dot(normal, incident);
    const Value k = alu_.Fsub(1.0, alu_.Fmul(alu_.Fmul(eta, eta), alu_.Fsub(1.0, alu_.Fmul(cosine, cosine))));
    const Value along_normal = alu_.Fmul(alu_.Fadd(alu_.Fmul(eta, cosine), alu_.Fsqrt(k)), normal);
    return alu_.Bcsel(alu_.Flt(k, 0.0), 0.0, alu_.Fsub(alu_.Fmul(eta, incident), along_normal));
  }

  // Modf and Frexp store their second result, and their Struct forms return it.
  bool StoresSecond() const { return number_ == GLSLstd450Modf || number_ == GLSLstd450Frexp; }

  void DefineBoth(Value first, Value second) {
    if (!StoresSecond()) return context_.DefinePair(instruction_, first, second);
    const Pointer target = GetPointer(context_, instruction_[1]);
    Store(context_, target, context_.MakeValue(*target.pointee, second));
    context_.Define(instruction_, first);
  }

  void Modf() {
    const Value x = Float(0);
    const Value whole = alu_.Ftrunc(x);
    Value fraction = alu_.Fsub(x, whole);
    // Both parts have the sign of x, and an infinity has no fraction.
    if (alu_.IsExact(x)) fraction = alu_.Bcsel(alu_.Feq(x, whole), alu_.SignBit(x), fraction);
    DefineBoth(fraction, whole);
  }

  void Frexp() {
    const Type& type = context_.ResultType(instruction_);
    if (!StoresSecond() && type.members.size() != 2) Reject("the result is not a struct of two members");
    const Type& exponent = StoresSecond() ? PointeeOf(*context_.Get(instruction_[1]).type) : *type.members[1];
    const Value x = Float(0);
    DefineBoth(alu_.FrexpSig(x), alu_.Convert(Op::kI2i, alu_.FrexpExp(x), exponent.shape.bits));
  }

  Pointer Interpolant() {
    context_.RequireStage(Stage::kFragment);
    Pointer pointer = GetPointer(context_, instruction_[0]);
    if (pointer.storage != spv::StorageClass::Input || pointer.pointee->kind != kFloat) {
      Reject("the interpolant is not an input of floats");
    }
    return pointer;
  }

  Value InterpolateAtOffset() {
    const Pointer pointer = Interpolant();
    const Value offset = alu_.Convert(Op::kF2f, Float(1, 2), 32);
    return context_.builder.Emit(Op::kInterpolateDeref, pointer.pointee->shape, {DerefOf(context_, pointer), offset});
  }

  Context& context_;
  const Instruction& instruction_;
  const uint32_t number_;
  const Alu& alu_;
};

}  // namespace

void TranslateGlsl(Context& context, const Instruction& instruction, uint32_t number) {
  GlslInstruction(context, instruction, number).Translate();
}

}  // namespace shrike::spirv
