// A launch has a little more than one subgroup where that is cheap, so that the last subgroup is partial.
#include "oracle/inputs/launch.h"

#include <algorithm>

#include "oracle/inputs/textures.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/device/ray.h"

namespace shrike::oracle {
namespace {

constexpr uint32_t kMostSeededWorkgroups = 6;
constexpr uint32_t kUsualPatchVertices = 4;
// A launch has fewer primitives if their vertices would take more records than this.
constexpr uint32_t kVertexRecordBudget = 128;

void ShapeWorkgroups(CaseBuilder& builder) {
  uint64_t size = 1;
  for (const uint32_t side : builder.interface().workgroup_size) {
    size *= side;
    if (size == 0 || size > kMaxWorkgroupInvocations) {
      Unsupported("a workgroup that is empty or has more than the limit of {} invocations", kMaxWorkgroupInvocations);
    }
  }
  if (const auto& wished = builder.recipe().wishes.workgroups) {
    builder.launch().workgroups = *wished;
    return;
  }
  if (builder.recipe().invocations <= kDefaultSubgroupSize || size > 2 * kDefaultSubgroupSize) return;
  const uint32_t most = builder.launch().stage == Stage::kMesh ? 2 : kMostSeededWorkgroups;
  const uint64_t wanted = std::clamp<uint64_t>(builder.recipe().invocations / size, 2, most);
  std::array<uint32_t, 3>& workgroups = builder.launch().workgroups;
  // Workgroups side by side along an axis that the shader ignores would race, so they follow the workgroup's shape.
  const bool has_rows = builder.interface().workgroup_size[1] > 1;
  workgroups[0] = builder.numbers().IndexCount(static_cast<uint32_t>(wanted));
  if (has_rows && builder.random().OneIn(2)) std::swap(workgroups[0], workgroups[1]);
}

void ShapePrimitives(CaseBuilder& builder) {
  const Interface& interface = builder.interface();
  Case& launch = builder.launch();
  const uint32_t wanted = builder.recipe().invocations;
  launch.invocations_per_primitive =
      launch.stage == Stage::kTessEval ? std::min(wanted, 12U) : std::max(interface.invocations_per_primitive, 1U);
  launch.vertices_per_primitive = interface.vertices_per_primitive;
  if (launch.stage == Stage::kGeometry) {
    launch.max_emitted_vertices = interface.max_emitted_vertices;
  } else {
    // Input arrays are often declared with the largest size that a patch can have, and only their start is read.
    const uint32_t usual =
        std::max(kUsualPatchVertices, launch.stage == Stage::kTessControl ? launch.invocations_per_primitive : 0);
    const uint32_t declared = launch.vertices_per_primitive == 0 ? usual : launch.vertices_per_primitive;
    launch.vertices_per_primitive = builder.recipe().varied ? std::min(declared, usual) : declared;
  }
  if (launch.invocations_per_primitive > kMaxWorkgroupInvocations ||
      std::max(launch.vertices_per_primitive, launch.max_emitted_vertices) > kMaxPrimitiveVertices) {
    Unsupported("a primitive of more than the limit of {} vertices or {} invocations", kMaxPrimitiveVertices,
                kMaxWorkgroupInvocations);
  }
  const uint32_t records =
      launch.vertices_per_primitive + launch.invocations_per_primitive * launch.max_emitted_vertices;
  uint32_t primitives =
      std::min(wanted / launch.invocations_per_primitive, kVertexRecordBudget / std::max(records, 1U));
  // Each patch is packed on its own, so more of them fill no subgroup.
  if (launch.stage == Stage::kTessControl) primitives = std::min(primitives, 3U);
  launch.invocations = std::max(primitives, 1U) * launch.invocations_per_primitive;
}

// The pattern shows a write that should not have happened.
RecordTable AddOutputTable(CaseBuilder& builder, uint64_t records, std::span<const DataField> fields) {
  const RecordTable table = AddRecordTable(builder, records, fields);
  for (uint64_t offset = 0; offset < records * table.stride; offset += 8) {
    const uint64_t slot = offset % table.stride;
    if (slot < slot::kFirstDeviceWord || slot >= kBuiltInBytes) {
      builder.Store({table.memory, offset}, 64, builder.random().Next());
    }
  }
  return table;
}

// An engine may copy the whole output record or only its declared parts, so both start with the same pattern.
RecordTable AddEmittedTable(CaseBuilder& builder) {
  Case& launch = builder.launch();
  const size_t records = size_t{launch.invocations} * launch.max_emitted_vertices;
  const RecordTable table = AddRecordTable(builder, records, builder.interface().outputs);
  const ByteSpan outputs = launch.contents[launch.outputs->memory];
  for (size_t record = 0; record < records; ++record) {
    std::ranges::copy(outputs.subspan(record / launch.max_emitted_vertices * table.stride, table.stride),
                      &launch.contents[table.memory][record * table.stride]);
  }
  return table;
}

void AddOutputs(CaseBuilder& builder) {
  const Interface& interface = builder.interface();
  Case& launch = builder.launch();
  launch.outputs = AddOutputTable(builder, launch.invocations, interface.outputs);
  if (launch.stage == Stage::kTessControl) {
    launch.patch_outputs =
        AddOutputTable(builder, launch.invocations / launch.invocations_per_primitive, interface.patch_outputs);
  }
  if (launch.stage == Stage::kGeometry) {
    launch.emitted = AddEmittedTable(builder);
  }
}

uint64_t WorkgroupCount(const Case& launch) {
  return uint64_t{launch.workgroups[0]} * launch.workgroups[1] * launch.workgroups[2];
}

void AddWorkgroupOutputs(CaseBuilder& builder) {
  const Interface& interface = builder.interface();
  Case& launch = builder.launch();
  const uint64_t workgroups = WorkgroupCount(launch);
  launch.patch_outputs = AddOutputTable(builder, workgroups, {});
  if (launch.stage != Stage::kMesh) return;
  const MeshSize size = launch.mesh_size = interface.mesh_size;
  CheckLimit("the number of a mesh's vertices or primitives", std::max(size.vertices, size.primitives),
             kMaxPrimitiveVertices);
  launch.mesh_vertices = AddOutputTable(builder, workgroups * size.vertices, interface.outputs);
  launch.mesh_primitives = AddOutputTable(builder, workgroups * size.primitives, interface.primitive_outputs);
}

void AddPayloads(CaseBuilder& builder) {
  const std::vector<DataTypeId>& types = builder.interface().payloads;
  Case& launch = builder.launch();
  const uint64_t records = TraitsOf(launch.stage).has_workgroups ? WorkgroupCount(launch) : launch.invocations;
  const auto stride = static_cast<uint32_t>((std::max<uint64_t>(builder.SizeOf(types, 0), 1) + 7) / 8 * 8);
  const MemoryId memory = builder.AddZeros(records * stride);
  launch.payloads = {memory, stride};
  for (uint64_t record = 0; record < records; ++record) {
    for (const DataTypeId type : types) builder.Fill({memory, record * stride}, type);
  }
}

}  // namespace

RecordTable AddRecordTable(CaseBuilder& builder, uint64_t records, std::span<const DataField> fields) {
  uint64_t end = BuiltInBytesOf(builder.launch().stage);
  for (const DataField& field : fields) end = std::max(end, field.offset + builder.SizeOf({&field.type, 1}, 0));
  if (end > LocationOffset(kMaxLocations)) Unsupported("more than the limit of {} locations", kMaxLocations);
  const auto stride = static_cast<uint32_t>((end + 15) / 16 * 16);
  return {builder.AddZeros(records * stride), stride};
}

void ShapeLaunch(CaseBuilder& builder) {
  Case& launch = builder.launch();
  const uint32_t wanted = builder.recipe().invocations;
  const StageTraits& traits = TraitsOf(launch.stage);
  if (traits.has_workgroups) {
    ShapeWorkgroups(builder);
  } else if (launch.stage == Stage::kVertex) {
    launch.invocations = wanted;
  } else if (kRayStages.contains(launch.stage)) {
    launch.invocations =
        wanted < kFramebufferSide ? wanted : (wanted + kFramebufferSide - 1) / kFramebufferSide * kFramebufferSide;
  } else if (launch.stage == Stage::kFragment) {
    launch.invocations = (wanted + 3) / 4 * 4;
  } else {
    ShapePrimitives(builder);
  }
  if (traits.has_records) AddOutputs(builder);
  if (kMeshStages.contains(launch.stage)) AddWorkgroupOutputs(builder);
  if (!builder.interface().payloads.empty()) AddPayloads(builder);
  if (const std::optional<uint32_t> scalars = builder.interface().call_scalars) {
    const uint64_t bytes = call_log::RecordBytes(*scalars);
    launch.calls = {builder.AddZeros(launch.invocations * bytes), static_cast<uint32_t>(bytes)};
  }
  if (builder.interface().prints) {
    launch.print_log = {builder.AddZeros(builder.InvocationCount() * kPrintLogBytes), kPrintLogBytes};
  }
}

}  // namespace shrike::oracle
