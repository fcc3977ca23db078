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
#include "compiler/passes/context.h"
#include "compiler/passes/property.h"
#include "runtime/base/error.h"

namespace shrike {
enum class StateKind : uint8_t;
}

namespace shrike::passes {

struct PassOption {
  std::string_view name;
  uint32_t default_value = 0;
  uint32_t max = 1;
  std::string_view summary;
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
  // The device state that it moves into the shader. Whoever runs the pass must then take that state from the device.
  std::optional<StateKind> moves = {};
};

// The registry, sorted by name.
std::span<const Pass> AllPasses();

// A pass with its options. As text it is "name" or "name:option=value:option=value".
struct Step {
  const Pass* pass = nullptr;
  std::vector<uint32_t> options;

  bool operator==(const Step&) const = default;
};

// The pass with the default of each option.
Step DefaultStep(const Pass& pass);
// `outside` is a pass that the text may name though it is not in the registry.
Result<Step> ParseStep(std::string_view text, const Pass* outside = nullptr);
// Leaves out the options that have their default.
std::string FormatStep(const Step& step);

// Runs one step, and drops the analyses that it does not preserve. Returns whether the shader changed.
// A shader that grows past a stated limit abandons the enclosing Guard as unsupported.
bool RunStep(const Step& step, ir::Shader& shader, analysis::Analyses& analyses, RewriteLog& log,
             const DeviceState* state = nullptr);

// How a pipeline runs a step on its shader: RunStep, or RunStep with checks around it.
using ApplyStep = std::function<bool(const Step&)>;

// Applies `step`, after whichever passes establish the properties that it needs and `shader` lacks. Returns whether
// `step` itself changed the shader.
bool ApplyWithPrerequisites(const Step& step, const ir::Shader& shader, const ApplyStep& apply);

// ApplyWithPrerequisites for each of some steps, given as text with spaces between. Returns whether any made a change.
bool ApplySteps(std::string_view steps, const ir::Shader& shader, const ApplyStep& apply);
// Passes that go on changing a shader forever. One of them is named.
class NoFixedPoint : public InternalError {
 public:
  NoFixedPoint(std::string pass, const std::string& message)
      : InternalError("fixed point", message), pass_(std::move(pass)) {}

  const std::string& pass() const { return pass_; }

 private:
  std::string pass_;
};

// Repeats ApplySteps until a whole round changes nothing, or until kMaxRounds have passed and the last only made the
// shader smaller. It throws NoFixedPoint if a round ends where an earlier one did, or if the shader never shrinks.
inline constexpr uint32_t kMaxRounds = 32;
void ApplyUntilStable(std::string_view steps, const ir::Shader& shader, const ApplyStep& apply);

// The standard optimisation pipeline, for any back end.
void Optimize(const ir::Shader& shader, const ApplyStep& apply);
// Its inner loop alone, to tidy up after lowerings. Once no deref is left, it keeps every property.
void Simplify(const ir::Shader& shader, const ApplyStep& apply);

}  // namespace shrike::passes
