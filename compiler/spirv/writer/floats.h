// Ops that take or give floats, and the float controls that they need.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/spirv/writer/code.h"

namespace shrike::spirv::writer {

class FloatWriter {
 public:
  FloatWriter(const ir::Shader& shader, Module& module, Code& code);

  // The operands have the kinds of the op's row.
  Term Write(const ir::Instr& instr, Form result, std::span<const Term> operands);
  // After all code is written.
  void DeclareControls(Id entry);

 private:
  Term Plain(ir::Op op, Form result, const Operands& operands);
  Term Exact(ir::Op op, const Term& a, const Term& b);
  Term Magnitude(const Term& value);
  Term Convert(const Term& value, uint32_t bits);

  Term MinOrMax(ir::Op op, const Term& a, const Term& b);
  Term Fraction(const Term& value);
  Term Ldexp(Term value, Term exponent);
  Term Frexp(ir::Op op, const Term& value);
  Term ToInteger(ir::Op op, Form result, const Term& value);

  Term TowardZero(ir::Op op, Form result, std::span<const Term> operands);
  Term StepTowardZero(const Term& value, const Term& condition);
  Term AddTowardZero(const Term& a, const Term& b);
  Term NarrowTowardZero(const Term& value, uint32_t bits);
  Term IntegerTowardZero(bool is_signed, Form result, const Term& value);

  Module& module_;
  Code& code_;
  // Whether the current instruction is.
  bool exact_ = false;
  // Sets of bit sizes, or-ed together: those with each rounding mode, and those that keep NaN, -0 and denormals.
  uint32_t toward_zero_ = 0;
  uint32_t to_nearest_ = 0;
  uint32_t preserved_ = 0;
};

}  // namespace shrike::spirv::writer
