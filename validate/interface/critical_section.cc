#include "validate/interface/critical_section.h"

#include <map>
#include <utility>

namespace shrike::validate::interface {
namespace {

// A set of sections. With kAsCalled, it includes those in which the function is called.
using Sections = uint8_t;
constexpr Sections kAsCalled = 4;

Sections Resolve(Sections sections, Sections called) {
  return (sections & ~kAsCalled) | ((sections & kAsCalled) != 0 ? called : 0);
}

}  // namespace

std::vector<Section> FindSections(const Module& module, std::span<const Step> steps) {
  using enum spv::Op;
  std::vector<Section> found(module.instructions().size());
  std::map<const Block*, Sections> at_start;
  std::map<Id, Sections> at_call = {{module.entry_point().operands[1], std::to_underlying(Section::kOutside)}};
  std::map<Id, Sections> at_return;
  for (bool grew = true; std::exchange(grew, false);) {
    const auto add = [&](Sections& set, Sections more) {
      grew |= (more & ~set) != 0;
      set |= more;
    };
    const Block* block = nullptr;
    Sections here = 0;
    for (const Step& step : steps) {
      if (step.block != block)
        here = block == nullptr || block->function != step.block->function ? kAsCalled : at_start[step.block];
      block = step.block;
      const Instruction& instruction = *step.instruction;
      const Sections resolved = Resolve(here, at_call[block->function]);
      found[module.IndexOf(instruction)] = Section{resolved};
      if (instruction.op == OpBeginInvocationInterlockEXT) here = std::to_underlying(Section::kInside);
      if (instruction.op == OpEndInvocationInterlockEXT) here = std::to_underlying(Section::kOutside);
      if (instruction.op == OpReturn || instruction.op == OpReturnValue) add(at_return[block->function], here);
      if (instruction.op == OpFunctionCall) {
        add(at_call[instruction.ids[0]], resolved);
        here = Resolve(at_return[instruction.ids[0]], here);
      }
      if (&instruction != block->terminator) continue;
      for (const Block* next : block->successors) add(at_start[next], here);
    }
  }
  return found;
}

}  // namespace shrike::validate::interface
