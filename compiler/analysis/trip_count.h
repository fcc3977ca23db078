// The arithmetic behind loops.h: in which iteration does an exit's condition first hold?
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/analysis/loops.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

class TripCounter {
 public:
  // `latches` are the reachable blocks that lead back to the loop's head.
  TripCounter(const ir::Shader& shader, ir::NodeId loop, std::span<const ir::NodeId> latches);

  const std::vector<InductionVariable>& inductions() const { return inductions_; }
  LoopExit Count(ir::NodeId if_node, uint32_t arm) const;

 private:
  class Simulation;

  std::optional<uint64_t> StepOf(ir::Value phi) const;
  // False if the condition does not compare an induction variable with a constant.
  bool Solve(LoopExit& exit) const;

  const ir::Shader& shader_;
  ir::NodeId loop_;
  std::span<const ir::NodeId> latches_;
  std::vector<InductionVariable> inductions_;
};

}  // namespace shrike::analysis
