#include "runtime/device/case.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/device/device_state.h"
#include "runtime/device/ray.h"

namespace shrike {
namespace {

std::string DescribeCallWord(uint32_t record_bytes, uint32_t offset) {
  if (offset < call_log::kHeaderBytes) return offset == call_log::kCount ? "their number" : "the accepted hit";
  const uint32_t entry_bytes = call_log::EntryBytes(record_bytes);
  const uint32_t call = (offset - call_log::kHeaderBytes) / entry_bytes;
  const uint32_t within = (offset - call_log::kHeaderBytes) % entry_bytes;
  if (within == 0) return fmt::format("call {}, its kind", call);
  return within < call_log::kData ? fmt::format("call {}, argument word {}", call, within / 4 - 1)
                                  : fmt::format("call {}, data word {}", call, (within - call_log::kData) / 4);
}

}  // namespace

SharedState::SharedState(DeviceState state) {
  if (state != **this) state_ = std::make_shared<const DeviceState>(std::move(state));
}

const DeviceState& SharedState::operator*() const {
  static const DeviceState none;
  return state_ ? *state_ : none;
}

bool SharedState::operator==(const SharedState& other) const { return **this == *other; }

MemoryId Case::AddMemory(Bytes bytes) {
  contents.push_back(std::move(bytes));
  return static_cast<MemoryId>(contents.size() - 1);
}

std::span<std::optional<RecordTable> Case::* const> Case::Tables() {
  static constexpr std::array kTables = {
      &Case::inputs,        &Case::vertex_inputs,   &Case::outputs,  &Case::patch_outputs, &Case::emitted,
      &Case::mesh_vertices, &Case::mesh_primitives, &Case::payloads, &Case::calls,         &Case::print_log};
  return kTables;
}

std::optional<uint32_t> Case::FindDescriptor(uint32_t set, uint32_t binding, uint32_t element) const {
  const auto key = [](const Descriptor& d) { return std::tuple(d.set, d.binding, d.element); };
  const std::tuple wanted(set, binding, element);
  const auto found = std::ranges::lower_bound(descriptors, wanted, {}, key);
  if (found == descriptors.end() || key(*found) != wanted) return std::nullopt;
  return static_cast<uint32_t>(found - descriptors.begin());
}

std::string Case::DescribePlace(MemoryId memory, uint32_t offset) const {
  const bool has_workgroups = TraitsOf(stage).has_workgroups;
  for (const auto& [table, owner] :
       {std::pair(inputs, "input of invocation"), std::pair(vertex_inputs, "input vertex"),
        std::pair(outputs, "output of invocation"),
        std::pair(patch_outputs, has_workgroups ? "output of workgroup" : "output of patch"),
        std::pair(emitted, "emitted vertex"), std::pair(mesh_vertices, "mesh vertex"),
        std::pair(mesh_primitives, "mesh primitive")}) {
    if (!table || table->memory != memory) continue;
    return fmt::format("{} {}, {}", owner, offset / table->stride, DescribeSlot(stage, offset % table->stride));
  }
  if (payloads && payloads->memory == memory) {
    return fmt::format("payload of {} {}, offset {}", has_workgroups ? "workgroup" : "invocation",
                       offset / payloads->stride, offset % payloads->stride);
  }
  if (calls && calls->memory == memory) {
    return fmt::format("calls of invocation {}, {}", offset / calls->stride,
                       DescribeCallWord(calls->stride, offset % calls->stride));
  }
  if (print_log && print_log->memory == memory) {
    return fmt::format("print log of invocation {}, word {}", offset / kPrintLogBytes, offset % kPrintLogBytes / 4);
  }
  if (push_constants == memory) return fmt::format("push constants offset {}", offset);
  for (const Descriptor& d : descriptors) {
    if (d.memory != memory || offset - d.offset >= d.size) continue;
    const std::string element = d.element == 0 ? "" : fmt::format(" element {}", d.element);
    if (d.set == kDeviceSet) {
      const char* name = d.binding == device_binding::kShaderRecord ? "shader record" : "heap";
      return fmt::format("{}{} offset {}", name, element, offset - d.offset);
    }
    return fmt::format("set {} binding {}{} offset {}", d.set, d.binding, element, offset - d.offset);
  }
  return fmt::format("address {:#x}", MemoryAddress(memory) + offset);
}

}  // namespace shrike
