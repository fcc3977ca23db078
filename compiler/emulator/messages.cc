#include "compiler/emulator/messages.h"

#include <algorithm>

#include "compiler/emulator/core/trap.h"

namespace shrike::emulator {
namespace {

// The vertices that one invocation has emitted.
class EmittedVertices {
 public:
  EmittedVertices(const Case& launch, AddressSpace& memory, uint64_t invocation)
      : memory_(memory),
        launch_(launch),
        invocation_(invocation),
        count_(memory_.InRecord(launch_.outputs, invocation, slot::kEmittedCount, 4)) {}

  void Emit(uint32_t stream) {
    const uint64_t count = count_.Load(4).bits;
    if (count >= launch_.max_emitted_vertices) Trap(kBadMessage, "more than {} vertices", launch_.max_emitted_vertices);
    Word(count, slot::kStream).Store(4, {stream});
    const uint32_t size = std::min(launch_.outputs->stride, launch_.emitted->stride) / 4 * 4;
    const Place from = memory_.InRecord(launch_.outputs, invocation_, 0, size);
    const Place to = memory_.InRecord(launch_.emitted, Record(count), 0, size);
    for (uint32_t offset = 0; offset < size; offset += 4) {
      if (offset < slot::kFirstDeviceWord || offset >= kBuiltInBytes) (to + offset).Store(4, (from + offset).Load(4));
    }
    count_.Store(4, {count + 1});
  }

  void Cut(uint32_t stream) {
    const uint64_t count = count_.Load(4).bits;
    if (count == 0) return;
    const Place ends = Word(count - 1, slot::kEndsPrimitive);
    ends.Store(4, {ends.Load(4).bits | 1U << stream});
  }

 private:
  uint64_t Record(uint64_t vertex) const { return invocation_ * launch_.max_emitted_vertices + vertex; }
  Place Word(uint64_t vertex, uint32_t offset) { return memory_.InRecord(launch_.emitted, Record(vertex), offset, 4); }

  AddressSpace& memory_;
  const Case& launch_;
  uint64_t invocation_;
  Place count_;
};

}  // namespace

void ReceiveMessage(const Wave& wave, int32_t message, const Case& launch, AddressSpace& memory) {
  const int32_t stream = message >> 8 & 3;
  const bool emit = message == isa::EmitMessage(stream);
  if (launch.stage != Stage::kGeometry || (!emit && message != isa::CutMessage(stream))) {
    Trap(kBadMessage, "this stage has no such message");
  }
  if (emit && wave.waits.memory_write_outstanding()) Trap(kStoreNotWaitedFor, "a write to memory is outstanding");
  const Group& group = memory.group();
  for (const uint32_t lane : EachLane(wave.exec())) {
    if (lane >= group.size) Trap(kBadMessage, "lane {} has no invocation", lane);
    EmittedVertices vertices(launch, memory, group.first_invocation + lane);
    if (emit) {
      vertices.Emit(stream);
    } else {
      vertices.Cut(stream);
    }
  }
}

}  // namespace shrike::emulator
