// Branches, waits, barriers and float modes.

#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/trap.h"
#include "compiler/emulator/core/wave.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;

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
  wave.sgprs.Write(step.instruction.dst.reg, {wave.machine.program.executable.address + self.offset + self.size}, 2);
}

void SetPc(const Step& step, Wave& wave) {
  const Value address = wave.sgprs.Read(step.instruction.src[0], 2);
  if (address.poison != 0) Trap(kPoisonedBranch, "the target is poison");
  const auto offset = static_cast<int64_t>(address.bits - wave.machine.program.executable.address);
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
  wave.mode.round32 = static_cast<Rounding>(step.instruction.immediate & 3);
  wave.mode.round16_64 = static_cast<Rounding>(step.instruction.immediate >> 2 & 3);
}

void SetDenormMode(const Step& step, Wave& wave) {
  wave.mode.denormals32 = static_cast<Denormals>(step.instruction.immediate & 3);
  wave.mode.denormals16_64 = static_cast<Denormals>(step.instruction.immediate >> 2 & 3);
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
  table[kSSendmsg].execute = [](const Step& step, Wave& wave) {
    wave.machine.launcher.Receive(wave, step.instruction.immediate);
  };
  table[kSWaitcnt].execute = [](const Step& step, Wave& wave) {
    wave.waits.Wait(isa::WaitCounts::Unpack(step.instruction.immediate));
  };
  table[kSWaitcntVscnt].execute = [](const Step& step, Wave& wave) {
    wave.waits.WaitForStores(step.instruction.immediate);
  };
  table[kSRoundMode].execute = SetRoundMode;
  table[kSDenormMode].execute = SetDenormMode;
  for (const isa::Opcode hint : {kSNop, kSClause, kSInstPrefetch, kSWaitcntDepctr, kBufferGl0Inv, kBufferGl1Inv}) {
    table[hint].execute = [](const Step&, Wave&) {};
  }
}

}  // namespace shrike::emulator
