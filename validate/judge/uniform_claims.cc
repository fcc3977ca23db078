#include "validate/judge/uniform_claims.h"

#include "compiler/analysis/divergence.h"
#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"

namespace shrike::validate {

std::vector<ir::InstrId> UniformClaims(const ir::Shader& shader) {
  const analysis::Divergence divergence(shader);
  std::vector<ir::InstrId> claims = AllInstrsAndConditions(shader);
  std::erase_if(claims, [&](ir::InstrId id) {
    const ir::Instr& instr = shader[id];
    if (instr.op == ir::Op::kCondition) return divergence.divergent(instr.block);
    return instr.shape.components == 0 || instr.op == ir::Op::kConst || divergence.divergent(id);
  });
  return claims;
}

void FailAsDivergent(const ir::Shader& shader, ir::InstrId claim, Blame& blame) {
  blame.Enter("divergence");
  blame.Fail(FindingKind::kBrokenContract, "uniform",
             fmt::format("a {} that the analysis calls uniform differs between lanes", shader[claim].info().name),
             Print(shader, {{.instr = claim, .text = "differs between lanes"}}));
}

}  // namespace shrike::validate
