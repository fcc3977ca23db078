// The global address space of a launch: the case's memories, and the windows of runtime/abi/kernel.h.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "compiler/emulator/core/memory.h"
#include "compiler/emulator/mapped_image.h"
#include "runtime/abi/kernel.h"
#include "runtime/device/case.h"

namespace shrike::emulator {

struct Wave;

// The waves that run together, by the numbers that case.h gives to invocations and primitives.
struct Group {
  uint64_t first_invocation = 0;
  uint32_t size = 0;
  // A workgroup counts as one primitive.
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

  // Gives a wave that is starting a fresh slice of scratch, and returns its address.
  uint64_t NewScratch(const Wave& wave);

  // Moves the memories out.
  void Finish(Contents& contents, Contents& poison);

 private:
  // What a window shows of a table.
  struct Records {
    const std::optional<RecordTable>& table;
    uint64_t first;
    uint64_t count;
  };

  struct ScratchSlice {
    const Wave* owner = nullptr;
    Storage storage;
  };

  static Region Whole(Storage& storage, uint64_t address) { return {&storage, address, storage.bytes().size()}; }

  Region RegionAt(uint64_t address, Access access) override;
  Region RegionOf(const Records& records, abi::Window window);
  Region Payload(Access access);
  Region DescriptorAt(uint64_t address);
  std::optional<Records> RecordsIn(abi::Window window) const;
  Storage& MemoryNumbered(MemoryId memory);
  bool IsReadOnly(MemoryId memory) const;
  void WriteDescriptor(const Descriptor& descriptor, std::span<uint8_t> bytes);
  // Null if it is no valid image.
  const MappedImage* MapImage(const Descriptor& descriptor);
  Region ImageAt(uint64_t address);
  void CheckDescriptor(std::span<const uint32_t> words) override;

  const abi::Kernel& kernel_;
  const Case& launch_;
  Group group_;
  std::vector<Storage> memories_;
  Storage constant_data_;
  std::vector<ScratchSlice> scratch_;
  // Those whose descriptors have been read, in the order of their addresses.
  std::deque<MappedImage> images_;
  // The words of those images, and of the samplers that have been read.
  std::set<ImageWords> given_out_;
  // Stands for what is made up when it is read: a descriptor, or an absent print log.
  Storage made_up_{Bytes(abi::descriptor::kBytes)};
  // Takes the writes to an absent print log.
  Storage ignored_{Bytes(abi::descriptor::kBytes)};
};

}  // namespace shrike::emulator
