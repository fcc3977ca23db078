// A job: a program, its cases, and the compilers that it goes through.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/backend/backend.h"
#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/device/case.h"
#include "runtime/source/options.h"
#include "validate/finding/finding.h"

namespace shrike::validate {

// Valid, in either language, as far as its job's validation goes.
using Program = std::variant<SpirvProgram, ir::Shader>;

using SubjectOptions = std::vector<std::string>;

// A row of the registry of subjects, by name, and the words that tell it what to do.
struct SubjectUse {
  std::string name;
  SubjectOptions options = {};

  bool operator==(const SubjectUse&) const = default;
};
using SubjectUses = std::vector<SubjectUse>;

// The parts of our own compiler. The front end runs before the first of them, if the program is SPIR-V.
namespace subject {
// Its options are passes, as in "opt_gcm:hoist=0", or kStandardPasses. What they need is added.
inline constexpr std::string_view kPasses = "passes";
// One such pass, again and again until it changes nothing, with the gate's further checks.
inline constexpr std::string_view kGate = "gate";
// Its options are its register budget, as in "vgprs=24" and "sgprs=16".
inline constexpr std::string_view kGfx10 = "gfx10";
inline constexpr std::string_view kVec4 = "vec4";
inline constexpr std::string_view kSpirvWriter = "spirv_writer";
}  // namespace subject

// Stands for the standard optimisation pipeline.
inline constexpr std::string_view kStandardPasses = "standard";

SubjectUse PassesUse(SubjectOptions steps = {std::string(kStandardPasses)});
SubjectUse Gfx10Use(const backend::Options& budget = {});

// The first use of a subject, or null.
const SubjectUse* FindUse(const SubjectUses& uses, std::string_view name);
SubjectUse* FindUse(SubjectUses& uses, std::string_view name);

// "passes opt_cse opt_dce, gfx10"
std::string Describe(const SubjectUses& uses);

// The bounds of a time limit, in seconds.
inline constexpr double kLeastTimeout = 0.01;
inline constexpr double kMostTimeout = 86400;

struct Job {
  Program program;
  // If there are none, they are made from the program's interface.
  std::vector<Case> cases = {};
  SubjectUses subjects = {PassesUse(), Gfx10Use()};
  // Chooses those cases, and the garbage in undefined values.
  uint64_t seed = 0;
  // A module of which the program, also SPIR-V, is a mutant that must give the same results.
  std::optional<SpirvProgram> original = {};
  // For the subject "diff": the module that the program is said to become.
  std::vector<uint32_t> replacement = {};
  // Whether other compilers are held to IEEE infinities, which Vulkan promises only under its float controls.
  bool keeps_infinities = false;
  // What it was seen to show, and the seconds that each step had then.
  std::optional<Finding> finding = {};
  std::optional<double> timeout = {};
  // What spirv-val has asked of the program, and will ask of what other compilers make of it.
  Validation validation = Validation::kStrict;
  // A pass that the options may name though it is not in the registry. Only its name is ever stored.
  const passes::Pass* outside_pass = nullptr;
};

// The passes that the job's options name. One that does not exist abandons the enclosing Guard.
std::vector<passes::Step> NamedSteps(const Job& job);

}  // namespace shrike::validate
