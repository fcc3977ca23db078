// Holds the divergence analysis to real execution: reading what it calls uniform from the first lane changes nothing.
#include "compiler/analysis/divergence.h"

#include <gtest/gtest.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/pass.h"
#include "runtime/base/file.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::passes {
namespace {

// With the option set, it wrongly takes a uniform value to be uniform after its loop too.
bool ReadUniformsFromFirstLane(PassContext& context) {
  ir::Shader& shader = context.shader;
  const analysis::Divergence& divergence = context.analyses.divergence();
  for (const ir::InstrId user : AllInstrsAndConditions(shader)) {
    if (shader[user].kind() != ir::OpKind::kAlu && shader[user].op != ir::Op::kCondition) continue;
    for (uint32_t i = 0; i < shader[user].num_srcs; ++i) {
      const ir::SrcId use = shader[user].src_id(i);
      const ir::Value value = shader[use].value;
      if (context.options[0] != 0 ? divergence.divergent(value) : divergence.divergent(use)) continue;
      shader.SetValue(
          use, ir::Builder(shader, BeforeUse(shader, use)).Emit(ir::Op::kReadFirst, shader.shape(value), {value}));
    }
  }
  return true;
}

std::string_view VerdictOfTrusting(const std::string& path, uint32_t too_far) {
  const Pass trust{.name = "trust", .run = ReadUniformsFromFirstLane, .options = {{"too_far", 0, 1, ""}}};
  validate::Job job = validate::LoadJobs(path, ReadFile(path).value()).value().at(0);
  job.subjects = {validate::PassesUse(
      {"inline_functions", "lower_global_vars_to_local", "lower_vars_to_ssa", FormatStep({&trust, {too_far}})})};
  job.outside_pass = &trust;
  return VerdictName(validate::Check(job).verdict);
}

TEST(DivergenceTest, WhatItCallsUniformIsUniformWhenRun) {
  for (const std::string name :
       {"scripts/flow_002.amber", "scripts/flow_021.amber", "shaders/control_counted_loops.comp",
        "shaders/control_loops.comp", "shaders/subgroup_reconvergence.comp"}) {
    EXPECT_EQ(VerdictOfTrusting("corpus/" + name, 0), "pass") << name;
  }
}

TEST(DivergenceTest, RunningCatchesAWrongClaim) {
  const std::string path = "tests/compiler/passes/control_flow/loop_closed.sir";
  EXPECT_EQ(VerdictOfTrusting(path, 0), "pass");
  EXPECT_EQ(VerdictOfTrusting(path, 1), "finding");
}

}  // namespace
}  // namespace shrike::passes
