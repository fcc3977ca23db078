// Task and mesh shaders: the records that a workgroup shares, and its counts.
#include <algorithm>

#include "oracle/machine/subgroup.h"

namespace shrike::oracle {

Region Subgroup::MeshRecord(const std::optional<RecordTable>& table, uint32_t most, uint32_t count_slot,
                            uint64_t index) const {
  const uint32_t count = std::min(most, LoadWord(PatchOutputs(0), count_slot));
  return index < count ? memory().OfRecord(table, uint64_t{Primitive(0)} * most + index) : Region();
}

Region Subgroup::PrimitiveOutputs(uint64_t primitive) const {
  return MeshRecord(launch().mesh_primitives, launch().mesh_size.primitives, slot::kGroupCounts + 4, primitive);
}

std::array<Region, 4> Subgroup::WorkgroupOutputs() const {
  const auto records = [&](const std::optional<RecordTable>& table, uint32_t count) {
    return memory().OfRecords(table, uint64_t{Primitive(0)} * count, count);
  };
  return {records(launch().mesh_vertices, launch().mesh_size.vertices),
          records(launch().mesh_primitives, launch().mesh_size.primitives),
          launch().stage == Stage::kTask ? Payload(0) : Region(), PatchOutputs(0)};
}

void Subgroup::StartWorkgroupOutputs() {
  const MeshSize size = launch().mesh_size;
  const uint64_t workgroup = Primitive(0);
  for (uint32_t i = 0; i < size.vertices; ++i)
    Undefine(memory().OfRecord(launch().mesh_vertices, workgroup * size.vertices + i), state_.traits.outputs);
  for (uint32_t i = 0; i < size.primitives; ++i) {
    Undefine(memory().OfRecord(launch().mesh_primitives, workgroup * size.primitives + i),
             state_.traits.primitive_outputs);
  }
  if (launch().stage == Stage::kTask) UndefinePayload();
}

void Subgroup::UndefinePayload() { Undefine(Payload(0), std::array{ByteRange{0, UINT32_MAX}}); }

void Subgroup::SetGroupCounts(LaneMask active, Values counts) {
  if (active != launched()) return Lose(launched(), "divergent mesh counts");
  if (std::exchange(has_set_counts_, true)) return Lose(launched(), "repeated mesh counts");
  if (index_ != 0) return;
  for (uint32_t i = 0; i < counts.size(); ++i) StoreOwn(PatchOutputs(0), slot::kGroupCounts + 4 * i, counts[i]);
  if (launch().stage != Stage::kMesh) return;
  if (!counts[0].exact() || !counts[1].exact()) return Lose(launched(), "undecided address");
  if (counts[0].bits > launch().mesh_size.vertices || counts[1].bits > launch().mesh_size.primitives)
    Fail(launched(), Fault::Kind::kIllegal, "too many vertices");
}

}  // namespace shrike::oracle
