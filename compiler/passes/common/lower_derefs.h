// Turning accesses through derefs into accesses at byte offsets, for lower_io and lower_explicit_io.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"

namespace shrike::passes {

// The byte at which each variable starts in its record or memory.
using VariableOffsets = ir::IdMap<ir::VarId, uint32_t>;

// Lowers every use of a deref in the chosen modes, and erases those derefs. Function and private variables become
// scratch. No call or copy may use the derefs. Returns whether there were any.
bool LowerDerefs(ir::Shader& shader, bool (*chosen)(ir::Mode), const VariableOffsets& offsets);

}  // namespace shrike::passes
