// IR that comes from a file.
#pragma once

#include "compiler/ir/shader.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::validate {

// As LoadIr, and it also refuses a size, or calls, past the limits. So no interpreter starts on such a shader.
Result<ir::Shader> ReadIrFile(ByteSpan contents);

}  // namespace shrike::validate
