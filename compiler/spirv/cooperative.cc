// Cooperative matrices. Our machines have no instructions for them, so each is the array of one lane's components, as
// runtime/device/cooperative_matrix.h lays them out. Arithmetic then goes component by component, loads and stores
// compute an address for each, and a product takes its factors from other lanes with shuffles.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/untyped.h"
#include "runtime/base/error.h"
#include "runtime/device/opcodes.h"

namespace shrike::spirv {
namespace {

using enum spv::Op;
using ir::Op;
using ir::Value;

const CooperativeShape& ShapeOfMatrix(const Type& type) {
  if (!type.cooperative) Reject("the type %{} is not a cooperative matrix", type.id);
  return *type.cooperative;
}

Value CooperatingLane(Context& context) {
  if (!TraitsOf(context.program.stage).has_workgroups)
    Unsupported("cooperative matrices in a {} shader", StageName(context.program.stage));
  return context.builder.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
}

// Where this lane's component lies in the matrix.
struct Position {
  Value row;
  Value column;
};

Position PositionOf(const Alu& alu, const CooperativeShape& shape, Value lane, uint32_t component) {
  const Value element = alu.Umod(alu.Iadd(lane, component * kCooperativeLanes), shape.elements());
  return {alu.Udiv(element, shape.columns), alu.Umod(element, shape.columns)};
}

// The operands of a load or a store, as a pointer for each component.
class MatrixInMemory {
 public:
  MatrixInMemory(Context& context, const Type& type, Id pointer, Id layout, Id stride)
      : context_(context),
        type_(type),
        start_(GetPointerTo(context, pointer, *type.element)),
        lane_(CooperatingLane(context)) {
    const spv::CooperativeMatrixLayout order{context.ConstantWord(layout)};
    row_major_ = order == spv::CooperativeMatrixLayout::RowMajorKHR;
    if (!row_major_ && order != spv::CooperativeMatrixLayout::ColumnMajorKHR)
      Unsupported("the cooperative matrix layout {}", std::to_underlying(order));
    const Type& unit = *start_.pointee;
    if (!unit.is_numeric() || unit.shape.bits < 8) Reject("the pointer does not lead to a number or a vector");
    const Alu& alu = context.alu;
    line_bytes_ =
        alu.Imul(alu.Convert(Op::kU2u, context.Int(stride, 1), 64), unit.shape.bits / 8 * unit.shape.components);
    address_ = AddressOf(context, start_);
  }

  Value lane() const { return lane_; }

  Pointer At(uint32_t component) const {
    const Alu& alu = context_.alu;
    auto [line, place] = PositionOf(alu, ShapeOfMatrix(type_), lane_, component);
    if (!row_major_) std::swap(line, place);
    const Value offset = alu.Iadd(alu.Imul(alu.Convert(Op::kU2u, line, 64), line_bytes_),
                                  alu.Convert(Op::kU2u, alu.Imul(place, type_.element->shape.bits / 8), 64));
    return {.pointee = type_.element,
            .storage = start_.storage,
            .is_volatile = start_.is_volatile,
            .address = alu.Iadd(address_, offset)};
  }

