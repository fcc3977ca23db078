#include "tests/benchmarks/large_modules.h"

#include <fmt/format.h>

#include <array>
#include <string_view>
#include <vector>

namespace shrike::bench {
namespace {

constexpr uint32_t kConstants = 64;

constexpr std::string_view kDeclarations = R"(; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 32 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %row ArrayStride 4
OpDecorate %rows ArrayStride 128
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %in DescriptorSet 0
OpDecorate %in Binding 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%lanes = OpConstant %uint 32
%length = OpConstant %uint 64
%row = OpTypeArray %uint %lanes
%rows = OpTypeArray %row %length
%block = OpTypeStruct %rows
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%to_input = OpTypePointer Input %uint
%to_local = OpTypePointer Function %uint
%index = OpVariable %to_input Input
%in = OpVariable %to_block StorageBuffer
%out = OpVariable %to_block StorageBuffer
)";

// The body of `main`. Values are their names in assembly.
class Body {
 public:
  Body() : lane_(Value("OpLoad %uint %index")) {}

  uint32_t size() const { return size_; }
  static std::string Constant(uint32_t number) { return fmt::format("%c{}", number % kConstants); }
  std::string NewName() { return fmt::format("%{}", ++names_); }

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    code_ += fmt::vformat(format.str, fmt::make_format_args(args...)) + '\n';
    ++size_;
  }

  template <typename... Args>
  std::string Value(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = NewName();
    Line("{} = {}", name, fmt::vformat(format.str, fmt::make_format_args(args...)));
    return name;
  }

  std::string Variable() {
    std::string name = NewName();
    variables_ += name + " = OpVariable %to_local Function\n";
    ++size_;
    return name;
  }

  std::string Mix(const std::string& a, const std::string& b) {
    constexpr std::array<std::string_view, 3> kOps = {"OpIAdd", "OpBitwiseXor", "OpISub"};
    return Value("{} %uint {} {}", kOps[mixes_++ % kOps.size()], a, b);
  }
  std::string Scale(const std::string& a) { return Value("OpIMul %uint {} {}", a, Constant(mixes_ | 3)); }
  std::string Load(const std::string& pointer) { return Value("OpLoad %uint {}", pointer); }
  std::string Input() { return Load(Word("%in", inputs_++)); }
  void Output(const std::string& value) { Line("OpStore {} {}", Word("%out", outputs_++), value); }

  std::string Finish() const {
    std::string text(kDeclarations);
    for (uint32_t number = 0; number < kConstants; ++number)
      text += fmt::format("%c{0} = OpConstant %uint {0}\n", number);
    return text + "%main = OpFunction %void None %signature\n%entry = OpLabel\n" + variables_ + code_ +
           "OpReturn\nOpFunctionEnd\n";
  }

 private:
  std::string Word(std::string_view buffer, uint32_t row) {
    return Value("OpAccessChain %to_word {} %c0 {} {}", buffer, Constant(row), lane_);
  }

  std::string variables_;
  std::string code_;
  uint32_t size_ = 0;
  uint32_t names_ = 0;
  uint32_t mixes_ = 0;
  uint32_t inputs_ = 0;
  uint32_t outputs_ = 0;
  std::string lane_;
};

// One block of arithmetic, with a load and a store in every 25 instructions or so.
std::string StraightLine(uint32_t instructions) {
  Body body;
  std::vector<std::string> values = {body.Input(), body.Input(), body.Input()};
  while (body.size() < instructions) {
    values.push_back(body.Mix(values.back(), body.Input()));
    for (int step = 0; step < 10; ++step) values.push_back(body.Mix(body.Scale(values.back()), values.end()[-3]));
    body.Output(values.back());
  }
  return body.Finish();
}

// Divergent ifs, one after another, that update a variable. Every other one stores to a buffer too.
std::string ManyBranches(uint32_t instructions) {
  Body body;
  const std::string state = body.Variable();
  const std::string salt = body.Input();
  body.Line("OpStore {} {}", state, body.Input());
  for (uint32_t count = 0; body.size() < instructions; ++count) {
    const std::string old = body.Load(state);
    const std::string bits = body.Value("OpBitwiseAnd %uint {} {}", old, Body::Constant(count | 4));
    const std::string condition = body.Value("OpINotEqual %bool {} %c0", bits);
    const std::array labels = {body.NewName(), body.NewName(), body.NewName()};
    body.Line("OpSelectionMerge {} None", labels[2]);
    body.Line("OpBranchConditional {} {} {}", condition, labels[0], labels[1]);
    body.Line("{} = OpLabel", labels[0]);
    body.Line("OpStore {} {}", state, body.Mix(body.Scale(old), salt));
    if (count % 2 == 0) body.Output(old);
    body.Line("OpBranch {}", labels[2]);
    body.Line("{} = OpLabel", labels[1]);
    body.Line("OpStore {} {}", state, body.Mix(old, Body::Constant(count | 5)));
    body.Line("OpBranch {}", labels[2]);
    body.Line("{} = OpLabel", labels[2]);
  }
  body.Output(body.Load(state));
  return body.Finish();
}

// A variable for every six instructions, each read by two later ones.
std::string ManyVariables(uint32_t instructions) {
  constexpr int kReach = 16;
  Body body;
  std::vector<std::string> variables;
  while (body.size() < instructions) {
    const std::string value = variables.size() < kReach ? body.Input()
                                                        : body.Mix(body.Scale(body.Load(variables.back())),
                                                                   body.Load(variables.end()[-kReach]));
    body.Line("OpStore {} {}", variables.emplace_back(body.Variable()), value);
  }
  body.Output(body.Load(variables.back()));
  return body.Finish();
}

constexpr auto kLargeModules =
    std::to_array<LargeModule>({{"straight", StraightLine}, {"branches", ManyBranches}, {"variables", ManyVariables}});

}  // namespace

std::span<const LargeModule> LargeModules() { return kLargeModules; }

}  // namespace shrike::bench
