// On lavapipe.
#include "validate/subjects/vulkan/driver.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

#include "oracle/inputs/make_case.h"
#include "oracle/inputs/reflect.h"
#include "oracle/reference/reference.h"
#include "runtime/amber/run.h"
#include "runtime/base/file.h"
#include "runtime/source/glsl.h"

namespace shrike::validate {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

SpirvProgram Glsl(const std::string& text, Stage stage = Stage::kCompute) {
  return {.words = CompileGlsl("#version 450\n" + text, stage).value(), .entry_point = "main", .stage = stage};
}

Case CaseFor(const SpirvProgram& program) {
  return oracle::MakeCase(oracle::Reflect(program).value(), 1, oracle::InputStyle::kSmall).value();
}

class DriverTest : public testing::Test {
 protected:
  void Start(double seconds = 60) { driver_ = Driver::Start({.seconds = seconds}).value(); }
  void SetUp() override { Start(); }
  Driver& driver() { return *driver_; }

  // The fault, or how the results of `run` leave the envelope of `program`. Empty if they stay in it.
  std::string Judge(const SpirvProgram& program, const SpirvProgram& run) {
    Case launch = CaseFor(program);
    launch.subgroup_size = driver().info().subgroup_size;
    const oracle::FirstRun first =
        oracle::ReferenceProgram::Load(program).value().Run(launch, {.precision = oracle::Precision::kVulkan});
    EXPECT_GT(first.envelope.compared(), 0);
    Contents contents = launch.contents;
    if (const auto fault = driver().Load(run).value()->Run(launch, contents)) return fault->check + fault->message;
    const std::optional<oracle::Mismatch> mismatch = first.envelope.Check(launch, contents);
    return mismatch ? mismatch->Describe() : "";
  }

  // A launch that would take days.
  Fault Spin() {
    const SpirvProgram program = Glsl(R"(layout(local_size_x = 64) in; layout(binding = 0) buffer B { uint word; };
      void main() { for (uint i = 0; i < 50000; ++i) atomicAdd(word, word * i); })");
    Case launch = CaseFor(program);
    launch.workgroups = {1024, 1024, 1};
    return driver().Dispatch(program, launch).value().value();
  }

  void ExpectToWork() {
    const SpirvProgram program = Glsl("layout(binding = 0) buffer B { uint word; }; void main() { word = 7; }");
    EXPECT_EQ(Judge(program, program), "");
  }

 private:
  std::unique_ptr<Driver> driver_;
};

TEST_F(DriverTest, ScriptsMeetTheirExpectations) {
  size_t count = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator("corpus/scripts")) {
    // They take long to compile, and use nothing of the engine that the others do not.
    if (path.filename().string().starts_with("flow_")) continue;
    const amber::Script script = amber::ParseScript(DecodeText(ReadFile(path).value())).value();
    const Result<amber::Outcome> outcome = RunScript(script, driver());
    constexpr std::array kBeyondTheDevice = {"compute_cooperative", "compute_half_atomics", "compute_rare_features",
                                             "compute_untyped", "draw_barycentrics"};
    if (std::ranges::count(kBeyondTheDevice, path.stem()) != 0) {
      ASSERT_FALSE(outcome) << path;
      EXPECT_THAT(outcome.error().message, ::testing::HasSubstr("the device lacks"));
      continue;
    }
    ASSERT_TRUE(outcome) << path << outcome.error().message;
    EXPECT_THAT(outcome->failures, IsEmpty()) << path;
    ++count;
  }
  EXPECT_GE(count, 10);
}

TEST_F(DriverTest, CasesOfEachStageLieInTheEnvelopeAndAChangedShaderDoesNot) {
  const std::pair<Stage, std::string> shaders[] = {
      {Stage::kCompute, R"(#extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 16) in; layout(push_constant) uniform P { uint pushed; };
        layout(binding = 0) buffer B { uint words[]; }; layout(set = 1, binding = 2) uniform usampler2D images[2];
        void main() { uint i = gl_GlobalInvocationID.x;
          words[i] = subgroupInclusiveAdd(words[i]) + pushed + textureLod(images[1], vec2(0.3), 1).x + 1000; })"},
      {Stage::kVertex, R"(layout(location = 0) in ivec2 a; layout(location = 1) in dvec3 wide;
        layout(location = 0) out Block { ivec2 b[2]; dvec3 c; };
        void main() { gl_Position = vec4(gl_InstanceIndex & 7); b[1] = a + 1000; c = wide; })"},
      {Stage::kFragment, R"(layout(location = 0) in vec2 at; layout(location = 0) out vec4 color;
        void main() { color = vec4(dFdxFine(at.x), dFdyFine(at.y), gl_HelperInvocation, 1000);
          gl_FragDepth = at.x; if (int(gl_FragCoord.x) % 2 == 0) discard; })"},
  };
  for (const auto& [stage, text] : shaders) {
    const SpirvProgram program = Glsl(text, stage);
    EXPECT_EQ(Judge(program, program), "") << text;
    const std::string changed = std::string(text).replace(text.find("1000"), 1, "2");
    EXPECT_THAT(Judge(program, Glsl(changed, stage)), HasSubstr("expected")) << text;
  }
}

