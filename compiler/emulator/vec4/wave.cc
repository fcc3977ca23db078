// A wave steps through all of the code under its mask of active lanes. An instruction computes every channel before it
// writes any, so its destination may be one of its sources.
#include "compiler/emulator/vec4/wave.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "compiler/emulator/trap.h"
#include "compiler/isa/vec4/encoding.h"

namespace shrike::vec4 {
namespace {

using emulator::Trap;

void Scramble(std::span<std::byte> bytes, Random& random) {
  for (size_t offset = 0; offset < bytes.size(); offset += 8) {
    const uint64_t bits = random.Next();
    std::memcpy(&bytes[offset], &bits, std::min<size_t>(8, bytes.size() - offset));
  }
}

uint32_t SystemWord(const Wave& wave, uint32_t word, uint32_t lane) {
  if (word == system::kLane) return lane;
  if (word == system::kWave) return wave.number;
  if (word == system::kHelper) return -(wave.helpers >> lane & 1);
  if (word >= system::kWorkgroupCount) return wave.machine.launch.workgroups[word - system::kWorkgroupCount];
  if (word >= system::kWorkgroupId) return wave.group.id[word - system::kWorkgroupId];
  const std::array<uint32_t, 3>& size = wave.machine.kernel.workgroup_size;
  uint32_t index = wave.number * kLanes + lane;
  for (uint32_t axis = 0; axis < word; ++axis) index /= size[axis];
  return index % size[word];
}

void Read(Wave& wave, const Source& source, Kind kind, uint32_t channel, Lanes& values) {
  const uint32_t picked = source.swizzle[kind == Kind::kScalar ? 0 : channel];
  const uint32_t word = source.index * kChannels + picked;
  if (source.file == File::kRegister) {
    values = wave.registers[source.index][picked];
  } else if (source.file == File::kLiteral) {
    values.fill(source.literal[picked]);
  } else {
    values = {};
    ForEach(wave.active, [&](uint32_t lane) {
      values[lane] = source.file == File::kInput ? LoadInput(wave, lane, 4 * word) : SystemWord(wave, word, lane);
    });
  }
  if (source.negate || source.absolute) ApplyModifiers(source, kind, values);
}

LaneMask LanesNotZero(const Wave& wave, const Lanes& values) {
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < kLanes; ++lane) lanes |= LaneMask{values[lane] != 0} << lane;
  return lanes & wave.active;
}

uint32_t ReadAcrossLanes(Wave& wave, Opcode opcode, const Operands& operands, uint32_t lane) {
  const auto in_lane = [&](uint32_t other) -> uint32_t {
    return other < kLanes && (wave.active >> other & 1) != 0 ? operands[0][other] : wave.machine.garbage.Next();
  };
  if (opcode == Opcode::kShuffle) return in_lane(operands[1][lane]);
  if (opcode == Opcode::kBallot) return LanesNotZero(wave, operands[0]);
  const uint32_t step = opcode == Opcode::kDdx || opcode == Opcode::kDdxc ? 1 : 2;
  const uint32_t near = lane & ~(opcode == Opcode::kDdx || opcode == Opcode::kDdy ? step : 3);
  const uint32_t minuend = in_lane(near + step);
  return FloatDifference(minuend, in_lane(near));
}

uint32_t CheckedIndex(const Instruction& instruction, uint32_t index) {
  if (index >= instruction.immediate) Trap(emulator::kOutOfBounds, "register {} of {}", index, instruction.immediate);
  return index;
}

// One channel in one lane, for every unit but the ALU.
uint32_t Serve(Wave& wave, const Instruction& instruction, const Operands& operands, uint32_t channel, uint32_t lane) {
  const Source& array = instruction.srcs[1];
  switch (instruction.info().unit) {
    case Unit::kLanes:
      return ReadAcrossLanes(wave, instruction.opcode, operands, lane);
    case Unit::kIndexed:
      if (instruction.opcode == Opcode::kPut) return operands[1][lane];
      return wave.registers[array.index + CheckedIndex(instruction, operands[0][lane])][array.swizzle[channel]][lane];
    case Unit::kMemory:
      return AccessMemory(wave, instruction, operands, channel, lane);
    default:
      return AskDevice(wave, instruction.opcode, operands, channel, lane);
  }
}

// The upper bits are never all equal, so no comparison's result passes for a resolved one.
void SpoilUpperBits(Wave& wave, Lanes& values) {
  const uint64_t seed = wave.machine.garbage.Next();
  for (uint32_t lane = 0; lane < kLanes; ++lane) values[lane] |= (static_cast<uint32_t>(seed >> lane) & ~7U) | 2;
}

void Write(Wave& wave, const Instruction& instruction, const Operands& operands, uint32_t channel,
           const Lanes& values) {
  if (instruction.opcode == Opcode::kPut) {
    return ForEach(wave.active, [&](uint32_t lane) {
      wave.registers[instruction.dst.index + CheckedIndex(instruction, operands[0][lane])][channel][lane] =
          values[lane];
    });
  }
  Lanes& target = wave.registers[instruction.dst.index][channel];
  if (wave.active == ~LaneMask{0}) {
    target = values;
  } else {
    ForEach(wave.active, [&](uint32_t lane) { target[lane] = values[lane]; });
  }
}

void Execute(Wave& wave, const Instruction& instruction, const OpcodeInfo& info) {
  Operands operands;
  Register results;
  ForEach(std::max<uint32_t>(instruction.dst.mask, 1), [&](uint32_t channel) {
    for (size_t i = 0; i < info.sources.size(); ++i)
      Read(wave, instruction.srcs[i], info.source(i), channel, operands[i]);
    Lanes& result = results[channel] = {};
    if (info.unit == Unit::kAlu) {
      Compute(instruction.opcode, operands, std::bit_width(wave.active), result);
    } else {
      ForEach(wave.active, [&](uint32_t lane) { result[lane] = Serve(wave, instruction, operands, channel, lane); });
    }
    if (instruction.dst.saturate) Saturate(result);
    if (info.result == Kind::kLowBit) SpoilUpperBits(wave, result);
  });
  if (!info.writes_register()) return;
  ForEach(instruction.dst.mask,
          [&](uint32_t channel) { Write(wave, instruction, operands, channel, results[channel]); });
}

void EndIteration(Wave& wave) {
  Wave::Loop& loop = wave.loops.back();
  wave.active |= std::exchange(loop.continued, 0);
  if (wave.active == 0) {
    wave.active = loop.broken;
    wave.loops.pop_back();
    return;
  }
  if (wave.machine.fuel == 0) Trap(emulator::kOutOfFuel, "the launch has taken too many iterations");
  --wave.machine.fuel;
  wave.next = loop.top;
}

void Steer(Wave& wave, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kIf: {
      Lanes condition;
      Read(wave, instruction.srcs[0], Kind::kScalar, 0, condition);
      const LaneMask taken = LanesNotZero(wave, condition);
      return wave.waiting.push_back(std::exchange(wave.active, taken) & ~taken);
    }
    case Opcode::kElse:
      return std::swap(wave.active, wave.waiting.back());
    case Opcode::kEndIf:
      wave.active |= wave.waiting.back();
      return wave.waiting.pop_back();
    case Opcode::kLoop:
      return wave.loops.push_back({wave.next});
    case Opcode::kEndLoop:
      return EndIteration(wave);
    case Opcode::kBreak:
      wave.loops.back().broken |= std::exchange(wave.active, 0);
      return;
    case Opcode::kContinue:
      wave.loops.back().continued |= std::exchange(wave.active, 0);
      return;
    default:
      return;
  }
}

}  // namespace

