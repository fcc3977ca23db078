// Every program runs on both interpreters, and the concrete result must lie within the tracked run's envelope.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "compiler/ir/walk.h"
#include "oracle/inputs/make_case.h"
#include "oracle/ir/reflect.h"
#include "oracle/ir/run.h"
#include "oracle/ir/track.h"
#include "tests/support/ir_text.h"

namespace shrike::oracle {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

// Stands for a word with an undefined byte.
constexpr int64_t kOpen = -1;

struct Outcome {
  Case launch;
  IrRun run;
  FirstRun tracked;

  std::vector<int64_t> Words(MemoryId memory, uint32_t offset, uint32_t count, uint32_t stride = 4) const {
    std::vector<int64_t> words;
    for (; words.size() < count; offset += stride) {
      words.push_back(LoadBits(run.undefined[memory], offset, 4) != 0
                          ? kOpen
                          : static_cast<int64_t>(LoadBits(run.contents[memory], offset, 4)));
    }
    return words;
  }
  std::vector<int64_t> Results() const { return Words(0, 0, 4); }
};

Outcome Launch(const ir::Shader& shader, const Case& launch, const IrRunOptions& options = {.garbage_seed = 7}) {
  EXPECT_TRUE(testing::IsValid(shader));
  Outcome outcome = {launch, RunIr(shader, launch, options), TrackIr(shader, launch, {.fuel = options.fuel})};
  const std::optional<Mismatch> mismatch = outcome.tracked.envelope.Check(launch, outcome.run.contents);
  EXPECT_FALSE(mismatch) << mismatch->Describe();
  EXPECT_FALSE(CompareExactly(launch, outcome.run, outcome.tracked.nominal));
  return outcome;
}

// Four invocations, each of which stores %result. The body may use %id, %0 to %3, and the buffer %out.
Outcome Compute(std::string_view body, std::string_view declarations = "",
                const IrRunOptions& options = {.garbage_seed = 7}, uint32_t subgroup_size = 32) {
  const ir::Shader shader = testing::ParseMain(
      fmt::format("first:\n%0:32 = const 0\n%1:32 = const 1\n%2:32 = const 2\n%3:32 = const 3\n"
                  "%id:32 = system_value value=local_invocation_index\n%out = deref_var %0 var=@out\n{}\n"
                  "%slot = deref_array %out, %id\nstore_deref %slot, %result",
                  body),
      fmt::format("shader stage=compute workgroup_size=(4, 1, 1) scratch_bytes=8\nvar @out: [u32] mode=storage\n{}",
                  declarations));
  Case launch = {.subgroup_size = subgroup_size};
  launch.descriptors.push_back({.memory = launch.AddMemory(Bytes(32)), .size = 32});
  return Launch(shader, launch, options);
}

constexpr std::string_view kSwappingLoop = R"(
    loop {
      %i:32 = phi first: %0, latch: %next
      %x:32 = phi first: %2, latch: %y
      %y:32 = phi first: %3, latch: %x
      %result:32 = imul %x, %i
      %done:1 = uge %i, %id
      if %done {
        break
      }
      latch:
      %next:32 = iadd %i, %1
    })";

TEST(Interpreter, LanesLeaveALoopWithTheirOwnValues) {
  const Outcome outcome = Compute(kSwappingLoop);
  EXPECT_THAT(outcome.Results(), ElementsAre(0, 3, 4, 9));
  EXPECT_EQ(outcome.tracked.envelope.compared(), 4);
  EXPECT_EQ(outcome.run.fuel_used, 3);
  EXPECT_EQ(outcome.tracked.fuel_used, 3);
}

TEST(Interpreter, RacingStoresAgreeOnlyIfTheirBitsAreEqual) {
  // A load that wrongly claims to be read-only gives a word of which nothing is known.
  constexpr std::string_view kBody = R"(
    %six:32 = const 6
    %from = deref_array %out, %six
    %word:32 = load_deref %from access=read_only
    %sum:32 = iadd %word, {}
    %seven:32 = const 7
    %to = deref_array %out, %seven
    store_deref %to, %sum
    %result:32 = mov %id)";
  for (const auto& [term, agree] : {std::pair("%1", true), std::pair("%id", false)}) {
    const FirstRun run = Compute(fmt::format(kBody, term)).tracked;
    EXPECT_EQ(run.envelope.cause(), "race") << term;
    EXPECT_EQ(run.racing_stores_agree, agree) << term;
  }
}

