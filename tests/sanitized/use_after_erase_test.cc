#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/planted.h"
#include "validate/isolate/service.h"
#include "validate/pipeline/check.h"

namespace shrike::validate {
namespace {

bool UseAfterErase(passes::PassContext& context) {
  const ir::InstrId store = shrike::testing::FindInstr(context.shader, ir::Op::kStoreDeref);
  context.shader.Erase(store);
  return context.shader[store].num_srcs > 0;
}

TEST(PlantedFaultTest, UseAfterErase) {
  const passes::Pass pass = {.name = "planted", .run = UseAfterErase};
  const Answer<Report> answer = CallApart([&] { return Check(shrike::testing::JobWith(&pass)); });
  ASSERT_FALSE(answer) << "the check ended normally: " << answer->message;
  const Finding& finding = answer.error().finding;
  EXPECT_EQ(finding.kind, FindingKind::kCrash);
  EXPECT_EQ(finding.step, "planted");
  EXPECT_THAT(finding.cause, ::testing::StartsWith("use-after-poison"));
}

}  // namespace
}  // namespace shrike::validate
