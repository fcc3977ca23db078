#include "compiler/emulator/core/trap.h"

#include <string>

namespace shrike::emulator {

void ThrowTrapped(const Check& check, fmt::string_view format, fmt::format_args args) {
  throw Trapped{check, fmt::vformat(format, args)};
}

}  // namespace shrike::emulator
