#include "compiler/analysis/analyses.h"

#include "compiler/analysis/divergence.h"
#include "compiler/analysis/indexing.h"
#include "compiler/analysis/liveness.h"
#include "compiler/analysis/loops.h"

namespace shrike::analysis {

Analyses::Analyses(const ir::Shader& shader) : shader_(shader) {}
Analyses::~Analyses() = default;

const Dominance& Analyses::dominance() {
  if (!dominance_) dominance_ = std::make_unique<Dominance>(shader_);
  return *dominance_;
}

const Indexing& Analyses::indexing() {
  if (!indexing_) indexing_ = std::make_unique<Indexing>(shader_);
  return *indexing_;
}

const Liveness& Analyses::liveness() {
  if (!liveness_) liveness_ = std::make_unique<Liveness>(shader_, dominance());
  return *liveness_;
}

const Loops& Analyses::loops() {
  if (!loops_) loops_ = std::make_unique<Loops>(shader_, dominance());
  return *loops_;
}

const Divergence& Analyses::divergence() {
  if (!divergence_) divergence_ = std::make_unique<Divergence>(shader_);
  return *divergence_;
}

void Analyses::Compute(AnalysisSet wanted) {
  if ((wanted & kDominance) != 0) dominance();
  if ((wanted & kIndexing) != 0) indexing();
  if ((wanted & kLiveness) != 0) liveness();
  if ((wanted & kLoops) != 0) loops();
  if ((wanted & kDivergence) != 0) divergence();
}

void Analyses::Invalidate(AnalysisSet preserved) {
  if ((preserved & kDominance) == 0) dominance_.reset();
  if ((preserved & kIndexing) == 0) indexing_.reset();
  if ((preserved & kLiveness) == 0) liveness_.reset();
  if ((preserved & kLoops) == 0) loops_.reset();
  if ((preserved & kDivergence) == 0) divergence_.reset();
}

std::optional<std::string_view> Analyses::FindStale() const {
  Analyses fresh(shader_);
  if (dominance_ && *dominance_ != fresh.dominance()) return "dominance";
  if (indexing_ && *indexing_ != fresh.indexing()) return "indexing";
  if (liveness_ && *liveness_ != fresh.liveness()) return "liveness";
  if (loops_ && *loops_ != fresh.loops()) return "loops";
  if (divergence_ && *divergence_ != fresh.divergence()) return "divergence";
  return std::nullopt;
}

}  // namespace shrike::analysis
