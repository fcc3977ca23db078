// What a shader declares outside its code: variables, functions' signatures, and facts about the whole.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/ir/attributes.h"
#include "compiler/ir/id.h"
#include "compiler/ir/type.h"
#include "runtime/base/bytes.h"
#include "runtime/base/limits.h"
#include "runtime/device/image_state.h"
#include "runtime/device/stage.h"

namespace shrike::ir {

enum class Interpolation : uint8_t { kSmooth, kFlat, kNoPerspective, kPerPrimitive };
enum class ImageUsage : uint8_t { kNone, kSampled, kStorage, kAttachment, kScene };

struct Variable {
  std::string name;
  Mode mode = Mode::kPrivate;
  // In a mode with a selector, the type of one descriptor or vertex.
  TypeId type;
  // Function mode: the owner.
  FunctionId function;
  // Function, private, shared and output modes: the first value, laid out by the type. Empty means undefined.
  Bytes initializer;

  // Stage inputs and outputs: the byte of the record at which the type starts.
  uint32_t offset = 0;
  Interpolation interpolation = Interpolation::kSmooth;
  // Shared mode: all aliased variables start at the same byte.
  bool aliased = false;

  // Modes with a descriptor. An array of descriptors whose length only the case knows has count 0.
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;

  // Image mode: what the descriptor must hold.
  bool sampler = false;
  ImageUsage usage = ImageUsage::kNone;
  ImageDim dim = ImageDim::k1D;
  bool arrayed = false;
  bool multisampled = false;
  // Whether it is used with a depth reference.
  bool depth = false;
  TexelKind texel = TexelKind::kFloat;
  Format format = Format::kUndefined;

  bool operator==(const Variable&) const = default;
};

struct Param {
  // kPointer for a deref, which then has this mode and exactly this type.
  Shape shape;
  Mode mode = Mode::kFunction;
  TypeId type;
};

struct Function {
  std::string name;
  std::vector<Param> params;
  NodeId body;
};

// Bytes of an output record that transform feedback captures.
struct FeedbackOutput {
  uint32_t record_offset = 0;
  uint32_t bytes = 0;
  uint32_t stream = 0;
  uint32_t buffer = 0;
  uint32_t buffer_offset = 0;
  uint32_t buffer_stride = 0;

  bool operator==(const FeedbackOutput&) const = default;
};

// A debug printf prints `id` and then its arguments.
struct PrintFormat {
  uint32_t id = 0;
  std::string text;

  bool operator==(const PrintFormat&) const = default;
};

struct ShaderInfo {
  Stage stage = Stage::kCompute;
  // The entry point's name, and a free note on where the shader came from.
  std::string name;
  std::string label;

  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  // Geometry: the vertices of an input primitive. 0 in tessellation stages, where the case decides.
  uint32_t input_vertices = 0;
  // Tessellation control: the vertices of an output patch. Geometry: the most that one invocation emits. Mesh: the most
  // vertices and primitives of a workgroup.
  uint32_t output_vertices = 0;
  uint32_t output_primitives = 0;
  // Geometry: invocations for each primitive.
  uint32_t invocations = 1;
  // SPIR-V's names for execution modes that only fixed-function hardware reads, such as "EarlyFragmentTests".
  std::vector<std::string> modes;

  // The memories of lowered accesses.
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;
  Bytes constant_data;

  std::vector<FeedbackOutput> feedback;
  std::vector<PrintFormat> print_formats;

  bool operator==(const ShaderInfo&) const = default;
};

}  // namespace shrike::ir
