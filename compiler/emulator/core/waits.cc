#include "compiler/emulator/core/waits.h"

#include "compiler/emulator/core/trap.h"

namespace shrike::emulator {

std::string RegisterName(RegisterId id) {
  return id >= kFirstVgprId ? fmt::format("v{}", id - kFirstVgprId) : fmt::format("s{}", id);
}

void Waits::Counter::Leave(uint64_t count) {
  if (issued - completed > count) completed = issued - count;
}

Waits::CounterId Waits::CounterOf(Queue queue) {
  switch (queue) {
    case Queue::kVectorStore:
      return kVs;
    case Queue::kLds:
      return kLds;
    case Queue::kScalarLoad:
      return kScalar;
    default:
      return kVm;
  }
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
  const CounterId which = CounterOf(queue);
  Counter& counter = counters_[which];
  ++counter.issued;
  if (writes_shared_memory) counter.last_write = counter.issued;
  for (const RegisterId id : results) loads_[id] = {counter.issued, which, queue};
  any_load_outstanding_ |= !results.empty();
}

void Waits::Wait(isa::WaitCounts counts) {
  counters_[kVm].Leave(counts.vm);
  counters_[kLds].Leave(counts.lgkm);
  if (counts.lgkm == 0) counters_[kScalar].Leave(0);
  any_load_outstanding_ = counters_[kVm].busy() || counters_[kLds].busy() || counters_[kScalar].busy();
}

void Waits::WaitForStores(uint32_t count) { counters_[kVs].Leave(count); }

void Waits::CompleteAll() {
  Wait({.vm = 0, .lgkm = 0});
  WaitForStores(0);
}

}  // namespace shrike::emulator
