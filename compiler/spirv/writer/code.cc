#include "compiler/spirv/writer/code.h"

#include <algorithm>
#include <array>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/spirv/writer/opcodes.h"

namespace shrike::spirv::writer {

using enum spv::Op;
using ir::Op;
using ir::ScalarKind;

bool Term::Always(const std::function<bool(uint64_t)>& property) const {
  return constant && std::ranges::all_of(std::span(*constant).first(shape.components), property);
}

bool Term::Is(uint64_t bits) const {
  return Always([&](uint64_t component) { return component == bits; });
}

Term Splat(Form form, uint64_t bits) {
  ir::Constant components = {};
  std::fill_n(components.begin(), form.shape.components, bits & ir::BitMask(form.shape.bits));
  return {form, 0, components};
}

Term FloatLike(const Form& form, double value) {
  return Splat({ScalarKind::kFloat, form.shape}, ir::EncodeFloat(value, form.shape.bits));
}

void Code::Do(spv::Op op, const Operands& operands) {
  Words words;
  words.reserve(operands.size());
  for (const Operand& operand : operands) words.emplace_back(IdOf(operand.term));
  module_.Add(Section::kFunctions, op, words);
}

Id Code::Make(spv::Op op, Id type, Operands operands) {
  const Id id = module_.NewId();
  operands.insert(operands.begin(), {type, id});
  Do(op, operands);
  return id;
}

Term Code::Emit(spv::Op op, Form form, Operands operands) {
  return {form, Make(op, module_.TypeOf(form), std::move(operands))};
}

Term Code::Glsl(GLSLstd450 instruction, Form form, Operands operands) {
  operands.insert(operands.begin(), {module_.Import("GLSL.std.450"), instruction});
  return Emit(OpExtInst, form, std::move(operands));
}

Term Code::As(const Term& term, ScalarKind kind) {
  if (term.kind == kind || term.kind == ScalarKind::kBool) return term;
  const Form form = {kind, term.shape};
  return term.constant ? Term{form, 0, term.constant} : Emit(OpBitcast, form, {term});
}

Term Code::Component(const Term& vector, uint32_t index) {
  if (vector.constant) return Splat(vector.scalar(), (*vector.constant)[index]);
  return vector.shape.components == 1 ? vector : Emit(OpCompositeExtract, vector.scalar(), {vector, index});
}

Term Code::Vector(std::span<const Term> scalars) {
  if (scalars.size() == 1) return scalars[0];
  const auto computed = std::ranges::find_if(scalars, [](const Term& term) { return !term.constant; });
  const Term& model = computed != scalars.end() ? *computed : scalars[0];
  const Form form = {model.kind, ir::Shape(model.shape.bits, scalars.size())};
  if (computed == scalars.end()) {
    ir::Constant components = {};
    std::ranges::transform(scalars, components.begin(), [](const Term& term) { return term.constant->front(); });
    return {form, 0, components};
  }
  Operands components;
  for (const Term& scalar : scalars) components.emplace_back(As(scalar, form.kind));
  return Emit(OpCompositeConstruct, form, components);
}

Term Code::Resize(const Term& integer, uint32_t bits, bool is_signed) {
  if (integer.shape.bits == bits) return integer;
  const Form form = Resized(integer, bits);
  if (!integer.constant) return Emit(is_signed ? OpSConvert : OpUConvert, form, {integer});
  ir::Constant components = *integer.constant;
  for (uint64_t& component : components) {
    component =
        FoldAlu(is_signed ? Op::kI2i : Op::kU2u, bits, std::array{ir::FoldOperand{component, integer.shape.bits}});
  }
  return {form, 0, components};
}

Term Code::Select(const Term& condition, const Term& if_true, const Term& if_false) {
  const Form form = if_true.constant ? if_false : if_true;
  return Emit(OpSelect, form, {condition, As(if_true, form.kind), As(if_false, form.kind)});
}

Term Code::Compute(Op op, const Term& a, const Term& b) {
  if (a.constant && b.constant) {
    Term result = a;
    for (uint32_t i = 0; i < a.shape.components; ++i) {
      const std::array<ir::FoldOperand, 2> operands = {
          {{(*a.constant)[i], a.shape.bits}, {(*b.constant)[i], b.shape.bits}}};
      (*result.constant)[i] = FoldAlu(op, a.shape.bits, operands);
    }
    return result;
  }
  if (op == Op::kIadd && a.Is(0)) return b;
  if ((op == Op::kIadd || op == Op::kUshr || op == Op::kIshl) && b.Is(0)) return a;
  return EmitPlainly(*this, op, a, {a, b});
}

Term Code::Pack(const Term& low, const Term& high) {
  const Term wide = Resize(low, 64);
  return Compute(Op::kIor, wide, Compute(Op::kIshl, Resize(high, 64), 32));
}

Id Code::Chain(spv::StorageClass storage, Id pointee, Id base, std::span<const Term> indices) {
  if (indices.empty()) return base;
  Operands operands = {base};
  operands.insert(operands.end(), indices.begin(), indices.end());
  return Make(OpAccessChain, module_.PointerTo(storage, pointee), operands);
}

void Code::Begin(Id label) {
  Do(OpLabel, {label});
  block_ = label;
}

void Code::End(spv::Op terminator, const Operands& operands) {
  has_branches_ |= terminator == spv::Op::OpBranchConditional || terminator == spv::Op::OpSwitch;
  Do(terminator, operands);
  block_ = 0;
}

Term Code::Switch(const Term& selector, std::span<const uint32_t> cases, const std::function<Term(size_t)>& arm) {
  if (selector.constant || cases.empty()) {
    return arm(std::ranges::find_if(cases, [&](uint32_t value) { return selector.Is(value); }) - cases.begin());
  }
  std::vector<Id> labels(cases.size() + 1);
  for (Id& label : labels) label = module_.NewId();
  const Id merge = module_.NewId();
  Operands targets = {selector, labels.back()};
  for (size_t i = 0; i < cases.size(); ++i) targets.insert(targets.end(), {cases[i], labels[i]});
  Do(OpSelectionMerge, {merge, spv::SelectionControlMask::MaskNone});
  End(OpSwitch, targets);

  std::optional<Form> form;
  Operands incoming;
  for (size_t i = 0; i < labels.size(); ++i) {
    Begin(labels[i]);
    if (const Term result = arm(i)) {
      if (!form) form = result;
      incoming.insert(incoming.end(), {As(result, form->kind), block_});
    }
    End(OpBranch, {merge});
  }
  Begin(merge);
  return form ? Emit(OpPhi, *form, incoming) : Term{};
}

}  // namespace shrike::spirv::writer
