// The cache of one shader's analyses. Each is computed when first asked for, and dropped after a pass that changed
// the shader without declaring that it preserves it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

// Each has a header of its name.
class Divergence;
class Indexing;
class Liveness;
class Loops;

using AnalysisSet = uint32_t;
inline constexpr AnalysisSet kNoAnalyses = 0;
// Preserved by any pass that leaves functions, ifs, loops and jumps alone.
inline constexpr AnalysisSet kDominance = 1 << 0;
// These depend on the instructions too.
inline constexpr AnalysisSet kIndexing = 1 << 1;
inline constexpr AnalysisSet kLiveness = 1 << 2;
inline constexpr AnalysisSet kLoops = 1 << 3;
inline constexpr AnalysisSet kDivergence = 1 << 4;

class Analyses {
 public:
  explicit Analyses(const ir::Shader& shader);
  ~Analyses();

  const Dominance& dominance();
  const Indexing& indexing();
  const Liveness& liveness();
  const Loops& loops();
  const Divergence& divergence();

  void Compute(AnalysisSet wanted);
  // Drops all but `preserved`. A pass that has edited the shader calls this before it asks again.
  void Invalidate(AnalysisSet preserved = kNoAnalyses);
  // The name of a cached analysis that differs from a fresh one.
  std::optional<std::string_view> FindStale() const;

 private:
  const ir::Shader& shader_;
  std::unique_ptr<Dominance> dominance_;
  std::unique_ptr<Indexing> indexing_;
  std::unique_ptr<Liveness> liveness_;
  std::unique_ptr<Loops> loops_;
  std::unique_ptr<Divergence> divergence_;
};

}  // namespace shrike::analysis
