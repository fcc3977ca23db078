#include "runtime/store/check_case.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <string_view>
#include <tuple>

#include "runtime/base/limits.h"
#include "runtime/device/ray.h"
#include "runtime/image/layout.h"
#include "runtime/state/check_state.h"

namespace shrike {
namespace {

bool AllZero(ByteSpan bytes) {
  return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
}

void CheckShape(const Case& launch) {
  if (!std::has_single_bit(launch.subgroup_size) || launch.subgroup_size > kMaxStoredSubgroupSize) {
    Reject("subgroup_size: {} is not a power of two up to {}", launch.subgroup_size, kMaxStoredSubgroupSize);
  }
  uint64_t workgroups = 1;
  for (const uint32_t count : launch.workgroups) {
    workgroups *= std::max(count, 1U);
    CheckLimit("the number of workgroups", workgroups, kMaxDispatchWorkgroups);
  }
  CheckLimit("the number of invocations or vertices in a primitive",
             std::max({launch.invocations_per_primitive, launch.vertices_per_primitive, launch.max_emitted_vertices,
                       launch.mesh_size.vertices, launch.mesh_size.primitives}),
             kMaxStoredPrimitiveSize);
  if (launch.invocations_per_primitive == 0 || launch.invocations % launch.invocations_per_primitive != 0) {
    Reject("invocations: {} do not make whole primitives of {}", launch.invocations, launch.invocations_per_primitive);
  }
  if (launch.stage == Stage::kFragment && launch.invocations % 4 != 0) {
    Reject("invocations: {} do not make whole quads", launch.invocations);
  }
  CheckLimit("the number of memories", launch.contents.size(), kMaxStoredMemories);
  CheckLimit("the number of descriptors", launch.descriptors.size(), kMaxStoredDescriptors);
}

class MemoryChecker {
 public:
  explicit MemoryChecker(const Case& launch) : launch_(launch) {}

  void CheckTables() {
    const Stage stage = launch_.stage;
    const StageTraits& traits = TraitsOf(stage);
    const bool has_vertices = traits.reads_vertices || (stage == Stage::kFragment && launch_.vertex_inputs);
    const uint64_t invocations = launch_.invocations;
    const uint64_t workgroups = uint64_t{launch_.workgroups[0]} * launch_.workgroups[1] * launch_.workgroups[2];
    const uint64_t primitives = traits.has_workgroups ? workgroups : invocations / launch_.invocations_per_primitive;
    const bool is_mesh = stage == Stage::kMesh;
    CheckTable("inputs", launch_.inputs, traits.has_inputs, invocations);
    CheckTable("vertex_inputs", launch_.vertex_inputs, has_vertices, primitives * launch_.vertices_per_primitive);
    CheckOutputTable("outputs", launch_.outputs, traits.has_records, invocations);
    CheckOutputTable("patch_outputs", launch_.patch_outputs, traits.shares_outputs, primitives);
    CheckOutputTable("emitted", launch_.emitted, stage == Stage::kGeometry, invocations * launch_.max_emitted_vertices);
    CheckOutputTable("mesh_vertices", launch_.mesh_vertices, is_mesh, workgroups * launch_.mesh_size.vertices);
    CheckOutputTable("mesh_primitives", launch_.mesh_primitives, is_mesh, workgroups * launch_.mesh_size.primitives);
    CheckBytes("payloads", launch_.payloads, kStagesWithPayload, 4, primitives);
    if (!AllZero(CheckBytes("calls", launch_.calls, kRayStages, call_log::RecordBytes(0), invocations))) {
      Reject("calls: the log is not empty");
    }
    if (launch_.print_log) {
      const ByteSpan log = Claim("print_log", launch_.print_log->memory);
      if (launch_.print_log->stride != kPrintLogBytes || log.size() < invocations * kPrintLogBytes || !AllZero(log)) {
        Reject("print_log: it is not {} zero bytes for each invocation", kPrintLogBytes);
      }
    }
    if (launch_.push_constants) Claim("push_constants", *launch_.push_constants);
  }

  void CheckDescriptors() const {
    for (size_t i = 0; i < launch_.descriptors.size(); ++i) {
      const std::string name = fmt::format("descriptors[{}]", i);
      CheckOrder(name, i);
      CheckDescriptor(name, launch_.descriptors[i]);
    }
  }

