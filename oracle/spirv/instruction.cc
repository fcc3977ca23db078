#include "oracle/spirv/instruction.h"

#include <fmt/format.h>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::oracle {

uint32_t Instruction::operator[](size_t index) const {
  if (index >= operands.size()) Reject("{}: an operand is missing", Describe());
  return operands[index];
}

std::span<const uint32_t> Instruction::From(size_t index) const {
  if (index > operands.size()) Reject("{}: an operand is missing", Describe());
  return operands.subspan(index);
}

std::string Instruction::StringAt(size_t index) const {
  const std::string_view text = AsText(AsBytes(From(index)));
  const size_t end = text.find('\0');
  if (end == std::string_view::npos) Reject("{}: a string has no end", Describe());
  return std::string(text.substr(0, end));
}

std::string Instruction::Describe() const { return fmt::format("{} at word {}", spv::OpToString(op), position); }

std::string_view NameOf(spv::Capability capability) { return spv::CapabilityToString(capability); }
std::string_view NameOf(spv::BuiltIn built_in) { return spv::BuiltInToString(built_in); }
std::string_view NameOf(spv::StorageClass storage) { return spv::StorageClassToString(storage); }

std::vector<Instruction> SplitInstructions(std::span<const uint32_t> words) {
  constexpr size_t kHeaderWords = 5;
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber) Reject("not a SPIR-V module");
  const uint32_t bound = words[3];
  CheckLimit("the id bound", bound, kMaxIdBound);

  std::vector<Instruction> instructions;
  for (size_t position = kHeaderWords; position < words.size();) {
    const uint32_t length = words[position] >> 16;
    Instruction& instruction = instructions.emplace_back();
    instruction.op = static_cast<spv::Op>(words[position] & 0xffff);
    instruction.position = static_cast<uint32_t>(position);
    if (length == 0 || length > words.size() - position) Reject("{}: a wrong length", instruction.Describe());
    instruction.operands = words.subspan(position + 1, length - 1);

    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.op, &has_result, &has_type);
    if (has_type) instruction.type = instruction[0];
    if (has_result) instruction.result = instruction[has_type ? 1 : 0];
    if (has_result && (instruction.result == 0 || instruction.result >= bound)) {
      Reject("{}: the result id is out of range", instruction.Describe());
    }
    instruction.operands = instruction.From((has_type ? 1 : 0) + (has_result ? 1 : 0));
    position += length;
  }
  return instructions;
}

}  // namespace shrike::oracle
