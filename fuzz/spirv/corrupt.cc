// Changes that make a module invalid, for the target that feeds the front end unvalidated words.
#include "fuzz/spirv/mutator.h"

namespace shrike::fuzz {

void CorruptSpirv(EditableModule& module, Random& random) {
  if (module.instrs.empty()) return;
  const size_t position = random.Below(module.instrs.size());
  EditableInstr& instr = module.instrs[position];
  const EditableInstr other = random.Pick(module.instrs);
  const uint64_t edge = (uint64_t{1} << random.Below(33)) + random.Between(-2, 4);
  const auto word = static_cast<uint32_t>(random.Pick<uint64_t>({other.result, other.type, edge}));
  switch (random.Below(10)) {
    case 0:
      module.instrs.erase(module.instrs.begin() + position);
      break;
    case 1:
      module.instrs.insert(module.instrs.begin() + position,
                           EditableInstr{other.op, other.type, other.result == 0 ? 0 : module.NewId(), other.operands});
      break;
    case 2:
      std::swap(instr, module.instrs[random.Below(module.instrs.size())]);
      break;
    case 3:
      instr.op = random.OneIn(2) ? other.op : static_cast<spv::Op>(random.Below(420));
      break;
    case 4:
      instr.type = other.type;
      break;
    case 5:
      instr.operands.resize(random.Below(instr.operands.size() + 3), word);
      break;
    default:
      if (!instr.operands.empty()) instr.operands[random.Below(instr.operands.size())] = word;
  }
}

}  // namespace shrike::fuzz
