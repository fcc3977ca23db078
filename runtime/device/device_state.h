// What a device does around a shader, and what a pass may move into it. docs/device-state.md explains it.
//
// All of this is compiled into the shader. What a driver may change between draws (clip planes, blend constants,
// dynamic offsets) and the attachments lie in the case, as descriptors of `driver_set`.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/device/image_state.h"

namespace shrike {

// The parts of the state that move as one.
enum class StateKind : uint8_t {
  kClipPlanes,
  kTwoSidedColors,
  kAttachments,
  kVertexFormats,
  kTextures,
  kMultisampledImages,
  kCounters,
  kDynamicBuffers,
  kLayout,
  kPushConstants,
  kSlotMap,
};
inline constexpr uint32_t kNumStateKinds = 11;

// The bindings of DeviceState::driver_set. Stored cases hold these numbers, so they never change.
namespace driver_binding {
inline constexpr uint32_t kClipPlanes = 0;       // Four floats for each plane.
inline constexpr uint32_t kBlendConstants = 1;   // Four floats.
inline constexpr uint32_t kDynamicOffsets = 2;   // A word for each element of each dynamic buffer, in order.
inline constexpr uint32_t kCounters = 3;         // An array of counter buffers.
inline constexpr uint32_t kPushConstants = 4;    // Once they have moved.
inline constexpr uint32_t kFirstAttachment = 8;  // Plus the location: a 2D image.
inline constexpr uint32_t kFirstTable = 16;      // Plus the table's number, once the layout has moved.
}  // namespace driver_binding

inline constexpr uint32_t kMaxClipPlanes = 8;
inline constexpr uint32_t kMaxAttachments = 8;

struct BindingId {
  uint32_t set = 0;
  uint32_t binding = 0;

  auto operator<=>(const BindingId&) const = default;
};

// The locations of two fragment inputs. A back-facing fragment finds `back` in place of `front`.
struct TwoSidedColor {
  uint32_t front = 0;
  uint32_t back = 0;

  bool operator==(const TwoSidedColor&) const = default;
};

// These three follow Vulkan's enumerations.
enum class BlendFactor : uint8_t {
  kZero,
  kOne,
  kSrcColor,
  kOneMinusSrcColor,
  kDstColor,
  kOneMinusDstColor,
  kSrcAlpha,
  kOneMinusSrcAlpha,
  kDstAlpha,
  kOneMinusDstAlpha,
  kConstantColor,
  kOneMinusConstantColor,
  kConstantAlpha,
  kOneMinusConstantAlpha,
  kSrcAlphaSaturate,
  kSrc1Color,
  kOneMinusSrc1Color,
  kSrc1Alpha,
  kOneMinusSrc1Alpha,
};
enum class BlendOp : uint8_t { kAdd, kSubtract, kReverseSubtract, kMin, kMax };
enum class LogicOp : uint8_t {
  kClear,
  kAnd,
  kAndReverse,
  kCopy,
  kAndInverted,
  kNoOp,
  kXor,
  kOr,
  kNor,
  kEquivalent,
  kInvert,
  kOrReverse,
  kCopyInverted,
  kOrInverted,
  kNand,
  kSet,
};

struct BlendEquation {
  BlendOp op = BlendOp::kAdd;
  BlendFactor src = BlendFactor::kZero;
  BlendFactor dst = BlendFactor::kZero;

  bool operator==(const BlendEquation&) const = default;
};

struct Attachment {
  uint32_t location = 0;
  Format format = Format::kUndefined;
  // Without an equation, those channels are not blended. Integer formats never are.
  std::optional<BlendEquation> color;
  std::optional<BlendEquation> alpha;
  // Turns blending off, and applies to all but float and sRGB formats.
  std::optional<LogicOp> logic;
  // Bit C: channel C keeps the destination's value.
  uint32_t masked = 0;

  bool operator==(const Attachment&) const = default;
};

// The location holds the attribute's bytes, as they lie in the vertex buffer.
struct VertexFormat {
  uint32_t location = 0;
  Format format = Format::kUndefined;
  // OpenGL's FIXED: the format's signed words have 16 bits of fraction.
  bool fixed = false;

  bool operator==(const VertexFormat&) const = default;
};

enum class ComponentSwizzle : uint8_t { kIdentity, kZero, kOne, kR, kG, kB, kA };

// A binding of sampled images, and what their descriptors cannot say.
struct TextureState {
  BindingId where;
  // Coordinates count texels.
  bool rectangle = false;
  // These axes clamp to the edge, though the samplers mirror them.
  std::array<bool, 3> clamp = {};
  std::array<ComponentSwizzle, 4> swizzle = {};

  bool operator==(const TextureState&) const = default;
  bool changes_coordinates() const { return rectangle || clamp != decltype(clamp){}; }
  bool swizzles() const { return swizzle != decltype(swizzle){}; }
};

// Once moved, the image has one sample, and each pixel is a tile whose rows hold its samples in order.
struct MultisampledImage {
  BindingId where;
  uint32_t tile_width = 0;
  uint32_t tile_height = 0;

  bool operator==(const MultisampledImage&) const = default;
};

// A buffer variable that stands for atomic counters. It has no descriptor: it lies in one of the counter buffers.
struct Counters {
  BindingId where;
  uint32_t buffer = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;

  bool operator==(const Counters&) const = default;
};

// Each of these descriptors starts later in its memory, by its dynamic offset.
struct DynamicBuffer {
  BindingId where;
  uint32_t count = 0;

  bool operator==(const DynamicBuffer&) const = default;
};

// A binding's place in a flat table.
struct LayoutEntry {
  BindingId where;
  uint32_t table = 0;
  uint32_t first = 0;
  uint32_t count = 0;

  bool operator==(const LayoutEntry&) const = default;
};

// For each kind of record, a permutation that gives each location its slot. Those past its end stay.
struct SlotMap {
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> vertex_inputs;
  std::vector<uint32_t> outputs;
  std::vector<uint32_t> patch_outputs;

  bool operator==(const SlotMap&) const = default;
};

uint32_t SlotOf(std::span<const uint32_t> slots, uint32_t location);
// Where a byte of a record goes.
uint32_t SlotOffset(std::span<const uint32_t> slots, uint32_t offset);

struct DeviceState {
  // A set that the program does not use.
  uint32_t driver_set = 0;
  // Bit P: plane P is enabled.
  uint32_t clip_planes = 0;
  std::vector<TwoSidedColor> two_sided_colors;
  std::vector<Attachment> attachments;
  std::vector<VertexFormat> vertex_formats;
  std::vector<TextureState> textures;
  std::vector<MultisampledImage> multisampled_images;
  std::vector<Counters> counters;
  std::vector<DynamicBuffer> dynamic_buffers;
  std::vector<LayoutEntry> layout;
  // The hardware has none, so they must become a buffer.
  bool push_constants = false;
  SlotMap slot_map;

  bool operator==(const DeviceState&) const = default;

  // The bindings that state other than the layout names.
  std::vector<BindingId> MarkedBindings() const;
  // The entries that can move now. A marked binding waits, since a table would hide it from its own pass.
  std::vector<LayoutEntry> MovableLayout() const;
  // What is left once one kind has moved.
  DeviceState Without(StateKind kind) const;
  bool Has(StateKind kind) const { return Without(kind) != *this; }
};

}  // namespace shrike