TEST(Interpreter, RegistersStartUndefinedAndKeepMaskedComponents) {
  const Outcome outcome = Compute(R"(
    %r:32 = decl_reg type=u32x2
    %v:32x2 = vec2 %id, %3
    %w:32x2 = vec2 %2, %id
    %some:1 = ult %0, %id
    if %some {
      store_reg %r, _, %v
    }
    store_reg %r, _, %w keep=2
    %x:32x2 = load_reg %r
    store_reg %r, _, %v
    %result:32 = imul %x.x, %x.y)");
  EXPECT_THAT(outcome.Results(), ElementsAre(kOpen, 6, 6, 6));
  EXPECT_EQ(outcome.tracked.envelope.compared(), 3);
}

TEST(Interpreter, AnArrayOfRegistersHasBounds) {
  const Outcome outcome = Compute(R"(
    %r:32 = decl_reg type=[u32; 4]
    %next:32 = decl_reg type=[u32; 1]
    store_reg %next, _, %1
    store_reg %r, _, %3 base=1
    store_reg %r, %1, %id base=2
    %result:32 = load_reg %r, %id base=1)");
  EXPECT_THAT(outcome.Results(), ElementsAre(3, kOpen, 2, kOpen));
  EXPECT_EQ(outcome.run.fault->kind, Fault::Kind::kOutOfBounds);
  EXPECT_EQ(outcome.tracked.fault->kind, Fault::Kind::kOutOfBounds);
}

// Copies element 1 of @array to element 2, at a computed index, and then onto itself.
std::string JudgeCopies(std::string_view declaration) {
  const bool buffer = declaration.contains("storage");
  const Outcome outcome = Compute(fmt::format(R"(
    %array = deref_var {} var=@array
    %to = deref_array %array, %id
    %from = deref_array %array, %1
    %second:1 = ieq %id, %2
    if %second {{
      copy_deref %to, %from
    }}
    copy_deref %from, %from
    %result:32 = mov %id)",
                                              buffer ? "%0" : "_"),
                                  fmt::format("var @array: {}", declaration));
  return outcome.tracked.fault ? "undefined" : "defined";
}

TEST(Interpreter, ACopyIsUndefinedIfItsOrderCouldMatter) {
  for (const std::string_view mode : {"private", "shared", "storage"}) {
    const auto copy = [&](std::string_view type) { return JudgeCopies(fmt::format("{} mode={}", type, mode)); };
    EXPECT_EQ(copy("[u32x2; 4]"), "defined") << mode;
    EXPECT_EQ(copy("[u32x2/16; 4]/4"), "defined") << mode << ": the columns of a row-major matrix";
    EXPECT_EQ(copy("[u32x2; 4]/4"), "undefined") << mode;
    EXPECT_EQ(copy("[[u32; 2]; 4]/4"), "undefined") << mode;
  }
  EXPECT_EQ(JudgeCopies("[[u32x2; 2]/4; 4] mode=private"), "undefined") << "the target's own scalars overlap";
}

TEST(Interpreter, RunsOutOfFuel) {
  const Outcome outcome = Compute(kSwappingLoop, "", {.fuel = 2});
  EXPECT_EQ(outcome.run.fault->kind, Fault::Kind::kHang);
  EXPECT_EQ(outcome.tracked.fault->kind, Fault::Kind::kHang);
}

TEST(Interpreter, CallsTakeValuesAndDerefsAndForgetTheirLocals) {
  const Outcome outcome = Compute(R"(
    %table = deref_var _ var=@table
    %cell = deref_array %table, %id
    call %cell, %1 callee=@f
    call %cell, %id callee=@f
    %result:32 = load_deref %cell)",
                                  R"(
    var @table: [u32; 4] mode=private
    var @kept: u32 in @f mode=function
    function @f (private u32, 32) {
      %to = deref_param
      %n:32 = load_param index=1
      %kept = deref_var _ var=@kept
      %two:32 = const 2
      %skip:1 = ieq %n, %two
      if %skip {
      } else {
        store_deref %kept, %n
      }
      %value:32 = load_deref %kept
      store_deref %to, %value
    })");
  EXPECT_THAT(outcome.Results(), ElementsAre(0, 1, kOpen, 3));
  EXPECT_EQ(outcome.tracked.envelope.compared(), 3);
}

