// The arithmetic of the vec4 machine, written from docs/vec4.md. It shares nothing with the compiler or the oracle.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/isa/vec4/instruction.h"
#include "runtime/abi/kernel.h"

namespace shrike::vec4 {

inline constexpr uint32_t kLanes = abi::kWaveSize;

// One channel of one operand, in each lane.
using Lanes = std::array<uint32_t, kLanes>;
using Operands = std::array<Lanes, 4>;

// An opcode of Unit::kAlu, in the first `width` lanes. A comparison gives 0 or 1.
void Compute(Opcode opcode, const Operands& operands, uint32_t width, Lanes& result);
// The same in one lane.
uint32_t Compute(Opcode opcode, uint32_t a, uint32_t b, uint32_t c = 0);

void ApplyModifiers(const Source& source, Kind kind, Lanes& values);
void Saturate(Lanes& values);

inline uint32_t FloatDifference(uint32_t a, uint32_t b) { return Compute(Opcode::kFadd, a, b ^ 0x80000000); }

}  // namespace shrike::vec4