 private:
  Context& context_;
  const Type& type_;
  Pointer start_;
  Value lane_;
  bool row_major_ = false;
  Value line_bytes_;
  Value address_;
};

const Object& LoadMatrix(Context& context, const Instruction& instruction) {
  const Type& type = context.ResultType(instruction);
  const MatrixInMemory memory(context, type, instruction[0], instruction[1], instruction[2]);
  std::vector<const Object*> parts(ShapeOfMatrix(type).components());
  for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = &Load(context, memory.At(i), AccessOf(instruction, 3));
  return context.MakeComposite(type, std::move(parts));
}

void StoreMatrix(Context& context, const Instruction& instruction) {
  const Object& matrix = context.Get(instruction[1]);
  const CooperativeShape& shape = ShapeOfMatrix(*matrix.type);
  const MatrixInMemory memory(context, *matrix.type, instruction[0], instruction[2], instruction[3]);
  for (uint32_t i = 0; i < shape.components(); ++i) {
    const uint32_t owners = shape.elements() - i * kCooperativeLanes;
    const ir::NodeId guard =
        owners < kCooperativeLanes ? context.builder.PushIf(context.alu.Ult(memory.lane(), owners)) : ir::NodeId();
    Store(context, memory.At(i), context.PartOf(matrix, i), AccessOf(instruction, 4));
    if (guard) context.builder.Pop(guard);
  }
}

class MatrixProduct {
 public:
  MatrixProduct(Context& context, const Instruction& instruction)
      : context_(context),
        instruction_(instruction),
        type_(context.ResultType(instruction)),
        shape_(ShapeOfMatrix(type_)),
        inner_(ShapeOfMatrix(*context.Get(instruction[0]).type).columns),
        is_float_(type_.element->kind == Type::Kind::kFloat),
        alu_(type_.element->is_bfloat ? context.alu.Inner() : context.alu) {}

  const Object& Translate() {
    using enum spv::CooperativeMatrixOperandsMask;
    const std::vector<Value> a = Components(0, {shape_.rows, inner_}, Has(MatrixASignedComponentsKHR));
    const std::vector<Value> b = Components(1, {inner_, shape_.columns}, Has(MatrixBSignedComponentsKHR));
    const std::vector<Value> c = Components(2, shape_, Has(MatrixCSignedComponentsKHR));
    const Value lane = CooperatingLane(context_);
    std::vector<const Object*> parts;
    for (uint32_t i = 0; i < c.size(); ++i) {
      const Value products = SumOfProducts(a, b, lane, i);
      const Value sum = is_float_ ? alu_.Fadd(products, c[i])
                        : Has(SaturatingAccumulationKHR)
                            ? AddSaturating(alu_, products, c[i], Has(MatrixResultSignedComponentsKHR))
                            : alu_.Iadd(products, c[i]);
      parts.push_back(&context_.MakeValue(*type_.element, type_.element->is_bfloat ? ToBfloat(alu_, sum) : sum));
    }
    return context_.MakeComposite(type_, std::move(parts));
  }

 private:
  // The number of an element for each lane, as known now and as a value.
  struct Elements {
    std::vector<uint32_t> by_lane;
    Value value;
  };

  bool Has(spv::CooperativeMatrixOperandsMask flag) const {
    return instruction_.size() > 3 && (instruction_[3] & std::to_underlying(flag)) != 0;
  }

  // An operand's components, at the size in which the product is computed.
  std::vector<Value> Components(uint32_t position, const CooperativeShape& shape, bool is_signed) {
    const Object& matrix = context_.Get(instruction_[position]);
    if (ShapeOfMatrix(*matrix.type) != shape || matrix.type->element->kind != type_.element->kind)
      Reject("the matrix %{} does not fit the product", instruction_[position]);
    const uint32_t bits = type_.element->is_bfloat ? 32 : type_.element->shape.bits;
    std::vector<Value> components;
    for (uint32_t i = 0; i < shape.components(); ++i) {
      Value x = context_.ValueOf(context_.PartOf(matrix, i));
      if (matrix.type->element->is_bfloat) x = FromBfloat(alu_, x);
      components.push_back(alu_.Convert(is_float_ ? Op::kF2f : is_signed ? Op::kI2i : Op::kU2u, x, bits));
    }
    return components;
  }

  Value SumOfProducts(const std::vector<Value>& a, const std::vector<Value>& b, Value lane, uint32_t component) {
    const auto [row, column] = PositionOf(alu_, shape_, lane, component);
    Elements row_start = {.value = alu_.Imul(row, inner_)};
    Elements column_start = {.value = column};
    for (uint32_t other = 0; other < kCooperativeLanes; ++other) {
      const uint32_t element = (component * kCooperativeLanes + other) % shape_.elements();
      row_start.by_lane.push_back(element / shape_.columns * inner_);
      column_start.by_lane.push_back(element % shape_.columns);
    }
    Value sum;
    for (uint32_t k = 0; k < inner_; ++k) {
      context_.Spend();
      const Value x = Fetch(a, row_start, k);
      const Value y = Fetch(b, column_start, k * shape_.columns);
      const Value product = is_float_ ? alu_.Fmul(x, y) : alu_.Imul(x, y);
      sum = k == 0 ? product : is_float_ ? alu_.Fadd(sum, product) : alu_.Iadd(sum, product);
    }
    return sum;
  }

