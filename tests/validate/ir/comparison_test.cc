// Each small edit must show, both in a snapshot and as a difference.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "compiler/ir/clone.h"
#include "compiler/ir/walk.h"
#include "tests/support/ir_text.h"
#include "validate/ir/difference.h"
#include "validate/ir/untouched.h"

namespace shrike::validate {
namespace {

using ir::Op;
using ir::Shader;

Shader Original() {
  return shrike::testing::ParseMain(R"(
    %c:1 = const true
    %d:1 = undef
    %v:32x2 = const 1, 2
    if %c {
      yes:
      %a:32 = iadd %v.x, %v.y
    } else {
      no:
      %b:32 = isub %v.x, %v.y
    }
    %r:32 = phi yes: %a, no: %b
    %p = deref_var var=@first
    store_deref %p, %r)",
                                    "var @first: u32\nvar @second: u32");
}

ir::InstrId FirstWith(const Shader& shader, Op op) {
  const std::vector<ir::InstrId> instrs = AllInstrsAndConditions(shader);
  return *std::ranges::find(instrs, op, [&](ir::InstrId instr) { return shader[instr].op; });
}

ir::Src& SrcOf(Shader& shader, Op op, uint32_t position) {
  return shader[shader[FirstWith(shader, op)].src_id(position)];
}

const std::vector<std::function<void(Shader&)>> kEdits = {
    [](Shader& shader) { shader.info.name = "other"; },
    [](Shader& shader) { shader[shader.entry].name = "other"; },
    [](Shader& shader) { shader[shader.variables.ids()[1]].binding = 1; },
    [](Shader& shader) { shader.variables.Erase(shader.variables.ids()[1]); },
    [](Shader& shader) { shader[FirstWith(shader, Op::kIadd)].op = Op::kImul; },
    [](Shader& shader) { shader[FirstWith(shader, Op::kIadd)].attrs.relaxed = true; },
    [](Shader& shader) { shader[shader.operand(FirstWith(shader, Op::kIadd), 0)].constant[1] = 3; },
    [](Shader& shader) { shader[FirstWith(shader, Op::kDerefVar)].attrs.var = shader.variables.ids()[1]; },
    [](Shader& shader) { shader.Erase(FirstWith(shader, Op::kStoreDeref)); },
    [](Shader& shader) { SrcOf(shader, Op::kIsub, 1).swizzle[0] = 0; },
    [](Shader& shader) { SrcOf(shader, Op::kCondition, 0).value = FirstWith(shader, Op::kUndef); },
    [](Shader& shader) { SrcOf(shader, Op::kPhi, 0).value = FirstWith(shader, Op::kIsub); },
    [](Shader& shader) { std::swap(SrcOf(shader, Op::kPhi, 0).predecessor, SrcOf(shader, Op::kPhi, 1).predecessor); },
    [](Shader& shader) { SwapArms(shader, Constructs(shader, shader[shader.entry].body)[0]); },
};

TEST(ComparisonTest, ASnapshotSeesEveryEdit) {
  for (size_t index = 0; index < kEdits.size(); ++index) {
    Shader shader = Original();
    const Snapshot snapshot(shader);
    EXPECT_TRUE(snapshot.IsUntouched(shader));
    kEdits[index](shader);
    EXPECT_FALSE(snapshot.IsUntouched(shader)) << index;
  }
}

TEST(ComparisonTest, ADifferenceSeesEveryEditButNoHandle) {
  for (size_t index = 0; index < kEdits.size(); ++index) {
    Shader shader = Original();
    Sweep(shader);
    EXPECT_EQ(FindDifference(Original(), shader), std::nullopt);
    kEdits[index](shader);
    EXPECT_NE(FindDifference(Original(), shader), std::nullopt) << index;
  }
}

}  // namespace
}  // namespace shrike::validate
