#include "compiler/passes/control_flow/control_flow.h"

#include "compiler/passes/pass.h"

namespace shrike::passes {

std::vector<Pass> ControlFlowPasses() {
  return {
      {.name = "opt_dead_cf",
       .summary = "Erases arms never taken, unreachable code, and ifs and loops without an effect.",
       .run = OptDeadCf},
      {.name = "opt_peephole_select",
       .summary = "Turns an if with short arms into selects.",
       .run = OptPeepholeSelect,
       .options = {{"max_cost", 8, 256, "How many scalar instructions both arms may hold together."}}},
      {.name = "opt_trivial_loops", .summary = "Turns loops that never repeat into ifs.", .run = OptTrivialLoops},
      {.name = "opt_if",
       .summary = "Uses what a condition says inside its arms, merges ifs and jumps, and removes continues.",
       .run = OptIf},
      {.name = "opt_loop_unroll",
       .summary = "Replaces a loop whose trip count, or a bound on it, is known with copies of its body.",
       .run = OptLoopUnroll,
       .options =
           {{"max_iterations", 32, 256, "How often the loop may repeat."},
            {"max_cost", 64, 4096,
             "How many scalar instructions the copies may hold; four times that if a counter indexes a local array."},
            {"early_exits", 1, 1, "Whether loops that may end before their bound are unrolled."},
            {"max_shader", 16384, 65536, "The number of instructions past which no shader is grown."}}},
      {.name = "opt_gcm",
       .summary = "Moves instructions without effects out of loops, and then as close to their uses as it can.",
       .run = OptGcm,
       .options = {{"hoist", 1, 1, "Whether instructions may move up, and so run where they would not have."},
                   {"value_number", 0, 1, "Whether equal instructions merge even if neither dominates the other."}},
       .preserves = analysis::kDominance},
      {.name = "to_lcssa",
       .summary = "Makes each value leave its loop through a phi.",
       .run = ToLcssa,
       .establishes = {Property::kLoopClosed}},
      {.name = "lower_if_else",
       .summary = "Flattens ifs without loops or jumps into selects, and leaves each other effect under a predicate.",
       .run = LowerIfElse,
       .options = {{"uniform", 1, 1, "Whether ifs that all lanes of a subgroup take alike are flattened too."}}},
  };
}

}  // namespace shrike::passes
