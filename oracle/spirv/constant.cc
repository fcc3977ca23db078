#include "oracle/spirv/constant.h"

#include <algorithm>

#include "oracle/spirv/integer_ops.h"
#include "oracle/value/bfloat.h"
#include "oracle/value/conversion.h"
#include "oracle/value/integer.h"

namespace shrike::oracle {
namespace {

using enum spv::Op;
using Scalars = std::vector<Value>;

class Evaluator {
 public:
  Evaluator(const SpirvModule& module, const Instruction& instruction)
      : module_(module), instruction_(instruction), type_(module.Type(instruction.type)) {}

  Scalars Fill(Value (*make)(uint64_t, unsigned)) const {
    Scalars scalars;
    for (const SpirvType* scalar : Flatten(type_)) scalars.push_back(make(0, scalar->bits));
    return scalars;
  }

  Scalars Literal(const Specialization& specialization) const {
    const bool boolean = type_.kind == SpirvType::Kind::kBool;
    uint64_t bits = instruction_.op == OpConstantTrue || instruction_.op == OpSpecConstantTrue ? 1 : 0;
    if (!boolean) bits = instruction_[0] | (type_.bits == 64 ? uint64_t{instruction_[1]} << 32 : 0);
    if (const auto id = module_.Decoration(instruction_.result, spv::Decoration::SpecId)) {
      if (const auto found = specialization.find(*id); found != specialization.end()) bits = found->second;
    }
    return {boolean ? Value::Bool(bits != 0) : Value::Exact(bits, type_.bits)};
  }

  Scalars Concatenate(size_t first, size_t end) const {
    Scalars scalars;
    for (size_t i = first; i < end; ++i) {
      scalars.insert(scalars.end(), Operand(i).begin(), Operand(i).end());
      if (scalars.size() > kMaxValueScalars)
        Unsupported("a constant of more than the limit of {} scalars", kMaxValueScalars);
    }
    return scalars;
  }

  Scalars Composite() const {
    if (type_.kind == SpirvType::Kind::kCooperativeMatrix) return Scalars(type_.length, At(0, 0));
    return Concatenate(0, instruction_.operands.size());
  }

  Scalars Operation() const {
    const auto op = static_cast<spv::Op>(instruction_[0]);
    if (op == OpCooperativeMatrixLengthKHR) return {Value::Exact(module_.Type(instruction_[1]).length, 32)};
    if (op == OpVectorShuffle) return Shuffle();
    if (op == OpCompositeExtract) {
      const Part part = FindPart(module_.TypeOf(instruction_[1]), instruction_.From(2));
      const Values scalars = Values(Operand(1)).subspan(part.first, part.type->scalars);
      return {scalars.begin(), scalars.end()};
    }
    if (op == OpCompositeInsert) {
      const Part part = FindPart(module_.TypeOf(instruction_[2]), instruction_.From(3));
      Scalars scalars = Operand(2);
      if (Operand(1).size() != part.type->scalars) Mismatch();
      std::ranges::copy(Operand(1), scalars.begin() + part.first);
      return scalars;
    }
    Scalars scalars = Fill(Value::Exact);
    for (size_t i = 0; i < scalars.size(); ++i) scalars[i] = Component(op, i);
    return scalars;
  }

  // Validation does not look inside OpSpecConstantOp.
  Constant Checked(Scalars scalars) const {
    if (!std::ranges::equal(scalars, Flatten(type_), {}, &Value::width, &SpirvType::bits)) Mismatch();
    return {std::move(scalars)};
  }

 private:
  [[noreturn]] void Mismatch() const { Reject("{}: the operands do not fit the type", instruction_.Describe()); }

  const Scalars& Operand(size_t index) const {
    const Constant* constant = module_.FindConstant(instruction_[index]);
    if (constant == nullptr) Reject("{}: %{} is not a constant", instruction_.Describe(), instruction_[index]);
    return constant->scalars;
  }

  const Value& At(size_t operand, size_t component) const {
    if (component >= Operand(operand).size()) Mismatch();
    return Operand(operand)[component];
  }

  Scalars Shuffle() const {
    const Scalars both = Concatenate(1, 3);
    Scalars scalars;
    for (const uint32_t index : instruction_.From(3)) {
      scalars.push_back(index < both.size() ? both[index] : Value::Arbitrary(0, type_.bits));
    }
    return scalars;
  }

  // A constant does not know whose rules it will be held to, so it gets the wider: Vulkan's.
  Value Component(spv::Op op, size_t i) const {
    if (op == OpSelect) {
      if (At(2, i).width != At(3, i).width) Mismatch();
      return Select(At(1, Operand(1).size() == 1 ? 0 : i), At(2, i), At(3, i), Reading::kBits);
    }
    if (type_.bits == 0) Mismatch();
    if (op == OpSRem || op == OpSMod) return VulkanRemainder(op, At(1, i), At(2, i));
    if (const IntegerUnary unary = FindIntegerUnary(op)) return unary(At(1, i));
    if (const IntegerBinary binary = FindIntegerBinary(op)) return binary(At(1, i), At(2, i));
    if (op == OpSConvert) return SConvert(At(1, i), type_.bits);
    if (op == OpUConvert) return UConvert(At(1, i), type_.bits);
    if (op != OpFConvert && op != OpQuantizeToF16)
      Unsupported("{}: opcode {}", instruction_.Describe(), instruction_[0]);
    if (At(1, i).width < 16 || type_.bits < 16) Mismatch();
    const FloatContext context = {.precision = Precision::kVulkan};
    if (op == OpQuantizeToF16) return QuantizeToF16(context, At(1, i));
    const bool from_bfloat = module_.TypeOf(instruction_[1]).Scalar().kind == SpirvType::Kind::kBfloat;
    const Value x = from_bfloat ? FromBfloat(context, At(1, i)) : At(1, i);
    return type_.Scalar().kind == SpirvType::Kind::kBfloat ? ToBfloat(context, x) : FConvert(context, x, type_.bits);
  }

  const SpirvModule& module_;
  const Instruction& instruction_;
  const SpirvType& type_;
};

}  // namespace

std::optional<Constant> EvaluateConstant(const SpirvModule& module, const Instruction& instruction,
                                         const Specialization& specialization) {
  if (instruction.type == 0) return std::nullopt;
  const Evaluator evaluator(module, instruction);
  switch (instruction.op) {
    case OpUndef:
      return evaluator.Checked(evaluator.Fill(Value::Arbitrary));
    case OpConstantNull:
      return evaluator.Checked(evaluator.Fill(Value::Exact));
    case OpConstant:
    case OpConstantTrue:
    case OpConstantFalse:
    case OpSpecConstant:
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
      return evaluator.Checked(evaluator.Literal(specialization));
    case OpConstantComposite:
    case OpSpecConstantComposite:
      return evaluator.Checked(evaluator.Composite());
    case OpConstantSizeOfEXT:
      return evaluator.Checked(
          evaluator.Fill([](uint64_t, unsigned width) { return Value::Exact(kHeapDescriptorBytes, width); }));
    case OpSpecConstantOp:
      return evaluator.Checked(evaluator.Operation());
    default:
      return std::nullopt;
  }
}

}  // namespace shrike::oracle
