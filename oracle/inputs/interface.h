// A plain description of what a program needs from a case, the same whether it was read from SPIR-V or from IR.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/device/case.h"
#include "runtime/device/image_state.h"
#include "runtime/device/stage.h"

namespace shrike::oracle {

// An index in Interface::types.
using DataTypeId = uint32_t;

// A typed value at a byte offset in a struct, a buffer or a stage record.
struct DataField {
  uint32_t offset = 0;
  DataTypeId type = 0;
};

// A type with its layout. Parts come before the whole in Interface::types; only a pointee may come later.
struct DataType {
  enum class Kind : uint8_t {
    kFloat,    // `count` packed components of `bits` each, as are the next three.
    kInt,      //
    kUint,     //
    kBool,     //
    kPointer,  // The 64-bit device address of an `element`, or of the first of several if `stride` is not 0.
    kArray,    // `count` of `element`, `stride` bytes apart. A runtime array has count 0.
    kMatrix,   // An array of the vectors that lie in memory: columns, or rows if it is row-major.
    kStruct,   // `fields`.
    kScene,    // An acceleration structure, which only an address leads to.
  };
  Kind kind = Kind::kUint;
  uint32_t bits = 32;
  uint32_t count = 1;
  uint32_t stride = 0;
  DataTypeId element = 0;
  std::vector<DataField> fields;
  // For floats of 16 bits.
  bool is_bfloat = false;
};

struct ImageNeed {
  ImageDim dim = ImageDim::k2D;
  bool arrayed = false;
  bool multisampled = false;
  TexelKind kind = TexelKind::kFloat;
  // Of the sampled type.
  uint32_t bits = 32;
  // The declared format, if any.
  Format format = Format::kUndefined;
  bool storage = false;
  bool input_attachment = false;
  // Sampled with a depth reference.
  bool depth = false;
};

// One variable in a descriptor set. Several may share a binding.
struct ResourceNeed {
  uint32_t set = 0;
  uint32_t binding = 0;
  // The length of the descriptor array: 1 for a lone descriptor, 0 for a runtime array.
  uint32_t count = 1;
  std::optional<DataTypeId> buffer;
  std::optional<ImageNeed> image;
  bool sampler = false;
  bool scene = false;
};

// An input variable or block member, at its offset in the record. Built-ins may be listed or not: all get values.
struct StageInput {
  uint32_t offset = 0;
  DataTypeId type = 0;
  // Fragment shaders only. Integers and 64-bit floats are flat regardless.
  bool flat = false;
};

struct Interface {
  Stage stage = Stage::kCompute;
  std::vector<DataType> types;

  std::vector<ResourceNeed> resources;
  std::vector<DataTypeId> push_constants;
  // What the program reaches through pointers that it makes from integers.
  std::vector<DataTypeId> integer_pointees;

  // The fields of the records in Case's tables of the same names. A per-vertex variable is given without its outer
  // array. Of the outputs, only the extent matters.
  std::vector<StageInput> inputs;
  std::vector<StageInput> vertex_inputs;
  std::vector<DataField> outputs;
  std::vector<DataField> patch_outputs;
  std::vector<DataField> primitive_outputs;
  std::vector<DataTypeId> payloads;

  // In a stage that has workgroups.
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  // Tessellation control: OutputVertices. Geometry: Invocations.
  uint32_t invocations_per_primitive = 1;
  // Geometry: the vertices of the input primitive. Tessellation: the length of the per-vertex input arrays, or 0.
  uint32_t vertices_per_primitive = 0;
  // Geometry: OutputVertices.
  uint32_t max_emitted_vertices = 0;
  // Tessellation evaluation: whether TessCoord is barycentric, rather than (u, v, 0).
  bool triangle_domain = true;
  MeshSize mesh_size;
  // If the program calls other shaders: the most scalars of data that a call passes.
  std::optional<uint32_t> call_scalars;
  bool prints = false;
  bool asks_residency = false;
  // Whether special floats have a meaning for it.
  bool has_float_controls = false;
  // Whether an input may reach the divisor of an integer division, or the dividend of a signed one.
  bool divides_by_input = false;
  bool divides_signed = false;
  // The length of the shortest array, matrix or vector whose index may come from an input, or 0 if there is none.
  uint32_t index_limit = 0;

  DataTypeId AddType(DataType type) {
    types.push_back(std::move(type));
    return static_cast<DataTypeId>(types.size() - 1);
  }

  // Says that the program takes integers for the addresses of scenes.
  void AddSceneAddresses() {
    const auto is_scene = [&](DataTypeId type) { return types[type].kind == DataType::Kind::kScene; };
    if (std::ranges::none_of(integer_pointees, is_scene))
      integer_pointees.push_back(AddType({.kind = DataType::Kind::kScene}));
  }
};

}  // namespace shrike::oracle
