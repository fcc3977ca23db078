// One row for each pass. A row is all it takes to reach the command line, the gate and the fuzzer.
#include <algorithm>

#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/functions/functions.h"
#include "compiler/passes/io/io.h"
#include "compiler/passes/memory/memory.h"
#include "compiler/passes/numeric/numeric.h"
#include "compiler/passes/pass.h"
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
      {.name = "lower_samplers",
       .summary = "Turns loads of image and sampler variables into descriptor handles.",
       .run = LowerSamplers,
       .needs = {kNoCalls, kNoCopies},
       .establishes = {kNoImageDerefs},
       .preserves = kDominance},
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
  };
}

std::vector<Pass> ValuePasses() {
  return {
      {.name = "opt_dce",
       .summary = "Erases instructions that nothing with an effect depends on.",
       .run = OptDce,
       .preserves = kDominance},
  };
}

}  // namespace

std::span<const Pass> AllPasses() {
  static const std::vector<Pass> passes = [] {
    std::vector<Pass> all;
    for (const auto group : {FunctionPasses, VariablePasses, AccessPasses, WidthPasses, ValuePasses, NumericPasses})
      std::ranges::move(group(), std::back_inserter(all));
    std::ranges::sort(all, {}, &Pass::name);
    return all;
  }();
  return passes;
}

}  // namespace shrike::passes
