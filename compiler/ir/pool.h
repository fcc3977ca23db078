// Storage for one kind of node. Slots are never moved or reused, so references stay valid until the node is erased.
// A pool hides its slots from AddressSanitizer, so it poisons the erased and the unused ones itself.
#pragma once

#include <sanitizer/asan_interface.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "compiler/ir/id.h"

namespace shrike::ir {

template <typename T, uint32_t kChunkSize = 128>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool& other) {
    for (uint32_t index = 0; index < other.size(); ++index) {
      if (other.alive({index})) {
        Add(other[{index}]);
      } else {
        Erase(Add({}));
      }
    }
  }
  Pool(Pool&& other) noexcept = default;
  Pool& operator=(Pool other) noexcept {
    std::swap(chunks_, other.chunks_);
    std::swap(alive_, other.alive_);
    return *this;
  }
  ~Pool() {
    for (uint32_t index = 0; index < size(); ++index) {
      if (alive_[index]) std::destroy_at(Address({index}));
    }
    for (Slot* chunk : chunks_) {
      ASAN_UNPOISON_MEMORY_REGION(chunk, kChunkSize * sizeof(Slot));
      std::allocator<Slot>().deallocate(chunk, kChunkSize);
    }
  }

  Id<T> Add(T node) {
    const Id<T> id{size()};
    if (id.index % kChunkSize == 0) {
      chunks_.push_back(std::allocator<Slot>().allocate(kChunkSize));
      ASAN_POISON_MEMORY_REGION(chunks_.back(), kChunkSize * sizeof(Slot));
    }
    ASAN_UNPOISON_MEMORY_REGION(Address(id), sizeof(Slot));
    std::construct_at(Address(id), std::move(node));
    alive_.push_back(1);
    return id;
  }

  void Erase(Id<T> id) {
    std::destroy_at(Address(id));
    ASAN_POISON_MEMORY_REGION(Address(id), sizeof(Slot));
    alive_[id.index] = 0;
  }

  T& operator[](Id<T> id) { return *Address(id); }
  const T& operator[](Id<T> id) const { return *Address(id); }
  // False for an erased node and for no node.
  bool alive(Id<T> id) const { return id.index < alive_.size() && alive_[id.index]; }
  // One more than the highest index given out.
  uint32_t size() const { return static_cast<uint32_t>(alive_.size()); }

  // The nodes that are alive, oldest first.
  std::vector<Id<T>> ids() const {
    std::vector<Id<T>> ids;
    for (uint32_t index = 0; index < size(); ++index) {
      if (alive_[index]) ids.push_back({index});
    }
    return ids;
  }

 private:
  // AddressSanitizer poisons memory in units of eight bytes.
  struct alignas(8) Slot {
    T node;
  };

  T* Address(Id<T> id) const { return &chunks_[id.index / kChunkSize][id.index % kChunkSize].node; }

  std::vector<Slot*> chunks_;
  std::vector<uint8_t> alive_;
};

}  // namespace shrike::ir
