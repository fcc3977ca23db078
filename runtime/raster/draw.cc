// The vertex half of a draw. Primitives are assembled a batch at a time, and each distinct vertex of a batch is
// fetched and shaded once.
#include "runtime/raster/draw.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/image/convert.h"
#include "runtime/raster/fragments.h"

namespace shrike::raster {
namespace {

constexpr uint32_t kPrimitivesPerBatch = 1024;

uint32_t CountPrimitives(Topology topology, uint32_t vertices) {
  if (topology == Topology::kList) return vertices / 3;
  if (topology == Topology::kListWithAdjacency) return vertices / 6;
  return std::max(topology == Topology::kStripWithAdjacency ? vertices / 2 : vertices, 2U) - 2;
}

// The places of a primitive's vertices in the draw, with the provoking vertex first.
std::array<uint32_t, 3> Assemble(Topology topology, uint32_t primitive) {
  const uint32_t odd = primitive % 2;
  switch (topology) {
    case Topology::kList:
      return {3 * primitive, 3 * primitive + 1, 3 * primitive + 2};
    case Topology::kStrip:
      return {primitive, primitive + 1 + odd, primitive + 2 - odd};
    case Topology::kFan:
      return {primitive + 1, primitive + 2, 0};
    case Topology::kListWithAdjacency:
      return {6 * primitive, 6 * primitive + 2, 6 * primitive + 4};
    case Topology::kStripWithAdjacency:
      return {2 * primitive, 2 * (primitive + 1 + odd), 2 * (primitive + 2 - odd)};
  }
  std::unreachable();
}

std::optional<Fault> FetchVertex(const DrawCall& call, uint32_t vertex, uint32_t instance, std::span<uint8_t> record) {
  StoreBits(record, slot::kVertexIndex, 4, vertex);
  StoreBits(record, slot::kInstanceIndex, 4, instance);
  StoreBits(record, slot::kBaseVertex, 4, call.base_vertex);
  StoreBits(record, slot::kBaseInstance, 4, call.first_instance);
  for (const Varying& input : call.vertex_shader->interface().inputs.varyings) {
    const auto found = call.attributes.find(input.location);
    if (found == call.attributes.end()) continue;
    const Attribute& attribute = found->second;
    const uint32_t element = attribute.per_instance ? instance : vertex;
    const uint64_t offset = uint64_t{element} * attribute.stride;
    if (offset + attribute.format->bytes > attribute.bytes.size()) {
      return Fault{Fault::Kind::kOutOfBounds, "vertex fetch",
                   fmt::format("the vertex data of location {} has no element {}", input.location, element)};
    }
    const uint64_t bits = image::DecodeTexel(*attribute.format, attribute.bytes.subspan(offset))[input.channel];
    const ScalarType stored = {input.type.kind, attribute.format->value_bits / 8};
    StoreBits(record, input.offset, input.type.bytes, stored.Resize(bits, input.type.bytes));
  }
  return std::nullopt;
}

std::optional<Fault> DrawBatch(const DrawCall& call, Case& resources, uint32_t instance, uint32_t first, uint32_t end,
                               FragmentStage& fragments) {
  const Interface& interface = call.vertex_shader->interface();
  // By vertex index.
  std::map<uint32_t, size_t> invocations;
  Bytes inputs;
  for (uint32_t primitive = first; primitive < end; ++primitive) {
    for (const uint32_t place : Assemble(call.topology, primitive)) invocations[call.indices[place]] = 0;
  }
  for (auto& [index, invocation] : invocations) {
    invocation = inputs.size() / interface.inputs.stride;
    inputs.resize(inputs.size() + interface.inputs.stride);
    const std::span<uint8_t> record = std::span(inputs).last(interface.inputs.stride);
    if (auto fault = FetchVertex(call, call.base_vertex + index, instance, record)) return fault;
  }
  const std::expected<Bytes, Fault> outputs = call.vertex_shader->Shade(resources, std::move(inputs));
  if (!outputs) return outputs.error();

  for (uint32_t id = first; id < end; ++id) {
    Primitive primitive = {.id = id};
    std::ranges::transform(Assemble(call.topology, id), primitive.vertices.begin(), [&](uint32_t place) {
      const uint32_t stride = interface.outputs.stride;
      return ByteSpan(*outputs).subspan(invocations.at(call.indices[place]) * stride, stride);
    });
    if (auto fault = fragments.Add(primitive)) return fault;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Fault> Draw(const DrawCall& call, Case& resources) {
  FragmentStage fragments(call, resources);
  const uint32_t count = CountPrimitives(call.topology, call.indices.size());
  for (uint32_t instance = 0; count > 0 && instance < call.instance_count; ++instance) {
    for (uint32_t first = 0; first < count; first += kPrimitivesPerBatch) {
      const uint32_t end = std::min(first + kPrimitivesPerBatch, count);
      if (auto fault = DrawBatch(call, resources, call.first_instance + instance, first, end, fragments)) return fault;
    }
  }
  return fragments.Flush();
}

}  // namespace shrike::raster
