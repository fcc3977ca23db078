// Fusing hides sums and products from opt_algebraic, so it is a pass of its own, to run last. A product is fused only
// if that can make it dead.
#include <array>

#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {
namespace {

constexpr std::string_view kFfmaRules = R"(
round (fadd (fmul:summed a b) c) => (ffma a b c)
round (fsub (fmul:summed a b) c) => (ffma a b (fneg c))
round (fsub c (fmul:summed a b)) => (ffma (fneg a) b c)
round (fadd (fneg:summed (fmul:once a b)) c) => (ffma (fneg a) b c)
round (fsub (fneg:summed (fmul:once a b)) c) => (ffma (fneg a) b (fneg c))
)";

}  // namespace

const RuleSet& FfmaRules() {
  static const RuleSet rules = RuleSet::FromTables(std::array{kFfmaRules});
  return rules;
}

bool OptPeepholeFfma(PassContext& context) { return ApplyRules(context, FfmaRules()); }

}  // namespace shrike::passes
