// Which values may differ between the lanes of a subgroup that compute them together. The others are uniform, as far as
// they are defined. Parameters count as divergent, as does all that is loaded from an invocation's own memory.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::analysis {

class Divergence {
 public:
  explicit Divergence(const ir::Shader& shader);

  bool divergent(ir::Value value) const { return IsSet(values_, value.index); }
  // A use sees different values also if it lies after a loop that defines a uniform value, and which lanes leave in
  // different iterations.
  bool divergent(ir::SrcId use) const { return IsSet(uses_, use.index); }
  // Whether lanes may take different arms of an if, or leave a loop at different times or by different breaks.
  bool divergent(ir::NodeId construct) const { return IsSet(constructs_, construct.index); }
  // Whether lanes may come to the next iteration of a loop by different edges.
  bool continues_divergently(ir::NodeId loop) const { return IsSet(continues_, loop.index); }

  bool operator==(const Divergence&) const = default;

 private:
  class Solver;

  static bool IsSet(const std::vector<bool>& flags, uint32_t index) { return index < flags.size() && flags[index]; }

  // By handle.
  std::vector<bool> values_;
  std::vector<bool> uses_;
  std::vector<bool> constructs_;
  std::vector<bool> continues_;
};

}  // namespace shrike::analysis
