#include "compiler/spirv/instruction.h"

#include <string_view>
#include <utility>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::spirv {
namespace {

constexpr uint32_t kHeaderWords = 5;

// Returns the id bound.
uint32_t CheckHeader(std::span<const uint32_t> words) {
  if (words.size() < kHeaderWords) Reject("the module ends inside its header");
  if (words[0] != spv::MagicNumber) Reject("SPIR-V's magic number is missing");
  if (words[1] < 0x10000 || words[1] > 0x10600) {
    Unsupported("SPIR-V version {}.{}", words[1] >> 16, words[1] >> 8 & 0xff);
  }
  CheckLimit("the module's size in bytes", words.size_bytes(), kMaxModuleBytes);
  if (words[3] > kMaxIdBound) Unsupported("the id bound {} is above the limit of {}", words[3], kMaxIdBound);
  return words[3];
}

Id TakeId(Instruction& instruction, uint32_t bound) {
  const Id id = instruction[0];
  if (id == 0 || id >= bound) Reject("%{} is outside the id bound {}", id, bound);
  instruction.operands = instruction.From(1);
  return id;
}

std::string NameOrNumber(std::string_view name, uint32_t number) {
  return name == "Unknown" ? std::to_string(number) : std::string(name);
}

}  // namespace

uint32_t Instruction::operator[](uint32_t position) const {
  if (position >= size()) Reject("an operand is missing");
  return operands[position];
}

std::span<const uint32_t> Instruction::From(uint32_t position) const {
  if (position > size()) Reject("an operand is missing");
  return operands.subspan(position);
}

uint64_t Instruction::Literal(uint32_t position, uint32_t bits) const {
  return (*this)[position] | (bits == 64 ? uint64_t{(*this)[position + 1]} << 32 : 0);
}

std::string Instruction::String(uint32_t position) const {
  const std::string_view text = AsText(AsBytes(From(position)));
  const size_t end = text.find('\0');
  if (end == std::string_view::npos) Reject("a string has no end");
  return std::string(text.substr(0, end));
}

std::string Place::Describe() const {
  return offset == 0 ? "word 0" : fmt::format("word {} ({})", offset, NameOf(opcode));
}

std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words, Place& place) {
  const uint32_t bound = CheckHeader(words);
  std::vector<bool> defined(bound);
  std::vector<Instruction> instructions;
  for (uint32_t offset = kHeaderWords; offset < words.size();) {
    const uint32_t length = words[offset] >> spv::WordCountShift;
    Instruction instruction{.opcode = static_cast<spv::Op>(words[offset] & spv::OpCodeMask), .offset = offset};
    place.MoveTo(instruction);
    if (length == 0 || length > words.size() - offset) Reject("the word count {} is impossible", length);
    instruction.operands = words.subspan(offset + 1, length - 1);

    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.opcode, &has_result, &has_type);
    if (has_type) instruction.type = TakeId(instruction, bound);
    if (has_result) {
      instruction.result = TakeId(instruction, bound);
      if (defined[instruction.result]) Reject("%{} is defined twice", instruction.result);
      defined[instruction.result] = true;
    }
    instructions.push_back(instruction);
    offset += length;
  }
  return instructions;
}

std::string NameOf(spv::Op value) { return NameOrNumber(OpToString(value), std::to_underlying(value)); }
std::string NameOf(spv::BuiltIn value) { return NameOrNumber(BuiltInToString(value), std::to_underlying(value)); }
std::string NameOf(spv::Capability value) { return NameOrNumber(CapabilityToString(value), std::to_underlying(value)); }
std::string NameOf(spv::ExecutionMode value) {
  return NameOrNumber(ExecutionModeToString(value), std::to_underlying(value));
}
std::string NameOf(spv::StorageClass value) {
  return NameOrNumber(StorageClassToString(value), std::to_underlying(value));
}

}  // namespace shrike::spirv
