#include "fuzz/spirv/mutator.h"

#include <array>
#include <deque>

#include "fuzz/spirv/mutations.h"

namespace shrike::fuzz {
namespace {

struct WeightedMutation {
  bool (*apply)(edit::Editor& editor, const edit::Site& site, Random& random);
  uint32_t weight;
  Meaning meaning;
  bool adds_code;
};

constexpr auto kSpirvMutations = std::to_array<WeightedMutation>({
    {edit::SplitBlock, 1, Meaning::kKept, true},
    {edit::WrapInConstruct, 5, Meaning::kKept, true},
    {edit::AddDeadBranch, 5, Meaning::kKept, true},
    {edit::RewriteBranch, 2, Meaning::kKept, true},
    {edit::EmptyUnreachableMerge, 3, Meaning::kKept, false},
    {edit::ReorderBlocks, 4, Meaning::kKept, false},
    {edit::UseSynonym, 5, Meaning::kKept, true},
    {edit::Outline, 3, Meaning::kKept, true},
    {edit::ForbidContraction, 1, Meaning::kKept, true},
    {edit::GroupDecoration, 1, Meaning::kKept, true},
    {edit::RemoveUnused, 1, Meaning::kKept, false},
    {edit::InsertInstructions, 14, Meaning::kChanged, true},
    {edit::InsertRegion, 9, Meaning::kChanged, true},
    {edit::ChangeInstruction, 6, Meaning::kChanged, false},
    {edit::RelaxPrecision, 1, Meaning::kChanged, true},
});

}  // namespace

void MutateSpirv(SpirvProgram& program, std::span<Case> cases, Meaning meaning, Random& random) {
  std::vector<const WeightedMutation*> choices;
  for (const WeightedMutation& mutation : kSpirvMutations) {
    if (mutation.meaning == meaning && (!mutation.adds_code || program.words.size() < kGrownSpirvWords))
      choices.insert(choices.end(), mutation.weight, &mutation);
  }
  edit::Editor editor(program, cases);
  std::deque<edit::Flow> flows;
  std::vector<edit::Site> sites;
  for (edit::Function& function : editor.functions) {
    const edit::Flow& flow = flows.emplace_back(function);
    for (size_t block = 0; block < function.blocks.size(); ++block) {
      if (!flow.Reaches(function.blocks[block].label)) continue;
      for (size_t i = 0; i < function.blocks[block].code.size(); ++i) sites.push_back({&function, &flow, block, i});
    }
  }
  for (size_t i = sites.size(); i > 1; --i) std::swap(sites[i - 1], sites[random.Below(i)]);
  while (!choices.empty()) {
    const WeightedMutation* mutation = random.Pick(choices);
    for (const edit::Site& site : sites) {
      if (!mutation->apply(editor, site, random)) continue;
      program.words = editor.Words();
      return;
    }
    std::erase(choices, mutation);
  }
}

}  // namespace shrike::fuzz
