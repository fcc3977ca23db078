// A wave's wait counters. Memory operations take effect at once; this tracks what hardware might not have finished.
//
// Each operation takes the next ticket of its counter. A wait for at most N outstanding completes all but the last N
// tickets, and a register is pending while the ticket of the load into it is not complete.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "compiler/isa/instruction.h"

namespace shrike::emulator {

// Scalar registers under their own numbers, then the vector ones.
using RegisterId = uint16_t;
inline constexpr RegisterId kFirstVgprId = 128;

std::string RegisterName(RegisterId id);

// The operations of one queue, but for kScalarLoad, write their results in order.
enum class Queue : uint8_t { kNone, kVectorLoad, kSample, kVectorStore, kLds, kScalarLoad };

class Waits {
 public:
  bool any_load_outstanding() const { return any_load_outstanding_; }

  // Traps if an instruction of `queue` may not yet read or write these registers.
  void CheckRegisters(std::span<const RegisterId> reads, std::span<const RegisterId> writes, Queue queue) const;
  void Issue(Queue queue, std::span<const RegisterId> results, bool writes_shared_memory);

  void Wait(isa::WaitCounts counts);
  void WaitForStores(uint32_t count);
  void CompleteAll();

  // Whether a write that other waves could see may be incomplete.
  bool memory_write_outstanding() const { return counters_[kVm].writing() || counters_[kVs].writing(); }
  bool lds_write_outstanding() const { return counters_[kLds].writing(); }

 private:
  struct Counter {
    uint64_t issued = 0;
    uint64_t completed = 0;
    uint64_t last_write = 0;

    bool busy() const { return issued > completed; }
    bool writing() const { return last_write > completed; }
    void Leave(uint64_t count);
  };

  // The last two are the halves of lgkmcnt.
  enum CounterId : uint8_t { kVm, kVs, kLds, kScalar };

  struct Load {
    uint64_t ticket = 0;
    CounterId counter = kVm;
    Queue queue = Queue::kNone;
  };

  static CounterId CounterOf(Queue queue);
  bool IsPending(RegisterId id) const { return loads_[id].ticket > counters_[loads_[id].counter].completed; }

  std::array<Counter, 4> counters_;
  bool any_load_outstanding_ = false;
  std::array<Load, kFirstVgprId + isa::kVgprCount> loads_;
};

}  // namespace shrike::emulator
