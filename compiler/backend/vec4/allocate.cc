// Linear scan (Poletto and Sarkar, "Linear scan register allocation") of whole registers, without spilling. A lane
// writes only its own part of a register, so liveness is that of one invocation on the structured code: an interval
// from the first access to the last, widened over the loops whose back edge it may cross.
#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "compiler/backend/vec4/program.h"

namespace shrike::vec4 {
namespace {

struct Interval {
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;
};

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Gives `visit` the index of each virtual register, to read or to change.
void VisitRegisters(Instruction& instruction, uint32_t first_virtual, const std::function<void(uint32_t&)>& visit) {
  for (Source& source : std::span(instruction.srcs).first(instruction.info().sources.size())) {
    if (source.file == File::kRegister && source.index >= first_virtual) visit(source.index);
  }
  if (instruction.info().writes_register() && instruction.dst.index >= first_virtual) visit(instruction.dst.index);
}

// For the position of each `loop`, that of its `endloop`.
std::vector<uint32_t> FindLoopEnds(std::span<const Instruction> code) {
  std::vector<uint32_t> ends(code.size());
  std::vector<uint32_t> open;
  for (uint32_t position = 0; position < code.size(); ++position) {
    if (code[position].opcode == Opcode::kLoop) open.push_back(position);
    if (code[position].opcode != Opcode::kEndLoop) continue;
    ends[open.back()] = position;
    open.pop_back();
  }
  return ends;
}

std::vector<Interval> FindIntervals(Program& program) {
  const std::vector<uint32_t> loop_ends = FindLoopEnds(program.code);
  std::vector<Interval> intervals(program.lifetimes.size());
  // Where the loops around the instruction start, outermost first.
  std::vector<uint32_t> loops;
  for (uint32_t position = 0; position < program.code.size(); ++position) {
    Instruction& instruction = program.code[position];
    if (instruction.opcode == Opcode::kLoop) loops.push_back(position);
    if (instruction.opcode == Opcode::kEndLoop) loops.pop_back();
    VisitRegisters(instruction, program.first_virtual, [&](uint32_t index) {
      auto& [start, end] = intervals[index - program.first_virtual];
      const bool variable = program.lifetimes[index - program.first_virtual] == Lifetime::kVariable;
      start = std::min(start, variable && !loops.empty() ? loops.front() : position);
      const auto crossed = std::ranges::lower_bound(loops, start);
      end = std::max(end, crossed != loops.end() ? loop_ends[*crossed] : position);
    });
  }
  return intervals;
}

bool CopiesToItself(const Instruction& instruction) {
  const Destination& dst = instruction.dst;
  Source same = {.index = dst.index, .swizzle = instruction.srcs[0].swizzle};
  for (uint32_t channel = 0; channel < kChannels; ++channel) {
    if ((dst.mask >> channel & 1) != 0) same.swizzle[channel] = channel;
  }
  return instruction.opcode == Opcode::kMov && !dst.saturate && instruction.srcs[0] == same;
}

}  // namespace

uint32_t AllocateRegisters(Program& program) {
  const std::vector<Interval> intervals = FindIntervals(program);
  std::vector<std::pair<uint32_t, uint32_t>> by_start;
  for (uint32_t i = 0; i < intervals.size(); ++i) {
    if (intervals[i].start <= intervals[i].end) by_start.emplace_back(intervals[i].start, i);
  }
  std::ranges::sort(by_start);

  uint32_t count = program.first_virtual;
  std::vector<uint32_t> physical(intervals.size());
  MinHeap<uint32_t> free;
  MinHeap<std::pair<uint32_t, uint32_t>> taken_until;
  for (const auto [start, i] : by_start) {
    // An instruction reads before it writes, so its result may take the register of a source that ends there.
    for (; !taken_until.empty() && taken_until.top().first <= start; taken_until.pop())
      free.push(taken_until.top().second);
    if (free.empty()) free.push(count++);
    physical[i] = free.top();
    free.pop();
    taken_until.emplace(intervals[i].end, physical[i]);
  }
  for (Instruction& instruction : program.code) {
    VisitRegisters(instruction, program.first_virtual,
                   [&](uint32_t& index) { index = physical[index - program.first_virtual]; });
  }
  std::erase_if(program.code, CopiesToItself);
  return count;
}

}  // namespace shrike::vec4
