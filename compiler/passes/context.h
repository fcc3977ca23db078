// What a pass is given to work with.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/analysis/analyses.h"
#include "compiler/ir/shader.h"

namespace shrike {
struct DeviceState;
}

namespace shrike::passes {

// Records the rewrite rules that a pass applies, and can stop it after some, which is how a guilty rule is found.
struct RewriteLog {
  uint64_t limit = UINT64_MAX;
  uint64_t count = 0;
  std::string_view last_rule;
  // Some rewrite may have changed a float result within the licence of its instruction.
  bool inexact = false;
  // If set, it gets every rule applied.
  std::vector<std::string_view>* rules = nullptr;
};

struct PassContext {
  ir::Shader& shader;
  analysis::Analyses& analyses;
  // One value for each option in the pass's row.
  std::span<const uint32_t> options;
  RewriteLog& log;
  // For the passes that move device state into the shader. Null stands for no state.
  const DeviceState* state = nullptr;

  // A pass made of rules asks before it applies one. `rule` must outlive the pass.
  bool MayRewrite(std::string_view rule, bool inexact = false) const {
    if (log.count >= log.limit) return false;
    ++log.count;
    log.last_rule = rule;
    log.inexact |= inexact;
    if (log.rules != nullptr) log.rules->push_back(rule);
    return true;
  }
};

}  // namespace shrike::passes
