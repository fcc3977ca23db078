#include "compiler/ir/attributes.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

namespace shrike::ir {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto kModes =
    std::to_array<std::string_view>({"function", "private", "scratch", "constant", "shared", "input", "vertex_input",
                                     "output", "vertex_output", "patch_output", "push", "uniform", "storage", "global",
                                     "image", "primitive_output", "payload", "call_data", "ray_query"});
constexpr auto kAccesses = std::to_array<std::string_view>({"plain", "read_only", "volatile", "atomic"});
constexpr auto kAtomics = std::to_array<std::string_view>({"add", "imin", "umin", "imax", "umax", "and", "or", "xor",
                                                           "exchange", "compare_exchange", "fadd", "fmin", "fmax"});
constexpr auto kScopes = std::to_array<std::string_view>({"none", "subgroup", "workgroup"});
constexpr auto kSystemValues = std::to_array<std::string_view>(
    {"local_invocation_id", "workgroup_id", "num_workgroups", "global_invocation_id", "local_invocation_index",
     "subgroup_id", "num_subgroups", "subgroup_invocation", "subgroup_size"});
constexpr auto kDims = std::to_array<std::string_view>({"1d", "2d", "3d", "cube", "buffer"});
constexpr auto kTexels = std::to_array<std::string_view>({"float", "int", "uint"});
constexpr auto kAluOps = std::to_array<std::string_view>({
#define SHRIKE_ALU(enumerator, name, ...) name,
#include "compiler/ir/alu_ops.def"
#undef SHRIKE_ALU
});

constexpr Names ValueNames(Mode) { return kModes; }
constexpr Names ValueNames(Access) { return kAccesses; }
constexpr Names ValueNames(AtomicOp) { return kAtomics; }
constexpr Names ValueNames(Scope) { return kScopes; }
constexpr Names ValueNames(SystemValue) { return kSystemValues; }
constexpr Names ValueNames(ImageDim) { return kDims; }
constexpr Names ValueNames(TexelKind) { return kTexels; }
constexpr Names ValueNames(RayValue) { return kRayValueNames; }
constexpr Names ValueNames(Op) { return kAluOps; }

template <typename T>
constexpr AttributeInfo Describe(Attribute attribute, std::string_view name) {
  if constexpr (std::is_enum_v<T>) {
    return {attribute, name, ValueNames(T{}), static_cast<uint32_t>(ValueNames(T{}).size() - 1)};
  } else if constexpr (std::is_integral_v<T>) {
    return {attribute, name, {}, std::numeric_limits<T>::max()};
  } else {
    return {attribute, name, {}, T::kNone};
  }
}

constexpr std::array kAttributes = {
#define SHRIKE_ROW(name, field, type) Describe<type>(Attribute::k##name, #field),
    SHRIKE_ATTRIBUTES(SHRIKE_ROW)
#undef SHRIKE_ROW
};

template <typename T>
uint32_t ToNumber(T field) {
  if constexpr (std::is_class_v<T>) {
    return field.index;
  } else {
    return static_cast<uint32_t>(field);
  }
}

}  // namespace

uint32_t Attributes::Get(Attribute attribute) const {
  switch (attribute) {
#define SHRIKE_CASE(name, field, type) \
  case Attribute::k##name:             \
    return ToNumber(field);
    SHRIKE_ATTRIBUTES(SHRIKE_CASE)
#undef SHRIKE_CASE
  }
}

void Attributes::Set(Attribute attribute, uint32_t number) {
  switch (attribute) {
#define SHRIKE_CASE(name, field, type)   \
  case Attribute::k##name:               \
    (field) = static_cast<type>(number); \
    break;
    SHRIKE_ATTRIBUTES(SHRIKE_CASE)
#undef SHRIKE_CASE
  }
}

std::span<const AttributeInfo> AllAttributes() { return kAttributes; }

const AttributeInfo& Info(Attribute attribute) { return kAttributes[static_cast<size_t>(attribute)]; }

std::optional<Attribute> FindAttribute(std::string_view name) {
  const auto* found = std::ranges::find(kAttributes, name, &AttributeInfo::name);
  if (found == kAttributes.end()) return std::nullopt;
  return found->attribute;
}

std::optional<uint32_t> FindAttributeValue(Attribute attribute, std::string_view name) {
  const Names names = Info(attribute).value_names;
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<uint32_t>(found - names.begin());
}

std::string_view ModeName(Mode mode) { return kModes[static_cast<size_t>(mode)]; }

}  // namespace shrike::ir
