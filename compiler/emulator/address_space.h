// The global address space of a launch: the case's memories, and the windows of runtime/abi/kernel.h.
#pragma once

#include <array>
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
  void set_group(const Group& group) {
    group_ = group;
    recent_ = {};
  }

  // These trap unless all `size` bytes may be accessed. A Place is good until the next call.
  Place Resolve(uint64_t address, uint32_t size, Access access) {
    const Region& region = recent_[static_cast<size_t>(access)];
    const uint64_t record = (address - region.address) >> region.shift;
    const uint64_t offset = address - region.address - (record << region.shift);
    if (record >= region.records || offset + size > region.record_size) return ResolveAnew(address, size, access);
    return {region.storage, region.start + record * region.record_size + offset};
  }
  Place InRecord(const std::optional<RecordTable>& table, uint64_t record, uint32_t offset, uint32_t size);
  Place InMemory(MemoryId memory, uint64_t offset, uint32_t size);

  // The descriptor that these words were loaded from. They trap if it has no image or no sampler.
  const Descriptor& FindImage(std::span<const uint32_t> words) const;
  const SamplerState& FindSampler(std::span<const uint32_t> words) const;

  // Moves the memories out.
  void Finish(Contents& contents, Contents& poison);

 private:
  // Addresses that need only a range check: records that lie 2^shift apart from `address`, and are packed in `storage`
  // from `start`. A memory is one record.
  struct Region {
    Storage* storage = nullptr;
    uint64_t address = 0;
    uint32_t shift = 32;
    uint64_t records = 0;
    size_t record_size = 0;
    size_t start = 0;
  };

  // What a window shows of a table.
  struct Records {
    const std::optional<RecordTable>& table;
    uint64_t first;
    uint64_t count;
  };

  Place ResolveAnew(uint64_t address, uint32_t size, Access access);
  Region RegionOf(uint32_t high_word, Storage& storage) const;
  std::optional<Records> RecordsIn(abi::Window window) const;
  Place InWindow(abi::Window window, uint32_t offset, uint32_t size, Access access);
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
  // For each Access, around the last address. The next lane's is nearly always there too.
  std::array<Region, 2> recent_;
};

}  // namespace shrike::emulator
