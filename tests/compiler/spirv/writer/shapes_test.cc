// Control flow, memory that must be rearranged, what a module declares, and what cannot be written.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "compiler/ir/text.h"
#include "compiler/spirv/writer/write.h"
#include "tests/compiler/spirv/writer/written.h"

namespace shrike::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Lanes = std::array<uint32_t, 4>;

// Four invocations, each with its number in %lane and its own word of a buffer at %out.
ir::Shader WithLanes(std::string_view body, std::string_view declarations = "", std::string_view info = "") {
  Result<ir::Shader> shader = ir::Parse(fmt::format(R"(shrike-ir 1
      shader stage=compute workgroup_size=(4, 1, 1) {}
      var @words: [u32] mode=storage
      {}
      entry function @main "main" () {{
        start:
        %0:32 = const 0
        %1:32 = const 1
        %2:32 = const 2
        %lane:32 = system_value value=local_invocation_index
        %low:1 = ult %lane, %2
        %words = deref_var %0 var=@words
        %out = deref_array %words, %lane
        {}
      }})",
                                                    info, declarations, body));
  if (!shader) throw std::runtime_error(shader.error().message);
  return *std::move(shader);
}

struct Example {
  std::string_view name;
  Lanes expected;
  std::string_view body;
  std::string_view declarations = {};
  std::string_view info = {};
};

constexpr auto kExamples = std::to_array<Example>({
    {"if with a phi", {1, 1, 2, 3}, R"(
        if %low {
          a:
        } else {
          b:
        }
        %r:32 = phi a: %1, b: %lane
        store_deref %out, %r)"},
    {"phis that swap, with a continue", {1, 2, 1, 2}, R"(
        loop {
          %i:32 = phi start: %0, skip: %next, end: %next
          %x:32 = phi start: %1, skip: %y, end: %y
          %y:32 = phi start: %2, skip: %x, end: %x
          %done:1 = uge %i, %lane
          if %done {
            break
          }
          %next:32 = iadd %i, %1
          %first:1 = ieq %i, %0
          if %first {
            skip:
            continue
          }
          end:
        }
        store_deref %out, %x)"},
    {"a loop that never repeats", {2, 2, 1, 1}, R"(
        loop {
          %x:32 = phi start: %1, end: %2
          if %low {
            a:
            break
          } else {
            b:
            break
          }
          end:
        }
        %r:32 = phi a: %2, b: %x
        store_deref %out, %r)"},
    {"returns from nested loops, and dead code", {1, 1, 9, 9}, R"(
        loop {
          loop {
            if %low {
              store_deref %out, %1
              return
            }
            return
          }
        }
        store_deref %out, %2)"},
    {"unreachable in an arm", {0, 1, 2, 3}, R"(
        %never:1 = ult %lane, %0
        if %never {
          a:
          unreachable
          %x:32 = iadd %lane, %1
        } else {
          b:
        }
        %r:32 = phi a: %x, b: %lane
        store_deref %out, %r)"},
    {"lanes meet after each if and iteration", {4, 4, 4, 4}, R"(
        loop {
          if %low {
            break
          }
          break
        }
        %r:32 = reduce %1 reduction=iadd cluster=64
        store_deref %out, %r)"},
    {"a call",
     {0, 2, 4, 6},
     R"(
        %local = deref_var _ var=@local
        call %local, %lane callee=@twice
        %r:32 = load_deref %local
        store_deref %out, %r)",
     R"(
        var @local: f32 mode=private
        function @twice "twice" (private f32, 32) {
          %to = deref_param
          %x:32 = load_param index=1
          %y:32 = iadd %x, %x
          store_deref %to, %y
        })"},
    {"bytes of constants and scratch",
     {0x0a00, 0x0b00, 0x0c00, 0x0d00},
     R"(
        %byte:8 = load %lane, _ mode=constant base=1
        store %0, _, %0 mode=scratch base=4
        store %1, _, %byte mode=scratch base=4
        %r:32 = load %2, _ mode=scratch base=2
        store_deref %out, %r)",
     "",
     R"(scratch_bytes=8 constant_data=x"000a0b0c0d")"},
    {"bytes of shared memory",
     {0x03020100, 0x03020100, 0x03020100, 0x03020100},
     R"(
        %byte:8 = u2u %lane
        store %lane, _, %byte mode=shared
        barrier scope=workgroup
        %r:32 = load %0, _ mode=shared
        store_deref %out, %r)",
     "",
     "shared_bytes=4"},
    {"a vector with gaps",
     {1, 9, 2, 9},
     R"(
        %first:1 = ieq %lane, %0
        if %first {
          %gaps = deref_var %0 var=@gaps
          %pair:32x2 = vec2 %1, %2
          store_deref %gaps, %pair
        })",
     "var @gaps: u32x2/8 mode=storage"},
    {"the address of a buffer", {1, 0, 3, 2}, R"(
        %address:64 = deref_address %out
        %up:64 = const 4
        %down:64 = const -4
        %parity:32 = iand %lane, %1
        %even:1 = ieq %parity, %0
        %step:64 = bcsel %even, %up, %down
        %other:64 = iadd %address, %step
        %there = deref_cast %other mode=global type=u32
        store_deref %there, %lane)"},
});

