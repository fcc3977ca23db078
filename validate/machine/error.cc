#include "validate/machine/error.h"

#include <fmt/format.h>

namespace shrike::validate {

MachineError ErrorAt(std::string_view check, const backend::Instr& instr, size_t block, bool placed) {
  return {std::string(check), fmt::format("{}: `{}`, block {}", check, ToText(instr, placed), block)};
}

}  // namespace shrike::validate
