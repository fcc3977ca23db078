// Each loop's induction variables, its exits, and how often it runs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

// A scalar phi at a loop's head, to which each iteration adds the same constant, with wrapping.
struct InductionVariable {
  ir::Value phi;
  ir::Value initial;
  uint64_t step = 0;

  bool operator==(const InductionVariable&) const = default;
};

// An if directly in a loop's body, which no iteration can skip by a continue, and one arm of which leaves the loop.
struct LoopExit {
  ir::NodeId if_node;
  uint32_t arm = 0;
  // The first iteration, counted from 0, in which that arm is known to be taken if the if is reached.
  std::optional<uint64_t> iteration;
  // It is known not to be taken before then.
  bool exact = false;

  bool operator==(const LoopExit&) const = default;
};

struct Loop {
  ir::NodeId node;
  // Both in program order.
  std::vector<InductionVariable> inductions;
  std::vector<LoopExit> exits;
  // The exit that bounds the loop most tightly. Its `iteration` is the most times that the loop repeats.
  std::optional<LoopExit> limit;
  // No break leaves the loop before the limit does, so that is the trip count of each invocation that does not return
  // or terminate.
  bool exact = false;

  bool operator==(const Loop&) const = default;
};

class Loops {
 public:
  Loops(const ir::Shader& shader, const Dominance& dominance);

  // The reachable loops in program order, each before those nested in it.
  const std::vector<Loop>& all() const { return loops_; }

  bool operator==(const Loops&) const = default;

 private:
  std::vector<Loop> loops_;
};

}  // namespace shrike::analysis
