// Global memory as instructions see it. A launcher decides what lies at an address, and what a descriptor stands for.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/emulator/core/storage.h"
#include "runtime/device/image_state.h"

namespace shrike::emulator {

enum class Access : uint8_t { kRead, kWrite };

struct BoundImage {
  const ImageState& state;
  // The range has been checked.
  Place start;
  uint32_t size = 0;
};

class Memory {
 public:
  virtual ~Memory() = default;

  // Traps unless all `size` bytes may be accessed. A Place is good until the next call.
  Place Resolve(uint64_t address, uint32_t size, Access access) {
    const Region& region = recent_[static_cast<size_t>(access)];
    const uint64_t record = (address - region.address) >> region.shift;
    const uint64_t offset = address - region.address - (record << region.shift);
    if (record >= region.records || offset + size > region.record_size) return ResolveAnew(address, size, access);
    return {region.storage, region.start + record * region.record_size + offset};
  }

  // From the words of a descriptor. They trap if the words describe no such thing.
  virtual BoundImage FindImage(std::span<const uint32_t> words) = 0;
  virtual const SamplerState& FindSampler(std::span<const uint32_t> words) const = 0;

 protected:
  // Addresses that need only a range check: records that lie 2^shift apart from `address`, and are packed in `storage`
  // from `start`. A plain range is one record.
  struct Region {
    Storage* storage = nullptr;
    uint64_t address = 0;
    uint32_t shift = 32;
    uint64_t records = 0;
    size_t record_size = 0;
    size_t start = 0;
  };

  // Resolve, for an address outside the region that was last remembered for this kind of access.
  virtual Place ResolveAnew(uint64_t address, uint32_t size, Access access) = 0;
  void Remember(Access access, const Region& region) { recent_[static_cast<size_t>(access)] = region; }
  void ForgetRegions() { recent_ = {}; }

 private:
  // For each Access, around the last address. The next lane's is nearly always there too.
  std::array<Region, 2> recent_;
};

}  // namespace shrike::emulator
