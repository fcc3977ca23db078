// Checks every rule of docs/ir.md. It trusts nothing about its input, and reports all the errors it can.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/ir/shader.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::validate {

struct IrErrors {
  // The first rule broken, in a few fixed words.
  std::string check;
  // The first error, on one line.
  std::string message;
  // The shader's text with each error under its instruction, as far as it can be printed.
  std::string listing;
};

std::optional<IrErrors> ValidateIr(const ir::Shader& shader);

// Reads text or binary IR, and validates it.
Result<ir::Shader> LoadIr(ByteSpan bytes);
inline Result<ir::Shader> LoadIr(std::string_view text) { return LoadIr(AsBytes(text)); }

}  // namespace shrike::validate
