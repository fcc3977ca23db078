// The ALU ops as Z3 terms, written from their meanings in the op table.
//
// Every value is a bit vector, a Boolean being one bit wide. Besides the IR's floats there is one of 8 bits, with 4 for
// the exponent, for proofs that are out of reach at 16.
#pragma once

#include <z3.h>

#include <cstdint>
#include <span>
#include <string>

#include "compiler/ir/op.h"

namespace shrike::validate {

// Owns a Z3 context, and so every term made with it.
class Encoding {
 public:
  Encoding();
  ~Encoding();
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;

  Z3_context context() const { return c_; }

  Z3_ast Number(uint64_t value, uint32_t bits) const;
  Z3_ast FloatNumber(double value, uint32_t bits) const;
  // Equal names give the same unknown.
  Z3_ast Unknown(const std::string& name, uint32_t bits) const;

  // Any ALU op but the vecs. An approximate op gives an unknown, which depends on its operands alone.
  Z3_ast Alu(ir::Op op, uint32_t result_bits, std::span<const Z3_ast> operands) const;
  // An op whose result is a Boolean, or has the size of its first operand.
  Z3_ast Alu(ir::Op op, Z3_ast a, Z3_ast b = nullptr) const;

  // The bits of a count or an offset that matter to an operand of this size. The ops' terms contain this very term.
  Z3_ast ShiftCount(Z3_ast count, uint32_t bits) const;

  uint32_t Size(Z3_ast value) const;
  // Between one-bit vectors and Z3's own Booleans.
  Z3_ast Bit(Z3_ast formula) const;
  Z3_ast IsSet(Z3_ast bit) const;

 private:
  Z3_ast IntegerOp(ir::Op op, uint32_t bits, Z3_ast a, Z3_ast b) const;
  Z3_ast BitOp(ir::Op op, Z3_ast a, Z3_ast b, Z3_ast c, Z3_ast d) const;
  Z3_ast FloatOp(ir::Op op, uint32_t bits, std::span<const Z3_ast> operands) const;
  Z3_ast ScalingOp(ir::Op op, Z3_ast a, Z3_ast b) const;

  Z3_ast Resize(Z3_ast value, uint32_t bits, bool is_signed = false) const;
  Z3_ast If(Z3_ast formula, Z3_ast then, Z3_ast otherwise) const;
  Z3_sort FloatSort(uint32_t bits) const;
  Z3_ast ToFloat(Z3_ast value) const;
  Z3_ast FromFloat(Z3_ast real, uint32_t bits) const;

  Z3_context c_;
};

}  // namespace shrike::validate
