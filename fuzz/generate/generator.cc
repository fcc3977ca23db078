#include "fuzz/generate/generator.h"

#include <algorithm>
#include <array>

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
  std::array<WeightedStatement, 5> statements;
  bool beyond_words = false;
};

constexpr auto kFeatures = std::to_array<Feature>({
    {100, {{{IntegerAlu, 3}, {AssignCell, 2}}}},
    {50, {{{RuleInstance, 10}}}},
    {20, {{{ScaleByConstant, 2}}}},
    {35, {{{DyadicAlu, 6}}}},
    {25, {{{StrictAlu, 6}}}},
    {20, {{{LooseAlu, 3}}}},
    {40, {{{RepeatExpression, 3}}}},
    {15, {{{RegisterPressure, 2}}}},
    {12, {{{UnusedUndef, 2}}}},
    {60, {{{DeclareCell, 1}, {AssignCell, 3}, {RotateCells, 2}, {ChooseConstant, 1}}}},
    {65, {{{Branch, 5}}}},
    {55, {{{CountedLoop, 4}}}},
    {20, {{{SingleTripLoop, 2}}}},
    {60, {{{EarlyExit, 5}}}},
    {25, {{{CallFunction, 2}}}},
    {45, {{{DeclareVariable, 2}, {LoadLeaf, 3}, {StoreLeaf, 4}, {CopyPart, 2}, {AccessRun, 1}}}},
    {30, {{{DeclareWorkBuffer, 2}, {LoadLeaf, 3}, {StoreLeaf, 4}, {AccessRun, 2}, {OwnAtomic, 1}}}},
    {20, {{{DeclareShared, 2}, {LoadLeaf, 1}, {StoreLeaf, 3}, {ExchangeOverBarrier, 3}, {OwnAtomic, 1}}}},
    {20, {{{DeclareConstants, 1}, {LoadLeaf, 2}, {AccessRun, 1}}}},
    {25, {{{DeclareWindow, 1}, {LoweredAccesses, 3}}}},
    {20, {{{ChoosePointer, 2}}}, /*beyond_words=*/true},
    {10, {{{ContendedAtomic, 1}}}},
    {25, {{{SubgroupOp, 4}}}},
    {12, {{{SampleImage, 2}, {FetchTexel, 1}, {StorageImage, 1}}}, /*beyond_words=*/true},
    {4, {{{PrintWord, 1}}}},
    // These fit only some stages.
    {80, {{{StageInput, 2}, {StageOutput, 2}, {LoadLeaf, 1}, {StoreLeaf, 1}, {EmitVertex, 3}}}},
    {50, {{{QuadOp, 3}, {Discard, 1}}}},
});

// Many faults need several statements of one kind close together, so in some programs a theme has most of the weight.
struct Theme {
  uint32_t weight = 1;
  std::array<WeightedStatement, 6> statements;
};

constexpr auto kThemes = std::to_array<Theme>({
    {1, {{{RuleInstance, 1}}}},
    {2, {{{CountedLoop, 4}, {EarlyExit, 9}, {Branch, 1}, {SingleTripLoop, 1}, {Discard, 3}, {AssignCell, 1}}}},
    {2, {{{CountedLoop, 3}, {RotateCells, 4}, {ChooseConstant, 3}, {DeclareCell, 1}, {EarlyExit, 1}}}},
    {1, {{{DeclareVariable, 1}, {LoadLeaf, 4}, {StoreLeaf, 4}, {CopyPart, 1}, {CountedLoop, 2}, {Branch, 2}}}},
    {1, {{{SubgroupOp, 3}, {RepeatExpression, 4}, {Branch, 2}, {CountedLoop, 1}, {EarlyExit, 1}}}},
    {1, {{{ScaleByConstant, 4}, {IntegerAlu, 3}, {StrictAlu, 1}, {DyadicAlu, 1}}}},
});

void AddTheme(Swarm& swarm, Random& random) {
  std::vector<const Theme*> themes;
  for (const Theme& theme : kThemes) themes.insert(themes.end(), theme.weight, &theme);
  const Theme& theme = *random.Pick(themes);
  for (const size_t others = swarm.statements.size(); swarm.statements.size() < 5 * others;) {
    for (const auto& [statement, weight] : theme.statements)
      swarm.statements.insert(swarm.statements.end(), weight, statement);
  }
  swarm.themed = true;
}

Swarm ChooseSwarm(Random& random, Repertoire repertoire = Repertoire::kAll) {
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
  if (random.OneIn(2)) AddTheme(swarm, random);
  swarm.addresses = std::ranges::count(swarm.statements, &ChoosePointer) > 0;
  for (const uint32_t bits : {8, 16, 64}) swarm.sizes |= !words && random.OneIn(4) ? bits : 0;
  const uint32_t sparsity = random.Pick({1, 2, 4});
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
  site.may_return = random.Below(3) < (site.stage() == Stage::kFragment ? 2 : 1);
  AddCell(site, {.shape = kWordShape, .reserved = true}, builder.Int(1));
  for (int count = random.Between(0, 2); count > 0; --count) DeclareCell(site);
  Statements(site, swarm.instr_limit);
  // Which invocations are still running is a result too.
  if (site.left) site.pool.Add(builder.Emit(ir::Op::kBallot, {32, 4}, {builder.Bool(true)}));
  ObserveFrom(site, 0, 1, 0);
  OutputDigest(site);
  CloseShader(site);
  return shader;
}

}  // namespace

ir::Shader GenerateShader(Random& random, Repertoire repertoire) {
  Swarm swarm = ChooseSwarm(random, repertoire);
  swarm.instr_limit = swarm.themed ? random.Pick({80, 120, 200}) : random.Pick({30, 50, 80, 80, 120, 120, 200});
  // The records of the other stages make a case several times larger and slower.
  const Stage stage =
      !random.OneIn(3) ? Stage::kCompute
      : swarm.only_words
          ? random.Pick({Stage::kVertex, Stage::kFragment, Stage::kFragment})
          : random.Pick({Stage::kVertex, Stage::kVertex, Stage::kTessControl, Stage::kTessEval, Stage::kGeometry,
                         Stage::kFragment, Stage::kFragment, Stage::kFragment, Stage::kFragment});
  return BuildShader(swarm, stage, random);
}

ir::Shader GenerateRuleShader(Random& random) {
  Swarm swarm = ChooseSwarm(random);
  swarm.statements = {RuleInstance};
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
