// What a shader reads, writes and uses: the facts that a driver sets up state by. They err on the side of "may".
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::analysis {

struct ShaderUsage {
  uint32_t instructions = 0;
  // Interface variables, in the order of declaration. Lowered accesses count for the variables that they may touch.
  std::vector<ir::VarId> read;
  std::vector<ir::VarId> written;
  // Every kind of memory, with or without variables.
  std::set<ir::Mode> modes_read;
  std::set<ir::Mode> modes_written;
  std::set<ir::SystemValue> system_values;
  // The sizes that arithmetic takes or gives. Moves and selects do not count, nor Booleans.
  std::set<uint32_t> integer_bits;
  std::set<uint32_t> float_bits;

  bool derivatives = false;
  bool subgroup_ops = false;
  bool barriers = false;
  bool atomics = false;
  bool discards = false;
  bool prints = false;
};

ShaderUsage GatherInfo(const ir::Shader& shader);

}  // namespace shrike::analysis
