// The instructions of the vec4 machine, which docs/vec4.md defines.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace shrike::vec4 {

inline constexpr uint32_t kChannels = 4;
inline constexpr uint32_t kMaxRegisters = 4096;

enum class Opcode : uint8_t {
#define SHRIKE_VEC4(enumerator, ...) k##enumerator,
#include "compiler/isa/vec4/opcodes.def"
#undef SHRIKE_VEC4
};

enum class Unit : uint8_t { kAlu, kLanes, kIndexed, kMemory, kDevice, kControl };

// The values are the letters of opcodes.def.
enum class Kind : char {
  kFloat = 'F',
  kSigned = 'I',
  kBits = 'B',
  kScalar = 'S',
  kLowBit = 'C',
  kMaskOnly = 'M',
  kNone = '-',
};

struct OpcodeInfo {
  Opcode opcode;
  std::string_view name;
  Unit unit;
  Kind result;
  std::string_view sources;

  Kind source(size_t position) const { return Kind{sources[position]}; }
  bool writes_register() const { return result != Kind::kNone && result != Kind::kMaskOnly; }
  bool has_immediate() const { return unit == Unit::kMemory || unit == Unit::kIndexed; }
};

std::span<const OpcodeInfo> AllOpcodes();

enum class File : uint8_t { kRegister, kLiteral, kInput, kSystem };
enum class Space : uint8_t { kBuffer, kShared, kScratch, kOutput, kInput, kPush, kConstant };

// The words of File::kSystem, four to an index.
namespace system {
inline constexpr uint32_t kLocalId = 0;  // x, y and z.
inline constexpr uint32_t kLane = 3;
inline constexpr uint32_t kWorkgroupId = 4;  // x, y and z.
inline constexpr uint32_t kWave = 7;
inline constexpr uint32_t kWorkgroupCount = 8;  // x, y and z.
inline constexpr uint32_t kHelper = 11;         // 0 or ~0.
inline constexpr uint32_t kWords = 12;
}  // namespace system

using Swizzle = std::array<uint8_t, kChannels>;

struct Source {
  File file = File::kRegister;
  // For a literal, the number of its words.
  uint32_t index = 0;
  Swizzle swizzle = {0, 1, 2, 3};
  bool negate = false;
  bool absolute = false;
  std::array<uint32_t, kChannels> literal = {};

  bool operator==(const Source&) const = default;
};

// The same word in every channel.
inline Source Literal(uint32_t word) { return {.file = File::kLiteral, .index = 1, .swizzle = {}, .literal = {word}}; }

struct Destination {
  uint32_t index = 0;
  uint8_t mask = 0;
  bool saturate = false;

  bool operator==(const Destination&) const = default;
};

// What its opcode does not use keeps its default.
struct Instruction {
  Opcode opcode = Opcode::kMov;
  Destination dst = {};
  std::array<Source, 4> srcs = {};
  // An offset in bytes, or the number of registers that an index chooses from.
  uint32_t immediate = 0;
  Space space = Space::kBuffer;

  bool operator==(const Instruction&) const = default;

  const OpcodeInfo& info() const { return AllOpcodes()[static_cast<size_t>(opcode)]; }
  // The channels of a source that are read, before its swizzle is applied.
  uint8_t channels_read(size_t position) const { return info().source(position) == Kind::kScalar ? 1 : dst.mask; }
};

// The first rule of the instruction set that it breaks.
std::optional<std::string_view> FindViolation(const Instruction& instruction);

}  // namespace shrike::vec4
