// Modules that no validator has seen: each gives an error with its place and cause, or valid IR.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/spirv/translate.h"
#include "runtime/base/random.h"
#include "tests/compiler/spirv/modules.h"
#include "validate/ir/validator.h"

namespace shrike::testing {
namespace {

using ::testing::ContainsRegex;
using enum Error::Kind;

void ExpectError(const SpirvProgram& program, Error::Kind kind, std::string_view pattern) {
  const Result<ir::Shader> shader = spirv::Translate(program);
  ASSERT_FALSE(shader) << pattern;
  EXPECT_THAT(shader.error().message, ContainsRegex(fmt::format("^word [0-9]+.*{}", pattern)));
  EXPECT_EQ(shader.error().kind, kind) << pattern;
}

// `pattern` once for each number below `count`, which it names as {0}, with the next one as {1}.
std::string Repeat(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1) + "\n";
  return text;
}

TEST(Errors, BrokenContainers) {
  const auto edited = [](size_t position, uint32_t word) {
    SpirvProgram program = Assemble({});
    program.words[position] = word;
    return program;
  };
  ExpectError({}, kInvalid, "ends inside its header");
  ExpectError(edited(0, 0), kInvalid, "magic number");
  ExpectError(edited(1, 0x10700), kUnsupported, "version 1.7");
  ExpectError(edited(3, 2), kInvalid, "outside the id bound");
  ExpectError(edited(3, UINT32_MAX), kUnsupported, "id bound .* above the limit");
  ExpectError(edited(5, 17), kInvalid, " \\(OpCapability\\): the word count 0");

  SpirvProgram program = Assemble({});
  program.stage = Stage::kVertex;
  ExpectError(program, kInvalid, "no vertex entry point is named \"main\"");
  program.words.pop_back();
  ExpectError(program, kInvalid, "ends inside a function");
}

TEST(Errors, InvalidInstructions) {
  const std::pair<std::string_view, std::string_view> rows[] = {
      {"%x = OpIAdd %uint %x %1", "OpIAdd.* defined before this use"},
      {"%x = OpIAdd %uint %uint %1", "a type, not a value"},
      {"%x = OpFAdd %float %1 %1", "is not a float"},
      {"%x = OpIAdd %ulong %1 %1", "1 x 32 bits cannot have the type"},
      {"%x = OpUConvert %ulong %1\n %y = OpIAdd %ulong %1 %x", "an operand of iadd cannot have 1 x 32 bits"},
      {"%x = OpCompositeExtract %uint %lane 0", "has no part 0"},
      {"%x = OpBitcast %ulong %1", "cannot be seen as"},
      {"%x = OpAccessChain %word %data %lane %0", "not an integer constant"},
      {"%x = OpLoad %buffer %data", "runtime array cannot be loaded"},
      {"%x = OpVariable %local Function\n %y = OpSelect %local %true %x %x", "Function cannot be chosen at run time"},
      {"%x = OpVariable %local Function\n %y = OpAtomicIIncrement %uint %x %1 %0", "function memory has no atomics"},
      {"%x = OpFunctionCall %void %main", "recursion"},
      {"%x = OpFunctionCall %void %main %1", "takes 0 arguments"},
      {"%x = OpImageQueryLevels %uint %1", "not the kind of image"},
      {"OpStore %slot %true", "OpStore.* does not match"},
      {"OpEmitVertex", "not allowed in a compute shader"},
      {"%x = OpLabel", "no terminator"},
      {"OpBranch %1\n %x = OpLabel", "not a block of this function"},
      {"OpBranch %x\n %x = OpLabel\n OpBranch %x\n %y = OpLabel", "not structured"},
      {"OpSwitch %lane %x\n %x = OpLabel", "no selection merge"},
      {R"(OpSelectionMerge %merge None
          OpSwitch %lane %a 1 %b
          %a = OpLabel
          OpBranch %b
          %b = OpLabel
          OpBranch %a
          %merge = OpLabel)",
       "in a circle"},
      {R"(OpSelectionMerge %merge None
          OpBranchConditional %true %then %merge
          %then = OpLabel
          %x = OpIAdd %uint %lane %1
          OpBranch %merge
          %merge = OpLabel
          OpStore %slot %x)",
       "OpStore.* does not dominate"},
  };
  for (const auto& [code, pattern] : rows) {
    ExpectError(Assemble({.body = fmt::format("{}\n OpReturn", code)}), kInvalid, pattern);
  }
}