TEST_F(DriverTest, AScriptMayRequireTheDevicesSubgroupSizeAndNoOther) {
  std::string text = DecodeText(ReadFile("corpus/scripts/compute_subgroups.amber").value());
  const size_t size = text.find("MAX");
  const uint32_t own = driver().subgroup_size();
  const amber::Script fits = amber::ParseScript(std::string(text).replace(size, 3, std::to_string(own)), own).value();
  EXPECT_THAT(RunScript(fits, driver()).value().failures, IsEmpty());
  const amber::Script wider = amber::ParseScript(text.replace(size, 3, "32")).value();
  EXPECT_THAT(RunScript(wider, driver()).error().message, HasSubstr("subgroups of 32"));
}

TEST_F(DriverTest, AHangIsAFault) {
  Start(2);
  const int worker = driver().worker_id();
  const Fault fault = Spin();
  EXPECT_EQ(fault.kind, Fault::Kind::kHang);
  EXPECT_EQ(fault.check, "timeout");
  EXPECT_NE(kill(worker, 0), 0);
  ExpectToWork();
}

TEST_F(DriverTest, AWorkerThatIsKilledInALaunchIsAFault) {
  const rlimit one_second = {1, 1};
  ASSERT_EQ(prlimit(driver().worker_id(), RLIMIT_CPU, &one_second, nullptr), 0);
  const Fault fault = Spin();
  EXPECT_EQ(fault.kind, Fault::Kind::kIllegal);
  EXPECT_THAT(fault.check, StartsWith("crash: "));
  ExpectToWork();
}

TEST_F(DriverTest, AWorkerThatIsKilledBetweenLaunchesIsNone) {
  ASSERT_EQ(kill(driver().worker_id(), SIGKILL), 0);
  siginfo_t ended;
  ASSERT_EQ(waitid(P_PID, driver().worker_id(), &ended, WEXITED | WNOWAIT), 0);
  ExpectToWork();
}

TEST_F(DriverTest, NamesWhatTheDeviceLacks) {
  const std::string buffer = "layout(binding = 0) buffer B { float x; };\n";
  const std::pair<std::string, std::string> shaders[] = {
      {"#extension GL_EXT_spirv_intrinsics : require\n"
       "spirv_execution_mode(extensions = [\"SPV_KHR_float_controls\"], capabilities = [4464], 4459, 32);\n"
       "void main() {}",
       "the device lacks the capability DenormPreserve"},
      {"shared vec3 a[2500]; void main() { a[0] = vec3(0); }", "maxComputeSharedMemorySize"},
      {"layout(set = 40, binding = 0) buffer B { float x; }; void main() { x = 1; }", "maxBoundDescriptorSets"},
      {"#extension GL_KHR_shader_subgroup_basic : require\n" + buffer + "void main() { x = gl_SubgroupSize; }",
       "subgroups of 32"},
      {buffer + "layout(binding = 0) uniform U { float y; }; void main() { x = y; }", "need different descriptors"},
      {buffer + R"(layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s;
        float Read(sampler p) { return textureLod(sampler2DShadow(t, p), vec3(0), 0); }
        void main() { x = Read(s) + textureLod(sampler2D(t, s), vec2(0), 0).x; })",
       "set 0 binding 2 is used both with and without a depth reference"},
  };
  for (const auto& [text, cause] : shaders) {
    const SpirvProgram program = Glsl(text);
    Case launch = CaseFor(program);
    const Result<std::optional<Fault>> supported = driver().Dispatch(program, launch);
    ASSERT_FALSE(supported) << text;
    EXPECT_EQ(supported.error().kind, Error::Kind::kUnsupported);
    EXPECT_THAT(supported.error().message, HasSubstr(cause));
  }
  EXPECT_EQ(driver().Load(Glsl(shaders[0].first)).error().message, shaders[0].second);
}

TEST_F(DriverTest, ChoosesADeviceByName) {
  EXPECT_THAT(driver().info().version, HasSubstr("Mesa"));
  EXPECT_THAT(Driver::Start({.device = "LLVMpipe"}).value()->info().device, StartsWith("llvmpipe"));
  EXPECT_THAT(Driver::Start({.device = "abacus"}).error().message, HasSubstr(driver().info().device));
}

}  // namespace
}  // namespace shrike::validate
