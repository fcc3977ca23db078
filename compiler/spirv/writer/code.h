// Writes the instructions of functions. IR values have no type, so each keeps the one that its instruction gave it,
// and is cast where another is wanted.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "compiler/spirv/writer/module.h"

namespace shrike::spirv::writer {

// A scalar or vector: a result's id, or a constant, which gets an id only once it is used at some type.
struct Term : Form {
  Id id = 0;
  std::optional<ir::Constant> constant = {};

  explicit operator bool() const { return id != 0 || constant; }
  // Whether it is a constant with this property in every component.
  bool Always(const std::function<bool(uint64_t)>& property) const;
  bool Is(uint64_t bits) const;
};

// The same bits in every component.
Term Splat(Form form, uint64_t bits);
Term FloatLike(const Form& form, double value);
inline Term Number(uint32_t value) { return Splat(kWord, value); }
inline Form FormOf(ir::Shape shape, ir::ScalarKind kind = ir::ScalarKind::kUint) {
  return {shape.bits == 1 ? ir::ScalarKind::kBool : kind, shape};
}
inline Form Resized(Form form, uint32_t bits) { return FormOf({bits, form.shape.components}, form.kind); }

struct Operand {
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(const Term& value) : term(value) {}
  template <std::convertible_to<Word> Literal>
  Operand(Literal literal) : term{.id = Word(literal).value} {}
  // NOLINTEND(google-explicit-constructor)

  Term term;
};
using Operands = std::vector<Operand>;

class Code {
 public:
  explicit Code(Module& module) : module_(module) {}

  Id IdOf(const Term& term) { return term.constant ? module_.Constant(term, *term.constant) : term.id; }
  // An instruction without a result, with one of any type, and with a scalar or vector.
  void Do(spv::Op op, const Operands& operands = {});
  Id Make(spv::Op op, Id type, Operands operands);
  Term Emit(spv::Op op, Form form, Operands operands);
  Term Glsl(GLSLstd450 instruction, Form form, Operands operands);

  Term As(const Term& term, ir::ScalarKind kind);
  Term Bits(const Term& term) { return As(term, ir::ScalarKind::kUint); }
  Term Component(const Term& vector, uint32_t index);
  // In the kind of the first scalar that is no constant.
  Term Vector(std::span<const Term> scalars);
  Term Resize(const Term& integer, uint32_t bits, bool is_signed = false);
  Term Select(const Term& condition, const Term& if_true, const Term& if_false);
  Term Test(spv::Op comparison, const Term& a, const Term& b) { return Emit(comparison, Resized(a, 1), {a, b}); }
  // For guards and addresses: iadd, isub, imul, a bitwise op, a shift in range, or a minimum or maximum, of unsigned
  // terms. Constants are folded.
  Term Compute(ir::Op op, const Term& a, const Term& b);
  Term Compute(ir::Op op, const Term& a, uint64_t b) { return Compute(op, a, Splat(a, b)); }
  Term Pack(const Term& low, const Term& high);
  Term HighHalf(const Term& wide) { return Resize(Compute(ir::Op::kUshr, wide, 32), 32); }

  // A pointer to a part of `base`.
  Id Chain(spv::StorageClass storage, Id pointee, Id base, std::span<const Term> indices);

  // The label of the open block, or 0 after a terminator.
  Id block() const { return block_; }
  // Whether any block so far has ended in a conditional branch or a switch.
  bool has_branches() const { return has_branches_; }
  void Begin(Id label);
  void End(spv::Op terminator, const Operands& operands = {});
  // Runs arm(i) if the selector is cases[i], and arm(cases.size()) otherwise. Gives the arm's result, if arms have one.
  Term Switch(const Term& selector, std::span<const uint32_t> cases, const std::function<Term(size_t)>& arm);

 private:
  Module& module_;
  Id block_ = 0;
  bool has_branches_ = false;
};

}  // namespace shrike::spirv::writer
