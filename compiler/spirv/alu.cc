#include "compiler/spirv/alu.h"

#include <algorithm>
#include <array>
#include <vector>

#include "compiler/ir/rounding.h"
#include "runtime/base/error.h"

namespace shrike::spirv {

using ir::Op;
using ir::Operand;
using ir::Value;

Value Alu::Emit(Op op, std::span<const Term> terms, uint32_t result_bits) const {
  const ir::OpInfo& info = Info(op);
  uint32_t shared_bits = 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    const auto* operand = std::get_if<Operand>(&terms[i].content);
    if (operand != nullptr && info.srcs[i].has_shared_size()) shared_bits = Bits(*operand);
  }
  if (shared_bits == 0) shared_bits = 32;
  if (!info.result.resized) result_bits = info.result.has_shared_size() ? shared_bits : info.result.fixed_size();
  if ((info.result.sizes & result_bits) == 0) Reject("{} cannot give a {}-bit result", info.name, result_bits);

  std::array<Operand, 4> storage;
  const std::span<Operand> operands = std::span(storage).first(terms.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    operands[i] = Resolve(terms[i], info.srcs[i].has_shared_size() ? shared_bits : info.srcs[i].fixed_size());
  }
  CheckOperands(info, operands, shared_bits);

  const uint32_t operand_floats = info.srcs[0].is_float() ? shared_bits : 0;
  const uint32_t result_floats = info.result.is_float() ? result_bits : 0;
  for (size_t i = 0; i < terms.size(); ++i) {
    if (info.srcs[i].is_float() && (controls_.flush & operand_floats) != 0) operands[i] = Flush(operands[i]);
  }
  if ((controls_.toward_zero & result_floats) != 0) {
    if (op == Op::kFsub) {
      operands[1] = Inner().Fneg(operands[1]);
      op = Op::kFadd;
    }
    op = TowardZeroTwin(op).value_or(op);
  }
  const Value result = builder_->Alu(op, operands, result_bits);
  builder_->shader[result].attrs.exact = (controls_.exact & (operand_floats | result_floats)) != 0;
  return result_floats != 0 ? Flush(result) : result;
}

Value Alu::UpToFour(Op op, Term a, Term b, Term c, Term d) const {
  const std::array terms = {a, b, c, d};
  return Emit(op, std::span(terms).first(Info(op).num_srcs));
}

Operand Alu::Resolve(const Term& term, uint32_t bits) const {
  if (const auto* real = std::get_if<double>(&term.content)) return Float(*real, bits);
  if (const auto* integer = std::get_if<uint64_t>(&term.content)) return Int(*integer, bits);
  return std::get<Operand>(term.content);
}

void Alu::CheckOperands(const ir::OpInfo& info, std::span<const Operand> operands, uint32_t shared_bits) const {
  uint32_t components = 1;
  for (const Operand& operand : operands) components = std::max(components, Count(operand));
  for (size_t i = 0; i < operands.size(); ++i) {
    const ir::OperandType& wanted = info.srcs[i];
    const uint32_t bits = Bits(operands[i]);
    const uint32_t count = Count(operands[i]);
    const bool size_fits = (wanted.sizes & bits) != 0 && (!wanted.has_shared_size() || bits == shared_bits);
    const bool count_fits = count == 1 || (wanted.components == 0 && count == components);
    if (!size_fits || !count_fits) Reject("an operand of {} cannot have {} x {} bits", info.name, count, bits);
  }
}

Value Alu::Convert(Op op, Operand operand, uint32_t result_bits) const {
  const bool resizes = op == Op::kI2i || op == Op::kU2u || op == Op::kF2f;
  if (resizes && Bits(operand) == result_bits) return builder_->Materialize(operand);
  const Term term = operand;
  return Emit(op, {&term, 1}, result_bits);
}

Value Alu::Vec(std::span<const Operand> scalars) const {
  if (scalars.empty() || scalars.size() > ir::kMaxComponents) Reject("no vector has {} components", scalars.size());
  if (scalars.size() == 1) return builder_->Materialize(scalars[0]);
  return Emit(ir::VecOp(scalars.size()), std::vector<Term>(scalars.begin(), scalars.end()));
}

Value Alu::Float(double value, uint32_t bits) const {
  if ((bits & kAllFloatSizes) == 0) Reject("no float has {} bits", bits);
  return builder_->Float(value, bits);
}

Operand Alu::Components(Operand vector, uint32_t first, uint32_t count) const {
  if (uint64_t{first} + count > Count(vector)) {
    Reject("an operand with {} components has no component {}", Count(vector), uint64_t{first} + count - 1);
  }
  return Channels(vector, first, count);
}

Value Alu::Reduce(Op op, Operand vector) const {
  Operand total = Component(vector, 0);
  for (uint32_t i = 1; i < Count(vector); ++i) total = UpToFour(op, total, Component(vector, i), {}, {});
  return builder_->Materialize(total);
}

Value Alu::Extract(Operand vector, Value index) const {
  Operand chosen = Component(vector, 0);
  for (uint32_t i = 1; i < Count(vector); ++i) chosen = Bcsel(Ieq(index, i), Component(vector, i), chosen);
  return builder_->Materialize(chosen);
}

Value Alu::Flush(Operand x) const {
  const uint32_t bits = Bits(x);
  if ((controls_.flush & bits) == 0) return builder_->Materialize(x);
  return ZeroBelow(x, bits == 16 ? 0x1p-14 : bits == 32 ? 0x1p-126 : 0x1p-1022);
}

Value Alu::ZeroBelow(Operand x, double threshold) const {
  const Alu exact = Inner().Exact();
  return Bcsel(exact.Flt(exact.Fabs(x), threshold), SignBit(x), x);
}

}  // namespace shrike::spirv
