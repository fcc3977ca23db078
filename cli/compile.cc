#include "validate/subjects/shrike/compile.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/batch.h"
#include "cli/input.h"
#include "cli/subject_arguments.h"
#include "compiler/analysis/report.h"
#include "compiler/ir/binary.h"
#include "compiler/ir/text.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "runtime/source/spirv.h"
#include "validate/isolate/blame.h"
#include "validate/job/load.h"
#include "validate/judge/job_state.h"
#include "validate/judge/machine.h"

namespace shrike::cli {
namespace {

using validate::Job;

constexpr std::array<std::string_view, 7> kForms = {"ir", "spirv", "asm", "bin", "info", "cfg", "dominators"};

bool MakesMachineCode(const validate::SubjectUse& use) {
  return use.name == validate::subject::kGfx10 || use.name == validate::subject::kVec4;
}

class Compiler {
 public:
  Compiler(const CommonArguments& common, const CompileArguments& arguments)
      : common_(common),
        arguments_(arguments),
        chosen_(common),
        output_(arguments.output == kStandardStream ? "" : arguments.output),
        emit_(arguments.emit) {
    if (emit_.empty() && (!arguments.stats || !arguments.output.empty())) emit_ = "ir";
    if (!emit_.empty() && std::ranges::count(kForms, emit_) == 0) {
      Unsupported("--emit: {:?} is unsupported; the forms are ir, spirv, asm, bin, info, cfg and dominators", emit_);
    }
    if (const auto& back_ends = chosen_.choice().back_ends;
        needs_machine() && back_ends && std::ranges::none_of(*back_ends, MakesMachineCode))
      Reject("--backend {} gives no machine code", *common.subjects.backend);
    for (const std::string& name : arguments.print_after) {
      if (name != "all") Unwrap(passes::ParseStep(name), "--print-after");
    }
  }

  void CompileFile(const std::string& path, validate::Blame& blame) const {
    std::vector<Job> jobs = Unwrap(chosen_.Load(path));
    std::erase_if(jobs, [&](const Job& job) { return !IsChosen(job.program); });
    if (jobs.empty()) Reject("it has no such shader to compile");
    if (jobs.size() > 1 && (!output_.empty() || is_binary())) {
      Reject("it has {} entry points: choose one with --entry or --stage", jobs.size());
    }
    for (Job& job : jobs) {
      validate::SubjectUses& uses = job.subjects;
      if (!chosen_.subjects().AreOurs(uses)) uses = {validate::PassesUse()};
      // IR is shown before the back end's lowerings, unless --backend or --stats asks for them.
      if (!common_.subjects.backend) {
        std::erase_if(uses, [&](const validate::SubjectUse& use) {
          return MakesMachineCode(use) ? !needs_machine() : use.name == validate::subject::kSpirvWriter;
        });
      }
      if (needs_machine() && std::ranges::none_of(uses, MakesMachineCode)) uses.push_back(validate::Gfx10Use());
      if (emit_ == "spirv" && FindUse(uses, validate::subject::kSpirvWriter) == nullptr)
        uses.emplace_back(std::string(validate::subject::kSpirvWriter));
      const auto after_step = [&](const passes::Step& step, bool changed, const ir::Shader& shader) {
        if (changed && PrintsAfter(step))
          Write(stderr, fmt::format("# after {}\n{}\n", FormatStep(step), Print(shader)));
      };
      const validate::Compiled compiled = Unwrap(CompileUnchecked(
          job, {std::bind_front(&validate::Blame::Enter, &blame), after_step}, Unwrap(StateToCompile(job))));
      if (!emit_.empty()) Emit(Render(compiled));
      if (arguments_.stats) PrintStats(path, compiled.emitted.machine->stats);
    }
  }

 private:
  bool needs_machine() const { return arguments_.stats || emit_ == "asm" || emit_ == "bin"; }

