// Where each value is still needed by the invocation that holds it. The answers are exact, take time in proportion to
// the nesting depth, and need memory in proportion to the shader.
//
// A phi is defined at the start of its block, and uses each source at the end of that source's predecessor. Nothing is
// live in an unreachable block, and uses there do not count. Instructions may be added while this is in use, but it
// knows nothing of them.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/analysis/dominance.h"
#include "compiler/analysis/indexing.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

class Liveness {
 public:
  Liveness(const ir::Shader& shader, const Dominance& dominance);

  // False for the block's own phis.
  bool IsLiveIn(ir::Value value, ir::NodeId block) const;
  // True for what the block gives to its successor's phis.
  bool IsLiveOut(ir::Value value, ir::NodeId block) const;
  // False at its last use, and true at its definition if it has a use. `instr` lies in a block.
  bool IsLiveAfter(ir::Value value, ir::InstrId instr) const;

  bool operator==(const Liveness& other) const;

 private:
  struct Lifetime {
    uint32_t definition = 0;
    // Positions, rising.
    std::vector<uint32_t> uses;

    bool operator==(const Lifetime&) const = default;
  };

  uint8_t FindWaysOut(ir::NodeId parent, uint32_t arm, const Dominance& dominance);
  // Whether a value defined before `position` in `block` is used there or on some path from there.
  bool IsUsedFrom(ir::Value value, ir::NodeId block, uint32_t position) const;

  const ir::Shader& shader_;
  Indexing indexing_;
  ir::IdMap<ir::Value, Lifetime> lifetimes_;
  // For a block, the ways in which control can go from there out of its list.
  ir::IdMap<ir::NodeId, uint8_t> ways_out_;
};

}  // namespace shrike::analysis