TEST(Writer, KeepsTheMeaningOfEachShape) {
  for (const Example& example : kExamples) {
    SCOPED_TRACE(example.name);
    Lanes words = {9, 9, 9, 9};
    const ByteSpan before = AsBytes(words);
    const Bytes after =
        RunWritten(WithLanes(example.body, example.declarations, example.info), {before.begin(), before.end()});
    std::memcpy(words.data(), after.data(), sizeof(words));
    EXPECT_EQ(words, example.expected);
  }
}

TEST(Writer, DeclaresOnlyWhatItNeeds) {
  const std::string plain = AssemblyOf(WithLanes("%q:32 = udiv %lane, %2\nstore_deref %out, %q"));
  EXPECT_THAT(plain, HasSubstr("Version: 1.0"));
  EXPECT_EQ(plain.find("OpCapability"), plain.rfind("OpCapability"));
  EXPECT_THAT(plain, Not(HasSubstr("OpSelect")));

  const std::string voting = AssemblyOf(WithLanes("if %low {\n%all:1 = vote_all %low\n}"));
  EXPECT_THAT(voting, HasSubstr("Version: 1.3"));
  EXPECT_THAT(voting, HasSubstr("MaximallyReconvergesKHR"));
  EXPECT_THAT(voting, Not(HasSubstr("SPV_KHR_storage_buffer_storage_class")));

  EXPECT_THAT(AssemblyOf(WithLanes("%x:32 = fmul %lane, %lane exact")), HasSubstr("NoContraction"));
  EXPECT_THAT(AssemblyOf(WithLanes("%x:32 = fmul_rtz %lane, %lane")), HasSubstr("RoundingModeRTZ 32"));
}

TEST(Writer, AsksForReconvergenceAfterABranchOfItsOwn) {
  constexpr std::string_view kVote = "%all:1 = vote_all %low\n";
  EXPECT_THAT(AssemblyOf(WithLanes(kVote)), Not(HasSubstr("MaximallyReconvergesKHR")));
  // An access through an address switches to the buffer that it lies in.
  const std::string assembly = AssemblyOf(WithLanes(fmt::format(R"(
      %others = deref_var %0 var=@others
      %other = deref_array %others, %lane
      %here:64 = deref_address %out
      %there:64 = deref_address %other
      %chosen:64 = bcsel %low, %here, %there
      %word = deref_cast %chosen type=u32 mode=global
      store_deref %word, %lane
      {})",
                                                                kVote),
                                                    "var @others: [u32] mode=storage binding=1"));
  EXPECT_THAT(assembly, HasSubstr("OpSwitch"));
  EXPECT_THAT(assembly, HasSubstr("MaximallyReconvergesKHR"));
}

TEST(Writer, RefusesAnAtomicOnABooleanButNotBesideIt) {
  const auto write = [](uint32_t offset) {
    constexpr std::string_view kText = R"(shrike-ir 1
        shader stage=miss
        type $0 = {{0: u32, 4: bool}}
        var @0: $0 mode=payload
        entry function @f0 "" () {{
          b0:
            %zero:32 = const 0
            %one:32 = const 1
            %old:32 = atomic %zero, _, %one, _ base={} mode=payload
        }})";
    return spirv::Write(Unwrap(ir::Parse(fmt::format(kText, offset))));
  };
  EXPECT_TRUE(write(0));
  const Result<SpirvProgram> refused = write(4);
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().kind, Error::Kind::kUnsupported);
  EXPECT_THAT(refused.error().message, HasSubstr("an atomic on a Boolean"));
}

TEST(Writer, NamesWhatItCannotWrite) {
  constexpr auto kRefusals = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"%a:64 = deref_address %out\n%b:32 = u2u %a", "the device address of a buffer"},
      {"%a:64 = u2f %lane\n%b:64 = fmul_rtz %a, %a", "fmul_rtz of doubles"},
      {"print %lane", "the id of a format"},
      {"%a:32 = buffer_size %lane", "one binding"},
      {"copy_deref %out, %out", "copy_deref"},
  });
  for (const auto& [body, cause] : kRefusals) {
    const Result<SpirvProgram> program = spirv::Write(WithLanes(body));
    ASSERT_FALSE(program) << body;
    EXPECT_EQ(program.error().kind, Error::Kind::kUnsupported);
    EXPECT_THAT(program.error().message, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace shrike::testing
