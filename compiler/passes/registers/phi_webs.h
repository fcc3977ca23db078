// Which phis and which of their sources can share a register.
#pragma once

#include <cstdint>

#include "compiler/analysis/analyses.h"
#include "compiler/ir/shader.h"

namespace shrike::passes {

// A web is a number other than 0, and needs one register. Numbers say nothing of order.
struct PhiWebs {
  // For each phi: the web that the edges into its block write.
  ir::IdMap<ir::Value, uint32_t> of_slot;
  // For phis and their sources: the web that holds the value for all its life, or 0 if it joined none.
  ir::IdMap<ir::Value, uint32_t> of_value;
};

// Leaves out unreachable phis and edges, and constants and undefs.
PhiWebs FindPhiWebs(const ir::Shader& shader, analysis::Analyses& analyses);

}  // namespace shrike::passes
