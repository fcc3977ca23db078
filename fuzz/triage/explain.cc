// A pass runs on a copy of the shader, in which the instructions that it keeps have the same handles. So the traces
// of one invocation before and after it can be matched, by instruction and by how often that has run.
#include "fuzz/triage/explain.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compiler/ir/text.h"
#include "oracle/ir/trace.h"
#include "validate/judge/job_state.h"
#include "validate/judge/machine.h"
#include "validate/pipeline/check.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

constexpr size_t kMaxTracedSteps = 1 << 18;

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

class Tracer {
 public:
  Tracer(Case launch, uint64_t seed)
      : launch_(std::move(launch)),
        options_{.fuel = validate::CheckOptions().own_case_fuel, .garbage_seed = seed + 1} {}

  std::optional<uint32_t> FindWriter(const ir::Shader& shader, const validate::WrongMemory& wrong) const {
    std::optional<uint32_t> writer;
    const auto wrote = [&](uint32_t invocation, MemoryId memory, uint32_t offset, uint32_t bytes) {
      if (memory == wrong.memory && wrong.offset - offset < bytes) writer = invocation;
    };
    oracle::TraceIr(shader, launch_, options_, {[](uint32_t, ir::InstrId, const ir::Constant*) {}, wrote});
    return writer;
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
      return fmt::format("  in invocation {}\n  before: {}\n  after:  {}\n", invocation,
                         DescribeTracedStep(before, *was), DescribeTracedStep(after, *is));
    }
    return "";
  }

 private:
  Case launch_;
  oracle::IrRunOptions options_;
};

void TraceBack(const validate::Job& job, validate::Evidence& evidence) {
  const Tracer tracer(validate::ApplyState(job.cases.at(evidence.memory->case_index)), job.seed);
  // The front end has only what it made.
  const ir::Shader before = Unwrap(ir::Parse(evidence.before.empty() ? evidence.after : evidence.before));
  ir::Shader after = before;
  if (!evidence.pass.empty()) {
    analysis::Analyses analyses(after);
    passes::RewriteLog log = {.limit = evidence.rewrites};
    RunStep(Unwrap(passes::ParseStep(evidence.pass, job.outside_pass)), after, analyses, log);
  }
  const std::optional<uint32_t> writer =
      tracer.FindWriter(after, *evidence.memory).or_else([&] { return tracer.FindWriter(before, *evidence.memory); });
  if (writer) evidence.words.push_back(fmt::format("invocation {} writes the first", *writer));
  if (!evidence.pass.empty()) evidence.first_value = tracer.DescribeFirstDifference(before, after, writer.value_or(0));
}

}  // namespace

void Explain(const validate::Job& job, validate::Finding& finding) {
  if (finding.evidence.memory && job.cases.at(0).state.empty())
    validate::Succeeds([&] { TraceBack(job, finding.evidence); });
}

}  // namespace shrike::fuzz
