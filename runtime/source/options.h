// What a project's build would tell a shader compiler, beside the file's name.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/device/stage.h"

namespace shrike {

// How much spirv-val is asked of a module.
enum class Validation : uint8_t {
  kStrict,   // Vulkan 1.3's rules, with scalar block layout allowed.
  kRelaxed,  // SPIR-V's own rules, without those on block layout, logical pointers and stores of structures.
  kOff,      // Only that the words divide into instructions.
};

inline constexpr std::array<std::pair<std::string_view, Validation>, 3> kValidationNames = {
    {{"strict", Validation::kStrict}, {"relaxed", Validation::kRelaxed}, {"off", Validation::kOff}}};

constexpr std::optional<Validation> FindValidation(std::string_view name) {
  for (const auto& [known, validation] : kValidationNames) {
    if (known == name) return validation;
  }
  return std::nullopt;
}

struct SourceOptions {
  std::vector<std::string> include_folders = {};
  // "NAME" or "NAME=VALUE", each on one line.
  std::vector<std::string> defines = {};
  // Of GLSL and HLSL that do not tell their own.
  std::optional<Stage> stage = {};
  // The function at which HLSL starts, if not main.
  std::string entry = {};
  Validation validation = Validation::kStrict;
  // Whether compiled source gets an OpLine for each of its lines, which names the file as its path does.
  bool keep_lines = false;

  std::string HlslEntry() const { return entry.empty() ? "main" : entry; }
};

}  // namespace shrike
