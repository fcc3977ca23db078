#include "fuzz/generate/generator.h"

#include <algorithm>
#include <array>
#include <string>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

struct WeightedStatement {
  Statement statement = nullptr;
  uint32_t weight = 0;
};

// A program has all of a feature's statements, or none.
struct Feature {
  uint32_t percent_of_programs = 0;
  std::array<WeightedStatement, 6> statements;
  bool beyond_words = false;
};

constexpr auto kFeatures = std::to_array<Feature>({
    {100, {{{IntegerAlu, 3}, {AssignCell, 2}}}},
    {50, {{{RuleInstance, 10}}}},
    {50, {{{IntegerExpression, 6}}}},
    {30, {{{FloatExpression, 5}}}},
    {25, {{{UniformCode, 2}}}},
    {20, {{{ScaleByConstant, 2}}}},
    {35, {{{DyadicAlu, 6}}}},
    {25, {{{StrictAlu, 6}}}},
    {20, {{{LooseAlu, 3}}}},
    {40, {{{RepeatExpression, 3}}}},
    {10, {{{RegisterPressure, 1}}}},
    {12, {{{UnusedUndef, 2}}}},
    {60, {{{DeclareCell, 1}, {AssignCell, 3}, {RotateCells, 2}, {ChooseConstant, 1}}}},
    {65, {{{Branch, 5}}}},
    {55, {{{CountedLoop, 4}}}},
    {15, {{{EffectNest, 2}}}},
    {20, {{{SingleTripLoop, 2}}}},
    {60, {{{EarlyExit, 5}}}},
    {25, {{{CallFunction, 2}}}},
    {45,
     {{{DeclareVariable, 2}, {LoadLeaf, 3}, {StoreLeaf, 4}, {CopyPart, 2}, {CopyAcrossLayouts, 1}, {AccessRun, 1}}}},
    {30,
     {{{DeclareWorkBuffer, 2}, {LoadLeaf, 3}, {StoreLeaf, 4}, {AccessRun, 2}, {OwnAtomic, 1}, {CopyAcrossLayouts, 1}}}},
    {20, {{{DeclareShared, 2}, {LoadLeaf, 1}, {StoreLeaf, 3}, {ExchangeOverBarrier, 3}, {OwnAtomic, 1}}}},
    {12, {{{ExchangeInPhases, 1}}}},
    {20, {{{DeclareConstants, 1}, {LoadLeaf, 2}, {AccessRun, 1}}}},
    {25, {{{DeclareWindow, 1}, {LoweredAccesses, 3}}}},
    {20, {{{ChoosePointer, 2}}}, /*beyond_words=*/true},
    {10, {{{ContendedAtomic, 1}}}},
    {25, {{{SubgroupOp, 6}, {BallotArithmetic, 1}, {WaterfallLoop, 1}}}},
    {12, {{{SampleImage, 2}, {FetchTexel, 1}, {StorageImage, 1}, {ReadAttachment, 1}}}, /*beyond_words=*/true},
    {4, {{{PrintWord, 1}}}},
    {2, {{{QueryRay, 2}}}, /*beyond_words=*/true},
    {1, {{{ReadClock, 1}}}, /*beyond_words=*/true},
    {2, {{{WideTexel, 2}}}, /*beyond_words=*/true},
    // These fit only some stages.
    {80, {{{StageInput, 2}, {StageOutput, 2}, {LoadLeaf, 1}, {StoreLeaf, 1}, {EmitVertex, 3}}}},
    {50, {{{QuadOp, 3}, {Discard, 1}}}},
    {90, {{{CallShader, 4}, {ReportHit, 4}, {EndAnyHit, 2}}}, /*beyond_words=*/true},
});

struct ThemeRow {
  Theme theme = Theme::kRules;
  // Among the programs whose theme is left to chance.
  uint32_t weight = 1;
  std::array<WeightedStatement, 8> statements;
  bool beyond_words = false;
};

