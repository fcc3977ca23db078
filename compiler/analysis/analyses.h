// The cache of one shader's analyses. Each is computed when first asked for, and dropped after a pass that changed
// the shader without declaring that it preserves it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

using AnalysisSet = uint32_t;
inline constexpr AnalysisSet kNoAnalyses = 0;
// Preserved by any pass that leaves functions, ifs, loops and jumps alone.
inline constexpr AnalysisSet kDominance = 1 << 0;

class Analyses {
 public:
  explicit Analyses(const ir::Shader& shader) : shader_(shader) {}

  const Dominance& dominance();

  void Compute(AnalysisSet wanted);
  // Drops all but `preserved`. A pass that edits control flow calls this before it asks again.
  void Invalidate(AnalysisSet preserved = kNoAnalyses);
  // The name of a cached analysis that differs from a fresh one.
  std::optional<std::string_view> FindStale() const;

 private:
  const ir::Shader& shader_;
  std::optional<Dominance> dominance_;
};

}  // namespace shrike::analysis
