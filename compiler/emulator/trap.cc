#include "compiler/emulator/trap.h"

#include <string>

namespace shrike::emulator {

void ThrowTrapped(const Check& check, fmt::string_view format, fmt::format_args args) {
  throw Trapped{{check.kind, std::string(check.name), fmt::vformat(format, args)}};
}

}  // namespace shrike::emulator