  // In each lane, the element that lies `distance` after its own of `start`. At the usual sizes, all lanes find theirs
  // in the same component of some lane, so one shuffle is enough.
  Value Fetch(const std::vector<Value>& matrix, const Elements& start, uint32_t distance) {
    Value& fetched = fetched_[{&matrix, start.by_lane, distance}];
    if (fetched) return fetched;
    std::set<uint32_t> components;
    for (const uint32_t element : start.by_lane) components.insert((element + distance) / kCooperativeLanes);
    const Value element = alu_.Iadd(start.value, distance);
    const Value source = alu_.Iand(element, kCooperativeLanes - 1);
    for (const uint32_t component : components) {
      const Value own = matrix[component];
      const Value moved = context_.builder.Emit(Op::kShuffle, context_.shader.shape(own), {own, source});
      fetched = fetched ? alu_.Bcsel(alu_.Uge(element, component * kCooperativeLanes), moved, fetched) : moved;
    }
    return fetched;
  }

  Context& context_;
  const Instruction& instruction_;
  const Type& type_;
  CooperativeShape shape_;
  uint32_t inner_;
  bool is_float_;
  Alu alu_;
  std::map<std::tuple<const std::vector<Value>*, std::vector<uint32_t>, uint32_t>, Value> fetched_;
};

// Translates the instruction once for each component, as one on scalars.
const Object& ForEachComponent(Context& context, const Instruction& instruction) {
  const Type& type = context.ResultType(instruction);
  Instruction scalar = instruction;
  scalar.type = type.element->id;
  if (instruction.opcode == OpMatrixTimesScalar)
    scalar.opcode = type.element->kind == Type::Kind::kFloat ? OpFMul : OpIMul;
  std::vector<const Object*> parts;
  for (uint32_t i = 0; i < type.length; ++i) {
    std::vector<Id> operands;
    for (const Id id : instruction.operands) {
      const Object& operand = context.Get(id);
      operands.push_back(operand.type->cooperative ? context.Name(context.PartOf(operand, i)) : id);
    }
    scalar.operands = operands;
    if (!TranslateBfloat(context, scalar) && !TranslateArithmetic(context, scalar) &&
        !TranslateConversion(context, scalar))
      Reject("the instruction does not take cooperative matrices");
    parts.push_back(&context.Get(instruction.result));
  }
  return context.MakeComposite(type, std::move(parts));
}

}  // namespace

bool TranslateCooperative(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    case OpCooperativeMatrixLoadKHR:
      context.Define(instruction, LoadMatrix(context, instruction));
      return true;
    case OpCooperativeMatrixStoreKHR:
      StoreMatrix(context, instruction);
      return true;
    case OpCooperativeMatrixMulAddKHR:
      context.Define(instruction, MatrixProduct(context, instruction).Translate());
      return true;
    case OpCooperativeMatrixLengthKHR:
      context.Define(instruction, context.alu.Int(ShapeOfMatrix(context.TypeOf(instruction[0])).components()));
      return true;
    case OpCompositeConstruct: {
      const Type& type = context.ResultType(instruction);
      if (!type.cooperative) return false;
      context.Define(instruction, context.MakeComposite(type, std::vector(type.length, &context.Get(instruction[0]))));
      return true;
    }
    default:
      if (ClassOf(instruction.opcode) != OpClass::kComputation || instruction.opcode == OpSelect ||
          !context.ResultType(instruction).cooperative)
        return false;
      context.Define(instruction, ForEachComponent(context, instruction));
      return true;
  }
}

}  // namespace shrike::spirv
