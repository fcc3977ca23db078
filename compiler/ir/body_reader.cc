#include "compiler/ir/body_reader.h"

#include <fmt/ranges.h>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::ir {

Shape ReadShape(uint64_t bits, uint64_t components) {
  if (bits > 64 || !IsBitSize(bits) || components == 0 || components > kMaxComponents) {
    Reject("a value has 1 to 4 components of 1, 8, 16, 32 or 64 bits");
  }
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(components)};
}

Op ReadOp(std::string_view name) {
  const std::optional<Op> op = FindOp(name);
  if (!op || *op == Op::kCondition) Reject("there is no op {:?}", name);
  return *op;
}

Attribute ReadAttribute(Op op, std::string_view name) {
  const std::optional<Attribute> attribute = FindAttribute(name);
  if (!attribute || !Info(op).has(*attribute)) Reject("{} has no attribute {:?}", Info(op).name, name);
  return *attribute;
}

uint32_t ReadAttributeValue(Attribute attribute, std::string_view name) {
  const std::optional<uint32_t> value = FindAttributeValue(attribute, name);
  if (!value) Reject("'{}' is one of: {}", Info(attribute).name, fmt::join(Info(attribute).value_names, ", "));
  return *value;
}

uint32_t ReadAttributeValue(Attribute attribute, uint64_t number) {
  if (number > Info(attribute).max) Reject("'{}' is at most {}", Info(attribute).name, Info(attribute).max);
  return static_cast<uint32_t>(number);
}

BodyReader::BodyReader(Shader& shader, FunctionId function)
    : shader_(shader), block_(FirstBlock(shader, shader[function].body)) {}

InstrId BodyReader::Append(Op op, Shape shape, uint32_t num_srcs) {
  const OpInfo& info = Info(op);
  if (!HasStatedShape(info)) shape = info.kind == OpKind::kDeref ? kPointer : kNoResult;
  if (!info.is(op_property::kVariadic)) {
    if (num_srcs > info.num_srcs) Reject("{} takes at most {} sources", info.name, info.num_srcs);
    num_srcs = info.num_srcs;
  }
  const Cursor end = End();
  static constexpr Attributes kDefaults{};
  const InstrId instr = shader_.Create(op, shape, num_srcs, kDefaults);
  shader_.Place(instr, end);
  return instr;
}

void BodyReader::BeginIf(Value condition) { Enter(InsertIf(shader_, End(), condition)); }

void BodyReader::BeginLoop() { Enter(InsertLoop(shader_, End())); }

bool BodyReader::EndList() {
  const Node& parent = shader_[shader_[block_].parent];
  if (parent.kind == NodeKind::kBody) return false;
  if (parent.kind == NodeKind::kIf && shader_[block_].arm == kThen) {
    block_ = parent.arms[kElse].first;
  } else {
    block_ = parent.next;
    --depth_;
  }
  return true;
}

Cursor BodyReader::End() const {
  CheckLimit("the number of instructions and nodes", shader_.instr_limit() + shader_.node_limit(), kMaxIrItems);
  if (JumpOf(shader_, block_)) Reject("nothing may follow a jump in its list");
  return {block_, {}};
}

void BodyReader::Enter(NodeId construct) {
  if (++depth_ > kMaxNesting) Unsupported("control flow is nested deeper than the limit of {}", kMaxNesting);
  block_ = FirstBlock(shader_, construct);
}

}  // namespace shrike::ir