TEST(Errors, NamesWhatIsUnsupported) {
  ExpectError(Assemble({.capabilities = "OpCapability TensorsARM"}), kUnsupported, "capability TensorsARM");
  ExpectError(Assemble({.capabilities = "%cl = OpExtInstImport \"OpenCL.std\""}), kUnsupported, "OpenCL.std");
}

TEST(Errors, Limits) {
  ExpectError(Assemble({.lanes = 1025}), kUnsupported, "1024 invocations");
  ExpectError(Assemble({.declarations = "%t0 = OpTypeStruct\n" + Repeat(70, "%t{1} = OpTypeStruct %t{0}")}),
              kUnsupported, "type is nested deeper");

  const std::string nested = Repeat(300,
                                    "OpSelectionMerge %m{0} None\n OpBranchConditional %true %b{0} %m{0}\n"
                                    "%m{0} = OpLabel\n OpReturn\n %b{0} = OpLabel");
  ExpectError(Assemble({.body = nested + "OpReturn"}), kUnsupported, "control flow is nested deeper");

  const std::string chain = Repeat(300,
                                   "%f{0} = OpFunction %void None %procedure\n %l{0} = OpLabel\n"
                                   "%c{0} = OpFunctionCall %void %f{1}\n OpReturn\n OpFunctionEnd") +
                            "%f300 = OpFunction %void None %procedure\n %l = OpLabel\n OpReturn\n OpFunctionEnd";
  ExpectError(Assemble({.body = "%c = OpFunctionCall %void %f0\n OpReturn", .functions = chain}), kUnsupported,
              "calls are nested deeper");

  const std::string huge =
      "%t0 = OpTypeStruct\n" + Repeat(40, "%t{1} = OpTypeArray %t{0} %9") + "%null = OpConstantNull %t40";
  ExpectError(Assemble({.body = "%x = OpSelect %t40 %true %null %null\n OpReturn", .declarations = huge}), kUnsupported,
              "limit of [0-9]+ steps");
}

TEST(Errors, DamagedModulesGiveAnErrorOrValidIr) {
  const SpirvProgram original = Compile(R"(#version 450
      layout(binding = 0) uniform sampler2DArray layers[2];
      layout(binding = 1, row_major) buffer Data { mat3x2 matrix; uint counts[]; };
      layout(location = 0) in Block { vec3 position; flat int which; };
      layout(location = 0) out vec4 color;
      vec2 Bend(inout vec3 p) { p = normalize(p); return atan(matrix * p); }
      void main() {
        vec3 p = position;
        for (int i = 0; i < counts.length() && p.x > 0; ++i) {
          switch (which + i) {
            case 0: if (p.y < 0) continue;
            case 1: color = textureOffset(layers[which], p, ivec2(1)); break;
            default: if (atomicAdd(counts[i], 1) > 2) discard;
          }
          color.zx += dFdx(Bend(p));
        }
      })",
                                        Stage::kFragment);
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    SpirvProgram program = original;
    uint32_t& word = program.words[random.Below(program.words.size())];
    word = random.OneIn(2) ? random.Below(original.words[3]) : word + random.Between(-3, 3);
    const Result<ir::Shader> shader = spirv::Translate(program);
    if (!shader) continue;
    ++accepted;
    const auto errors = validate::ValidateIr(*shader);
    ASSERT_FALSE(errors) << "round " << round << ": " << errors->listing;
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace shrike::testing
