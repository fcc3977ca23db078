// What a pass is: a function that says whether it changed the shader, and one row in the registry.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/analysis/analyses.h"
#include "compiler/ir/shader.h"
#include "runtime/base/error.h"

namespace shrike::passes {

// Facts about the form of a shader, each decided by looking at it.
enum class Property : uint8_t {
  kNoReturns,
  kNoCalls,
  kNoInitializers,
  kNoCopies,
  kNoDerefs,
};

std::string_view PropertyName(Property property);
bool Holds(Property property, const ir::Shader& shader);

// Records the rewrite rules that a pass applies, and can stop it after some, which is how a guilty rule is found.
struct RewriteLog {
  uint64_t limit = UINT64_MAX;
  uint64_t count = 0;
  std::string_view last_rule;
  // Some rewrite may have changed a float result within the licence of its instruction.
  bool inexact = false;
};

struct PassOption {
  std::string_view name;
  uint32_t default_value = 0;
  uint32_t max = 1;
  std::string_view summary;
};

struct PassContext {
  ir::Shader& shader;
  analysis::Analyses& analyses;
  // One value for each option in the pass's row.
  std::span<const uint32_t> options;
  RewriteLog& log;

  // A pass made of rules asks before it applies one. `rule` must outlive the pass.
  bool MayRewrite(std::string_view rule, bool inexact = false);
};

struct Pass {
  std::string_view name;
  std::string_view summary;
  bool (*run)(PassContext& context) = nullptr;
  std::vector<PassOption> options;
  std::vector<Property> needs;
  std::vector<Property> establishes;
  analysis::AnalysisSet preserves = analysis::kNoAnalyses;
  // Results stay the same to the bit, unless a rewrite was logged as inexact.
  bool float_exact = true;
};

// The registry, sorted by name.
std::span<const Pass> AllPasses();

// A pass with its options. As text it is "name" or "name:option=value:option=value".
struct Step {
  const Pass* pass = nullptr;
  std::vector<uint32_t> options;

  bool operator==(const Step&) const = default;
};

Result<Step> ParseStep(std::string_view text);
// Leaves out the options that have their default.
std::string FormatStep(const Step& step);

// Runs one step, and drops the analyses that it does not preserve. Returns whether the shader changed.
// A shader that grows past a stated limit abandons the enclosing Guard as unsupported.
bool RunStep(const Step& step, ir::Shader& shader, analysis::Analyses& analyses, RewriteLog& log);

// How a pipeline runs a step on its shader: RunStep, or RunStep with checks around it.
using ApplyStep = std::function<bool(const Step&)>;

// Applies `step`, after whichever passes establish the properties that it needs and `shader` lacks.
bool ApplyWithPrerequisites(const Step& step, const ir::Shader& shader, const ApplyStep& apply);

// The standard optimisation pipeline, for any back end.
void Optimize(const ir::Shader& shader, const ApplyStep& apply);

}  // namespace shrike::passes
