// What an IR shader needs from a case.
#pragma once

#include "compiler/ir/shader.h"
#include "oracle/inputs/interface.h"

namespace shrike::oracle {

// The shader must be valid.
Interface Reflect(const ir::Shader& shader);

}  // namespace shrike::oracle
