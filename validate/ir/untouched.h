#pragma once

#include "compiler/ir/shader.h"

namespace shrike::validate {

// Whether `shader` still equals this copy of it in every node and link, handles included. It may be invalid.
bool IsUntouched(const ir::Shader& copy, const ir::Shader& shader);

}  // namespace shrike::validate
