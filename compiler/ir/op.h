// What each op takes, gives and may do. The rows are in alu_ops.def and other_ops.def.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/ir/attributes.h"

namespace shrike::ir {

enum class Op : uint16_t {
#define SHRIKE_ALU(enumerator, ...) k##enumerator,
#define SHRIKE_OP(enumerator, ...) k##enumerator,
#include "compiler/ir/alu_ops.def"
#include "compiler/ir/other_ops.def"
#undef SHRIKE_ALU
#undef SHRIKE_OP
};

enum class OpKind : uint8_t { kAlu, kConst, kUndef, kPhi, kCondition, kJump, kCall, kDeref, kIntrinsic, kTexture };

// The type of a result or a source in an op's row.
struct OperandType {
  enum class Kind : uint8_t { kVoid, kDeref, kBits, kFloat };
  Kind kind = Kind::kVoid;
  // The bit sizes allowed, or-ed together. Where there is a choice, all such operands make the same one.
  uint8_t sizes = 0;
  // 0 stands for any count, again the same in all such operands.
  uint8_t components = 0;
  // The size is chosen apart from the other operands'.
  bool resized = false;
  bool optional = false;

  constexpr OperandType Times(uint8_t count) const { return {kind, sizes, count, resized, optional}; }
  constexpr OperandType Resized() const { return {kind, sizes, components, true, optional}; }
  constexpr OperandType Optional() const { return {kind, sizes, components, resized, true}; }

  constexpr bool is_float() const { return kind == Kind::kFloat; }
  // The only size allowed, or 0.
  constexpr uint32_t fixed_size() const { return (sizes & (sizes - 1)) == 0 ? sizes : 0; }
  // Whether the operand has the instruction's one free size, N.
  constexpr bool has_shared_size() const { return sizes != 0 && fixed_size() == 0 && !resized; }
};

namespace op_property {
inline constexpr uint16_t kNone = 0;
// The first two sources may be swapped.
inline constexpr uint16_t kCommutative = 1 << 0;
inline constexpr uint16_t kAssociative = 1 << 1;
// The result is only bounded: engines may differ in it.
inline constexpr uint16_t kApproximate = 1 << 2;
// May be erased if its result is unused.
inline constexpr uint16_t kRemovable = 1 << 3;
// The result depends on the sources and attributes alone, so equal instructions may be merged.
inline constexpr uint16_t kReorderable = 1 << 4 | kRemovable;
// May also run where the program would not have run it. Every ALU op is pure.
inline constexpr uint16_t kPure = 1 << 5 | kReorderable;
inline constexpr uint16_t kReadsMemory = 1 << 6;
inline constexpr uint16_t kWritesMemory = 1 << 7;
// Depends on which lanes are active, so it may not move across control flow.
inline constexpr uint16_t kConvergent = 1 << 8;
// Takes any number of sources.
inline constexpr uint16_t kVariadic = 1 << 9;
// A ballot, vote, shuffle, reduction or scan.
inline constexpr uint16_t kSubgroupOp = 1 << 10 | kConvergent;
// Ends the invocation, in whichever function it is.
inline constexpr uint16_t kTerminates = 1 << 11 | kWritesMemory;
// Calls a shader of a ray tracing pipeline, works on a ray query, or asks about the ray.
inline constexpr uint16_t kOnRays = 1 << 12;
}  // namespace op_property

// The sources of every texture instruction, by position. Those not in use are absent. All have 32 bits, but for
// the data of a 64-bit texel.
enum TexSrc : uint8_t {
  kTexImage,      // A handle.
  kTexSampler,    // A handle. A combined image and sampler gives the same one twice.
  kTexCoord,      // Floats to sample, else integers; a cube's direction; then the layer, if arrayed.
  kTexProjector,  // Divides the coordinate and `compare`.
  kTexCompare,    // The depth reference.
  kTexBias,
  kTexLod,  // A float to sample, else an integer.
  kTexMinLod,
  kTexDdx,
  kTexDdy,
  kTexOffset,  // In texels.
  kTexSample,  // Present exactly if the image is multisampled.
  kTexData,
  kTexComparand,
  kNumTexSrcs,
};

std::string_view TexSrcName(uint32_t position);
// The components of a direction, a gradient or an offset in such an image.
constexpr uint32_t SpatialComponents(ImageDim dim) {
  return dim == ImageDim::k2D ? 2 : dim == ImageDim::k3D || dim == ImageDim::kCube ? 3 : 1;
}

struct OpInfo {
  Op op;
  std::string_view name;
  OpKind kind;
  OperandType result;
  // Not filled for variadic and texture ops.
  std::array<OperandType, 6> srcs;
  uint8_t num_srcs;
  // A bit for each Attribute.
  uint32_t attributes;
  uint16_t properties;
  std::string_view meaning;

  constexpr bool is(uint16_t property) const { return (properties & property) == property; }
  constexpr bool has(Attribute attribute) const { return (attributes >> static_cast<int>(attribute) & 1) != 0; }
};

namespace detail {
extern const OpInfo* const kOpTable;
}

inline const OpInfo& Info(Op op) { return detail::kOpTable[static_cast<size_t>(op)]; }
std::span<const OpInfo> AllOps();
std::optional<Op> FindOp(std::string_view name);

// mov, vec2, vec3 or vec4.
Op VecOp(uint32_t components);
inline bool IsAlu(Op op) { return Info(op).kind == OpKind::kAlu; }
constexpr bool IsVec(Op op) { return op == Op::kVec2 || op == Op::kVec3 || op == Op::kVec4; }
constexpr bool IsMove(Op op) { return op == Op::kMov || IsVec(op); }

}  // namespace shrike::ir
