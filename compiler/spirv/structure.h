// A function's control flow as a tree of statements, in which a jump may leave any number of levels.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/spirv/flow_graph.h"

namespace shrike::spirv {

struct Statement;
using Statements = std::vector<Statement>;

// Which lanes of a switch enter a piece of it.
struct CaseTest {
  // Those whose selector is one of the literals or, if inverted, none of them.
  std::vector<uint64_t> literals;
  bool inverted = false;
  // And those that passed the switch's previous test, which fall through.
  bool or_previous = false;
};

struct Statement {
  enum class Kind : uint8_t {
    kCode,   // The instructions of `block`, and the stores for its successors' phis.
    kIf,     // `first` if the branch that ends `block` takes its true edge, or its switch passes `test`. Else `second`.
    kScope,  // `first`, in which a jump to `block` goes to its end.
    kLoop,   // Repeats `first`, and then `second`. A jump to `block` leaves, and one to `continue_target` ends `first`.
    kJump,   // To `block`, which the innermost scope or loop that names it takes.
    kReturn,  // From the function.
  };
  Kind kind = Kind::kCode;
  BlockIndex block = kNoBlock;
  BlockIndex continue_target = kNoBlock;
  CaseTest test;
  Statements first;
  Statements second;
};

// Each reachable block appears once, after all that can run before it in one iteration. Unstructured flow is rejected.
Statements Structure(std::span<const Block> blocks, Place& place);

// Refuses one more level of control flow where there are already `depth`.
void CheckNesting(uint32_t depth);

}  // namespace shrike::spirv
