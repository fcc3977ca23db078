// Vector and matrix instructions on tracked floats. Matrices are spans of columns, with at most four rows and columns.
// A result must not overlap an operand.
#pragma once

#include <span>

#include "oracle/value/context.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

Value Dot(const FloatContext& context, Values a, Values b);
Value Length(const FloatContext& context, Values x);
Value Distance(const FloatContext& context, Values a, Values b);
void Normalize(const FloatContext& context, Values x, std::span<Value> result);
void Cross(const FloatContext& context, Values a, Values b, std::span<Value> result);
void FaceForward(const FloatContext& context, Values normal, Values incident, Values reference,
                 std::span<Value> result);
void Reflect(const FloatContext& context, Values incident, Values normal, std::span<Value> result);
// `eta` may have another width than the vectors.
void Refract(const FloatContext& context, Values incident, Values normal, const Value& eta, std::span<Value> result);

// `left` has `inner` columns and `right` has `inner` rows. A vector is one row on the left and one column on the
// right, and OpOuterProduct is the case inner = 1.
void MatrixProduct(const FloatContext& context, Values left, Values right, unsigned inner, std::span<Value> result);
// Of 4, 9 or 16 values.
Value Determinant(const FloatContext& context, Values matrix);
void MatrixInverse(const FloatContext& context, Values matrix, std::span<Value> result);

}  // namespace shrike::oracle
