#include "compiler/analysis/analyses.h"

namespace shrike::analysis {

const Dominance& Analyses::dominance() { return dominance_ ? *dominance_ : dominance_.emplace(shader_); }

void Analyses::Compute(AnalysisSet wanted) {
  if ((wanted & kDominance) != 0) dominance();
}

void Analyses::Invalidate(AnalysisSet preserved) {
  if ((preserved & kDominance) == 0) dominance_.reset();
}

std::optional<std::string_view> Analyses::FindStale() const {
  if (dominance_ && *dominance_ != Dominance(shader_)) return "dominance";
  return std::nullopt;
}

}  // namespace shrike::analysis