TEST(Interpreter, SubgroupsMeetAtBarriers) {
  for (const uint32_t subgroup_size : {1, 2, 128}) {
    const Outcome outcome = Compute(R"(
      %all = deref_var _ var=@all
      %mine = deref_array %all, %id
      store_deref %mine, %id
      barrier scope=workgroup
      %opposite:32 = isub %3, %id
      %theirs = deref_array %all, %opposite
      %result:32 = load_deref %theirs)",
                                    "var @all: [u32; 4] mode=shared", {}, subgroup_size);
    EXPECT_THAT(outcome.Results(), ElementsAre(3, 2, 1, 0));
    EXPECT_EQ(outcome.tracked.envelope.compared(), 4);
  }
}

TEST(Interpreter, Programs) {
  const struct {
    const char* body;
    std::array<int64_t, 4> results;
    std::string_view cause;
  } cases[] = {
      {"%result:32 = inclusive_scan %id reduction=iadd", {0, 1, 3, 6}, ""},
      {"%result:32 = exclusive_scan %id reduction=umin", {0xffffffff, 0, 0, 0}, ""},
      {"%result:32 = reduce %id reduction=imax cluster=2", {1, 1, 3, 3}, ""},
      {"%from:32 = iadd %id, %1\n%result:32 = shuffle %id, %from", {1, 2, 3, kOpen}, ""},
      {"%low:1 = ult %id, %3\n%bits:32x4 = ballot %low\n%result:32 = mov %bits.x", {7, 7, 7, 7}, ""},
      {"%u:32 = undef\n%low:1 = ult %id, %2\n%result:32 = bcsel %low, %id, %u", {0, 1, kOpen, kOpen}, ""},
      {"%u:1 = undef\n%low:1 = ult %id, %2\n%both:1 = iand %low, %u\n%result:32 = b2i %both", {kOpen, kOpen, 0, 0}, ""},
      {"%byte:8 = u2u %id\nstore %0, _, %0 mode=scratch\nstore %1, _, %byte mode=scratch\n"
       "%result:32 = load %0, _ mode=scratch",
       {0, 256, 512, 768},
       ""},
      {"%wide:64 = pack64 %0, %id\nstore %0, _, %wide mode=scratch\n%result:32 = load %0, _ mode=scratch base=4",
       {0, 1, 2, 3},
       ""},
      {"%at:32 = ishl %id, %2\n%result:32 = load %at, _ mode=scratch", {kOpen, kOpen, kOpen, kOpen}, "out of bounds"},
      {"%result:32 = array_length %out", {8, 8, 8, 8}, ""},
      {"%at:64 = deref_address %out\nstore %at, _, %3 mode=global base=28\n%h:32 = descriptor %0\n"
       "%result:32 = load %0, %h mode=storage base=28",
       {3, 3, 3, 3},
       ""},
      {"%h:32 = descriptor %0\n%result:32 = atomic %0, %h, %id, _ mode=storage base=16", {0, 0, 1, 3}, ""},
      {"%result:32 = descriptor %0", {kOpen, kOpen, kOpen, kOpen}, ""},
      {"%u:1 = undef\n%result:32 = mov %id\nif %u {\n%sum:32 = iadd %id, %1\n}", {0, 1, 2, 3}, ""},
      {"%u:1 = undef\n%result:32 = mov %id\nif %u {\nreturn\n}", {kOpen, kOpen, kOpen, kOpen}, "undefined branch"},
  };
  for (const auto& [body, results, cause] : cases) {
    SCOPED_TRACE(body);
    const Outcome outcome = Compute(body);
    EXPECT_THAT(outcome.Results(), ElementsAreArray(results));
    EXPECT_EQ(outcome.run.cause, cause);
  }
}

TEST(Interpreter, PortableRunsLeaveApproximationsAndNansOpen) {
  constexpr std::string_view kBody = R"(
    %inf:32 = const 0x7f800000
    %x:32 = u2f %id
    %product:32 = fmul %x, %inf
    %root:32 = fsqrt %x
    %last:1 = ieq %id, %3
    %result:32 = bcsel %last, %root, %product)";
  EXPECT_THAT(Compute(kBody).Results(), ElementsAre(0x7fc00000, 0x7f800000, 0x7f800000, 0x3fddb3d7));
  EXPECT_THAT(Compute(kBody, "", {.portable = true}).Results(), ElementsAre(kOpen, 0x7f800000, 0x7f800000, kOpen));
}

