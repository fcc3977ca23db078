// Instructions on matrices, composites, variables and specialization constants.
#include <spirv/unified1/GLSL.std.450.h>

#include "fuzz/spirv/generate.h"

namespace shrike::fuzz::edit {
namespace {

// Each diagonal element outweighs the rest of its column, so there is an inverse.
Id RegularMatrix(Values& values, Id type) {
  Editor& editor = values.editor;
  const Id column = editor.Part(type, 0);
  Ids columns;
  for (uint32_t i = 0; i < editor.Count(type); ++i) {
    const Id small = values.Scaled(values.Make(column), 0.25, 0);
    columns.push_back(values.code.Emit(OpCompositeInsert, column, {editor.Real(editor.Scalar(column), 4), small, i}));
  }
  return values.code.Emit(OpCompositeConstruct, type, columns);
}

Id MatrixInstruction(Values& values) {
  Editor& editor = values.editor;
  const Id scalar = editor.Float(values.FloatBits());
  const auto size = [&] { return 2 + values.random.Below(3); };
  const uint32_t rows = size();
  const uint32_t columns = size();
  const auto vector = [&](uint32_t count) { return editor.Vector(scalar, count); };
  const auto matrix = [&](uint32_t height, uint32_t width) { return editor.Matrix(vector(height), width); };
  const auto apply = [&](spv::Op op, Id result, Ids operands) {
    for (Id& operand : operands) operand = values.Make(operand);
    return values.code.Emit(op, result, operands);
  };
  const Id type = matrix(rows, columns);
  const uint32_t inner = size();
  // clang-format off
  switch (values.random.Below(8)) {
    case 0: return apply(OpMatrixTimesScalar, type, {type, scalar});
    case 1: return apply(OpMatrixTimesVector, vector(rows), {type, vector(columns)});
    case 2: return apply(OpVectorTimesMatrix, vector(columns), {vector(rows), type});
    case 3: return apply(OpMatrixTimesMatrix, type, {matrix(rows, inner), matrix(inner, columns)});
    case 4: return apply(OpOuterProduct, type, {vector(rows), vector(columns)});
    case 5: return apply(OpTranspose, type, {matrix(columns, rows)});
    case 6: return values.code.Glsl(GLSLstd450Determinant, scalar, {values.Make(matrix(rows, rows))});
  }
  // clang-format on
  const Id square = matrix(rows, rows);
  const Id inverse = values.code.Glsl(GLSLstd450MatrixInverse, square, {RegularMatrix(values, square)});
  return values.code.Binary(OpMatrixTimesScalar, inverse, editor.Real(scalar, 16));
}

Id VectorInstruction(Values& values) {
  Editor& editor = values.editor;
  Random& random = values.random;
  const Id scalar = values.AnyScalarType();
  const uint32_t count = random.Between(2, 4);
  const Id type = editor.Vector(scalar, count);
  const Id vector = values.Make(type);
  const uint32_t choice = random.Below(5);
  if (choice == 0) return values.code.Emit(OpVectorExtractDynamic, scalar, {vector, values.Index(count)});
  if (choice == 1)
    return values.code.Emit(OpVectorInsertDynamic, type, {vector, values.Make(scalar), values.Index(count)});
  if (choice == 2 && count < 4) {
    Ids parts = {vector, values.Make(editor.Vector(scalar, 4 - count))};
    if (random.OneIn(2)) std::swap(parts[0], parts[1]);
    return values.code.Emit(OpCompositeConstruct, editor.Vector(scalar, 4), parts);
  }
  const uint32_t other = random.Between(2, 4);
  Ids operands = {vector, values.Make(editor.Vector(scalar, other))};
  for (int i = random.Between(2, 4); i > 0; --i) operands.push_back(random.Below(count + other));
  return values.code.Emit(OpVectorShuffle, editor.Vector(scalar, operands.size() - 2), operands);
}

Id CompositeInstruction(Values& values) {
  Editor& editor = values.editor;
  Code& code = values.code;
  Id type = 0;
  while (type == 0 || editor.Count(type) == 0) type = values.AnyType();
  const uint32_t choice = values.random.Below(6);
  if (choice == 0 && editor.HasVersion(4))
    return code.Emit(OpSelect, type, {values.Condition(), values.Make(type), values.Make(type)});
  if (choice < 3) {
    Ids operands = {values.Make(type)};
    const Id part = values.AppendPath(type, Values::Indices::kLiterals, operands);
    if (choice == 1) return code.Emit(OpCompositeExtract, part, operands);
    operands.insert(operands.begin(), values.Make(part));
    return code.Emit(OpCompositeInsert, type, operands);
  }
  const Id variable = code.Local(type, values.Constant(type));
  if (choice == 3) code.Do(OpStore, {variable, values.Make(type)});
  Ids chain = {variable};
  const Id part = values.AppendPath(type, Values::Indices::kIds, chain);
  const Id pointer = code.Emit(values.random.Pick({OpAccessChain, OpInBoundsAccessChain}),
                               editor.Pointer(spv::StorageClass::Function, part), chain);
  if (values.random.OneIn(3)) return code.Load(pointer);
  code.Do(OpStore, {pointer, values.Make(part)});
  if (choice < 5) return code.Load(variable);
  const Id copy = code.Local(type);
  code.Do(OpCopyMemory, {copy, variable});
  return code.Load(copy);
}

Id SpecializedExpression(Values& values) {
  Editor& editor = values.editor;
  Random& random = values.random;
  const Id type = editor.Int(values.IntBits());
  const auto fold = [&](spv::Op op, Id result, Ids operands) {
    operands.insert(operands.begin(), Raw(op));
    return editor.AddGlobal(OpSpecConstantOp, result, operands);
  };
  const uint64_t fallback = random.Next();
  const Id left = editor.Specialized(type, fallback, random.OneIn(3) ? fallback : random.Next());
  const Id right = editor.Constant(type, random.Between(2, 7));
  if (random.OneIn(4)) {
    const auto op = static_cast<spv::Op>(random.Between(Raw(OpIEqual), Raw(OpSLessThanEqual)));
    return fold(OpSelect, type, {fold(op, editor.Bool(), {left, right}), left, right});
  }
  if (random.OneIn(6)) return editor.AddGlobal(OpSpecConstantComposite, editor.Vector(type, 2), {right, left});
  return fold(random.Pick({OpIAdd, OpISub, OpIMul, OpUDiv, OpSDiv, OpUMod, OpShiftLeftLogical, OpShiftRightLogical,
                           OpShiftRightArithmetic, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor}),
              type, {left, right});
}

}  // namespace

Id GenerateAggregate(Values& values) {
  return values.Fold(values.random.Pick({MatrixInstruction, MatrixInstruction, VectorInstruction, VectorInstruction,
                                         CompositeInstruction, CompositeInstruction, SpecializedExpression})(values));
}

}  // namespace shrike::fuzz::edit
