#include "fuzz/others/bug_report.h"

#include <ranges>

#include "fuzz/triage/amber_export.h"
#include "oracle/reference/reference.h"
#include "runtime/amber/run.h"
#include "runtime/base/file.h"
#include "runtime/source/spirv.h"

namespace shrike::fuzz {
namespace {

// Indented, Markdown shows any text as it is.
std::string AsCodeBlock(std::string_view text) {
  std::string block = "\n";
  for (const auto line : std::views::split(text, '\n')) {
    if (!line.empty()) block += fmt::format("    {}\n", std::string_view(line.begin(), line.end()));
  }
  return block + '\n';
}

class BugReport {
 public:
  BugReport(validate::Job job, std::filesystem::path folder) : job_(std::move(job)), folder_(std::move(folder)) {
    if (std::error_code error; !create_directories(folder_, error) && error)
      Reject("{}: {}", folder_.native(), error.message());
    // Assembling renumbers the ids, and some faults depend on them.
    const auto& input = std::get<SpirvProgram>(job_.program);
    AddFile("input.spv", AsText(AsBytes(input.words)), "the input, which passes spirv-val.");
    AddFile("input.spvasm", DisassembleSpirv(input.words), "the same as text.");
    AddScript(std::nullopt, "runs it, and expects only what Vulkan requires.");
  }

  void AddHop(const validate::Hop& hop) {
    versions_ += hop.version + '\n';
    commands_ += hop.commands;
    if (hop.name.empty()) return;
    newest_ = hop.name;
    script_.clear();
    if (!hop.glsl.empty()) AddFile(newest_ + ".glsl", hop.glsl, "the GLSL that the commands give.");
    if (!hop.words.empty()) AddFile(newest_ + ".spvasm", DisassembleSpirv(hop.words), "a module that they give.");
    if (hop.program) AddScript(hop.program, "runs that module, and expects the same.");
    if (!hop.words.empty() && !hop.program)
      commands_ += fmt::format("spirv-val --target-env vulkan1.3 --scalar-block-layout {}.spv\n", newest_);
  }

  // For a fault that shows only when the last module runs. A script cannot expect everything, so it is tried first.
  void AddRun(Engine& engine, uint32_t subgroup_size) {
    const Result<amber::Outcome> run =
        Guard([&] { return Unwrap(RunScript(Unwrap(amber::ParseScript(script_, subgroup_size)), engine)); });
    if (run && !run->failures.empty()) {
      commands_ += fmt::format("amber {}.amber\n", newest_);
    } else {
      outcome_ = "No script shows the fault. It appears when the last module runs on the data of `finding.case`.";
      AddFile("finding.case", WriteCaseFile(job_), "the input with its data, as JSON.");
    }
  }

  void Finish(const validate::Finding& finding) const {
    Save("report.md", fmt::format("# {} in {}\n{}## Versions\n{}## Commands\n\n{}\n{}## Files\n\n{}",
                                  KindName(finding.kind), finding.pass, AsCodeBlock(finding.message),
                                  AsCodeBlock(versions_), outcome_, AsCodeBlock(commands_), files_));
  }

 private:
  void Save(const std::string& name, std::string_view contents) const {
    Unwrap(WriteFile(folder_ / name, AsBytes(contents)), (folder_ / name).native());
  }

  void AddFile(const std::string& name, std::string_view contents, std::string_view purpose) {
    Save(name, contents);
    files_ += fmt::format("- `{}`: {}\n", name, purpose);
  }

  void AddScript(const std::optional<SpirvProgram>& instead, std::string_view purpose) {
    const Result<std::string> script = ExportAmber(job_, instead);
    if (script) return AddFile(newest_ + ".amber", script_ = *script, purpose);
    files_ += fmt::format("- There is no `{}.amber`: {}.\n", newest_, script.error().message);
  }

  validate::Job job_;
  std::filesystem::path folder_;
  // The name of the last module, and the script that runs it.
  std::string newest_ = "input";
  std::string script_;
  std::string versions_;
  std::string commands_;
  std::string outcome_ = "The last one fails.";
  std::string files_;
};

}  // namespace

Result<void> WriteBugReport(const validate::Job& job, const validate::OthersOptions& options,
                            const std::filesystem::path& folder) {
  return Guard([&] {
    if (!job.route) Unsupported("a bug report is for a finding in another compiler");
    validate::Others others(options);
    const validate::Report checked = others.Check(job);
    if (!checked.finding || others.hops().empty()) Reject("there is no finding in another compiler to report");
    const validate::Job sent = Unwrap(validate::ReadCaseFile(AsBytes(checked.reproducer)));
    BugReport report(sent, folder);
    for (const validate::Hop& hop : others.hops()) report.AddHop(hop);
    const uint32_t subgroup_size = sent.cases.at(0).subgroup_size;
    if (sent.route->vulkan) {
      report.AddRun(*Unwrap(validate::Driver::Start({options.device, options.seconds})), subgroup_size);
    } else if (others.hops().back().program) {
      report.AddRun(*oracle::MakeReferenceEngine(), subgroup_size);
    }
    report.Finish(*checked.finding);
  });
}

}  // namespace shrike::fuzz
