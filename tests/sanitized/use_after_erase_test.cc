#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/planted.h"
#include "validate/isolate/isolate.h"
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
  const auto check = [&](size_t, const StageListener& listener) {
    return Check(shrike::testing::JobWith(&pass), {.listener = listener}).message;
  };
  Finding finding;
  RunIsolated(1, {}, check, [&](size_t, const std::expected<std::string, Finding>& result) {
    ASSERT_FALSE(result) << "the check ended normally: " << *result;
    finding = result.error();
  });
  EXPECT_EQ(finding.kind, FindingKind::kCrash);
  EXPECT_EQ(finding.pass, "planted");
  EXPECT_THAT(finding.check, ::testing::StartsWith("use-after-poison"));
}

}  // namespace
}  // namespace shrike::validate
