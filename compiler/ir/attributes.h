// The compile-time operands of instructions. An op's row lists those it has; the others keep their defaults.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/ir/id.h"
#include "runtime/device/image_state.h"
#include "runtime/device/ray.h"

namespace shrike::ir {

// Where a variable lives, or which memory an instruction addresses.
enum class Mode : uint8_t {
  kFunction,         // One for each call. Variables only.
  kPrivate,          // One for each invocation. Variables only.
  kScratch,          // An invocation's own bytes, ShaderInfo::scratch_bytes of them. Lowered accesses only.
  kConstant,         // ShaderInfo::constant_data. Lowered accesses only.
  kShared,           // Workgroup memory. Lowered accesses see ShaderInfo::shared_bytes, apart from any variables.
  kInput,            // The invocation's input record.
  kVertexInput,      // The input record of one vertex of the primitive. The selector is the vertex.
  kOutput,           // The invocation's output record.
  kVertexOutput,     // The output record of one vertex of the patch or the mesh. The selector is the vertex.
  kPatchOutput,      // Tessellation control: the patch's output record.
  kPush,             // Push constants.
  kUniform,          // A read-only buffer. The selector is the descriptor.
  kStorage,          // A buffer. The selector is the descriptor. Any two may overlap, and overlap global memory.
  kGlobal,           // Any memory, by device address. No variables.
  kImage,            // An image, a sampler or a scene: a u32 that holds a handle. The selector is the descriptor.
  kPrimitiveOutput,  // The output record of one primitive of the mesh. The selector is the primitive.
  kPayload,          // The payload of the workgroup, or the one that the invocation was called with.
  kCallData,         // What the invocation passes to a shader that it calls, undefined at first. Variables only.
  kRayQuery,         // Each u32 of the variable stands for a ray query, which only their ops can use. Variables only.
};

constexpr bool HasDescriptor(Mode mode) {
  return mode == Mode::kUniform || mode == Mode::kStorage || mode == Mode::kImage;
}
constexpr bool HasSelector(Mode mode) {
  return HasDescriptor(mode) || mode == Mode::kVertexInput || mode == Mode::kVertexOutput ||
         mode == Mode::kPrimitiveOutput;
}
constexpr bool IsStageInput(Mode mode) { return mode == Mode::kInput || mode == Mode::kVertexInput; }
constexpr bool IsStageOutput(Mode mode) {
  return mode == Mode::kOutput || mode == Mode::kVertexOutput || mode == Mode::kPatchOutput ||
         mode == Mode::kPrimitiveOutput;
}
constexpr bool IsStageIo(Mode mode) { return IsStageInput(mode) || IsStageOutput(mode); }
constexpr bool IsLocal(Mode mode) { return mode == Mode::kFunction || mode == Mode::kPrivate; }
constexpr bool IsReadOnly(Mode mode) {
  return IsStageInput(mode) || mode == Mode::kConstant || mode == Mode::kPush || mode == Mode::kUniform ||
         mode == Mode::kImage;
}
// The device works on such variables whole, so their derefs are never lowered.
constexpr bool KeepsDerefs(Mode mode) { return mode == Mode::kCallData || mode == Mode::kRayQuery; }
// Variables in these modes are the shader's interface table: passes keep them even when nothing uses them.
constexpr bool IsInterface(Mode mode) {
  return IsStageIo(mode) || HasDescriptor(mode) || KeepsDerefs(mode) || mode == Mode::kPush || mode == Mode::kPayload;
}

enum class Access : uint8_t {
  kPlain,
  kReadOnly,  // A load from memory that nothing writes during the launch.
  kVolatile,  // Coherent or volatile: never removed, merged or reordered.
  kAtomic,    // As kVolatile, and it does not race with other atomics.
};

constexpr bool IsVolatile(Access access) { return access == Access::kVolatile || access == Access::kAtomic; }

// compiler/ir/atomics.h has their traits.
enum class AtomicOp : uint8_t {
  kAdd,
  kImin,
  kUmin,
  kImax,
  kUmax,
  kAnd,
  kOr,
  kXor,
  kExchange,
  kCompareExchange,
  kFadd,
  kFmin,
  kFmax
};
enum class Scope : uint8_t { kNone, kSubgroup, kWorkgroup };

enum class SystemValue : uint8_t {
  // Only with workgroups, and with three components.
  kLocalInvocationId,
  kWorkgroupId,
  kNumWorkgroups,
  kGlobalInvocationId,
  // Only with workgroups.
  kLocalInvocationIndex,
  kSubgroupId,
  kNumSubgroups,
  // Any stage.
  kSubgroupInvocation,
  kSubgroupSize,
};

enum class Op : uint16_t;

// X(Enumerator, field, type): the field's name is also the attribute's name in text and binary IR.
#define SHRIKE_ATTRIBUTES(X)                                                                          \
  X(Var, var, VarId)                                                                                  \
  X(Callee, callee, FunctionId)                                                                       \
  X(Type, type, TypeId)                                                                               \
  X(Index, index, uint32_t)                                                                           \
  X(Base, base, uint32_t)                                                                             \
  X(Set, set, uint32_t)                                                                               \
  X(Binding, binding, uint32_t)                                                                       \
  X(Reduction, reduction, Op) /* iadd, imul, fadd, fmul, or a min, max or bitwise op. */              \
  X(Cluster, cluster, uint8_t)                                                                        \
  X(Keep, keep, uint8_t)                                                                              \
  X(Mode, mode, Mode)                                                                                 \
  X(Access, access, Access)                                                                           \
  X(Atomic, atomic, AtomicOp)                                                                         \
  X(Scope, scope, Scope)                                                                              \
  X(Value, value, SystemValue)                                                                        \
  X(Dim, dim, ImageDim)                                                                               \
  X(Arrayed, arrayed, bool)                                                                           \
  X(Texel, texel, TexelKind)                                                                          \
  X(Query, query, RayValue)                                                                           \
  X(Residency, residency, bool) /* Each component is 1 if the texels are resident, else 0. */         \
  X(Exact, exact, bool)         /* ALU: no rewrite may change a bit of the result (NoContraction). */ \
  X(Relaxed, relaxed, bool)     /* ALU: RelaxedPrecision. A hint, which no pass or back end acts on. */

enum class Attribute : uint8_t {
#define SHRIKE_ENUMERATOR(name, field, type) k##name,
  SHRIKE_ATTRIBUTES(SHRIKE_ENUMERATOR)
#undef SHRIKE_ENUMERATOR
};

struct Attributes {
#define SHRIKE_FIELD(name, field, type) type field{};
  SHRIKE_ATTRIBUTES(SHRIKE_FIELD)
#undef SHRIKE_FIELD

  bool operator==(const Attributes&) const = default;

  // For code that treats all attributes alike: handles as their index, enumerations as their position.
  uint32_t Get(Attribute attribute) const;
  void Set(Attribute attribute, uint32_t number);
};

struct AttributeInfo {
  Attribute attribute;
  std::string_view name;
  // For an enumeration, the name of each value.
  std::span<const std::string_view> value_names;
  uint32_t max;
};

std::span<const AttributeInfo> AllAttributes();
const AttributeInfo& Info(Attribute attribute);
std::optional<Attribute> FindAttribute(std::string_view name);
// The position of an enumeration's value.
std::optional<uint32_t> FindAttributeValue(Attribute attribute, std::string_view name);

std::string_view ModeName(Mode mode);

}  // namespace shrike::ir
