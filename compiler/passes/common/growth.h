// The limit on passes that can make a shader exponentially larger.
#pragma once

#include <cstdint>
#include <string_view>

#include "compiler/ir/shader.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::passes {

class GrowthLimit {
 public:
  // `activity` completes "... takes more than the limit".
  GrowthLimit(const ir::Shader& shader, std::string_view activity)
      : shader_(shader), activity_(activity), start_(shader.instr_limit()) {}

  // Abandons the enclosing Guard if too many instructions were made since the constructor, or are `planned`.
  void Check(uint64_t planned = 0) const {
    if (shader_.instr_limit() - start_ + planned > kMaxNewInstructions) {
      Unsupported("{} takes more than the limit of {} instructions", activity_, kMaxNewInstructions);
    }
  }

 private:
  const ir::Shader& shader_;
  std::string_view activity_;
  uint32_t start_;
};

}  // namespace shrike::passes
