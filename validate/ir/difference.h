#pragma once

#include <optional>
#include <string>

#include "compiler/ir/shader.h"

namespace shrike::validate {

// The first part in which two valid shaders differ, handles apart, in a few fixed words. It compares every member of
// declarations and attributes, so it sees a field that the printer and the serializer both forgot.
std::optional<std::string> FindDifference(const ir::Shader& a, const ir::Shader& b);

}  // namespace shrike::validate
