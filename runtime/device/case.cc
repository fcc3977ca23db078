#include "runtime/device/case.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/device/device_state.h"

namespace shrike {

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

std::optional<uint32_t> Case::FindDescriptor(uint32_t set, uint32_t binding, uint32_t element) const {
  const auto key = [](const Descriptor& d) { return std::tuple(d.set, d.binding, d.element); };
  const std::tuple wanted(set, binding, element);
  const auto found = std::ranges::lower_bound(descriptors, wanted, {}, key);
  if (found == descriptors.end() || key(*found) != wanted) return std::nullopt;
  return static_cast<uint32_t>(found - descriptors.begin());
}

std::string Case::DescribePlace(MemoryId memory, uint32_t offset) const {
  for (const auto& [table, owner] :
       {std::pair(inputs, "input of invocation"), std::pair(vertex_inputs, "input vertex"),
        std::pair(outputs, "output of invocation"), std::pair(patch_outputs, "output of patch"),
        std::pair(emitted, "emitted vertex")}) {
    if (!table || table->memory != memory) continue;
    return fmt::format("{} {}, {}", owner, offset / table->stride, DescribeSlot(offset % table->stride));
  }
  if (print_log && print_log->memory == memory) {
    return fmt::format("print log of invocation {}, word {}", offset / kPrintLogBytes, offset % kPrintLogBytes / 4);
  }
  if (push_constants == memory) return fmt::format("push constants offset {}", offset);
  for (const Descriptor& d : descriptors) {
    if (d.memory != memory || offset - d.offset >= d.size) continue;
    const std::string element = d.element == 0 ? "" : fmt::format(" element {}", d.element);
    return fmt::format("set {} binding {}{} offset {}", d.set, d.binding, element, offset - d.offset);
  }
  return fmt::format("address {:#x}", MemoryAddress(memory) + offset);
}

}  // namespace shrike
