// Each instruction inherits the bounds of its formula in Vulkan's table. That has no row for determinants and inverses,
// so only our compiler is held to their cofactor formulas.
#include "oracle/value/linear.h"

#include <array>
#include <bit>
#include <cmath>

#include "oracle/value/conversion.h"
#include "oracle/value/float.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

// The sum of a[i * a_stride] * b[i], for each element of b.
Value StridedDot(const Formula& formula, Values a, size_t a_stride, Values b) {
  Value sum;
  for (size_t index = 0; index < b.size(); ++index) {
    const Value product = FMul(formula.inside(), formula.Edge(a[index * a_stride]), formula.Edge(b[index]));
    sum = index == 0 ? product : FAdd(formula.inside(), sum, product);
  }
  return sum;
}

// dot(x, x), which is never negative: no compiler multiplies out the square of a sum.
Value SumOfSquares(const FloatContext& context, Values x) {
  const FloatContext inside = Formula(context).inside();
  Value sum;
  for (size_t index = 0; index < x.size(); ++index) {
    const Value size = Settle(FAbs(inside, x[index]));
    const Value square = FMul(inside, size, size);
    sum = index == 0 ? square : FAdd(inside, sum, square);
  }
  return sum;
}

Value IfOurs(const FloatContext& context, const Value& value) {
  return context.precision == Precision::kOurs ? value : Forget(value);
}

unsigned SideOf(Values matrix) { return matrix.size() == 4 ? 2 : matrix.size() == 9 ? 3 : 4; }

// The determinant of the columns and rows in two equally large masks.
Value Minor(const Formula& formula, Values matrix, unsigned columns, unsigned rows) {
  const Values column = matrix.subspan(std::countr_zero(columns) * SideOf(matrix));
  if (std::has_single_bit(rows)) return formula.Edge(column[std::countr_zero(rows)]);
  Value sum;
  int index = 0;
  for (unsigned left = rows; left != 0; left &= left - 1, ++index) {
    const int row = std::countr_zero(left);
    const Value cofactor = Minor(formula, matrix, columns & (columns - 1), rows & ~(1U << row));
    const Value term = FMul(formula.inside(), formula.Edge(column[row]), cofactor);
    sum = index == 0 ? term : (index % 2 == 0 ? FAdd : FSub)(formula.inside(), sum, term);
  }
  return sum;
}

}  // namespace

Value Dot(const FloatContext& context, Values a, Values b) {
  const Formula formula(context);
  return formula.Edge(StridedDot(formula, a, 1, b));
}

Value Length(const FloatContext& context, Values x) {
  const Value root = Sqrt(context, SumOfSquares(context, x));
  return x.size() == 1 ? Hull(FAbs(context, x[0]), root, Reading::kFloat) : root;
}

Value Distance(const FloatContext& context, Values a, Values b) {
  const Formula formula(context);
  std::array<Value, 4> difference;
  for (size_t index = 0; index < a.size(); ++index) {
    difference[index] = FSub(formula.inside(), formula.Edge(a[index]), formula.Edge(b[index]));
  }
  return Length(context, Values(difference).first(a.size()));
}

// x / length(x) has the wider bounds of the two usual forms.
void Normalize(const FloatContext& context, Values x, std::span<Value> result) {
  const Value length = Sqrt(context, SumOfSquares(context, x));
  for (size_t index = 0; index < x.size(); ++index) result[index] = FDiv(context, x[index], length);
}

void Cross(const FloatContext& context, Values a, Values b, std::span<Value> result) {
  const Formula formula(context);
  for (size_t index = 0; index < 3; ++index) {
    const size_t next = (index + 1) % 3;
    const size_t last = (index + 2) % 3;
    const std::array<Value, 4> square = {a[next], a[last], b[next], b[last]};
    result[index] = formula.Edge(Minor(formula, square, 3, 3));
  }
}

void FaceForward(const FloatContext& context, Values normal, Values incident, Values reference,
                 std::span<Value> result) {
  const Value facing = FOrdLessThan(context, Dot(context, reference, incident), Value::Float(0, normal[0].width));
  for (size_t index = 0; index < normal.size(); ++index) {
    const Value flipped = FNegate(context, normal[index]);
    result[index] = Select(facing, FNegate(context, flipped), flipped, Reading::kFloat);
  }
}

void Reflect(const FloatContext& context, Values incident, Values normal, std::span<Value> result) {
  const Formula formula(context);
  const FloatContext& inside = formula.inside();
  const Value scale = FMul(inside, Value::Float(2, normal[0].width), StridedDot(formula, normal, 1, incident));
  for (size_t index = 0; index < normal.size(); ++index) {
    const Value along = FMul(inside, scale, formula.Edge(normal[index]));
    result[index] = formula.Edge(FSub(inside, formula.Edge(incident[index]), along));
  }
}

void Refract(const FloatContext& context, Values incident, Values normal, const Value& eta, std::span<Value> result) {
  const Formula formula(context);
  const FloatContext& inside = formula.inside();
  const unsigned width = normal[0].width;
  const Value ratio = formula.Edge(eta.width == width ? eta : FConvert(inside, eta, width));
  const Value one = Value::Float(1, width);
  const Value zero = Value::BoundedFloat(0, width, {});
  const Value cosine = StridedDot(formula, normal, 1, incident);
  const Value sine_squared = FSub(inside, one, FMul(inside, cosine, cosine));
  const Value k = FSub(inside, one, FMul(inside, FMul(inside, ratio, ratio), sine_squared));
  const Value reflected = FOrdLessThan(inside, k, zero);
  const Value scale = FAdd(inside, FMul(inside, ratio, cosine), Sqrt(inside, k));
  for (size_t index = 0; index < normal.size(); ++index) {
    const Value bent = FSub(inside, FMul(inside, ratio, formula.Edge(incident[index])),
                            FMul(inside, scale, formula.Edge(normal[index])));
    result[index] = formula.Edge(Select(reflected, zero, bent, Reading::kFloat));
  }
}

void MatrixProduct(const FloatContext& context, Values left, Values right, unsigned inner, std::span<Value> result) {
  const Formula formula(context);
  const size_t rows = left.size() / inner;
  for (size_t index = 0; index < result.size(); ++index) {
    const Values column = right.subspan(index / rows * inner, inner);
    result[index] = formula.Edge(StridedDot(formula, left.subspan(index % rows), rows, column));
  }
}

Value Determinant(const FloatContext& context, Values matrix) {
  const Formula formula(context);
  const auto all = static_cast<unsigned>(WidthMask(SideOf(matrix)));
  return IfOurs(context, formula.Edge(Minor(formula, matrix, all, all)));
}

void MatrixInverse(const FloatContext& context, Values matrix, std::span<Value> result) {
  const Formula formula(context);
  const unsigned side = SideOf(matrix);
  const auto all = static_cast<unsigned>(WidthMask(side));
  const Value determinant = Minor(formula, matrix, all, all);
  for (unsigned column = 0; column < side; ++column) {
    for (unsigned row = 0; row < side; ++row) {
      Value cofactor = Minor(formula, matrix, all & ~(1U << row), all & ~(1U << column));
      if ((row + column) % 2 != 0) cofactor = FNegate(formula.inside(), cofactor);
      result[column * side + row] = IfOurs(context, formula.Edge(FDiv(formula.inside(), cofactor, determinant)));
    }
  }
}

}  // namespace shrike::oracle
