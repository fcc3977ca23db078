#include <algorithm>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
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
  bool Match(const OperandType& type, Shape shape) {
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
  if (instr.attrs == kDefaults) return;
  for (const ir::AttributeInfo& info : ir::AllAttributes()) {
    const uint32_t value = instr.attrs.Get(info.attribute);
    const bool valid = instr.info().has(info.attribute) ? value <= info.max : value == kDefaults.Get(info.attribute);
    errors.Require(valid, id, "this op cannot have this value of '{}'", info.name);
  }
}

void CheckConstant(const ir::Instr& instr, InstrId id, ErrorList& errors) {
  for (uint32_t i = 0; i < ir::kMaxComponents; ++i) {
    const uint64_t mask = instr.op == Op::kConst && i < instr.shape.components ? ir::BitMask(instr.shape.bits) : 0;
    errors.Require((instr.constant[i] & ~mask) == 0, id, "constant bits are set outside the value");
  }
}

void CheckSrc(const ir::Shader& shader, InstrId id, uint32_t position, Matcher& matcher, ErrorList& errors) {
  const ir::Instr& instr = shader[id];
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
    errors.Require(std::ranges::max(read) < shape.components, subject,
                   "the swizzle reads past the value's last component");
    shape.components = read.size();
  } else {
    errors.Require(src.swizzle == ir::kIdentitySwizzle, subject, "only ALU sources have a swizzle");
  }
  const bool fits = has_row ? matcher.Match(info.srcs[position], shape) : instr.op != Op::kPhi || shape == instr.shape;
  errors.Require(fits, subject, "this source cannot be {}x{}", shape.bits, shape.components);
}

}  // namespace

void CheckShapes(const ir::Shader& shader, ErrorList& errors) {
  for (const InstrId id : AllInstrsAndConditions(shader)) {
    const ir::Instr& instr = shader[id];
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
    for (uint32_t i = 0; i < instr.num_srcs; ++i) CheckSrc(shader, id, i, matcher, errors);
  }
}

}  // namespace shrike::validate
