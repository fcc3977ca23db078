// Dominators, and the constructs around each block of a function.
#pragma once

#include <unordered_map>

#include "fuzz/spirv/editor.h"

namespace shrike::fuzz::edit {

// The labels that a block may leave to, or 0.
struct Exits {
  Id loop_merge = 0;
  Id loop_continue = 0;
  Id switch_merge = 0;
  // Inside a continue construct, every path must lead to the back edge.
  bool must_go_on = false;
};

class Flow {
 public:
  explicit Flow(const Function& function);

  bool Reaches(Id label) const { return nodes_.at(label).order != 0; }
  // 0 for the entry and for blocks that are not reached.
  Id Dominator(Id label) const { return nodes_.at(label).dominator; }
  bool StrictlyDominates(Id above, Id below) const;
  const Exits& ExitsOf(Id label) const { return nodes_.at(label).exits; }

 private:
  struct Node {
    const Block* block = nullptr;
    Ids predecessors;
    // The place in postorder, from 1.
    uint32_t order = 0;
    Id dominator = 0;
    bool placed = false;
    Exits exits;
  };

  void Search(Id label, Ids& postorder);
  void FindDominators(const Ids& postorder);
  void FindExits(Id entry);

  std::unordered_map<Id, Node> nodes_;
};

}  // namespace shrike::fuzz::edit
