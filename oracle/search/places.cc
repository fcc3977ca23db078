#include "oracle/search/places.h"

#include <fmt/format.h>

#include <map>

namespace shrike::oracle {

Places::Places(const SpirvModule& module) : module_(module) {
  using enum spv::Op;
  std::map<Id, const Instruction*> names;
  Context context;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == OpName) names[instruction[0]] = &instruction;
    if (instruction.op == OpFunction) context = {.name = names[instruction.result]};
    if (instruction.op == OpLabel) context = {.label = &instruction, .name = context.name};
    if (instruction.op == OpNoLine) context.line = nullptr;
    if (instruction.op == OpLine) context.line = &instruction;
    // A block is known by its first line.
    if (instruction.op == OpLine && context.label != nullptr) {
      Context& start = contexts_[context.label - module.instructions().data()];
      if (start.line == nullptr) start.line = &instruction;
    }
    contexts_.push_back(context);
  }
}

std::string Places::Describe(uint32_t index) const {
  const auto [line, label, name] = contexts_[index];
  if (line != nullptr) return fmt::format("{}:{}", module_.Definition((*line)[0]).StringAt(0), (*line)[1]);
  std::string block = fmt::format("block %{}", label == nullptr ? 0 : label->result);
  if (name == nullptr) return block;
  // glslang adds the parameters' types to a function's name.
  const std::string function = name->StringAt(1);
  return fmt::format("{} of {}", block, function.substr(0, function.find('(')));
}

std::string Places::Block(Id label) const {
  return Describe(&module_.Definition(label) - module_.instructions().data());
}

std::string Places::InstructionAt(uint32_t index) const {
  return fmt::format("{} ({})", module_.instructions()[index].Describe(), Describe(index));
}

}  // namespace shrike::oracle
