#include "compiler/ir/op.h"

#include <algorithm>
#include <bit>
#include <initializer_list>

#include "runtime/base/error.h"

namespace shrike::ir {
namespace {

using namespace op_property;  // NOLINT(google-build-using-namespace): the rows name the properties.
using enum Attribute;

// The types that rows use.
constexpr OperandType kVoid;
constexpr OperandType kDeref{OperandType::Kind::kDeref};
constexpr OperandType kAny{OperandType::Kind::kBits, 1 | 8 | 16 | 32 | 64};
constexpr OperandType kBool{OperandType::Kind::kBits, 1};
constexpr OperandType kInt{OperandType::Kind::kBits, 8 | 16 | 32 | 64};
constexpr OperandType kLongInt{OperandType::Kind::kBits, 32 | 64};
constexpr OperandType kCell{OperandType::Kind::kBits, 16 | 32 | 64, 1};
constexpr OperandType kInt32{OperandType::Kind::kBits, 32};
constexpr OperandType kInt64{OperandType::Kind::kBits, 64};
constexpr OperandType kWord = kInt32.Times(1);
constexpr OperandType kOffset = kLongInt.Times(1).Resized();
constexpr OperandType kFloat{OperandType::Kind::kFloat, 16 | 32 | 64};
constexpr OperandType kShortFloat{OperandType::Kind::kFloat, 16 | 32};
constexpr OperandType kFloat32{OperandType::Kind::kFloat, 32};

constexpr OpInfo Row(Op op, std::string_view name, OpKind kind, OperandType result,
                     std::initializer_list<OperandType> srcs, std::initializer_list<Attribute> attributes,
                     uint16_t properties, std::string_view meaning) {
  OpInfo info{op, name, kind, result, {}, static_cast<uint8_t>(srcs.size()), 0, properties, meaning};
  std::ranges::copy(srcs, info.srcs.begin());
  if (kind == OpKind::kTexture) info.num_srcs = kNumTexSrcs;
  for (const Attribute attribute : attributes) info.attributes |= 1u << static_cast<int>(attribute);
  return info;
}

#define SHRIKE_LIST(...) {__VA_ARGS__}
constexpr auto kOps = std::to_array<OpInfo>({
#define SHRIKE_ALU(enumerator, name, result, srcs, properties, meaning, fold)                                    \
  Row(Op::k##enumerator, name, OpKind::kAlu, result, SHRIKE_LIST srcs, {kExact, kRelaxed}, (properties) | kPure, \
      meaning),
#define SHRIKE_OP(enumerator, name, kind, result, srcs, attributes, properties, meaning) \
  Row(Op::k##enumerator, name, OpKind::k##kind, result, SHRIKE_LIST srcs, SHRIKE_LIST attributes, properties, meaning),
#include "compiler/ir/alu_ops.def"
#include "compiler/ir/other_ops.def"
#undef SHRIKE_ALU
#undef SHRIKE_OP
});
#undef SHRIKE_LIST

constexpr size_t kNameSlots = std::bit_ceil(4 * kOps.size());

constexpr size_t FirstSlotOf(std::string_view name) {
  size_t hash = 0;
  for (const char letter : name) hash = hash * 31 + letter;
  return hash % kNameSlots;
}

// A hash table with linear probing.
constexpr auto kOpsByName = [] {
  std::array<const OpInfo*, kNameSlots> slots = {};
  for (const OpInfo& info : kOps) {
    size_t slot = FirstSlotOf(info.name);
    while (slots[slot] != nullptr) slot = (slot + 1) % kNameSlots;
    slots[slot] = &info;
  }
  return slots;
}();

constexpr std::array<std::string_view, kNumTexSrcs> kTexSrcNames = {
    "image",   "sampler", "coord", "projector", "compare", "bias", "lod",
    "min_lod", "ddx",     "ddy",   "offset",    "sample",  "data", "comparand"};

}  // namespace

constexpr const OpInfo* detail::kOpTable = kOps.data();

std::span<const OpInfo> AllOps() { return kOps; }

std::optional<Op> FindOp(std::string_view name) {
  for (size_t slot = FirstSlotOf(name); kOpsByName[slot] != nullptr; slot = (slot + 1) % kNameSlots) {
    if (kOpsByName[slot]->name == name) return kOpsByName[slot]->op;
  }
  return std::nullopt;
}

std::string_view TexSrcName(uint32_t position) { return kTexSrcNames.at(position); }

Op VecOp(uint32_t components) {
  SHRIKE_CHECK(components >= 1 && components <= 4);
  return std::array{Op::kMov, Op::kVec2, Op::kVec3, Op::kVec4}[components - 1];
}

}  // namespace shrike::ir
