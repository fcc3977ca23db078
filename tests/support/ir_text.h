// Short ways to write IR in tests.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "compiler/ir/shader.h"

namespace shrike::testing {

// The text of a shader whose entry function is `body`.
std::string WithMain(std::string_view body, std::string_view declarations = "");

// Throws if the text does not parse. The result may be invalid.
ir::Shader ParseMain(std::string_view body, std::string_view declarations = "");

::testing::AssertionResult IsValid(const ir::Shader& shader);

// Whether the shader is valid and prints as the one with this body would.
::testing::AssertionResult HasMain(const ir::Shader& shader, std::string_view body, std::string_view declarations = "");

}  // namespace shrike::testing