TEST(Interpreter, AnUndecidedBranchWithoutEffectsGivesAHull) {
  const Outcome outcome = Compute(R"(
    %one:32 = const 1.0
    %root:32 = fsqrt %one
    %less:1 = flt %root, %one
    if %less {
      yes:
      %near:32 = const 1.0001
      %sum:32 = fadd %near, %0
    } else {
      no:
    }
    %result:32 = phi yes: %sum, no: %root)");
  EXPECT_EQ(outcome.tracked.envelope.compared(), 4);
  Contents later = outcome.run.contents;
  StoreBits(later[0], 4, 4, EncodeFloat(1.0001, 32));
  EXPECT_FALSE(outcome.tracked.envelope.Check(outcome.launch, later));
  EXPECT_EQ(CompareExactly(outcome.launch, outcome.run, later)->offset, 4);
  StoreBits(later[0], 4, 4, EncodeFloat(1.0002, 32));
  EXPECT_TRUE(outcome.tracked.envelope.Check(outcome.launch, later));
}

Outcome LaunchSeeded(std::string_view body, std::string_view declarations, void (*adjust)(Case&)) {
  const ir::Shader shader = testing::ParseMain(body, declarations);
  Case launch = MakeCase(Reflect(shader), 1, InputStyle::kOneInvocation).value();
  adjust(launch);
  return Launch(shader, launch);
}

// One quad, whose input at location 0 is 1, 2, 5 and 9.
void FillQuad(Case& launch) {
  for (uint32_t lane = 0; lane < 4; ++lane) {
    const std::span record = std::span(launch.contents[launch.inputs->memory]).subspan(lane * launch.inputs->stride);
    StoreBits(record, slot::kHelperInvocation, 4, 0);
    StoreBits(record, LocationOffset(0), 4, EncodeFloat(std::array{1, 2, 5, 9}[lane], 32));
  }
}

TEST(Interpreter, FragmentsDifferentiateInterpolateAndDiscard) {
  const auto f = [](double number) { return static_cast<int64_t>(EncodeFloat(number, 32)); };
  const struct {
    const char* body;
    std::array<int64_t, 4> results;
  } cases[] = {
      {"%result:32 = ddx_fine %x", {f(1), f(1), f(4), f(4)}},
      {"%result:32 = ddy_coarse %x", {f(4), f(4), f(4), f(4)}},
      {"%by:32x2 = const 0.5, 0.25\n%result:32 = interpolate_deref %in, %by", {f(2.5), f(4.25), f(8), f(12.75)}},
      {"if %last {\ndemote\n}\n%result:32 = ddy_fine %x", {f(4), f(7), f(4), kOpen}},
      {"if %last {\nterminate\n}\n%result:32 = ddy_fine %x", {kOpen, kOpen, kOpen, kOpen}},
  };
  for (const auto& [body, results] : cases) {
    SCOPED_TRACE(body);
    const Outcome outcome = LaunchSeeded(
        fmt::format("%in = deref_var _ var=@in\n%x:32 = load_deref %in\n%nine:32 = const 9.0\n%last:1 = feq %x, %nine\n"
                    "{}\n%out = deref_var _ var=@out\nstore_deref %out, %result",
                    body),
        "shader stage=fragment\nvar @in: f32 mode=input offset=256\nvar @out: f32 mode=output offset=256", FillQuad);
    const RecordTable outputs = *outcome.launch.outputs;
    EXPECT_THAT(outcome.Words(outputs.memory, LocationOffset(0), 4, outputs.stride), ElementsAreArray(results));
    EXPECT_THAT(outcome.Words(outputs.memory, slot::kDiscarded, 4, outputs.stride),
                ElementsAre(0, 0, 0, results[3] == kOpen));
  }
}

TEST(Interpreter, GeometryEmitsAndLeavesItsOutputsUndefined) {
  const Outcome outcome = LaunchSeeded(
      R"(
    %out = deref_var _ var=@out
    %seven:32 = const 7
    store_deref %out, %seven
    emit_vertex index=1
    end_primitive index=1
    emit_vertex
    print %seven)",
      "shader stage=geometry input_vertices=1 output_vertices=2\nvar @out: u32 mode=output offset=256", [](Case&) {});
  const RecordTable emitted = *outcome.launch.emitted;
  EXPECT_THAT(outcome.Words(emitted.memory, slot::kStream, 3), ElementsAre(1, 2, 7));
  EXPECT_THAT(outcome.Words(emitted.memory, emitted.stride + slot::kStream, 3), ElementsAre(0, 0, kOpen));
  EXPECT_THAT(outcome.Words(outcome.launch.print_log->memory, 0, 2), ElementsAre(1, 7));
}

