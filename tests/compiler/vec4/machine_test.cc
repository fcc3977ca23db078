// The encoding, and the emulator on code that no compiler wrote. Expected values come from docs/vec4.md and IEEE 754.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <set>

#include "compiler/emulator/vec4/emulator.h"
#include "compiler/isa/vec4/encoding.h"
#include "runtime/base/random.h"

namespace shrike::vec4 {
namespace {

using enum Opcode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Code = std::vector<Instruction>;

constexpr uint32_t kNan = 0x7fc00000;
constexpr uint32_t kInfinity = 0x7f800000;
constexpr Source kLaneNumber = {.file = File::kSystem, .swizzle = {3, 3, 3, 3}};

uint32_t Bits(float value) { return std::bit_cast<uint32_t>(value); }
Source Reg(uint32_t index, Swizzle swizzle = {0, 1, 2, 3}) { return {.index = index, .swizzle = swizzle}; }
Source Vector(std::array<uint32_t, 4> words) { return {.file = File::kLiteral, .index = 4, .literal = words}; }

Instruction RandomInstruction(Random& random) {
  while (true) {
    const OpcodeInfo info = random.Pick(AllOpcodes());
    Instruction instruction = {info.opcode,
                               {info.writes_register() ? random.Below(kMaxRegisters) : 0,
                                static_cast<uint8_t>(random.Below(16)), random.OneIn(4)}};
    if (info.has_immediate()) instruction.immediate = random.Next();
    if (info.unit == Unit::kMemory) instruction.space = static_cast<Space>(random.Below(8));
    for (Source& source : std::span(instruction.srcs).first(info.sources.size())) {
      source = {static_cast<File>(random.Below(4)), random.Below(5), {}, random.OneIn(6), random.OneIn(6)};
      for (uint32_t i = 0; i < kChannels; ++i) {
        source.swizzle[i] = random.Below(kChannels);
        if (source.file == File::kLiteral && i < source.index) source.literal[i] = random.Next();
      }
    }
    if (!FindViolation(instruction)) return instruction;
  }
}

TEST(Vec4Encoding, EveryOpcodeRoundTripsAndNoFlippedBitIsIgnored) {
  Random random(1);
  std::set<Opcode> seen;
  for (int i = 0; i < 20000; ++i) {
    const Code code = {RandomInstruction(random)};
    seen.insert(code[0].opcode);
    Bytes bytes = Encode(code);
    ASSERT_EQ(Decode(bytes).value(), code) << ToText(code[0]);
    if (i % 10 != 0) continue;
    bytes[random.Below(bytes.size())] ^= 1 << random.Below(8);
    if (const Result<Code> other = Decode(bytes)) ASSERT_EQ(Encode(*other), bytes) << Disassemble(bytes).value();
  }
  EXPECT_EQ(seen.size(), AllOpcodes().size());
}

TEST(Vec4Encoding, HasTheDocumentedWordsAndText) {
  Source modified = Reg(2, {0, 3, 0, 1});
  modified.negate = modified.absolute = true;
  const Bytes bytes = Encode(Code{{kFadd, {5, 0b1010, true}, {modified, Literal(Bits(1.5))}}});
  EXPECT_TRUE(
      std::ranges::equal(bytes, AsBytes(std::array<uint32_t, 4>{0x00051a02, 0x00020c4c, 0x00010100, 0x3fc00000})));
  EXPECT_EQ(Disassemble(bytes).value(), "   0  fadd.sat r5.yw, -|r2.wy|, 1.5\n");
  EXPECT_THAT(Decode(ByteSpan(bytes).first(14)).error().message, HasSubstr("byte 0: the code ends inside it"));
  EXPECT_THROW(Encode(Code{{kAnd, {0, 1}, {modified, modified}}}), InternalError);
}

// Runs the code in each lane, then stores r0 to that lane's four words of a buffer.
emulator::EmulatorRun RunCode(Code code, uint32_t lanes = 1, uint64_t seed = 0) {
  code.push_back({kShl, {7, 1}, {kLaneNumber, Literal(4)}});
  code.push_back({kStore, {.mask = 0xf}, {Reg(7), Literal(0), Reg(0)}});
  Case launch;
  launch.descriptors = {{.memory = launch.AddMemory(Bytes(1024)), .size = 16 * lanes}};
  const abi::Kernel kernel = {.code = Encode(code), .workgroup_size = {lanes, 1, 1}, .vgprs = 8, .bindings = {{}}};
  return Emulator(kernel).Run(launch, {.fuel = 100, .garbage_seed = seed});
}

std::vector<uint32_t> WordsOf(const emulator::EmulatorRun& run, size_t count = 4, size_t stride = 4) {
  EXPECT_FALSE(run.fault) << run.fault->message;
  std::vector<uint32_t> words(count);
  for (size_t i = 0; i < count; ++i) words[i] = LoadBits(run.contents[0], i * stride, 4);
  return words;
}

TEST(Vec4Emulator, ArithmeticAtItsEdges) {
  struct Row {
    Opcode opcode;
    std::array<uint32_t, 4> sources;
    uint32_t result;
  };
  for (const Row& row : std::initializer_list<Row>{
           {kFadd, {kInfinity, Bits(-INFINITY)}, kNan},
           {kFmul, {2, Bits(0.5)}, 1},
           {kFma, {0x3f800001, 0x3f7ffffe, Bits(-1)}, Bits(-0x1p-46)},
           {kFmaz, {Bits(1), Bits(1), Bits(-0x1p-100)}, 0x3f7fffff},
           {kFmaz, {0x7f7fffff, Bits(-2), 0}, 0xff7fffff},
           {kFmin, {0, Bits(-0.0)}, Bits(-0.0)},
           {kFmax, {Bits(-3), 0x7f800001}, Bits(-3)},
           {kRound, {Bits(2.5)}, Bits(2)},
           {kFract, {Bits(-0x1p-40)}, 0x3f7fffff},
           {kScale, {Bits(3), -150U}, 2},
           {kExpo, {1}, -148U},
           {kMant, {kInfinity}, kInfinity},
           {kU2fz, {~0U}, 0x4f7fffff},
           {kF2i, {Bits(3e9)}, 0x7fffffff},
           {kF2u, {Bits(-1)}, 0},
           {kF2h, {Bits(65520)}, 0x7c00},
           {kF2h, {Bits(0x3p-25)}, 2},
           {kF2hz, {Bits(-1e9)}, 0xfbff},
           {kH2f, {0xabcd8001}, Bits(-0x1p-24)},
           {kImulh, {-2U, 3}, ~0U},
           {kSar, {0x80000000, 33}, 0xc0000000},
           {kIbfe, {0x80000000, 28, 99}, -8U},
           {kIbfe, {~0U, 4, 0}, 0},
           {kBfi, {0, ~0U, 60, 8}, 0xf0000000},
           {kImsb, {~0U}, ~0U},
           {kSel, {2, 5, 6}, 5},
       }) {
    Instruction instruction = {row.opcode, {0, 1}};
    std::ranges::transform(row.sources, instruction.srcs.begin(), Literal);
    EXPECT_EQ(WordsOf(RunCode({instruction}))[0], row.result) << ToText(instruction);
  }
}

TEST(Vec4Emulator, SwizzlesMasksAndModifiers) {
  const Instruction fill = {kMov, {0, 0xf}, {Vector({1, 2, 3, 4})}};
  EXPECT_THAT(WordsOf(RunCode({fill, {kMov, {0, 0b0111}, {Reg(0, {1, 0, 0, 0})}}})), ElementsAre(2, 1, 1, 4));
  Source modified = Vector({Bits(-2), Bits(0.25), 5, -5U});
  modified.negate = modified.absolute = true;
  EXPECT_THAT(WordsOf(RunCode({{kMov, {0, 0b0011}, {modified}}, {kIadd, {0, 0b1100}, {modified, Literal(0)}}})),
              ElementsAre(Bits(-2), Bits(-0.25), -5U, -5U));
  EXPECT_THAT(WordsOf(RunCode({{kMov, {0, 0xf, true}, {Vector({kNan, Bits(-0.0), Bits(0.5), Bits(7)})}}})),
              ElementsAre(0, 0, Bits(0.5), Bits(1)));
}

TEST(Vec4Emulator, WhatIsUndefinedIsGarbage) {
  const Code code = {{kUlt, {0, 0b0011}, {Vector({1, 9}), Literal(5)}}};
  const std::vector<uint32_t> first = WordsOf(RunCode(code, 1, 1));
  const std::vector<uint32_t> second = WordsOf(RunCode(code, 1, 2));
  EXPECT_EQ(first[0] & 1, 1);
  EXPECT_EQ(first[1] & 1, 0);
  for (size_t channel = 0; channel < kChannels; ++channel) EXPECT_NE(first[channel] >> 1, second[channel] >> 1);
}

// Each lane sums the odd numbers up to its own.
TEST(Vec4Emulator, LanesPartAndMeetAgain) {
  const Source counter = Reg(1);
  const Code code = {{kMov, {0, 1}, {Literal(0)}},
                     {kMov, {1, 1}, {kLaneNumber}},
                     {kLoop},
                     {kIf, {}, {counter}},
                     {kIadd, {1, 1}, {counter, Literal(-1)}},
                     {kElse},
                     {kBreak},
                     {kEndIf},
                     {kAnd, {2, 1}, {counter, Literal(1)}},
                     {kIf, {}, {Reg(2)}},
                     {kContinue},
                     {kEndIf},
                     {kIadd, {2, 1}, {counter, Literal(1)}},
                     {kIadd, {0, 1}, {Reg(0), Reg(2)}},
                     {kEndLoop},
                     {kBallot, {0, 0b10}, {Literal(1)}}};
  const emulator::EmulatorRun run = RunCode(code, 6);
  EXPECT_THAT(WordsOf(run, 6, 16), ElementsAre(0, 1, 1, 4, 4, 9));
  EXPECT_EQ(WordsOf(run)[1], 0b111111);
}

TEST(Vec4Emulator, Faults) {
  const Source wave = {.file = File::kSystem, .index = 1, .swizzle = {3, 3, 3, 3}};
  for (const auto& [code, check] : std::initializer_list<std::pair<Code, std::string_view>>{
           {{{kMov, {8, 1}, {Literal(0)}}}, "register out of range"},
           {{{kGet, {0, 1}, {Literal(0), Reg(6)}, 3}}, "register out of range"},
           {{{kPut, {2, 1}, {Literal(3), Reg(0)}, 3}}, "out of bounds"},
           {{{kBreak}}, "invalid kernel"},
           {{{kLoop}, {kEndIf}}, "invalid kernel"},
           {{{kIf, {}, {Reg(0)}}}, "invalid kernel"},
           {{{kLoop}, {kEndLoop}}, "out of fuel"},
           {{{kLoad, {0, 0b10}, {Literal(16 * 40 - 4), Literal(0)}}}, "out of bounds"},
           {{{kLoad, {0, 1}, {Literal(2), Literal(0)}}}, "misaligned access"},
           {{{kLoad, {0, 1}, {Literal(0), Literal(64)}}}, "bad descriptor"},
           {{{kStore, {.mask = 1}, {Literal(0), Literal(0), Reg(0)}, 0, Space::kPush}}, "read-only memory"},
           {{{kIf, {}, {wave}}, {kBarrier}, {kEndIf}}, "barrier cannot complete"},
       }) {
    EXPECT_EQ(RunCode(code, 40).fault.value_or(Fault()).check, check) << ToText(code[0]);
  }
}

}  // namespace
}  // namespace shrike::vec4
