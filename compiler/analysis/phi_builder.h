// Puts something that is assigned many times (a slot) into SSA form.
//
// Declare each slot with the blocks that assign it. Then visit the blocks in program order, calling Read and Write as
// the code does, and call Finish. Only phis that something reads are made.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

class PhiBuilder {
 public:
  struct Slot {
    uint32_t index = 0;
  };

  PhiBuilder(ir::Shader& shader, const Dominance& dominance) : shader_(shader), dominance_(dominance) {}

  Slot AddSlot(ir::Shape shape, std::span<const ir::NodeId> writing_blocks);
  void Write(Slot slot, ir::NodeId block, ir::Value value);
  // The last value written in `block`, else the one that reaches its start, else an undef.
  ir::Value Read(Slot slot, ir::NodeId block);
  // Gives the new phis their sources.
  void Finish();

 private:
  struct SlotState {
    ir::Shape shape;
    // By block. A block that needs a phi has the value none until the phi is read.
    std::unordered_map<uint32_t, ir::Value> values;
  };
  struct OpenPhi {
    Slot slot;
    ir::InstrId phi;
  };

  ir::NodeId FindSource(const SlotState& slot, ir::NodeId block) const;

  ir::Shader& shader_;
  const Dominance& dominance_;
  std::vector<SlotState> slots_;
  std::vector<OpenPhi> open_phis_;
  // By block, the phi that was made last.
  std::unordered_map<uint32_t, ir::InstrId> last_phis_;
};

}  // namespace shrike::analysis