TEST(Interpreter, AComputedOffsetIntoARecordMustMeetAVariable) {
  const auto faults = [](uint32_t base, std::string_view bits) {
    const ir::Shader shader = testing::ParseMain(
        fmt::format(
            "%0:32 = const 0\n%at:32 = iadd %0, %0\n%data:{} = const 0\nstore %at, _, %data base={} mode=output", bits,
            base),
        "shader stage=vertex\nvar @out: [u32x2; 2]/16 mode=output offset=256");
    return TrackIr(shader, MakeCase(Reflect(shader), 1, InputStyle::kOneInvocation).value(), {}).fault.has_value();
  };
  EXPECT_FALSE(faults(276, "32"));
  EXPECT_TRUE(faults(8, "32")) << "Position";
  EXPECT_TRUE(faults(264, "32")) << "between the elements";
  EXPECT_TRUE(faults(276, "16")) << "half of a scalar";
}

TEST(Interpreter, AComputedLoadBesideTheInputsGivesAnyValue) {
  const auto compared = [](uint32_t base) {
    const Outcome outcome = LaunchSeeded(
        fmt::format(R"(
      %0:32 = const 0
      %at:32 = iadd %0, %0
      %word:32 = load %at base={} mode=input
      store %0, _, %word base=256 mode=output)",
                    base),
        "shader stage=vertex\nvar @in: [u32; 2]/16 mode=input offset=256\nvar @out: u32 mode=output offset=256",
        [](Case&) {});
    EXPECT_FALSE(outcome.tracked.fault);
    return outcome.tracked.envelope.compared();
  };
  EXPECT_EQ(compared(272), 1);
  EXPECT_EQ(compared(260), 0);
}

TEST(Interpreter, ImagesAreStoredLoadedAndSampled) {
  const ir::Shader shader = testing::ParseMain(R"(
    %0:32 = const 0
    %from:32 = descriptor %0
    %to:32 = descriptor %0 binding=1
    %between:32 = const 1.0
    %two:32 = const 2.0
    %blend:32x4 = tex_sample image: %from, sampler: %from, coord: %between, projector: %two, lod: %0
    image_store image: %to, coord: %0, data: %blend
    %1:32 = const 1
    %second:32x4 = image_load image: %from, coord: %0, offset: %1
    image_store image: %to, coord: %1, data: %second)",
                                               "shader stage=compute");
  const ImageState state = {.format = Format{100} /* R32_SFLOAT */, .dim = ImageDim::k1D, .extent = {2, 1, 1}};
  const std::array<uint32_t, 2> texels = {0x3f800000, 0x40400000};
  Case launch = {.contents = {Bytes(AsBytes(texels).begin(), AsBytes(texels).end()), Bytes(8)}};
  launch.descriptors = {{.memory = 0, .size = 8, .image = state, .sampler = SamplerState{Filter::kLinear}},
                        {.binding = 1, .memory = 1, .size = 8, .image = state}};
  const Outcome outcome = Launch(shader, launch);
  EXPECT_THAT(outcome.Words(1, 0, 2), ElementsAre(0x40000000, 0x40400000));
  EXPECT_EQ(outcome.tracked.envelope.compared(), 2);
}

TEST(UniformClaimsTest, AClaimFailsWhereDefinedLanesDifferTogether) {
  const ir::Shader shader = testing::ParseMain(R"(
    start:
      %zero:32 = const 0
      %one:32 = const 1
      %id:32 = system_value value=local_invocation_id
      %open:32 = undef
      %garbage:32 = ixor %open, %id
    loop {
      %i:32 = phi start: %zero, again: %next
      %next:32 = iadd %i, %one
      %done:1 = uge %i, %id
      if %done {
        break
      }
    again:
    }
    %after:32 = imul %next, %next
  )",
                                               "shader workgroup_size=(4, 1, 1)");
  const auto holds = [&](ir::Op op) {
    const std::vector<ir::InstrId> all = AllInstrsAndConditions(shader);
    const ir::InstrId claim = *std::ranges::find(all, op, [&](ir::InstrId id) { return shader[id].op; });
    return RunIr(shader, {}, {.garbage_seed = 7, .uniform = {&claim, 1}}).divergent != claim;
  };
  for (const ir::Op op : {ir::Op::kPhi, ir::Op::kIadd, ir::Op::kIxor}) EXPECT_TRUE(holds(op)) << Info(op).name;
  for (const ir::Op op : {ir::Op::kUge, ir::Op::kCondition, ir::Op::kImul}) EXPECT_FALSE(holds(op)) << Info(op).name;
}

}  // namespace
}  // namespace shrike::oracle
