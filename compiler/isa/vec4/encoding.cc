// An instruction is a head word, a word for each source with its literals after it, and its immediate if it has one.
#include "compiler/isa/vec4/encoding.h"

#include <utility>

namespace shrike::vec4 {
namespace {

struct Field {
  uint32_t shift;
  uint32_t width;

  uint32_t Put(uint32_t value) const { return value << shift; }
  uint8_t Byte(uint32_t word) const { return Get(word); }
  uint32_t Get(uint32_t word) const { return word >> shift & ((1U << width) - 1); }
};

constexpr Field kOpcodeField = {0, 8};
constexpr Field kMaskField = {8, 4};
constexpr Field kSaturateField = {12, 1};
constexpr Field kSpaceField = {13, 3};

constexpr Field SwizzleField(uint32_t channel) { return {2 * channel, 2}; }
constexpr Field kFileField = {8, 2};
constexpr Field kNegateField = {10, 1};
constexpr Field kAbsoluteField = {11, 1};
constexpr Field kReservedField = {12, 4};

// In both kinds of word.
constexpr Field kIndexField = {16, 16};

void EncodeSource(const Source& source, std::vector<uint32_t>& words) {
  uint32_t word = kFileField.Put(std::to_underlying(source.file)) | kNegateField.Put(source.negate) |
                  kAbsoluteField.Put(source.absolute) | kIndexField.Put(source.index);
  for (uint32_t channel = 0; channel < kChannels; ++channel) word |= SwizzleField(channel).Put(source.swizzle[channel]);
  words.push_back(word);
  if (source.file == File::kLiteral)
    words.insert(words.end(), source.literal.begin(), source.literal.begin() + source.index);
}

class Decoder {
 public:
  explicit Decoder(ByteSpan code) : code_(code) {}

  bool done() const { return offset_ == code_.size(); }

  Instruction Next() {
    start_ = offset_;
    const uint32_t head = Word();
    if (kOpcodeField.Get(head) >= AllOpcodes().size()) Refuse("there is no such opcode");
    Instruction instruction = {.opcode = Opcode{kOpcodeField.Byte(head)},
                               .dst = {kIndexField.Get(head), kMaskField.Byte(head), kSaturateField.Get(head) != 0},
                               .space = Space{kSpaceField.Byte(head)}};
    for (size_t i = 0; i < instruction.info().sources.size(); ++i) instruction.srcs[i] = NextSource();
    if (instruction.info().has_immediate()) instruction.immediate = Word();
    if (const std::optional<std::string_view> violation = FindViolation(instruction)) Refuse(*violation);
    return instruction;
  }

 private:
  [[noreturn]] void Refuse(std::string_view cause) const { Reject("the instruction at byte {}: {}", start_, cause); }

  uint32_t Word() {
    if (code_.size() - offset_ < 4) Refuse("the code ends inside it");
    return LoadBits(code_, std::exchange(offset_, offset_ + 4), 4);
  }

  Source NextSource() {
    const uint32_t word = Word();
    if (kReservedField.Get(word) != 0) Refuse("a reserved bit is set");
    Source source = {.file = File{kFileField.Byte(word)},
                     .index = kIndexField.Get(word),
                     .negate = kNegateField.Get(word) != 0,
                     .absolute = kAbsoluteField.Get(word) != 0};
    for (uint32_t channel = 0; channel < kChannels; ++channel) {
      source.swizzle[channel] = SwizzleField(channel).Byte(word);
      if (source.file == File::kLiteral && channel < source.index) source.literal[channel] = Word();
    }
    return source;
  }

  ByteSpan code_;
  size_t start_ = 0;
  size_t offset_ = 0;
};

}  // namespace

Bytes Encode(std::span<const Instruction> instructions) {
  std::vector<uint32_t> words;
  for (const Instruction& instruction : instructions) {
    const std::optional<std::string_view> violation = FindViolation(instruction);
    SHRIKE_CHECK(!violation, "{}: {}", instruction.info().name, *violation);
    const Destination& dst = instruction.dst;
    words.push_back(kOpcodeField.Put(std::to_underlying(instruction.opcode)) | kMaskField.Put(dst.mask) |
                    kSaturateField.Put(dst.saturate) | kSpaceField.Put(std::to_underlying(instruction.space)) |
                    kIndexField.Put(dst.index));
    for (size_t i = 0; i < instruction.info().sources.size(); ++i) EncodeSource(instruction.srcs[i], words);
    if (instruction.info().has_immediate()) words.push_back(instruction.immediate);
  }
  const ByteSpan bytes = AsBytes(words);
  return {bytes.begin(), bytes.end()};
}

Result<std::vector<Instruction>> Decode(ByteSpan code) {
  return Guard([&] {
    std::vector<Instruction> instructions;
    for (Decoder decoder(code); !decoder.done();) instructions.push_back(decoder.Next());
    return instructions;
  });
}

}  // namespace shrike::vec4
