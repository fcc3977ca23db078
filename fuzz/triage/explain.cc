// A pass runs on a copy of the shader, in which the instructions that it keeps have the same handles. So the traces
// of one invocation before and after it can be matched, by instruction and by how often that has run.
#include "fuzz/triage/explain.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compiler/ir/text.h"
#include "fuzz/triage/reduce/first_runs.h"
#include "oracle/ir/trace.h"
#include "validate/pipeline/check.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/machine.h"

namespace shrike::fuzz {
namespace {

using oracle::Mismatch;

constexpr size_t kMaxWordsShown = 8;
constexpr size_t kMaxTracedSteps = 1 << 18;

// One more than are shown, if there are as many. `find` gives the first, which is then put right.
std::vector<Mismatch> ListMismatches(Contents wrong, const Contents& right,
                                     const std::function<std::optional<Mismatch>(const Contents&)>& find) {
  std::vector<Mismatch> found;
  for (size_t repeats = 0; found.size() <= kMaxWordsShown;) {
    const std::optional<Mismatch> next = find(wrong);
    if (!next) break;
    // A place may be anything from a byte to a double.
    const bool again = !found.empty() && found.back().memory == next->memory && found.back().offset == next->offset;
    repeats = again ? repeats + 1 : 0;
    if (!again) found.push_back(*next);
    wrong[next->memory].at(next->offset + repeats) = right[next->memory].at(next->offset + repeats);
  }
  return found;
}

// One execution of an instruction.
struct TracedStep {
  ir::InstrId instr;
  std::optional<ir::Constant> result;
  // For each source, the step that last gave it. 0 is none.
  std::vector<size_t> sources = {};
};

std::string DescribeTracedStep(const ir::Shader& shader, const TracedStep& step) {
  constexpr std::string_view kMark = "^ \x01";
  const std::string listing = Print(shader, {{.instr = step.instr, .text = std::string(kMark.substr(2))}});
  const size_t end = listing.rfind('\n', listing.find(kMark));
  const size_t start = listing.find_first_not_of(" \n", listing.rfind('\n', end - 1));
  const ir::Shape shape = shader.shape(step.instr);
  std::vector<std::string> components(shape.components);
  for (size_t index = 0; index < components.size(); ++index)
    components[index] = oracle::Value::Exact((*step.result)[index], shape.bits).Describe();
  return fmt::format("{}   gives {}", listing.substr(start, end - start), fmt::join(components, ", "));
}

class Explainer {
 public:
  Explainer(const Case& launch, const oracle::FirstRun& first, uint64_t seed, std::optional<Pictures>* pictures)
      : launch_(launch),
        first_(first),
        pictures_(pictures),
        options_{.fuel = 1024 * first.fuel_used + 100'000, .garbage_seed = seed + 1} {}

  std::string OfPass(const ir::Shader& before, const ir::Shader& after, bool exact) {
    const Contents result = oracle::RunIr(after, launch_, options_).contents;
    if (!FindWrongWords(result, exact ? &before : nullptr)) return "";
    const std::optional<uint32_t> writer = FindWriter(after).or_else([&] { return FindWriter(before); });
    return DescribeWords(writer) + DescribeFirstDifference(before, after, writer.value_or(0));
  }

  std::string OfTranslation(const ir::Shader& shader) {
    return FindWrongWords(oracle::RunIr(shader, launch_, options_).contents, nullptr)
               ? DescribeWords(FindWriter(shader))
               : "";
  }

  std::string OfKernel(const validate::KernelRunner& kernel, const ir::Shader& source) {
    options_.portable = true;
    const emulator::EmulatorRun run = kernel(launch_, {options_.fuel, options_.garbage_seed});
    return FindWrongWords(run.contents, &source) ? DescribeWords(FindWriter(source)) : "";
  }

  std::string OfOutput(LoadedProgram& output) {
    Contents result = launch_.contents;
    return !output.Run(launch_, result) && FindWrongWords(result, nullptr) ? DescribeWords(std::nullopt) : "";
  }

 private:
  // By the envelope, or else by what a baseline gives.
  bool FindWrongWords(const Contents& result, const ir::Shader* baseline) {
    const oracle::Envelope& envelope = first_.envelope;
    const auto compare = [&](const Contents& right,
                             const std::function<std::optional<Mismatch>(const Contents&)>& find) {
      wrong_ = ListMismatches(result, right, find);
      if (!wrong_.empty() && pictures_ != nullptr) *pictures_ = DrawMismatch(launch_, wrong_[0], right, result);
      return !wrong_.empty();
    };
    if (compare(first_.nominal, [&](const Contents& later) { return envelope.Check(launch_, later); })) return true;
    if (baseline == nullptr || !envelope.deterministic()) return false;
    const oracle::IrRun run = oracle::RunIr(*baseline, launch_, options_);
    return compare(run.contents, [&](const Contents& later) { return CompareExactly(launch_, run, later); });
  }

  std::optional<uint32_t> FindWriter(const ir::Shader& shader) const {
    std::optional<uint32_t> writer;
    const auto wrote = [&](uint32_t invocation, MemoryId memory, uint32_t offset, uint32_t bytes) {
      if (memory == wrong_[0].memory && wrong_[0].offset - offset < bytes) writer = invocation;
    };
    oracle::TraceIr(shader, launch_, options_, {[](uint32_t, ir::InstrId, const ir::Constant*) {}, wrote});
    return writer;
  }

  std::string DescribeWords(std::optional<uint32_t> writer) const {
    std::string text = "# words that differ\n";
    for (size_t index = 0; index < wrong_.size(); ++index)
      text += fmt::format("  {}\n", index < kMaxWordsShown ? wrong_[index].Describe() : "and more");
    return writer ? text + fmt::format("  invocation {} writes the first\n", *writer) : text;
  }

  std::vector<TracedStep> Trace(const ir::Shader& shader, uint32_t wanted) const {
    std::vector<TracedStep> steps(1);
    ir::IdMap<ir::InstrId, size_t> latest;
    const auto ran = [&](uint32_t invocation, ir::InstrId instr, const ir::Constant* result) {
      if (invocation != wanted || steps.size() > kMaxTracedSteps) return;
      TracedStep step{instr, result != nullptr ? std::optional(*result) : std::nullopt};
      for (uint32_t position = 0; shader[instr].op != ir::Op::kPhi && position < shader[instr].num_srcs; ++position)
        step.sources.push_back(latest.Get(shader.operand(instr, position)));
      latest[instr] = steps.size();
      steps.push_back(std::move(step));
    };
    oracle::TraceIr(shader, launch_, options_, {ran});
    return steps;
  }

  // The first instruction that the pass kept and whose result differs. If a source of it differs too, that is the
  // value that the pass replaced; and a store has only its sources to show.
  std::string DescribeFirstDifference(const ir::Shader& before, const ir::Shader& after, uint32_t invocation) const {
    const std::vector<TracedStep> old_steps = Trace(before, invocation);
    const std::vector<TracedStep> new_steps = Trace(after, invocation);
    const auto differ = [&](const TracedStep& a, const TracedStep& b) {
      return a.result && b.result && a.result != b.result && before.shape(a.instr) == after.shape(b.instr);
    };
    // The last run comes first.
    std::map<ir::InstrId, std::vector<size_t>> runs;
    for (size_t index = old_steps.size(); index-- > 1;) runs[old_steps[index].instr].push_back(index);
    for (const TracedStep& step : new_steps) {
      std::vector<size_t>& left = runs[step.instr];
      if (left.empty()) continue;
      const TracedStep* was = &old_steps[left.back()];
      const TracedStep* is = &step;
      left.pop_back();
      if (!differ(*was, *is) && after.shape(step.instr) != ir::kNoResult) continue;
      for (size_t position = 0; position < std::min(was->sources.size(), is->sources.size()); ++position) {
        if (!differ(old_steps[was->sources[position]], new_steps[is->sources[position]])) continue;
        was = &old_steps[was->sources[position]];
        is = &new_steps[is->sources[position]];
        break;
      }
      if (!differ(*was, *is)) continue;
      return fmt::format("# first value that differs, in invocation {}\n  before: {}\n  after:  {}\n", invocation,
                         DescribeTracedStep(before, *was), DescribeTracedStep(after, *is));
    }
    return "";
  }

  const Case& launch_;
  const oracle::FirstRun& first_;
  std::optional<Pictures>* pictures_;
  oracle::IrRunOptions options_;
  std::vector<Mismatch> wrong_;
};

bool RunAlone(const passes::Step& step, ir::Shader& shader, passes::RewriteLog& log) {
  analysis::Analyses analyses(shader);
  return RunStep(step, shader, analyses, log);
}

// Ends the recipe, whose later passes might not survive the wrong shader.
struct Explained {};

std::string Explain(const validate::Job& job, std::string_view guilty, uint64_t fuel,
                    std::optional<Pictures>* pictures) {
  const std::vector<oracle::FirstRun> firsts = FirstRuns(job, {.fuel = fuel});
  const auto try_cases = [&](const std::function<std::string(Explainer)>& explain) {
    std::string text;
    for (size_t index = 0; index < firsts.size() && text.empty(); ++index) {
      if (!firsts[index].fault) text = explain({job.cases[index], firsts[index], job.seed, pictures});
    }
    return text;
  };
  ir::Shader shader = Unwrap(validate::ToIr(job.program));
  if (guilty == validate::stage::kFrontEnd) return try_cases([&](Explainer of) { return of.OfTranslation(shader); });
  bool is_pass = false;
  std::string text;
  try {
    FollowRecipe(job.recipe, shader, [&](const passes::Step& step) {
      const std::optional<ir::Shader> before = step.pass->name == guilty ? std::optional(shader) : std::nullopt;
      is_pass = is_pass || before;
      passes::RewriteLog log;
      const bool changed = RunAlone(step, shader, log);
      const auto explain = [&](const ir::Shader& after, bool inexact) {
        return try_cases([&](Explainer of) { return of.OfPass(*before, after, step.pass->float_exact && !inexact); });
      };
      if (changed && before) text = explain(shader, log.inexact);
      // The finding is about the shortest run of rewrites that goes wrong, and so must this be.
      for (uint64_t low = 1, high = text.empty() ? 0 : log.count; low < high;) {
        passes::RewriteLog part = {.limit = (low + high) / 2};
        ir::Shader after = *before;
        RunAlone(step, after, part);
        if (std::string shorter = explain(after, part.inexact); !shorter.empty()) {
          text = std::move(shorter);
          high = part.limit;
        } else {
          low = part.limit + 1;
        }
      }
      if (!text.empty()) throw Explained();
      return changed;
    });
  } catch (const Explained&) {
    return text;
  }
  if (is_pass || !job.recipe.backend) return "";
  const validate::KernelRunner kernel =
      LoadKernel(job.recipe.isa, Unwrap(CompileToMachine(shader, job.recipe, [](std::string_view) {})).kernel);
  return try_cases([&](Explainer of) { return of.OfKernel(kernel, shader); });
}

}  // namespace

std::string ExplainWrongResult(validate::Job job, const validate::Finding& finding, std::optional<Pictures>* pictures) {
  const validate::CheckOptions defaults;
  const uint64_t fuel = job.cases.empty() ? defaults.fuel : defaults.own_case_fuel;
  const auto explain = [&] {
    if (job.cases.empty()) job.cases = SeededCases(job);
    return Explain(job, finding.pass, fuel, pictures);
  };
  return finding.kind == validate::FindingKind::kWrongResult ? Guard(explain).value_or("") : "";
}

std::string ExplainWrongOutput(const validate::Job& job, LoadedProgram& output, std::optional<Pictures>* pictures) {
  const std::vector<oracle::FirstRun> firsts =
      FirstRuns(job, {.fuel = validate::CheckOptions().own_case_fuel, .precision = oracle::Precision::kVulkan});
  std::string text;
  for (size_t index = 0; index < firsts.size() && text.empty(); ++index) {
    if (!firsts[index].fault && !firsts[index].envelope.excuses_faults())
      text = Explainer(job.cases[index], firsts[index], job.seed, pictures).OfOutput(output);
  }
  return text;
}

}  // namespace shrike::fuzz
