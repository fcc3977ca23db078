// Rounding and bounds against MPFR, at every width.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <cmath>

#include "oracle/value/float.h"
#include "runtime/base/random.h"

namespace shrike::oracle {
namespace {

constexpr unsigned kWidths[] = {16, 32, 64};

class Real {
 public:
  explicit Real(double number = 0, int precision = 2300) {
    mpfr_init2(number_, precision);
    mpfr_set_d(number_, number, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  ~Real() { mpfr_clear(number_); }
  mpfr_ptr get() { return number_; }

  // Rounded once to the format, denormals and overflow included.
  double Round(unsigned width, mpfr_rnd_t mode) {
    const FloatFormat format = FormatOfWidth(width);
    Real rounded(0, format.precision);
    int direction = mpfr_set(rounded.get(), number_, mode);
    const mpfr_exp_t least = mpfr_get_emin();
    const mpfr_exp_t most = mpfr_get_emax();
    mpfr_set_emin(format.min_exponent - format.precision + 2);
    mpfr_set_emax(2 - format.min_exponent);
    direction = mpfr_check_range(rounded.get(), direction, mode);
    mpfr_subnormalize(rounded.get(), direction, mode);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    return mpfr_get_d(rounded.get(), mode);
  }

 private:
  mpfr_t number_;
};

// A finite float: of any size, or near one.
uint64_t RandomFloat(Random& random, unsigned width) {
  const uint64_t bits = random.Next() & WidthMask(width);
  if (random.OneIn(3) && std::isfinite(DecodeFloat(bits, width))) return bits;
  return EncodeFloat(std::ldexp(static_cast<double>(static_cast<int64_t>(random.Next())), random.Between(-67, -60)),
                     width);
}

TEST(Mpfr, RoundsInEveryDirection) {
  const std::pair<Rounding, mpfr_rnd_t> modes[] = {{Rounding::kNearestEven, MPFR_RNDN},
                                                   {Rounding::kTowardZero, MPFR_RNDZ},
                                                   {Rounding::kUp, MPFR_RNDU},
                                                   {Rounding::kDown, MPFR_RNDD}};
  Random random(1);
  for (int round = 0; round < 20000; ++round) {
    const unsigned width = random.Pick(kWidths);
    const auto [rounding, mode] = random.Pick(modes);
    const uint64_t a = RandomFloat(random, width);
    const uint64_t b = RandomFloat(random, width);
    const uint64_t c = RandomFloat(random, width);
    Real x(DecodeFloat(a, width));
    Real y(DecodeFloat(b, width));
    Real z(DecodeFloat(c, width));
    Real result(0, 4400);
    mpfr_add(result.get(), x.get(), y.get(), mode);
    ASSERT_EQ(DecodeFloat(AddFloats(a, b, width, rounding), width), result.Round(width, mode));
    mpfr_mul(result.get(), x.get(), y.get(), mode);
    ASSERT_EQ(DecodeFloat(MultiplyFloats(a, b, width, rounding), width), result.Round(width, mode));
    mpfr_fma(result.get(), x.get(), y.get(), z.get(), mode);
    ASSERT_EQ(DecodeFloat(FuseFloats(a, b, c, width, rounding), width), result.Round(width, mode));
    const uint64_t integer = random.Next() >> random.Below(64);
    const bool negative = random.OneIn(2);
    mpfr_set_ui(result.get(), integer, mode);
    mpfr_setsign(result.get(), result.get(), negative, mode);
    ASSERT_EQ(DecodeFloat(IntegerToFloat(integer, negative, width, rounding), width), result.Round(width, mode));
  }
}

int MpfrReciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_ui_div(result, 1, x, mode); }

struct Function {
  const char* name;
  Value (*tracked)(const FloatContext&, const Value&);
  int (*real)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  // The least error that Vulkan allows in single precision, in ULP.
  double ulps;
  // An operand at which the bounds must be useful.
  double tame;
};

const Function kFunctions[] = {
    {"rcp", Reciprocal, MpfrReciprocal, 2.5, 3},
    {"sqrt", Sqrt, mpfr_sqrt, 2.5, 3},
    {"rsq", InverseSqrt, mpfr_rec_sqrt, 2, 3},
    {"exp", Exp, mpfr_exp, 3, 3},
    {"exp2", Exp2, mpfr_exp2, 3, 3},
    {"log", Log, mpfr_log, 3, 3},
    {"log2", Log2, mpfr_log2, 3, 3},
    {"sin", Sin, mpfr_sin, 3, 3},
    {"cos", Cos, mpfr_cos, 3, 3},
    {"tan", Tan, mpfr_tan, 3, 0.3},
    {"asin", Asin, mpfr_asin, 4096, 0.3},
    {"acos", Acos, mpfr_acos, 4096, 0.3},
    {"atan", Atan, mpfr_atan, 4096, 3},
    {"sinh", Sinh, mpfr_sinh, 3, 3},
    {"cosh", Cosh, mpfr_cosh, 3, 3},
    {"tanh", Tanh, mpfr_tanh, 3, 3},
    {"asinh", Asinh, mpfr_asinh, 3, 3},
    {"acosh", Acosh, mpfr_acosh, 3, 3},
    {"atanh", Atanh, mpfr_atanh, 3, 0.3},
    {"floor", Floor, mpfr_rint_floor, 0, 3.3},
    {"trunc", Trunc, mpfr_rint_trunc, 0, 3.3},
    {"ceil", Ceil, mpfr_rint_ceil, 0, 3.3},
    {"round", Round, mpfr_rint_round, 0, 3.3},
    {"modf", ModfFraction, mpfr_frac, 0, 3.3},
};

// An operand, exact or bounded, and one float that it may be.
std::pair<Value, double> RandomOperand(Random& random, unsigned width) {
  const uint64_t nominal = RandomFloat(random, width);
  const double number = DecodeFloat(nominal, width);
  if (random.OneIn(2)) return {Value::Exact(nominal, width), number};
  const double other = DecodeFloat(RandomFloat(random, width), width);
  const double between = DecodeFloat(EncodeFloat(std::lerp(number, other, random.Below(9) / 8.0), width), width);
  return {Value::BoundedFloat(nominal, width, {std::min(number, other), std::max(number, other)}), between};
}

void ExpectWithin(const Value& result, Real& real, double ulps) {
  const double truth = mpfr_get_d(real.get(), MPFR_RNDN);
  const int precision = std::min(FormatOfWidth(result.width).precision, 24);
  const double error = result.width == 16 || truth == 0 ? 0 : ulps * std::ldexp(1, std::ilogb(truth) + 1 - precision);
  ASSERT_TRUE(result.Admits(result.bits)) << result.Describe();
  for (const double allowed : {truth - error, truth + error}) {
    if (std::abs(truth) < FormatOfWidth(32).min_normal) continue;
    ASSERT_TRUE(result.FloatBounds().Contains(allowed)) << result.Describe() << " lacks " << allowed;
  }
  ASSERT_TRUE(result.Admits(EncodeFloat(real.Round(result.width, MPFR_RNDN), result.width))) << result.Describe();
}

TEST(Mpfr, BoundsHoldTheTrueResultAndVulkansError) {
  Random random(2);
  for (const Function& function : kFunctions) {
    int bounded = 0;
    for (int round = 0; round < 1500; ++round) {
      const FloatContext context = {.precision = random.OneIn(2) ? Precision::kOurs : Precision::kVulkan};
      const auto [operand, actual] = RandomOperand(random, random.Pick(kWidths));
      const Value result = function.tracked(context, operand);
      if (result.unknown()) continue;
      ++bounded;
      Real x(actual, 53);
      Real real(0, 100);
      function.real(real.get(), x.get(), MPFR_RNDN);
      ASSERT_NO_FATAL_FAILURE(ExpectWithin(result, real, context.precision == Precision::kOurs ? 0 : function.ulps))
          << function.name << " of " << actual << " at " << int{operand.width};
    }
    EXPECT_GT(bounded, 50) << function.name;
  }
}

TEST(Mpfr, BoundsHoldForTwoOperands) {
  const std::pair<decltype(&Pow), decltype(&mpfr_pow)> functions[] = {
      {Pow, mpfr_pow},  {Atan2, mpfr_atan2}, {FDiv, mpfr_div}, {FRem, mpfr_fmod},
      {FMin, mpfr_min}, {FMax, mpfr_max},    {FAdd, mpfr_add}, {FMul, mpfr_mul}};
  Random random(3);
  for (int round = 0; round < 20000; ++round) {
    const auto [tracked, exact] = functions[round % std::size(functions)];
    const unsigned width = random.Pick(kWidths);
    const auto [a, actual_a] = RandomOperand(random, width);
    const auto [b, actual_b] = RandomOperand(random, width);
    const Value result = tracked({.precision = Precision::kVulkan, .no_contraction = random.OneIn(2)}, a, b);
    if (result.unknown()) continue;
    Real x(actual_a, 53);
    Real y(actual_b, 53);
    Real real(0, 100);
    exact(real.get(), x.get(), y.get(), MPFR_RNDN);
    ASSERT_NO_FATAL_FAILURE(ExpectWithin(result, real, tracked == FDiv ? 2.5 : 0))
        << round % std::size(functions) << ": " << actual_a << ", " << actual_b << " at " << width;
  }
}

TEST(Mpfr, NominalValuesAreCorrectlyRoundedAndUsefullyBounded) {
  for (const Function& function : kFunctions) {
    const Value operand = Value::Float(function.tame, 32);
    const Value result = function.tracked({}, operand);
    Real x(operand.AsFloat());
    Real real(0, 100);
    function.real(real.get(), x.get(), MPFR_RNDN);
    EXPECT_EQ(result.AsFloat(), real.Round(32, MPFR_RNDN)) << function.name;
    EXPECT_TRUE(result.UsefullyBounded()) << function.name << " " << result.Describe();
  }
}

}  // namespace
}  // namespace shrike::oracle
