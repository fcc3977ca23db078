#include "compiler/emulator/waits.h"

#include "compiler/emulator/trap.h"

namespace shrike::emulator {

std::string RegisterName(RegisterId id) {
  return id >= kFirstVgprId ? fmt::format("v{}", id - kFirstVgprId) : fmt::format("s{}", id);
}

void Waits::Counter::Leave(uint64_t count) {
  if (issued - completed > count) completed = issued - count;
}

Waits::Counter Waits::* Waits::CounterOf(Queue queue) {
  switch (queue) {
    case Queue::kVectorStore:
      return &Waits::vs_;
    case Queue::kLds:
      return &Waits::lds_;
    case Queue::kScalarLoad:
      return &Waits::scalar_;
    default:
      return &Waits::vm_;
  }
}

bool Waits::IsPending(RegisterId id) const {
  return loads_[id].ticket > (this->*CounterOf(loads_[id].queue)).completed;
}

void Waits::CheckRegisters(std::span<const RegisterId> reads, std::span<const RegisterId> writes, Queue queue) const {
  for (const RegisterId id : reads) {
    if (IsPending(id)) Trap(kMissingWait, "{} is read before the wait for its load", RegisterName(id));
  }
  for (const RegisterId id : writes) {
    if (IsPending(id) && (queue != loads_[id].queue || queue == Queue::kScalarLoad)) {
      Trap(kMissingWait, "{} is written before the wait for its load", RegisterName(id));
    }
  }
}

void Waits::Issue(Queue queue, std::span<const RegisterId> results, bool writes_shared_memory) {
  Counter& counter = this->*CounterOf(queue);
  ++counter.issued;
  if (writes_shared_memory) counter.last_write = counter.issued;
  for (const RegisterId id : results) loads_[id] = {counter.issued, queue};
  any_load_outstanding_ |= !results.empty();
}

void Waits::Wait(isa::WaitCounts counts) {
  vm_.Leave(counts.vm);
  lds_.Leave(counts.lgkm);
  if (counts.lgkm == 0) scalar_.Leave(0);
  any_load_outstanding_ = vm_.busy() || lds_.busy() || scalar_.busy();
}

void Waits::WaitForStores(uint32_t count) { vs_.Leave(count); }

}  // namespace shrike::emulator
