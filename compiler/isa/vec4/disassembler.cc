// A source shows only the channels that are read, so `mov r0.yw, r1.xz` copies x to y and z to w.
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/isa/vec4/encoding.h"

namespace shrike::vec4 {
namespace {

constexpr auto kFileNames = std::to_array<std::string_view>({"r", "", "in", "sys"});
constexpr auto kSpaceNames =
    std::to_array<std::string_view>({"buffer", "shared", "scratch", "output", "input", "push", "constant"});

std::string ChannelNames(uint32_t mask, const Swizzle& swizzle = {0, 1, 2, 3}) {
  std::string names;
  for (; mask != 0; mask &= mask - 1) names += "xyzw"[swizzle[std::countr_zero(mask)]];
  return names;
}

// Small numbers are integers, which as floats would be denormal or no numbers at all.
std::string WordText(uint32_t word, Kind kind) {
  const auto number = static_cast<int32_t>(word);
  if (number > -4096 && number < 4096) return fmt::to_string(number);
  const auto real = std::bit_cast<float>(word);
  return kind == Kind::kFloat && std::isnormal(real) ? fmt::format("{:#}", real) : fmt::format("{:#x}", word);
}

std::string LiteralText(const Source& source, uint32_t mask, Kind kind) {
  std::vector<std::string> words;
  for (; mask != 0; mask &= mask - 1)
    words.push_back(WordText(source.literal[source.swizzle[std::countr_zero(mask)]], kind));
  const bool repeated = std::cmp_equal(std::ranges::count(words, words.front()), words.size());
  return repeated && !source.negate ? words.front() : fmt::format("({})", fmt::join(words, ", "));
}

std::string SourceText(const Instruction& instruction, size_t position) {
  const Source& source = instruction.srcs[position];
  const uint32_t mask = instruction.channels_read(position);
  const std::string bare = source.file == File::kLiteral
                               ? LiteralText(source, mask, instruction.info().source(position))
                               : fmt::format("{}{}.{}", kFileNames[std::to_underlying(source.file)], source.index,
                                             ChannelNames(mask, source.swizzle));
  return fmt::format("{0}{1}{2}{1}", source.negate ? "-" : "", source.absolute ? "|" : "", bare);
}

}  // namespace

std::string ToText(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  std::string text(info.name);
  if (info.unit == Unit::kMemory) text += fmt::format(".{}", kSpaceNames[std::to_underlying(instruction.space)]);
  if (instruction.dst.saturate) text += ".sat";
  std::vector<std::string> operands;
  if (info.result != Kind::kNone) {
    operands.push_back(fmt::format("{}.{}", info.writes_register() ? fmt::format("r{}", instruction.dst.index) : "_",
                                   ChannelNames(instruction.dst.mask)));
  }
  for (size_t i = 0; i < info.sources.size(); ++i) operands.push_back(SourceText(instruction, i));
  if (info.has_immediate())
    operands.push_back(fmt::format("{}={}", info.unit == Unit::kMemory ? "offset" : "length", instruction.immediate));
  return operands.empty() ? text : fmt::format("{} {}", text, fmt::join(operands, ", "));
}

Result<std::string> Disassemble(ByteSpan code) {
  return Guard([&] {
    using enum Opcode;
    std::string text;
    size_t number = 0;
    size_t depth = 0;
    for (const Instruction& instruction : Unwrap(Decode(code))) {
      const Opcode opcode = instruction.opcode;
      if (depth > 0 && (opcode == kElse || opcode == kEndIf || opcode == kEndLoop)) --depth;
      text += fmt::format("{:4}  {}{}\n", number++, std::string(2 * depth, ' '), ToText(instruction));
      if (opcode == kIf || opcode == kElse || opcode == kLoop) ++depth;
    }
    return text;
  });
}

}  // namespace shrike::vec4
