// One row for each pass. A row is all it takes to reach the command line, the gate and the fuzzer.
#include <algorithm>

#include "compiler/passes/algebraic/algebraic.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/functions/functions.h"
#include "compiler/passes/io/io.h"
#include "compiler/passes/memory/memory.h"
#include "compiler/passes/numeric/numeric.h"
#include "compiler/passes/pass.h"
#include "compiler/passes/registers/registers.h"
#include "compiler/passes/state/state.h"
#include "compiler/passes/textures/textures.h"
#include "compiler/passes/values/values.h"
#include "compiler/passes/variables/variables.h"
#include "compiler/passes/width/width.h"

namespace shrike::passes {
namespace {

using analysis::kDominance;
using enum Property;

std::vector<Pass> FunctionPasses() {
  return {
      {.name = "lower_returns",
       .summary = "Turns returns into breaks out of a loop that runs once.",
       .run = LowerReturns,
       .establishes = {kNoReturns}},
      {.name = "inline_functions",
       .summary = "Inlines every call, and erases all functions but the entry point.",
       .run = InlineFunctions,
       .needs = {kNoReturns, kNoInitializers},
       .establishes = {kNoCalls}},
      {.name = "lower_variable_initializers",
       .summary = "Turns initializers into stores, with a barrier where invocations share the variable.",
       .run = LowerVariableInitializers,
       .establishes = {kNoInitializers}},
  };
}

std::vector<Pass> VariablePasses() {
  return {
      {.name = "split_var_copies",
       .summary = "Splits copies of structs and small arrays into copies of their parts.",
       .run = SplitVarCopies,
       .options = {{"max_scalars", 64, 1024, "The largest array that is split."}},
       .preserves = kDominance},
      {.name = "lower_var_copies",
       .summary = "Turns copies into loads and stores, in a loop for a large array.",
       .run = LowerVarCopies,
       .options = {{"max_scalars", 64, 1024, "The largest array that is copied without a loop."}},
       .establishes = {kNoCopies}},
      {.name = "split_struct_vars",
       .summary = "Makes a variable of each member of a function or private struct, or array of structs.",
       .run = SplitStructVars,
       .preserves = kDominance},
      {.name = "opt_large_constants",
       .summary = "Moves tables of constants that have a dynamic index into the shader's constant data.",
       .run = OptLargeConstants,
       .options = {{"min_bytes", 64, 256, "The smallest variable that is moved."}},
       .needs = {kNoCalls},
       .preserves = kDominance},
      {.name = "lower_global_vars_to_local",
       .summary = "Gives the entry point the private variables that no other function uses.",
       .run = LowerGlobalVarsToLocal,
       .preserves = kDominance},
      {.name = "lower_vars_to_ssa",
       .summary = "Turns the scalars and vectors in function variables into SSA values.",
       .run = LowerVarsToSsa,
       .preserves = kDominance},
      {.name = "lower_indirect_derefs",
       .summary = "Turns dynamic indices into small function and private arrays into selects.",
       .run = LowerIndirectDerefs,
       .options = {{"max_scalars", 32, 256, "The largest variable that is lowered."}},
       .preserves = kDominance},
      {.name = "remove_dead_variables",
       .summary = "Erases variables outside the interface that nothing reads, and the stores to them.",
       .run = RemoveDeadVariables,
       .preserves = kDominance},
  };
}

std::vector<Pass> AccessPasses() {
  return {
      {.name = "lower_io",
       .summary = "Turns derefs of stage inputs and outputs into offsets in their records.",
       .run = LowerIo,
       .needs = {kNoCalls, kNoInitializers, kNoCopies},
       .establishes = {kNoIoDerefs},
       .preserves = kDominance},
      {.name = "lower_io_to_temporaries",
       .summary = "Reads inputs only at the start, and writes outputs only before an exit or an emit.",
       .run = LowerIoToTemporaries,
       .options = {{"inputs", 1, 1, "Whether inputs are lowered."}, {"outputs", 1, 1, "Whether outputs are lowered."}},
       .needs = {kNoCalls, kNoInitializers},
       .preserves = kDominance},
      {.name = "add_const_offset_to_base",
       .summary = "Moves the constant part of a lowered access's offset into its base.",
       .run = AddConstOffsetToBase,
       .preserves = kDominance},
      {.name = "lower_gs_intrinsics",
       .summary = "Counts a geometry shader's vertices, and skips each emit past its maximum.",
       .run = LowerGsIntrinsics},
      {.name = "lower_explicit_io",
       .summary = "Turns all other derefs into byte offsets, and lays variables out in shared and scratch memory.",
       .run = LowerExplicitIo,
       .needs = {kNoCalls, kNoInitializers, kNoCopies, kNoIoDerefs, kNoImageDerefs},
       .establishes = {kNoDerefs},
       .preserves = kDominance},
      {.name = "lower_system_values",
       .summary = "Computes the global id, the local index and the number of subgroups from other built-ins.",
       .run = LowerSystemValues,
       .establishes = {kBasicSystemValues},
       .preserves = kDominance},
  };
}

std::vector<Pass> MemoryPasses() {
  return {
      {.name = "opt_copy_prop_vars",
       .summary = "Replaces loads of known values and of copies, and erases stores that change nothing.",
       .run = OptCopyPropVars,
       .options = {{"values", 1, 1, "Whether loaded and stored values are followed, as well as copies."}},
       .preserves = kDominance},
      {.name = "opt_dead_write_vars",
       .summary = "Erases stores and copies that nothing can read.",
       .run = OptDeadWriteVars,
       .preserves = kDominance},
      {.name = "opt_load_store_vectorize",
       .summary = "Merges lowered loads, and stores, of neighbouring bytes.",
       .run = OptLoadStoreVectorize,
       .options = {{"max_bytes", 16, 32, "The widest access that is made."}},
       .preserves = kDominance},
  };
}

std::vector<Pass> WidthPasses() {
  return {
      {.name = "lower_alu_to_scalar",
       .summary = "Splits vector arithmetic into scalars.",
       .run = LowerAluToScalar,
       .establishes = {kScalarAlu},
       .preserves = kDominance},
      {.name = "lower_phis_to_scalar",
       .summary = "Splits vector phis into scalars.",
       .run = LowerPhisToScalar,
       .establishes = {kScalarPhis},
       .preserves = kDominance},
      {.name = "lower_load_const_to_scalar",
       .summary = "Splits vector constants and undefs into scalars.",
       .run = LowerLoadConstToScalar,
       .establishes = {kScalarConstants},
       .preserves = kDominance},
      {.name = "lower_double_packing",
       .summary = "Splits 64-bit phis, moves, selects, constants, shuffles, loads and stores into 32-bit halves.",
       .run = LowerDoublePacking,
       .needs = {kNoDerefs},
       .establishes = {kNoWideMoves},
       .preserves = kDominance},
      {.name = "lower_bool_to_int32",
       .summary = "Keeps Booleans as words of 0 or ~0, but right beside the ops that make or take one bit.",
       .run = LowerBoolToInt32,
       .needs = {kNoCalls, kNoInitializers, kNoCopies},
       .establishes = {kWordBooleans},
       .preserves = kDominance},
  };
}

std::vector<Pass> ValuePasses() {
  return {
      {.name = "opt_dce",
       .summary = "Erases instructions that nothing with an effect depends on.",
       .run = OptDce,
       .preserves = kDominance},
      {.name = "opt_copy_prop",
       .summary = "Makes uses of movs and vecs read the original values.",
       .run = OptCopyProp,
       .preserves = kDominance},
      {.name = "opt_cse",
       .summary = "Replaces an instruction with an equal one that dominates it.",
       .run = OptCse,
       .preserves = kDominance},
      {.name = "opt_constant_folding",
       .summary = "Computes the instructions whose sources are constant.",
       .run = OptConstantFolding,
       .options = {{"vecs", 1, 1, "Whether a vec of constants becomes a vector constant."}},
       .preserves = kDominance},
      {.name = "opt_undef",
       .summary = "Simplifies selects, stores and arithmetic that take an undefined value.",
       .run = OptUndef,
       .preserves = kDominance},
      {.name = "opt_remove_phis",
       .summary = "Replaces each phi that can only give one value.",
       .run = OptRemovePhis,
       .preserves = kDominance},
      {.name = "opt_idiv_const",
       .summary = "Turns integer division by a constant into a multiplication and shifts.",
       .run = OptIdivConst,
       .preserves = kDominance},
      {.name = "opt_algebraic",
       .summary = "Simplifies arithmetic by a table of rules.",
       .run = OptAlgebraic,
       .preserves = kDominance},
      {.name = "opt_peephole_ffma",
       .summary = "Fuses products into the sums that use them.",
       .run = OptPeepholeFfma,
       .preserves = kDominance},
  };
}

}  // namespace

std::span<const Pass> AllPasses() {
  static const std::vector<Pass> passes = [] {
    std::vector<Pass> all;
    for (const auto group : {FunctionPasses, VariablePasses, AccessPasses, WidthPasses, RegisterPasses, ValuePasses,
                             ControlFlowPasses, NumericPasses, MemoryPasses, TexturePasses, StatePasses})
      std::ranges::move(group(), std::back_inserter(all));
    std::ranges::sort(all, {}, &Pass::name);
    return all;
  }();
  return passes;
}

}  // namespace shrike::passes
