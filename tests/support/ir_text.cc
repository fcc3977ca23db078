#include "tests/support/ir_text.h"

#include <stdexcept>

#include "compiler/ir/text.h"
#include "validate/ir/validator.h"

namespace shrike::testing {

std::string WithMain(std::string_view body, std::string_view declarations) {
  return fmt::format("shrike-ir 1\n{}\nentry function @main {{\n{}\n}}\n", declarations, body);
}

ir::Shader ParseMain(std::string_view body, std::string_view declarations) {
  Result<ir::Shader> shader = ir::Parse(WithMain(body, declarations));
  if (!shader) throw std::invalid_argument(shader.error().message);
  return *std::move(shader);
}

::testing::AssertionResult IsValid(const ir::Shader& shader) {
  const auto errors = validate::ValidateIr(shader);
  return errors ? ::testing::AssertionFailure() << errors->listing : ::testing::AssertionSuccess();
}

::testing::AssertionResult HasMain(const ir::Shader& shader, std::string_view body, std::string_view declarations) {
  if (::testing::AssertionResult valid = IsValid(shader); !valid) return valid;
  const std::string actual = Print(shader);
  const std::string expected = Print(ParseMain(body, declarations));
  if (actual == expected) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "expected:\n" << expected << "actual:\n" << actual;
}

}  // namespace shrike::testing
