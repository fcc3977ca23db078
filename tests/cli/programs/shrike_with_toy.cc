// The command, with one more subject: all that a new compiler takes is this function and this row.
#include <algorithm>

#include "cli/commands.h"
#include "runtime/source/instructions.h"
#include "validate/subjects/registry.h"

namespace shrike {
namespace {

// With the option "wrong", every exclusive or becomes an inclusive one.
std::vector<uint32_t> Compile(const validate::Transformation& work) {
  std::vector<uint32_t> words = work.program.words;
  if (std::ranges::count(work.options, "wrong") == 0) return words;
  for (const SpirvInstruction& instr : SplitInstructions(work.program.words)) {
    if (instr.op == spv::Op::OpBitwiseXor) --words[instr.operands.data() - 1 - work.program.words.data()];
  }
  return words;
}

const validate::Subject kToy = {
    .name = "toy", .summary = "Judge a toy", .naming = validate::Naming::kOptions, .transform = Compile};

}  // namespace
}  // namespace shrike

int main(int argc, char** argv) {
  std::vector<const shrike::validate::Subject*> rows = shrike::validate::AllSubjects();
  rows.push_back(&shrike::kToy);
  return shrike::cli::Main(argc, argv, rows);
}