// clang-format off
constexpr auto kThemes = std::to_array<ThemeRow>({
    {Theme::kRules, 2, {{{RuleInstance, 1}}}},
    {Theme::kIntegers, 6, {{{IntegerExpression, 1}}}},
    {Theme::kFloats, 4, {{{FloatExpression, 4}, {IntegerExpression, 1}}}},
    {Theme::kPairsOfOps, 3, {{{PairOfOps, 12}, {StrictAlu, 1}}}, /*beyond_words=*/true},
    {Theme::kConstantFactors, 2, {{{ScaleByConstant, 4}, {IntegerAlu, 3}, {StrictAlu, 1}, {DyadicAlu, 1}}}},
    {Theme::kUndefined, 0, {{{UnusedUndef, 3}, {IntegerAlu, 1}, {AssignCell, 1}}}},
    {Theme::kBranches, 1, {{{Branch, 6}, {ChooseConstant, 1}, {AssignCell, 2}, {StoreLeaf, 2}, {IntegerAlu, 2},
                            {CallFunction, 1}}}},
    {Theme::kLoops, 3, {{{CountedLoop, 6}, {EffectNest, 1}}}},
    {Theme::kExits, 4, {{{CountedLoop, 4}, {EarlyExit, 9}, {Branch, 1}, {SingleTripLoop, 1}, {Discard, 3},
                         {AssignCell, 1}}}},
    {Theme::kPhis, 3, {{{CountedLoop, 3}, {RotateCells, 4}, {ChooseConstant, 3}, {DeclareCell, 1}, {EarlyExit, 1}}}},
    {Theme::kPressure, 1, {{{RegisterPressure, 1}}}},
    {Theme::kVariables, 2, {{{DeclareVariable, 2}, {LoadLeaf, 4}, {StoreLeaf, 4}, {CopyPart, 1}, {CountedLoop, 2},
                             {Branch, 2}}}},
    {Theme::kCopies, 1, {{{DeclareVariable, 2}, {DeclareWorkBuffer, 1}, {CopyPart, 3}, {CopyAcrossLayouts, 3},
                          {StoreLeaf, 2}, {LoadLeaf, 2}, {Branch, 1}}}},
    {Theme::kBuffers, 3, {{{DeclareWorkBuffer, 2}, {DeclareShared, 1}, {DeclareConstants, 1}, {DeclareWindow, 1},
                           {AccessRun, 5}, {LoweredAccesses, 4}, {CountedLoop, 1}, {Branch, 1}}}},
    {Theme::kExchange, 1, {{{ExchangeInPhases, 4}, {DeclareShared, 1}, {ExchangeOverBarrier, 1}}}},
    {Theme::kSubgroups, 3, {{{SubgroupOp, 12}, {BallotArithmetic, 1}, {Branch, 2}, {CountedLoop, 1}, {WaterfallLoop, 1},
                             {EarlyExit, 1}}}},
    {Theme::kRepeatedSubgroups, 1, {{{SubgroupOp, 3}, {RepeatExpression, 4}, {Branch, 2}, {CountedLoop, 1},
                                     {EarlyExit, 1}}}},
    {Theme::kImages, 1, {{{SampleImage, 4}, {FetchTexel, 1}, {StorageImage, 1}, {ReadAttachment, 1}, {Branch, 1}}},
     /*beyond_words=*/true},
    {Theme::kFetches, 0, {{{FetchTexel, 1}}}, /*beyond_words=*/true},
    {Theme::kStageIo, 0, {{{StageInput, 3}, {StageOutput, 4}, {LoadLeaf, 2}, {StoreLeaf, 3}, {EmitVertex, 2},
                           {EarlyExit, 4}, {Branch, 2}, {CopyPart, 1}}}},
    {Theme::kRareFeatures, 1, {{{WideTexel, 4}, {ExchangeHalf, 1}, {ContendedAtomic, 1}, {Branch, 1}}},
     /*beyond_words=*/true},
});
// clang-format on

const ThemeRow& AnyTheme(Random& random, bool words) {
  std::vector<const ThemeRow*> rows;
  for (const ThemeRow& row : kThemes) rows.insert(rows.end(), words && row.beyond_words ? 0 : row.weight, &row);
  return *random.Pick(rows);
}

