#include "compiler/ir/op.h"

#include <algorithm>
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

constexpr auto kOpsByName = [] {
  std::array<const OpInfo*, kOps.size()> sorted;
  std::ranges::transform(kOps, sorted.begin(), [](const OpInfo& info) { return &info; });
  std::ranges::sort(sorted, {}, &OpInfo::name);
  return sorted;
}();

constexpr std::array<std::string_view, kNumTexSrcs> kTexSrcNames = {
    "image",   "sampler", "coord", "projector", "compare", "bias", "lod",
    "min_lod", "ddx",     "ddy",   "offset",    "sample",  "data", "comparand"};

}  // namespace

constexpr const OpInfo* detail::kOpTable = kOps.data();

std::span<const OpInfo> AllOps() { return kOps; }

std::optional<Op> FindOp(std::string_view name) {
  const auto* found = std::ranges::lower_bound(kOpsByName, name, {}, &OpInfo::name);
  if (found == kOpsByName.end() || (*found)->name != name) return std::nullopt;
  return (*found)->op;
}

std::string_view TexSrcName(uint32_t position) { return kTexSrcNames.at(position); }

Op VecOp(uint32_t components) {
  SHRIKE_CHECK(components >= 1 && components <= 4);
  return std::array{Op::kMov, Op::kVec2, Op::kVec3, Op::kVec4}[components - 1];
}

}  // namespace shrike::ir
