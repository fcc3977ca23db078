// The global address space of a launch: the case's memories, and the windows of runtime/abi/kernel.h.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/emulator/core/memory.h"
#include "runtime/abi/kernel.h"
#include "runtime/device/case.h"

namespace shrike::emulator {

// The waves that run together, by the numbers that case.h gives to invocations and primitives.
struct Group {
  uint64_t first_invocation = 0;
  uint32_t size = 0;
  uint64_t first_primitive = 0;
  uint32_t primitives = 0;
  std::array<uint32_t, 3> workgroup_id = {};
};

class AddressSpace final : public Memory {
 public:
  AddressSpace(const abi::Kernel& kernel, const Case& launch);

  const Group& group() const { return group_; }
  void set_group(const Group& group) {
    group_ = group;
    ForgetRegions();
  }

  // These trap unless all `size` bytes may be accessed.
  Place InRecord(const std::optional<RecordTable>& table, uint64_t record, uint32_t offset, uint32_t size);
  Place InMemory(MemoryId memory, uint64_t offset, uint32_t size);

  BoundImage FindImage(std::span<const uint32_t> words) override;
  const SamplerState& FindSampler(std::span<const uint32_t> words) const override;

  // Moves the memories out.
  void Finish(Contents& contents, Contents& poison);

 private:
  // What a window shows of a table.
  struct Records {
    const std::optional<RecordTable>& table;
    uint64_t first;
    uint64_t count;
  };

  Place ResolveAnew(uint64_t address, uint32_t size, Access access) override;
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
};

}  // namespace shrike::emulator
