// A job: a program, its data and the way to compile it. Findings and fuzzing corpora store one in a case file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::validate {

// Valid, in either language.
using Program = std::variant<SpirvProgram, ir::Shader>;

// How to compile.
struct Recipe {
  // None stands for the standard optimisation pipeline. Prerequisites and the back end's lowerings are added.
  std::optional<std::vector<passes::Step>> passes;
  // None stops before the back end.
  std::optional<backend::Options> backend = backend::Options{};
  // Whether the IR is also written as SPIR-V, after all passes and lowerings.
  bool write_spirv = false;
};

struct Job {
  Program program;
  // If there are none, they are made from the program's interface.
  std::vector<Case> cases = {};
  Recipe recipe = {};
  // Chooses those cases, and the garbage in undefined values.
  uint64_t seed = 0;
  // A module of which the program, also SPIR-V, is a mutant that must give the same results.
  std::optional<SpirvProgram> original = {};
};

inline constexpr uint32_t kCaseFileVersion = 1;
inline constexpr std::string_view kCaseFileExtension = ".case";

// docs/formats.md describes the file.
std::string WriteCaseFile(const Job& job);
bool LooksLikeCaseFile(ByteSpan contents);
// Validates the program and the cases.
Result<Job> ReadCaseFile(ByteSpan contents);

}  // namespace shrike::validate
