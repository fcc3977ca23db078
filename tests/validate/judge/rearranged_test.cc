// A driver's float that is only a little off is confirmed with NoContraction before it is a finding.
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>

#include "oracle/reference/reference.h"
#include "oracle/spirv/module.h"
#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"
#include "validate/judge/judge.h"

namespace shrike::validate {
namespace {

// The reference interpreter, with an error in the first word.
class SkewedEngine : public Engine {
 public:
  SkewedEngine(uint32_t ulps, bool despite_no_contraction) : ulps_(ulps), always_(despite_no_contraction) {}

  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    EXPECT_TRUE(ValidateSpirv(program.words));
    const oracle::SpirvModule module = oracle::SpirvModule::Parse(program).value();
    const bool strict = std::ranges::any_of(module.instructions(), [&](const oracle::Instruction& instruction) {
      return module.Decoration(instruction.result, spv::Decoration::NoContraction).has_value();
    });
    return std::make_unique<Loaded>(oracle::MakeReferenceEngine()->Load(program).value(),
                                    strict && !always_ ? 0 : ulps_);
  }

 private:
  class Loaded : public LoadedProgram {
   public:
    Loaded(std::unique_ptr<LoadedProgram> right, uint32_t ulps) : right_(std::move(right)), ulps_(ulps) {}

    std::optional<Fault> Run(const Case& launch, Contents& contents) override {
      std::optional<Fault> fault = right_->Run(launch, contents);
      StoreBits(contents[0], 0, 4, LoadBits(contents[0], 0, 4) + ulps_);
      return fault;
    }

   private:
    std::unique_ptr<LoadedProgram> right_;
    uint32_t ulps_;
  };

  uint32_t ulps_;
  bool always_;
};

bool IsBlamed(std::string_view value, SkewedEngine engine) {
  const std::string text =
      fmt::format("#version 450\nlayout(binding = 0) buffer B {{ float r, x; }};\nvoid main() {{ r = {}; }}", value);
  const SpirvProgram module = ListPrograms(CompileGlsl(text, Stage::kCompute, SpirvVersion::k15).value()).value()[0];
  Case launch;
  launch.descriptors.push_back({.memory = launch.AddMemory({0, 0, 0, 0, 0, 0, 0x40, 0x40}), .size = 8});
  Blame blame;
  Judge judge({.precision = oracle::Precision::kVulkan}, 0, blame);
  const auto run = [&] {
    judge.RunFirst(module, {&launch, 1}, 100);
    judge.RunOn(engine, module, "driver");
  };
  const std::optional<Finding> finding = blame.Catch(run);
  EXPECT_TRUE(!finding || finding->kind == FindingKind::kWrongResult);
  return finding.has_value();
}

TEST(Rearrangement, ExcusesOnlySmallErrorsThatNoContractionRemoves) {
  constexpr std::string_view kSum = "x * 0.1 + sqrt(x)";
  EXPECT_FALSE(IsBlamed(kSum, {100, false}));
  EXPECT_TRUE(IsBlamed(kSum, {100, true}));
  EXPECT_TRUE(IsBlamed(kSum, {100'000, false}));
  EXPECT_TRUE(IsBlamed("x", {1, false}));
}

}  // namespace
}  // namespace shrike::validate
