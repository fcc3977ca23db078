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

// The machines that have a back end.
enum class Isa : uint8_t { kGfx10, kVec4 };

// As on the command line, in case files and in findings.
std::string_view IsaName(Isa isa);
std::optional<Isa> FindIsa(std::string_view name);

// How to compile.
struct Recipe {
  // None stands for the standard optimisation pipeline. Prerequisites and the back end's lowerings are added.
  std::optional<std::vector<passes::Step>> passes;
  // None stops before the back end.
  std::optional<backend::Options> backend = backend::Options{};
  // Whether the IR is also written as SPIR-V, after all passes and lowerings.
  bool write_spirv = false;
  // Which back end, if there is one. Only gfx10 reads the options in `backend`.
  Isa isa = Isa::kGfx10;
};

// A way through other compilers, which validate/others takes instead of the recipe. They come in this order.
struct Route {
  // The flags of spirv-opt. Without any, it does not run.
  std::vector<std::string> spirv_opt = {};
  // To GLSL, and back through glslang.
  bool spirv_cross = false;
  // A command of the user's. It is never stored, so that no file can make Shrike run anything.
  bool tool = false;
  bool vulkan = false;

  bool operator==(const Route&) const = default;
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
  std::optional<Route> route = {};
};

inline constexpr uint32_t kCaseFileVersion = 1;
inline constexpr std::string_view kCaseFileExtension = ".case";

// docs/formats.md describes the file.
std::string WriteCaseFile(const Job& job);
bool LooksLikeCaseFile(ByteSpan contents);
// Whether it is a case file for other compilers, without reading its program.
bool HasRoute(ByteSpan contents);
// Likewise, whether it is a case file for this back end.
bool HasBackEnd(ByteSpan contents, Isa isa);
// Validates the program and the cases.
Result<Job> ReadCaseFile(ByteSpan contents);

}  // namespace shrike::validate
