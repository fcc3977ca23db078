// The global address space of a launch: the case's memories, and the windows of runtime/abi/kernel.h.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/emulator/storage.h"
#include "runtime/abi/kernel.h"
#include "runtime/device/case.h"

namespace shrike::emulator {

enum class Access : uint8_t { kRead, kWrite };

// The waves that run together, by the numbers that case.h gives to invocations and primitives.
struct Group {
  uint64_t first_invocation = 0;
  uint32_t size = 0;
  uint64_t first_primitive = 0;
  uint32_t primitives = 0;
  std::array<uint32_t, 3> workgroup_id = {};
};

class AddressSpace {
 public:
  AddressSpace(const abi::Kernel& kernel, const Case& launch);

  const Group& group() const { return group_; }
  void set_group(const Group& group) { group_ = group; }

  // These trap unless all `size` bytes may be accessed. A Place is good until the next call.
  Place Resolve(uint64_t address, uint32_t size, Access access);
  Place InRecord(const std::optional<RecordTable>& table, uint64_t record, uint32_t offset, uint32_t size);
  Place InMemory(MemoryId memory, uint64_t offset, uint32_t size);

  // The descriptor that these words were loaded from. They trap if it has no image or no sampler.
  const Descriptor& FindImage(std::span<const uint32_t> words) const;
  const SamplerState& FindSampler(std::span<const uint32_t> words) const;

  // Moves the memories out.
  void Finish(Contents& contents, Contents& poison);

 private:
  Place InWindow(abi::Window window, uint32_t offset, uint32_t size, Access access);
  Place InRecordWindow(const std::optional<RecordTable>& table, uint64_t first, uint64_t count, uint32_t offset,
                       uint32_t size);
  Place InDescriptor(uint32_t offset, uint32_t size);
  Place InZeros();
  bool IsReadOnly(MemoryId memory) const;
  const Descriptor* FindByWords(std::span<const uint32_t> words) const;

  const abi::Kernel& kernel_;
  const Case& launch_;
  Group group_;
  std::vector<Storage> memories_;
  Storage constant_data_;
  // Stands for what is made up when it is accessed: a descriptor, or an absent print log.
  Storage transient_;
};

}  // namespace shrike::emulator