void AddTheme(Swarm& swarm, const ThemeRow& theme) {
  for (const size_t others = swarm.statements.size(); swarm.statements.size() < 5 * others;) {
    for (const auto& [statement, weight] : theme.statements)
      swarm.statements.insert(swarm.statements.end(), weight, statement);
  }
  swarm.themed = true;
}

Swarm ChooseSwarm(Random& random, Repertoire repertoire = Repertoire::kAll, const Focus& focus = {}) {
  const bool words = repertoire == Repertoire::kWords;
  Swarm swarm = {.only_words = words,
                 .vectors = words ? random.Below(4) : random.Pick({0U, 0U, 1U, 3U}),
                 .phis = random.Pick({0U, 2U, 4U, 4U})};
  for (const Feature& feature : kFeatures) {
    if (random.Below(100) >= feature.percent_of_programs || (words && feature.beyond_words)) continue;
    const size_t emphasis = random.OneIn(4) ? 3 : 1;
    for (const auto& [statement, weight] : feature.statements)
      swarm.statements.insert(swarm.statements.end(), weight * emphasis, statement);
  }
  if (focus.theme) {
    AddTheme(swarm, *std::ranges::find(kThemes, *focus.theme, &ThemeRow::theme));
  } else if (!random.OneIn(3)) {
    AddTheme(swarm, AnyTheme(random, words));
  }
  const auto has = [&](Statement statement) { return std::ranges::count(swarm.statements, statement) > 0; };
  swarm.strict_floats = has(StrictAlu) || (has(FloatExpression) && random.OneIn(3));
  swarm.addresses = has(ChoosePointer) || (!words && random.OneIn(8));
  swarm.extensions = !words && random.OneIn(10);

  for (const uint32_t bits : {8, 16, 64}) swarm.sizes |= !words && random.OneIn(4) ? bits : 0;
  if (!words && random.OneIn(3)) swarm.usual_size = random.Pick({8, 16, 16, 64, 64});
  swarm.usual_size = focus.usual_size.value_or(swarm.usual_size);
  swarm.sizes |= swarm.usual_size;
  // Machines compute on pairs of 16-bit values.
  if (swarm.usual_size == 16 && random.OneIn(2)) {
    swarm.usual_components = 2;
    swarm.vectors = 3;
  }
  for (int halvings = random.Below(3); halvings > 0; --halvings) swarm.idioms &= random.Next();
  swarm.single_ops = random.Pick({0, 1, 1, 2, 4});
  swarm.uniforms = random.Pick({0, 0, 1, 3, 8});
  const uint32_t sparsity = random.Pick({1, 1, 2, 4, 8});
  for (const ir::OpInfo& info : ir::AllOps()) {
    const bool needs_64 = info.result.fixed_size() == 64 || info.srcs[0].fixed_size() == 64;
    if (info.kind == ir::OpKind::kAlu && (!needs_64 || (swarm.sizes & 64) != 0) && random.OneIn(sparsity))
      swarm.alu_ops.push_back(info.op);
  }
  swarm.alu_ops.push_back(ir::Op::kIadd);
  return swarm;
}

// Integers in memory that the code before the cursor has read, and so are taken to be defined.
void InheritRegions(Site& site) {
  for (const ir::Value value : site.pool.values()) {
    if (site.shader[value].op != ir::Op::kLoadDeref || site.pool.known(value).sort != Sort::kBits) continue;
    const ir::Value place = site.shader.operand(value, 0);
    const ir::Mode mode = PointeeOf(site.shader, place).mode;
    if (IsLocal(mode) || IsReadOnly(mode)) site.regions.push_back({place});
  }
}

std::string AwkwardName(Random& random) {
  std::string name;
  for (int count = random.Between(1, 4); count > 0; --count)
    name += random.Pick({"a", "0", " ", "\"", "\\", "\n", "#", "%", "@", "\x7f", "é", "main"});
  return name;
}