  // SPIR-V is assembly in a .spvasm file and on a terminal.
  bool is_binary() const {
    if (emit_ != "spirv") return emit_ == "bin";
    return output_.empty() ? isatty(fileno(TextStream(common_))) == 0 : FileExtension(output_) != ".spvasm";
  }

  bool IsChosen(const validate::Program& program) const {
    const auto* spirv = std::get_if<SpirvProgram>(&program);
    const std::string& name = spirv != nullptr ? spirv->entry_point : std::get<ir::Shader>(program).info.name;
    const Stage stage = spirv != nullptr ? spirv->stage : std::get<ir::Shader>(program).info.stage;
    const SourceOptions& source = common_.source;
    return (source.entry.empty() || source.entry == name) && source.stage.value_or(stage) == stage;
  }

  bool PrintsAfter(const passes::Step& step) const {
    return std::ranges::any_of(arguments_.print_after,
                               [&](const std::string& name) { return name == "all" || name == step.pass->name; });
  }

  std::string Render(const validate::Compiled& compiled) const {
    if (emit_ == "spirv") {
      const std::vector<uint32_t>& words = compiled.emitted.spirv->words;
      return is_binary() ? std::string(AsText(AsBytes(words))) : DisassembleSpirv(words);
    }
    if (emit_ == "info") return analysis::DescribeShader(compiled.shader);
    if (emit_ == "cfg") return analysis::DrawControlFlow(compiled.shader);
    if (emit_ == "dominators") return analysis::DrawDominators(compiled.shader);
    if (emit_ == "bin") return std::string(AsText(compiled.emitted.machine->kernel.code));
    if (emit_ == "asm") return Unwrap(DisassembleKernel(compiled.emitted.isa, compiled.emitted.machine->kernel));
    return FileExtension(output_) == ".sirb" ? std::string(AsText(Serialize(compiled.shader))) : Print(compiled.shader);
  }

  void Emit(const std::string& output) const {
    if (output_.empty()) return Write(TextStream(common_), output);
    Unwrap(WriteFile(output_, AsBytes(output)), output_);
  }

  void PrintStats(const std::string& path, const backend::Stats& stats) const {
    if (common_.json) {
      return Write(stdout, JsonLine({{"file", path},
                                     {"instructions", uint64_t{stats.instructions}},
                                     {"vgprs", uint64_t{stats.vgprs}},
                                     {"sgprs", uint64_t{stats.sgprs}},
                                     {"spills", uint64_t{stats.spills}}}));
    }
    Write(!emit_.empty() && output_.empty() ? stderr : stdout,
          fmt::format("{}: {} instructions, {} vgprs, {} sgprs, {} spills\n", Printable(path), stats.instructions,
                      stats.vgprs, stats.sgprs, stats.spills));
  }

  const CommonArguments& common_;
  const CompileArguments& arguments_;
  ChosenSubjects chosen_;
  // Empty for standard output.
  std::string output_;
  std::string emit_;
};

}  // namespace

ExitStatus Compile(const CommonArguments& common, const CompileArguments& arguments) {
  const Compiler compiler(common, arguments);
  const validate::Listing listing = ExpandPaths(common, validate::HasInputExtension);
  const std::vector<std::string>& files = listing.files;
  SayPassedOver(listing);
  if (!arguments.output.empty() && files.size() > 1) Reject("-o takes one input, not {}", files.size());
  ExitStatus status = ExitStatus::kSuccess;
  for (const std::string& path : files) {
    validate::Blame blame;
    Result<void> compiled;
    const auto crash = blame.Catch([&] { compiled = Guard([&] { compiler.CompileFile(path, blame); }); });
    if (!crash && compiled) continue;
    const validate::Report report = crash ? ReportOf(*crash) : validate::ReportOf(compiled.error());
    const Outcome outcome = OutcomeOf(path, report, VerdictName(report.verdict), path, false);
    if (common.json) Write(stdout, outcome.json);
    Say(stderr, outcome.text);
    status = Worse(status, outcome.status);
  }
  return status;
}

}  // namespace shrike::cli
