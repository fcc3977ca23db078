#include "fuzz/spirv/module.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>

namespace shrike::fuzz {
namespace {

spv_result_t AddInstruction(void* module, const spv_parsed_instruction_t* parsed) {
  const uint32_t skipped = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
  EditableInstr instr{static_cast<spv::Op>(parsed->opcode),
                      parsed->type_id,
                      parsed->result_id,
                      {parsed->words + skipped, parsed->words + parsed->num_words}};
  for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
    if (operand.type == SPV_OPERAND_TYPE_ID && operand.offset >= skipped)
      instr.id_positions.push_back(operand.offset - skipped);
  }
  static_cast<EditableModule*>(module)->instrs.push_back(std::move(instr));
  return SPV_SUCCESS;
}

}  // namespace

void EditableInstr::AppendTo(std::vector<uint32_t>& words) const {
  const size_t start = words.size();
  words.push_back(static_cast<uint32_t>(op));
  if (type != 0) words.push_back(type);
  if (result != 0) words.push_back(result);
  words.insert(words.end(), operands.begin(), operands.end());
  words[start] |= (words.size() - start) << spv::WordCountShift;
}

std::optional<EditableModule> EditableModule::Parse(std::span<const uint32_t> words) {
  if (words.size() < 5 || words[0] != spv::MagicNumber) return std::nullopt;
  EditableModule module{.version = words[1], .bound = words[3]};
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                             spvContextDestroy);
  if (spvBinaryParse(context.get(), &module, words.data(), words.size(), nullptr, AddInstruction, nullptr) !=
      SPV_SUCCESS) {
    return std::nullopt;
  }
  return module;
}

std::vector<uint32_t> EditableModule::Words() const {
  std::vector<uint32_t> words = {spv::MagicNumber, version, 0, bound, 0};
  for (const EditableInstr& instr : instrs) instr.AppendTo(words);
  return words;
}

const EditableInstr* EditableModule::Definition(uint32_t id) const {
  const auto found = std::ranges::find(instrs, id, &EditableInstr::result);
  return id == 0 || found == instrs.end() ? nullptr : &*found;
}

}  // namespace shrike::fuzz
