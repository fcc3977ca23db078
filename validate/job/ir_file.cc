#include "validate/job/ir_file.h"

#include "compiler/ir/binary.h"
#include "compiler/passes/functions/functions.h"
#include "runtime/base/limits.h"
#include "validate/ir/validator.h"

namespace shrike::validate {

Result<ir::Shader> ReadIrFile(ByteSpan contents) {
  return Guard([&] {
    CheckLimit("the IR's size in bytes", contents.size(),
               ir::LooksLikeBinary(contents) ? kMaxModuleBytes : kMaxIrTextBytes);
    ir::Shader shader = Unwrap(LoadIr(contents));
    passes::CheckCallLimits(shader);
    return shader;
  });
}

}  // namespace shrike::validate
