// Each instruction against its op's row: attributes, constant bits, the result, the sources and their swizzles.
#include <algorithm>
#include <bit>

#include "compiler/ir/query.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::InstrId;
using ir::Op;
using ir::OperandType;
using ir::OpKind;
using ir::Shape;

// Matches the operands of one instruction against their types, remembering the size and count that they share.
class Matcher {
 public:
  [[gnu::always_inline]] bool Match(const OperandType& type, Shape shape) {
    if (type.kind == OperandType::Kind::kVoid) return shape == ir::kNoResult;
    if (type.kind == OperandType::Kind::kDeref) return shape == ir::kPointer;
    return ir::IsBitSize(shape.bits) && (type.sizes & shape.bits) != 0 && shape.components - 1u < ir::kMaxComponents &&
           (!type.has_shared_size() || Agrees(shared_.bits, shape.bits)) &&
           (type.components != 0 ? type.components == shape.components : Agrees(shared_.components, shape.components));
  }

 private:
  static bool Agrees(uint8_t& shared, uint8_t given) {
    if (shared == 0) shared = given;
    return shared == given;
  }

  Shape shared_;
};

void CheckAttributes(const ir::Instr& instr, InstrId id, ErrorList& errors) {
  static constexpr ir::Attributes kDefaults{};
  for (uint32_t present = DifferingAttributes(instr.attrs, kDefaults); present != 0; present &= present - 1) {
    const ir::AttributeInfo& info = Info(static_cast<ir::Attribute>(std::countr_zero(present)));
    errors.Require(instr.info().has(info.attribute) && instr.attrs.Get(info.attribute) <= info.max, id,
                   "this op cannot have this value of '{}'", info.name);
  }
}

void CheckConstant(const ir::Instr& instr, InstrId id, ErrorList& errors) {
  const uint32_t components = instr.op == Op::kConst ? instr.shape.components : 0;
  const uint64_t outside = ~ir::BitMask(instr.shape.bits);
  uint64_t stray = 0;
  for (uint32_t i = 0; i < ir::kMaxComponents; ++i)
    stray |= instr.constant[i] & (i < components ? outside : UINT64_MAX);
  errors.Require(stray == 0, id, "constant bits are set outside the value");
}

void CheckSrc(const ir::Shader& shader, InstrId id, const ir::Instr& instr, uint32_t position, Matcher& matcher,
              ErrorList& errors) {
  const ir::OpInfo& info = instr.info();
  const ir::Src& src = shader[instr.src_id(position)];
  const Subject subject(id, position);
  const bool has_row = !info.is(ir::op_property::kVariadic) && info.kind != OpKind::kTexture;
  if (!src.value) {
    errors.Require(has_row ? info.srcs[position].optional : info.kind == OpKind::kTexture, subject,
                   "a source is missing");
    return;
  }
  Shape shape = shader.shape(src.value);
  if (info.kind == OpKind::kAlu) {
    const auto read = std::span(src.swizzle).first(ComponentsRead(instr, position));
    errors.Require((read.size() == 1 ? read[0] : std::ranges::max(read)) < shape.components, subject,
                   "the swizzle reads past the value's last component");
    shape.components = read.size();
  } else {
    errors.Require(std::bit_cast<uint32_t>(src.swizzle) == std::bit_cast<uint32_t>(ir::kIdentitySwizzle), subject,
                   "only ALU sources have a swizzle");
  }
  const bool fits = has_row ? matcher.Match(info.srcs[position], shape) : instr.op != Op::kPhi || shape == instr.shape;
  errors.Require(fits, subject, "this source cannot be {}x{}", shape.bits, shape.components);
}

}  // namespace

void CheckShapes(const ir::Shader& shader, const Outline& outline, ErrorList& errors) {
  for (const auto& [id, block, node] : outline.instrs) {
    const ir::Instr& instr = *node;
    const ir::OpInfo& info = instr.info();
    CheckAttributes(instr, id, errors);
    CheckConstant(instr, id, errors);
    Matcher matcher;
    if (!errors.Require(matcher.Match(info.result, instr.shape), id, "the result cannot be {}x{}", instr.shape.bits,
                        instr.shape.components) ||
        !errors.Require(info.is(ir::op_property::kVariadic) || instr.num_srcs == info.num_srcs, id,
                        "this op has {} sources", info.num_srcs)) {
      continue;
    }
    for (uint32_t i = 0; i < instr.num_srcs; ++i) CheckSrc(shader, id, instr, i, matcher, errors);
  }
}

}  // namespace shrike::validate
