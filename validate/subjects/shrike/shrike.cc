#include "validate/subjects/shrike/shrike.h"

#include <charconv>

#include "compiler/backend/vec4/backend.h"
#include "compiler/spirv/writer/write.h"

namespace shrike::validate {
namespace {

bool RunPasses(const Lowering& work) {
  bool changed = false;
  for (const std::string& option : work.options) {
    if (option == kStandardPasses) {
      passes::Optimize(work.shader, work.apply);
    } else {
      changed |=
          ApplyWithPrerequisites(Unwrap(passes::ParseStep(option, work.job.outside_pass)), work.shader, work.apply);
    }
  }
  return changed;
}

bool RunToFixedPoint(const Lowering& work) {
  constexpr int kMaxRuns = 32;
  for (int run = 0; run < kMaxRuns; ++run) {
    if (!RunPasses(work)) return run > 0;
  }
  const std::string& step = work.options.back();
  throw passes::NoFixedPoint(step.substr(0, step.find(':')),
                             fmt::format("it still reports a change after {} runs", kMaxRuns));
}

template <void (*kLower)(const ir::Shader&, const passes::ApplyStep&)>
bool RunLowerings(const Lowering& work) {
  kLower(work.shader, work.apply);
  return true;
}

backend::Options BudgetOf(const SubjectOptions& options) {
  backend::Options budget;
  for (const std::string_view option : options) {
    const auto read = [&](std::string_view key, uint32_t& count, uint32_t least) {
      if (!option.starts_with(key)) return false;
      const uint32_t most = count;
      if (std::from_chars(option.begin() + key.size(), option.end(), count) !=
              std::from_chars_result{option.end(), std::errc()} ||
          count < least || count > most)
        Reject("{:?} is not a budget from {} to {}", option, least, most);
      return true;
    };
    if (!read("vgprs=", budget.max_vgprs, backend::kMinVgprs) && !read("sgprs=", budget.max_sgprs, backend::kMinSgprs))
      Reject("gfx10 has no option {:?}", option);
  }
  return budget;
}

void EmitGfx10(const ir::Shader& shader, const SubjectOptions& options, const CompileHooks& hooks, Emitted& emitted) {
  std::span<const backend::CompileStage> remaining = backend::CompileStages();
  hooks.before_step(remaining.front().name);
  emitted.isa = Isa::kGfx10;
  emitted.machine =
      Unwrap(backend::Compile(shader, BudgetOf(options), [&](std::string_view stage, backend::Program& machine) {
        if (hooks.after_stage) hooks.after_stage(stage, machine);
        remaining = remaining.subspan(1);
        if (!remaining.empty()) hooks.before_step(remaining.front().name);
      }));
}

void EmitVec4(const ir::Shader& shader, const SubjectOptions&, const CompileHooks& hooks, Emitted& emitted) {
  hooks.before_step(subject::kVec4);
  vec4::Output output = Unwrap(vec4::Compile(shader));
  const backend::Stats stats = {.instructions = output.instructions, .vgprs = output.kernel.vgprs};
  emitted.isa = Isa::kVec4;
  emitted.machine = {std::move(output.kernel), stats};
}

void EmitSpirv(const ir::Shader& shader, const SubjectOptions&, const CompileHooks& hooks, Emitted& emitted) {
  if (emitted.isa == Isa::kVec4) Unsupported("IR that is lowered for vec4 cannot be written as SPIR-V");
  hooks.before_step(subject::kSpirvWriter);
  emitted.spirv = Unwrap(spirv::Write(shader));
}

constexpr auto kOwnRows = std::to_array<Subject>({
    {.name = subject::kPasses, .naming = Naming::kPasses, .lower = RunPasses},
    {.name = subject::kGate, .naming = Naming::kPasses, .lower = RunToFixedPoint, .scrambles = true},
    {.name = subject::kGfx10,
     .naming = Naming::kBackEnd,
     .lower = RunLowerings<backend::Lower>,
     .emit = EmitGfx10,
     .lacks = backend::FindMissingFeature,
     .spell_out = [](const SubjectOptions& options) { return Gfx10Use(BudgetOf(options)).options; }},
    {.name = subject::kVec4, .naming = Naming::kBackEnd, .lower = RunLowerings<vec4::Lower>, .emit = EmitVec4},
    {.name = subject::kSpirvWriter,
     .naming = Naming::kBackEnd,
     .lower = RunLowerings<spirv::PrepareForWriting>,
     .emit = EmitSpirv,
     .lacks = spirv::FindMissingFeature},
});

}  // namespace

Subjects& OwnSubjects() {
  static Subjects own = [] {
    std::vector<const Subject*> rows;
    rows.reserve(std::size(kOwnRows));
    for (const Subject& row : kOwnRows) rows.push_back(&row);
    return Subjects(rows);
  }();
  return own;
}

}  // namespace shrike::validate