// The records of the other stages make a case several times larger and slower than that of a compute shader.
Stage AnyStage(Random& random, bool only_words) {
  using enum Stage;

  if (!random.OneIn(3)) return kCompute;
  if (only_words) return random.Pick({kVertex, kFragment, kFragment});
  if (random.OneIn(6)) {
    return random.Pick(
        {kTask, kTask, kMesh, kMesh, kRayGeneration, kIntersection, kAnyHit, kClosestHit, kMiss, kCallable});
  }
  return random.Pick(
      {kVertex, kVertex, kTessControl, kTessEval, kGeometry, kFragment, kFragment, kFragment, kFragment});
}

ir::Shader BuildShader(const Swarm& swarm, Stage stage, Random& random) {
  ir::Shader shader;
  shader.info.stage = stage;
  shader.entry = AddFunction(shader, "main");
  ir::Builder builder(shader, {FirstBlock(shader, shader[shader.entry].body), {}});
  Ports ports;
  Site site(builder, random, swarm);
  site.ports = &ports;
  site.uniform = true;
  OpenShader(site);
  // The invocations of a task end together.
  site.may_return =
      stage != Stage::kTask && random.Below(3) < ((Stage::kFragment | Stage::kAnyHit).contains(stage) ? 2 : 1);
  const bool interlocks = stage == Stage::kFragment && swarm.extensions && !site.may_return && random.OneIn(2);
  if (interlocks) builder.Emit(ir::Op::kBeginInterlock, ir::kNoResult, {});
  AddCell(site, {.shape = kWordShape, .reserved = true}, builder.Int(1));
  for (int count = random.Between(0, 2); count > 0; --count) DeclareCell(site);
  Statements(site, swarm.instr_limit);
  if (interlocks) builder.Emit(ir::Op::kEndInterlock, ir::kNoResult, {});
  // Which invocations are still running is a result too.
  if (site.left) site.pool.Add(builder.Emit(ir::Op::kBallot, {32, 4}, {builder.Bool(true)}));
  ObserveFrom(site, 0, 1, 0);
  OutputDigest(site);
  CloseShader(site);
  if (random.OneIn(16)) shader[random.Pick(shader.variables.ids())].name = AwkwardName(random);
  return shader;
}

}  // namespace

ir::Shader GenerateShader(Random& random, Repertoire repertoire, const Focus& focus) {
  Swarm swarm = ChooseSwarm(random, repertoire, focus);
  swarm.instr_limit = swarm.themed ? random.Pick({80, 120, 160, 220}) : random.Pick({30, 50, 80, 120, 120, 160, 220});
  return BuildShader(swarm, focus.stage.value_or(AnyStage(random, swarm.only_words)), random);
}

ir::Shader GenerateRuleShader(Random& random) {
  Swarm swarm = ChooseSwarm(random);
  swarm.statements = {RuleInstance};
  swarm.strict_floats = true;
  swarm.vectors = random.OneIn(4);
  swarm.instr_limit = 400;
  swarm.result_bytes = 256;
  return BuildShader(swarm, Stage::kCompute, random);
}

ir::Value GenerateCode(ir::Builder& builder, Random& random, uint32_t size, ir::Shape shape) {
  Swarm swarm = ChooseSwarm(random);
  swarm.instr_limit = builder.shader.instr_limit() + 8 * size;
  Site site(builder, random, swarm);
  site.pool.AddDominating();
  if (size == 0) return builder.Materialize(site.pool.Computed(Sort::kBits, shape));
  InheritRegions(site);
  for (ir::NodeId loop = BlockOf(site.shader, builder.cursor); (loop = EnclosingLoop(site.shader, loop));)
    site.repeats = std::min(4 * site.repeats, 64U);
  AddCell(site, {.shape = kWordShape, .reserved = true}, builder.Int(0));
  Scope(site, size);
  const ir::Operand digest(ReadCell(site, 0), {}, shape.components);
  if (shape.bits == 1) return builder.Ine(builder.Iand(builder.BitCount(digest), builder.Int(1)), builder.Int(0));
  return builder.Convert(ir::Op::kI2i, digest, shape.bits);
}

}  // namespace shrike::fuzz