 private:
  ByteSpan Unclaimed(std::string_view name, MemoryId memory) const {
    if (memory >= launch_.contents.size()) Reject("{}: there is no memory {}", name, memory);
    if (claimed_.contains(memory)) Reject("{}: memory {} has another use", name, memory);
    return launch_.contents[memory];
  }

  ByteSpan Claim(std::string_view name, MemoryId memory) {
    const ByteSpan bytes = Unclaimed(name, memory);
    claimed_.insert(memory);
    return bytes;
  }

  void CheckTable(std::string_view name, const std::optional<RecordTable>& table, bool wanted, uint64_t records) {
    if (table.has_value() != wanted) {
      Reject("{}: a {} case must {}have this table", name, StageName(launch_.stage), wanted ? "" : "not ");
    }
    if (!table) return;
    if (table->stride < kBuiltInBytes || table->stride > LocationOffset(kMaxLocations) || table->stride % 4 != 0) {
      Reject("{}: {} is not the size of a record", name, table->stride);
    }
    if (Claim(name, table->memory).size() < records * table->stride) {
      Reject("{}: its memory is too small for {} records", name, records);
    }
  }

  // For a table that a case may lack, and whose records have no slots. Returns its memory.
  ByteSpan CheckBytes(std::string_view name, const std::optional<RecordTable>& table, StageSet stages,
                      uint64_t least_stride, uint64_t records) {
    if (!table) return {};
    if (!stages.contains(launch_.stage))
      Reject("{}: a {} case must not have this table", name, StageName(launch_.stage));
    if (table->stride < least_stride || table->stride % 4 != 0)
      Reject("{}: {} is not the size of a record", name, table->stride);
    const ByteSpan bytes = Claim(name, table->memory);
    if (bytes.size() < records * table->stride) Reject("{}: its memory is too small for {} records", name, records);
    return bytes;
  }

  void CheckOutputTable(std::string_view name, const std::optional<RecordTable>& table, bool wanted, uint64_t records) {
    CheckTable(name, table, wanted, records);
    for (uint64_t record = 0; table && record < records; ++record) {
      const ByteSpan built_ins =
          ByteSpan(launch_.contents[table->memory]).subspan(record * table->stride, kBuiltInBytes);
      if (!AllZero(built_ins.subspan(slot::kFirstDeviceWord))) {
        Reject("{}: the device's words in record {} are not zero", name, record);
      }
    }
  }

  void CheckOrder(std::string_view name, size_t index) const {
    const Descriptor& descriptor = launch_.descriptors[index];
    uint32_t element = 0;
    if (index > 0) {
      const Descriptor& previous = launch_.descriptors[index - 1];
      const auto order = std::tie(previous.set, previous.binding) <=> std::tie(descriptor.set, descriptor.binding);
      if (order > 0) Reject("{}: descriptors are not sorted by set and binding", name);
      if (order == 0) element = previous.element + 1;
    }
    if (descriptor.element != element) Reject("{}: expected element {}, found {}", name, element, descriptor.element);
  }

  void CheckDescriptor(std::string_view name, const Descriptor& descriptor) const {
    const size_t available = descriptor.memory ? Unclaimed(name, *descriptor.memory).size() : 0;
    if (uint64_t{descriptor.offset} + descriptor.size > available) Reject("{}: its bytes pass the memory's end", name);
    if (descriptor.image) {
      Unwrap(image::CheckImage(*descriptor.image), name);
      if (image::ImageBytes(*descriptor.image) > descriptor.size) Reject("{}: it is too small for its image", name);
    }
    if (const auto& sampler = descriptor.sampler) {
      if (!std::isfinite(sampler->lod_bias) || !std::isfinite(sampler->min_lod) || !std::isfinite(sampler->max_lod)) {
        Reject("{}: its sampler has a LOD that is not finite", name);
      }
    }
  }

  const Case& launch_;
  // The memories of the tables and the push constants, which nothing else may name.
  std::set<MemoryId> claimed_;
};

}  // namespace

Result<void> CheckCase(const Case& launch) {
  return Guard([&] {
    CheckShape(launch);
    MemoryChecker checker(launch);
    checker.CheckTables();
    checker.CheckDescriptors();
    Unwrap(state::CheckState(launch));
  });
}

}  // namespace shrike
