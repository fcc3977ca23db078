// Loads, stores and atomics on global memory, scratch and LDS. The opcode's row gives their sizes.
#include <array>
#include <optional>
#include <utility>

#include "compiler/emulator/bits.h"
#include "compiler/emulator/semantics.h"
#include "compiler/emulator/trap.h"
#include "compiler/emulator/wave.h"

namespace shrike::emulator {
namespace {

using isa::Encoding;
using isa::Type;

uint64_t Clean(Value address) {
  if (address.poison != 0) Trap(kPoisonedAddress, "the address is poison");
  return address.bits;
}

// `window` bytes of `storage`, from `start`, are in reach.
Place Within(Storage& storage, size_t start, uint32_t window, uint32_t address, uint32_t size) {
  if (uint64_t{address} + size > window) Trap(kOutOfBounds, "{} bytes at offset {} of {}", size, address, window);
  return {&storage, start + address};
}

Place Locate(const Step& step, Wave& wave, uint32_t lane, int32_t offset, uint32_t size) {
  const isa::Operand& vector = step.instruction.src[0];
  const isa::Operand& scalar = step.instruction.src[2];
  Machine& machine = wave.machine;
  if (step.info->encoding == Encoding::kGlobal) {
    const uint64_t address =
        Clean(wave.sgprs.Read(scalar, 2)) + Clean(wave.vgprs.ReadLane(vector.reg, lane, scalar.present() ? 1 : 2));
    return machine.memory.Resolve(address + offset, size, step.info->Has(isa::kLoad) ? Access::kRead : Access::kWrite);
  }
  const uint32_t address =
      Clean(vector.present() ? wave.vgprs.ReadLane(vector.reg, lane) : wave.sgprs.Read(scalar)) + offset;
  const abi::Kernel& kernel = machine.program.kernel;
  if (step.info->encoding == Encoding::kDs) return Within(machine.lds, 0, kernel.lds_bytes, address, size);
  return Within(wave.scratch, size_t{lane} * kernel.scratch_bytes, kernel.scratch_bytes, address, size);
}

void LoadRegisters(Wave& wave, uint32_t reg, uint32_t lane, Place from, uint32_t size) {
  for (uint32_t word = 0; word < size / 4; ++word) wave.vgprs.WriteLane(reg + word, lane, (from + 4 * word).Load(4));
}

void StoreRegisters(const Wave& wave, uint32_t reg, uint32_t lane, Place to, uint32_t size) {
  for (uint32_t word = 0; word < size / 4; ++word) (to + 4 * word).Store(4, wave.vgprs.ReadLane(reg + word, lane));
}

void Load(const Step& step, Wave& wave) {
  const Type type = step.info->dst;
  const uint32_t size = isa::SizeInBytes(type);
  const uint32_t dst = step.instruction.dst.reg;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Place from = Locate(step, wave, lane, step.instruction.immediate, size);
    if (size >= 4) {
      LoadRegisters(wave, dst, lane, from, size);
      continue;
    }
    Value value = from.Load(size);
    if (type == Type::kI8 || type == Type::kI16) {
      value.bits = SignExtend(value.bits, 8 * size);
      value.poison = SignExtend(value.poison, 8 * size);
    }
    wave.vgprs.WriteLane(dst, lane, value);
  }
}

void Store(const Step& step, Wave& wave) {
  const uint32_t data = step.instruction.src[1].reg;
  const uint32_t shift = step.info->Has(isa::kHighHalf) ? 16 : 0;
  const uint32_t size = isa::SizeInBytes(step.info->src[1]);
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Place to = Locate(step, wave, lane, step.instruction.immediate, size);
    if (size >= 4) {
      StoreRegisters(wave, data, lane, to, size);
      continue;
    }
    const Value value = wave.vgprs.ReadLane(data, lane);
    to.Store(size, {value.bits >> shift, value.poison >> shift});
  }
}

std::array<Place, 2> LocateTwo(const Step& step, Wave& wave, uint32_t lane, uint32_t size) {
  const uint32_t offsets = step.instruction.immediate;
  return {Locate(step, wave, lane, (offsets & 0xff) * size, size),
          Locate(step, wave, lane, (offsets >> 8) * size, size)};
}

void LoadTwo(const Step& step, Wave& wave) {
  const uint32_t size = isa::SizeInBytes(step.info->dst) / 2;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const std::array<Place, 2> from = LocateTwo(step, wave, lane, size);
    for (uint32_t i = 0; i < 2; ++i) LoadRegisters(wave, step.instruction.dst.reg + i * size / 4, lane, from[i], size);
  }
}

void StoreTwo(const Step& step, Wave& wave) {
  const uint32_t size = isa::SizeInBytes(step.info->src[1]);
  for (const uint32_t lane : EachLane(wave.exec())) {
    const std::array<Place, 2> to = LocateTwo(step, wave, lane, size);
    for (uint32_t i = 0; i < 2; ++i) StoreRegisters(wave, step.instruction.src[1 + i].reg, lane, to[i], size);
  }
}

void Atomic(const Step& step, Wave& wave) {
  const isa::Instruction& instruction = step.instruction;
  const bool lds = step.info->encoding == Encoding::kDs;
  const uint32_t words = isa::SizeInRegisters(lds ? step.info->src[1] : step.info->dst);
  uint32_t data = instruction.src[1].reg;
  std::optional<uint32_t> comparand;
  if (lds && instruction.src[2].present()) comparand = std::exchange(data, instruction.src[2].reg);
  if (isa::SizeInRegisters(step.info->src[1]) > words) comparand = data + words;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Value old = Locate(step, wave, lane, instruction.immediate, 4 * words)
                          .Update(4 * words, *step.semantics, wave.vgprs.ReadLane(data, lane, words),
                                  comparand ? wave.vgprs.ReadLane(*comparand, lane, words) : Value());
    if (instruction.dst.present()) wave.vgprs.WriteLane(instruction.dst.reg, lane, old, words);
  }
}

void ScalarLoad(const Step& step, Wave& wave) {
  const isa::Instruction& instruction = step.instruction;
  const uint64_t address = Clean(wave.sgprs.Read(instruction.src[0], 2)) + Clean(wave.sgprs.Read(instruction.src[1])) +
                           instruction.immediate;
  if (address % 4 != 0) Trap(kMisalignedAccess, "a scalar load from address {:#x}", address);
  const uint32_t words = isa::SizeInRegisters(step.info->dst);
  const Place from = wave.machine.memory.Resolve(address, 4 * words, Access::kRead);
  for (uint32_t word = 0; word < words; ++word) wave.sgprs.Write(instruction.dst.reg + word, (from + 4 * word).Load(4));
}

Handler MemoryHandler(const isa::OpcodeInfo& info) {
  if (info.encoding == Encoding::kSmem) return ScalarLoad;
  if (info.Has(isa::kAtomic)) return Atomic;
  if (info.Has(isa::kTwoOffsets)) return info.Has(isa::kLoad) ? LoadTwo : StoreTwo;
  return info.Has(isa::kLoad) ? Load : Store;
}

}  // namespace

void DefineMemoryOps(SemanticsTable& table) {
  for (const isa::OpcodeInfo& info : isa::Opcodes()) {
    if (info.Has(isa::kLoad | isa::kStore | isa::kAtomic) && info.encoding != Encoding::kMimg) {
      table[info.opcode].execute = MemoryHandler(info);
    }
  }
}

}  // namespace shrike::emulator
