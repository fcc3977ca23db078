#include "validate/pipeline/checked_shader.h"

#include "compiler/analysis/analyses.h"
#include "compiler/ir/text.h"
#include "validate/finding/diff.h"
#include "validate/pipeline/compile.h"

namespace shrike::validate {

using passes::RewriteLog;
using passes::Step;

std::string_view OriginOf(const Program& program) {
  return std::holds_alternative<SpirvProgram>(program) ? stage::kFrontEnd : stage::kIrReader;
}

void FailAsUnstable(const ir::Shader& shader, const Blame& blame) {
  blame.Fail(FindingKind::kBrokenContract, "determinism",
             "its result depends on handles, on the order of uses, or on chance", Print(shader));
}

CheckedShader::CheckedShader(const Program& program, Judge& judge, Blame& blame, Serializer serialize)
    : judge_(&judge), blame_(blame), serialize_(std::move(serialize)) {
  blame_.Enter(OriginOf(program));
  shader_ = Unwrap(ToIr(program));
  RequireValid(shader_, OriginOf(program), blame_);
  CheckTextRoundTrip(shader_, blame_);
  Advance(OriginOf(program), /*exact=*/false);
}

bool CheckedShader::Apply(const Step& step, std::vector<std::string_view>* rules) {
  RewriteLog log{.rules = rules};
  bool changed = false;
  std::optional<Finding> finding = blame_.Catch([&] { changed = CheckStep(step, log); });
  if (!finding) return changed;

  NameGuiltyRule(step, log.count, *finding);
  const std::string before = Print(ir::Deserialize(bytes_).value());
  if (!finding->detail.empty() && finding->pass == step.pass->name)
    finding->detail = DiffListings(before, finding->detail);
  finding->detail = fmt::format("# before {0}\n{1}# after {0}\n{2}", FormatStep(step), before, finding->detail);
  throw Found{*std::move(finding)};
}

bool CheckedShader::CheckStep(const Step& step, RewriteLog& log) {
  const passes::Pass& pass = *step.pass;
  const auto break_contract = [&](std::string_view check, std::string message) {
    blame_.Fail(FindingKind::kBrokenContract, std::string(check), std::move(message), Print(shader_));
  };
  blame_.Enter(pass.name);
  analysis::Analyses& analyses = analyses_ ? *analyses_ : analyses_.emplace(shader_);
  analyses.Compute(pass.preserves);
  const SharedState state = judge_->state();
  const bool changed = RunStep(step, shader_, analyses, log, &*state);
  const bool touched = changed || !checked_->IsUntouched(shader_);
  if (touched) {
    RequireValid(shader_, pass.name, blame_);
    if (!changed && serialize_(shader_) != bytes_)
      break_contract("no change", "it changed the shader, and said that it had not");
  }
  for (const passes::Property property : pass.establishes) {
    if (!Holds(property, shader_))
      break_contract(PropertyName(property), fmt::format("it did not establish {}", PropertyName(property)));
  }
  const bool moves_state = MovesState(step, state);
  if (!changed && !moves_state) {
    if (touched) analyses.Invalidate();
    return false;
  }
  if (const std::optional<std::string_view> stale = analyses.FindStale())
    break_contract(*stale, fmt::format("it did not preserve {}", *stale));
  analyses.Invalidate();
  moves_state ? AdvanceAcrossState(pass) : Advance(pass.name, pass.float_exact && !log.inexact);
  return changed;
}

// The state leaves the device even if the pass changed nothing.
void CheckedShader::AdvanceAcrossState(const passes::Pass& pass) {
  Bytes bytes = RoundTrip(shader_, blame_, serialize_);
  auto next = std::make_shared<Judge>(judge_->Across(pass, ir::Deserialize(bytes_).value(), shader_));
  runs_ = next->RunIr(shader_, pass.name, nullptr);
  bytes_ = std::move(bytes);
  checked_ = std::make_shared<const Snapshot>(shader_);
  own_judge_ = std::move(next);
  judge_ = own_judge_.get();
}

// Goes on from a round-tripped copy of the shader, once that has run correctly.
void CheckedShader::Advance(std::string_view producer, bool exact) {
  Bytes bytes = RoundTrip(shader_, blame_, serialize_);
  runs_ = judge_->RunIr(shader_, producer, exact ? &runs_ : nullptr);
  bytes_ = std::move(bytes);
  checked_ = std::make_shared<const Snapshot>(shader_);
}

// Finds the shortest run of the step's rewrites that fails in the same way. The last of them is guilty.
void CheckedShader::NameGuiltyRule(const Step& step, uint64_t rewrites, Finding& finding) {
  if (rewrites == 0) return;
  shader_ = ir::Deserialize(bytes_).value();
  std::string_view rule;
  const auto fails_within = [&](uint64_t limit) {
    RewriteLog log{.limit = limit};
    std::optional<Finding> again = blame_.Catch([&] { CheckedShader(*this).CheckStep(step, log); });
    if (!again || again->kind != finding.kind || again->pass != finding.pass) return false;
    rule = log.last_rule;
    if (!rule.empty()) finding = *std::move(again);
    return true;
  };
  if (!fails_within(rewrites)) return;
  for (uint64_t low = 0, high = rewrites; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    if (fails_within(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  if (rule.empty()) return;
  finding.check = rule;
  finding.message += fmt::format("; the guilty rule is {}", rule);
}

}  // namespace shrike::validate
