// The standard pipeline.
#include <fmt/format.h>

#include <string_view>

#include "compiler/passes/pass.h"

namespace shrike::passes {
namespace {

// Leaves one function, in which every access is a load or a store.
constexpr std::string_view kPrepare =
    "lower_variable_initializers lower_returns inline_functions opt_copy_prop_vars:values=0 lower_var_copies "
    "lower_global_vars_to_local lower_vars_to_ssa remove_dead_variables";

// One round, which shrinks the shader first. Vecs are not folded, so that scalar code stays scalar.
constexpr std::string_view kTidy =
    "opt_copy_prop opt_constant_folding:vecs=0 opt_cse opt_remove_phis opt_dce opt_algebraic opt_dead_cf "
    "opt_trivial_loops opt_peephole_select";

// These run once, since they change much and seldom enable each other again.
constexpr std::string_view kReshape = "opt_if opt_loop_unroll opt_constant_folding:vecs=0";

// For what is still in memory once it is known which indices stay dynamic.
constexpr std::string_view kMemory =
    "split_struct_vars opt_large_constants opt_copy_prop_vars opt_dead_write_vars lower_indirect_derefs "
    "lower_vars_to_ssa remove_dead_variables";

// Repeats until nothing changes.
constexpr std::string_view kLoop =
    "opt_copy_prop opt_constant_folding:vecs=0 opt_idiv_const opt_cse opt_remove_phis opt_dce opt_algebraic opt_undef "
    "opt_dead_cf opt_trivial_loops opt_peephole_select lower_vars_to_ssa remove_dead_variables";

}  // namespace

void Simplify(const ir::Shader& shader, const ApplyStep& apply) { ApplyUntilStable(kLoop, shader, apply); }

void Optimize(const ir::Shader& shader, const ApplyStep& apply) {
  for (const std::string_view steps : {kPrepare, kTidy, kReshape, kMemory}) ApplySteps(steps, shader, apply);
  ApplyUntilStable(fmt::format("{} opt_peephole_ffma", kLoop), shader, apply);
}

}  // namespace shrike::passes
