// Matrices, as lists of column vectors. Determinant and inverse use cofactors, as Vulkan's precision rules expect.
#include <bit>
#include <map>
#include <utility>
#include <vector>

#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using ir::Operand;
using ir::Value;
using Columns = std::vector<Value>;

Columns ColumnsOf(Context& context, Id id) {
  const Object& matrix = context.Get(id);
  if (matrix.type->kind != Type::Kind::kMatrix) Reject("%{} is not a matrix", id);
  Columns columns;
  for (uint32_t i = 0; i < matrix.type->length; ++i) columns.push_back(context.ValueOf(context.PartOf(matrix, i)));
  return columns;
}

const Object& MakeMatrix(Context& context, const Type& type, const Columns& columns) {
  if (type.kind != Type::Kind::kMatrix) Reject("%{} is not a matrix type", type.id);
  std::vector<const Object*> parts;
  for (const Value column : columns) parts.push_back(&context.MakeValue(*type.element, column));
  return context.MakeComposite(type, std::move(parts));
}

Value TimesVector(const Alu& alu, const Columns& matrix, Value vector) {
  if (alu.Count(vector) != matrix.size()) Reject("the operands' dimensions do not agree");
  Value sum = alu.Fmul(matrix[0], alu.Component(vector, 0));
  for (uint32_t i = 1; i < matrix.size(); ++i) sum = alu.Fadd(sum, alu.Fmul(matrix[i], alu.Component(vector, i)));
  return sum;
}

Value VectorTimes(const Alu& alu, Value vector, const Columns& matrix) {
  std::vector<Operand> components;
  for (const Value column : matrix) components.emplace_back(alu.Dot(vector, column));
  return alu.Vec(components);
}

Columns Transpose(const Alu& alu, const Columns& matrix) {
  Columns rows;
  for (uint32_t row = 0; row < alu.Count(matrix[0]); ++row) {
    std::vector<Operand> components;
    for (const Value column : matrix) components.push_back(alu.Component(column, row));
    rows.push_back(alu.Vec(components));
  }
  return rows;
}

// The result of an instruction that makes a matrix. Empty if the opcode is no such instruction.
Columns MatrixResult(Context& context, const Instruction& instruction) {
  const Alu& alu = context.alu;
  Columns result;
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpTranspose:
      return Transpose(alu, ColumnsOf(context, instruction[0]));
    case OpMatrixTimesScalar: {
      const Value scalar = context.Float(instruction[1], 1);
      for (const Value column : ColumnsOf(context, instruction[0])) result.push_back(alu.Fmul(column, scalar));
      return result;
    }
    case OpMatrixTimesMatrix: {
      const Columns left = ColumnsOf(context, instruction[0]);
      for (const Value column : ColumnsOf(context, instruction[1])) result.push_back(TimesVector(alu, left, column));
      return result;
    }
    case OpOuterProduct: {
      const Value column = context.Float(instruction[0]);
      const Value row = context.Float(instruction[1]);
      for (uint32_t i = 0; i < alu.Count(row); ++i) result.push_back(alu.Fmul(column, alu.Component(row, i)));
      return result;
    }
    default:
      return result;
  }
}

// The determinants of a square matrix's submatrices, each made once. Sets of columns and rows are bit masks.
class Minors {
 public:
  Minors(Context& context, Id matrix) : alu_(context.alu), columns_(ColumnsOf(context, matrix)) {
    if (alu_.Count(columns_[0]) != size()) Reject("%{} is not square", matrix);
  }

  uint32_t size() const { return columns_.size(); }
  uint32_t all() const { return (1u << size()) - 1; }

  // Laplace's expansion along the first column.
  Operand Of(uint32_t columns, uint32_t rows) {
    const Value column = columns_[std::countr_zero(columns)];
    if (std::has_single_bit(columns)) return alu_.Component(column, std::countr_zero(rows));
    Value& sum = known_[{columns, rows}];
    if (sum) return sum;
    bool subtract = false;
    for (uint32_t row = 0; row < size(); ++row) {
      if ((rows >> row & 1) == 0) continue;
      const Value term = alu_.Fmul(alu_.Component(column, row), Of(columns & (columns - 1), rows & ~(1u << row)));
      sum = !sum ? term : subtract ? alu_.Fsub(sum, term) : alu_.Fadd(sum, term);
      subtract = !subtract;
    }
    return sum;
  }

  Operand Cofactor(uint32_t column, uint32_t row) {
    const Operand minor = Of(all() & ~(1u << column), all() & ~(1u << row));
    return (column + row) % 2 == 0 ? minor : alu_.Fneg(minor);
  }

 private:
  const Alu& alu_;
  const Columns columns_;
  std::map<std::pair<uint32_t, uint32_t>, Value> known_;
};

}  // namespace

Value Determinant(Context& context, Id matrix) {
  Minors minors(context, matrix);
  return minors.Of(minors.all(), minors.all()).value;
}

const Object& MatrixInverse(Context& context, Id matrix) {
  Minors minors(context, matrix);
  const Operand determinant = minors.Of(minors.all(), minors.all());
  Columns inverse;
  for (uint32_t i = 0; i < minors.size(); ++i) {
    std::vector<Operand> cofactors(minors.size());
    for (uint32_t j = 0; j < minors.size(); ++j) cofactors[j] = minors.Cofactor(j, i);
    inverse.push_back(context.alu.Fdiv(context.alu.Vec(cofactors), determinant));
  }
  return MakeMatrix(context, *context.Get(matrix).type, inverse);
}

bool TranslateMatrix(Context& context, const Instruction& instruction) {
  const Alu& alu = context.alu;
  if (instruction.opcode == spv::Op::OpMatrixTimesVector) {
    context.Define(instruction, TimesVector(alu, ColumnsOf(context, instruction[0]), context.Float(instruction[1])));
  } else if (instruction.opcode == spv::Op::OpVectorTimesMatrix) {
    context.Define(instruction, VectorTimes(alu, context.Float(instruction[0]), ColumnsOf(context, instruction[1])));
  } else if (const Columns columns = MatrixResult(context, instruction); !columns.empty()) {
    context.Define(instruction, MakeMatrix(context, context.ResultType(instruction), columns));
  } else {
    return false;
  }
  return true;
}

}  // namespace shrike::spirv