Bytes Garbage(size_t size, Random& random) {
  Bytes bytes(size);
  Scramble(std::as_writable_bytes(std::span(bytes)), random);
  return bytes;
}

Wave::Wave(Machine& owner, const Group& its_group, uint32_t number_in_group)
    : machine(owner),
      group(its_group),
      number(number_in_group),
      width(std::min(kLanes, group.size - number * kLanes)),
      active(~LaneMask{0} >> (kLanes - width)),
      registers(machine.kernel.vgprs),
      scratch(Garbage(size_t{machine.kernel.scratch_bytes} * width, machine.garbage)) {
  Scramble(std::as_writable_bytes(std::span(registers)), machine.garbage);
  if (machine.kernel.stage != Stage::kFragment || !machine.launch.inputs) return;
  ForEach(active,
          [&](uint32_t lane) { helpers |= LaneMask{LoadInput(*this, lane, slot::kHelperInvocation) != 0} << lane; });
}

bool RunToBarrier(Wave& wave) {
  const std::span<const Instruction> code = wave.machine.code;
  const std::span<const OpcodeInfo> infos = AllOpcodes();
  while (wave.next < code.size()) {
    const Instruction& instruction = code[wave.next++];
    const OpcodeInfo& info = infos[std::to_underlying(instruction.opcode)];
    if (instruction.opcode == Opcode::kBarrier && wave.active != 0) return true;
    try {
      if (info.unit == Unit::kControl) {
        Steer(wave, instruction);
      } else if (wave.active != 0) {
        Execute(wave, instruction, info);
      }
    } catch (emulator::Trapped& trapped) {
      trapped.message = fmt::format("at instruction {}, `{}`, in the wave of invocation {}: {}", wave.next - 1,
                                    ToText(instruction), wave.invocation(0), trapped.message);
      throw;
    }
  }
  return false;
}

}  // namespace shrike::vec4
