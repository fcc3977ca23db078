// Decides, before any code is made, what the scalar unit does: which ifs and loops are plain branches, and which values
// are meant for scalar registers.
#pragma once

#include <cstdint>

#include "compiler/analysis/divergence.h"
#include "compiler/ir/shader.h"

namespace shrike::backend {

class Uniformity {
 public:
  explicit Uniformity(const ir::Shader& shader);

  bool uniform(ir::SrcId use) const { return !divergence_.divergent(use); }
  // The value is uniform, and the scalar unit can compute it from sources of which the same is true.
  bool scalar(ir::Value value) const { return !vector_.Get(value); }

  // Whether some lanes may sleep through an arm of an if, or wait after a loop, while others run.
  bool masked(ir::NodeId construct) const;
  // Whether some lanes may wait for a loop's next iteration while others run.
  bool masks_continues(ir::NodeId loop) const { return divergence_.continues_divergently(loop); }
  // Whether lanes may enter an if or a body and not come to its end.
  bool loses_lanes(ir::NodeId node) const { return (effects_.Get(node) & (kJumps | kTerminates)) != 0; }
  bool terminates(ir::NodeId node) const { return (effects_.Get(node) & kTerminates) != 0; }
  // Whether the lanes that are awake in the block all came by the edge that the wave took.
  bool entered_together(ir::NodeId block) const;

 private:
  enum Effect : uint8_t { kJumps = 1, kTerminates = 2, kWrites = 4 };

  uint8_t FindEffects(ir::NodeId node);
  void MarkWithoutScalarForm(ir::NodeId node, bool& written);
  bool HasScalarForm(ir::InstrId instr, bool written) const;
  void MarkVector(ir::Value value);

  const ir::Shader& shader_;
  analysis::Divergence divergence_;
  // Of a node's contents.
  ir::IdMap<ir::NodeId, uint8_t> effects_;
  ir::IdMap<ir::Value, bool> vector_;
};

}  // namespace shrike::backend
