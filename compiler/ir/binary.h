// The binary form (.sirb). It is canonical: shaders that differ only in their handles give the same bytes.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::ir {

inline constexpr uint32_t kBinaryVersion = 1;

// The shader must be valid.
Bytes Serialize(const Shader& shader);
bool LooksLikeBinary(ByteSpan bytes);
// Gives errors as "byte B: cause". The result may still be invalid IR.
Result<Shader> Deserialize(ByteSpan bytes);

}  // namespace shrike::ir
