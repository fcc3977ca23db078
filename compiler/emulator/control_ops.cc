// Branches, waits, barriers, float modes, and the messages of a geometry shader.
#include <algorithm>

#include "compiler/emulator/semantics.h"
#include "compiler/emulator/trap.h"
#include "compiler/emulator/wave.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;

constexpr uint64_t kCodeAddress = abi::WindowAddress(abi::Window::kCode);

void Jump(Wave& wave, uint32_t target) {
  if (target < wave.next_step) {
    if (wave.machine.fuel == 0) Trap(kOutOfFuel, "too many backward branches");
    --wave.machine.fuel;
  }
  wave.next_step = target;
}

// One clean set bit decides, whatever the others hold.
bool IsZero(Value condition) {
  if ((condition.bits & ~condition.poison) != 0) return false;
  if (condition.poison != 0) Trap(kPoisonedBranch, "the condition is poison");
  return true;
}

Value Scc(const Wave& wave) { return wave.sgprs.scc; }
Value Vcc(const Wave& wave) { return wave.sgprs.Read(isa::Sgpr(isa::kVcc)); }
Value Exec(const Wave& wave) { return {wave.exec()}; }

template <Value (*kCondition)(const Wave&), bool kIfZero>
void Branch(const Step& step, Wave& wave) {
  if (IsZero(kCondition(wave)) == kIfZero) Jump(wave, step.target);
}

void GetPc(const Step& step, Wave& wave) {
  const isa::DecodedInstruction& self = wave.machine.program.decoded[wave.next_step - 1];
  wave.sgprs.Write(step.instruction.dst.reg, {kCodeAddress + self.offset + self.size}, 2);
}

void SetPc(const Step& step, Wave& wave) {
  const Value address = wave.sgprs.Read(step.instruction.src[0], 2);
  if (address.poison != 0) Trap(kPoisonedBranch, "the target is poison");
  const auto offset = static_cast<int64_t>(address.bits - kCodeAddress);
  const std::optional<uint32_t> target = isa::FindInstruction(wave.machine.program.decoded, offset);
  if (!target) Trap(kRanOffTheCode, "there is no instruction at address {:#x}", address.bits);
  Jump(wave, *target);
}

void Barrier(const Step&, Wave& wave) {
  if (wave.waits.lds_write_outstanding()) Trap(kStoreNotWaitedFor, "a write to LDS is outstanding");
  if (wave.waits.memory_write_outstanding()) Trap(kStoreNotWaitedFor, "a write to memory is outstanding");
  wave.state = Wave::State::kAtBarrier;
}

void SetRoundMode(const Step& step, Wave& wave) {
  wave.mode.round32 = static_cast<abi::Rounding>(step.instruction.immediate & 3);
  wave.mode.round16_64 = static_cast<abi::Rounding>(step.instruction.immediate >> 2 & 3);
}

void SetDenormMode(const Step& step, Wave& wave) {
  wave.mode.denormals32 = static_cast<abi::Denormals>(step.instruction.immediate & 3);
  wave.mode.denormals16_64 = static_cast<abi::Denormals>(step.instruction.immediate >> 2 & 3);
}

// The vertices that one invocation has emitted.
class EmittedVertices {
 public:
  EmittedVertices(Machine& machine, uint64_t invocation)
      : memory_(machine.memory),
        launch_(machine.launch),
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

void SendMessage(const Step& step, Wave& wave) {
  const int32_t stream = step.instruction.immediate >> 8 & 3;
  const bool emit = step.instruction.immediate == isa::EmitMessage(stream);
  if (wave.machine.launch.stage != Stage::kGeometry ||
      (!emit && step.instruction.immediate != isa::CutMessage(stream))) {
    Trap(kBadMessage, "this stage has no such message");
  }
  if (emit && wave.waits.memory_write_outstanding()) Trap(kStoreNotWaitedFor, "a write to memory is outstanding");
  const Group& group = wave.machine.memory.group();
  for (const uint32_t lane : EachLane(wave.exec())) {
    if (lane >= group.size) Trap(kBadMessage, "lane {} has no invocation", lane);
    EmittedVertices vertices(wave.machine, group.first_invocation + lane);
    if (emit) {
      vertices.Emit(stream);
    } else {
      vertices.Cut(stream);
    }
  }
}

}  // namespace

void DefineControlOps(SemanticsTable& table) {
  table[kSEndpgm].execute = [](const Step&, Wave& wave) { wave.state = Wave::State::kEnded; };
  table[kSBranch].execute = [](const Step& step, Wave& wave) { Jump(wave, step.target); };
  table[kSCbranchScc0].execute = Branch<Scc, true>;
  table[kSCbranchScc1].execute = Branch<Scc, false>;
  table[kSCbranchVccz].execute = Branch<Vcc, true>;
  table[kSCbranchVccnz].execute = Branch<Vcc, false>;
  table[kSCbranchExecz].execute = Branch<Exec, true>;
  table[kSCbranchExecnz].execute = Branch<Exec, false>;
  table[kSGetpcB64].execute = GetPc;
  table[kSSetpcB64].execute = SetPc;
  table[kSBarrier].execute = Barrier;
  table[kSWaitcnt].execute = [](const Step& step, Wave& wave) {
    wave.waits.Wait(isa::WaitCounts::Unpack(step.instruction.immediate));
  };
  table[kSWaitcntVscnt].execute = [](const Step& step, Wave& wave) {
    wave.waits.WaitForStores(step.instruction.immediate);
  };
  table[kSSendmsg].execute = SendMessage;
  table[kSRoundMode].execute = SetRoundMode;
  table[kSDenormMode].execute = SetDenormMode;
  for (const isa::Opcode hint : {kSNop, kSClause, kSInstPrefetch, kSWaitcntDepctr, kBufferGl0Inv, kBufferGl1Inv}) {
    table[hint].execute = [](const Step&, Wave&) {};
  }
}

}  // namespace shrike::emulator
