// All that a lane reaches outside its registers: the spaces, and the device's own words and logs.
#include <utility>

#include "compiler/emulator/trap.h"
#include "compiler/emulator/vec4/wave.h"

namespace shrike::vec4 {
namespace {

using emulator::kOutOfBounds;
using emulator::Trap;
using Extent = std::span<uint8_t>;

Extent Part(Extent whole, uint64_t offset, uint64_t size) {
  if (offset + size > whole.size()) Trap(kOutOfBounds, "{} bytes at offset {} of {}", size, offset, whole.size());
  return whole.subspan(offset, size);
}

Extent WordAt(Extent whole, uint32_t offset) {
  if (offset % 4 != 0) Trap(emulator::kMisalignedAccess, "a word at offset {}", offset);
  return Part(whole, offset, 4);
}

uint32_t LoadWord(Extent whole, uint32_t offset) { return LoadBits(WordAt(whole, offset), 0, 4); }
void StoreWord(Extent whole, uint32_t offset, uint32_t word) { StoreBits(WordAt(whole, offset), 0, 4, word); }

Extent RecordOf(Wave& wave, const std::optional<RecordTable>& table, uint32_t lane) {
  if (!table) Trap(kOutOfBounds, "the case has no such records");
  return Part(wave.machine.contents[table->memory], wave.invocation(lane) * table->stride, table->stride);
}

// Null if the case has none.
const Descriptor* FindBuffer(const Machine& machine, uint32_t handle) {
  const std::vector<abi::Binding>& bindings = machine.kernel.bindings;
  if (bindings.empty() || handle % abi::descriptor::kBytes != 0) return nullptr;
  const uint32_t place = handle / abi::descriptor::kBytes;
  const auto [set, binding] = bindings[place % bindings.size()];
  const std::optional<uint32_t> index = machine.launch.FindDescriptor(set, binding, place / bindings.size());
  return index && machine.launch.descriptors[*index].memory ? &machine.launch.descriptors[*index] : nullptr;
}

Extent ExtentOf(Wave& wave, Space space, uint32_t handle, uint32_t lane) {
  Machine& machine = wave.machine;
  switch (space) {
    case Space::kBuffer: {
      const Descriptor* buffer = FindBuffer(machine, handle);
      if (buffer == nullptr) Trap(emulator::kBadDescriptor, "{:#x} is the handle of no buffer", handle);
      return Part(machine.contents[*buffer->memory], buffer->offset, buffer->size);
    }
    case Space::kShared:
      return machine.shared;
    case Space::kScratch:
      return Part(wave.scratch, lane * machine.kernel.scratch_bytes, machine.kernel.scratch_bytes);
    case Space::kOutput:
      return RecordOf(wave, machine.launch.outputs, lane);
    case Space::kInput:
      return RecordOf(wave, machine.launch.inputs, lane);
    case Space::kPush:
      return machine.launch.push_constants ? machine.contents[*machine.launch.push_constants] : Extent();
    case Space::kConstant:
      return machine.constant_data;
  }
  std::unreachable();
}

// What a store or an atomic leaves in place of `old`.
uint32_t Combine(Opcode opcode, uint32_t old, const Operands& operands, uint32_t lane) {
  using enum Opcode;
  constexpr std::array kCombiners = {kIadd, kImin, kUmin, kImax, kUmax, kAnd, kOr, kXor};
  const uint32_t data = operands[2][lane];
  if (opcode == kStore || opcode == kAtomSwap) return data;
  if (opcode == kAtomCas) return old == operands[3][lane] ? data : old;
  return Compute(kCombiners.at(std::to_underlying(opcode) - std::to_underlying(kAtomAdd)), old, data);
}

bool IsHelper(const Wave& wave, uint32_t lane) { return (wave.helpers >> lane & 1) != 0; }

uint32_t Interpolate(Wave& wave, const Operands& operands, uint32_t offset, uint32_t lane) {
  uint32_t value = LoadInput(wave, lane, offset);
  for (const uint32_t step : {1, 2}) {
    const uint32_t slope = FloatDifference(LoadInput(wave, lane | step, offset), LoadInput(wave, lane & ~step, offset));
    value = Compute(Opcode::kFma, slope, operands[step][lane], value);
  }
  return value;
}

void AppendToLog(Wave& wave, uint32_t word, uint32_t lane) {
  if (!wave.machine.launch.print_log || IsHelper(wave, lane)) return;
  const Extent log = RecordOf(wave, wave.machine.launch.print_log, lane);
  const uint32_t count = LoadWord(log, 0);
  if (count >= kPrintLogBytes / 4 - 1) return;
  StoreWord(log, 4 + 4 * count, word);
  StoreWord(log, 0, count + 1);
}

}  // namespace

uint32_t LoadInput(Wave& wave, uint32_t lane, uint32_t offset) {
  return LoadWord(RecordOf(wave, wave.machine.launch.inputs, lane), offset);
}

uint32_t AccessMemory(Wave& wave, const Instruction& instruction, const Operands& operands, uint32_t channel,
                      uint32_t lane) {
  const bool writes = instruction.opcode != Opcode::kLoad;
  if (writes && instruction.space >= Space::kInput) Trap(emulator::kReadOnlyMemory, "the space cannot be written");
  if (writes && instruction.space == Space::kBuffer && IsHelper(wave, lane)) return wave.machine.garbage.Next();
  const Extent extent = ExtentOf(wave, instruction.space, operands[1][lane], lane);
  const uint32_t offset = operands[0][lane] + instruction.immediate + 4 * channel;
  const uint32_t old = LoadWord(extent, offset);
  if (writes) StoreWord(extent, offset, Combine(instruction.opcode, old, operands, lane));
  return old;
}

uint32_t AskDevice(Wave& wave, Opcode opcode, const Operands& operands, uint32_t channel, uint32_t lane) {
  switch (opcode) {
    case Opcode::kSize: {
      const Descriptor* buffer = FindBuffer(wave.machine, operands[0][lane]);
      return buffer != nullptr ? buffer->size : 0;
    }
    case Opcode::kInterp:
      return Interpolate(wave, operands, operands[0][lane] + 4 * channel, lane);
    case Opcode::kPrint:
      AppendToLog(wave, operands[0][lane], lane);
      return 0;
    default:
      if (!IsHelper(wave, lane)) StoreWord(RecordOf(wave, wave.machine.launch.outputs, lane), slot::kDiscarded, 1);
      wave.helpers |= LaneMask{1} << lane;
      if (opcode == Opcode::kKill) wave.active &= ~(LaneMask{1} << lane);
      return 0;
  }
}

}  // namespace shrike::vec4
