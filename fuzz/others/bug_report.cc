#include "fuzz/others/bug_report.h"

#include <ranges>

#include "fuzz/triage/amber_export.h"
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
  explicit BugReport(std::filesystem::path folder) : folder_(std::move(folder)) {
    if (std::error_code error; !create_directories(folder_, error) && error)
      Reject("{}: {}", folder_.native(), error.message());
  }

  void AddFile(const std::string& name, std::string_view contents, std::string_view purpose) {
    Save(name, contents);
    files_ += fmt::format("- `{}`: {}\n", name, purpose);
  }

  void AddScript(const std::string& name, const Result<std::string>& script, std::string_view purpose) {
    if (script) return AddFile(name, *script, purpose);
    files_ += fmt::format("- There is no `{}`: {}.\n", name, script.error().message);
  }

  void Finish(const std::string& opening) const { Save("report.md", opening + "## Files\n\n" + files_); }

 private:
  void Save(const std::string& name, std::string_view contents) const {
    Unwrap(WriteFile(folder_ / name, AsBytes(contents)), (folder_ / name).native());
  }

  std::filesystem::path folder_;
  std::string files_;
};

void Write(const validate::Job& given, validate::Others& others, const std::filesystem::path& folder) {
  if (!given.route) Unsupported("a bug report is for a finding in another compiler");
  const validate::Report checked = others.Check(given);
  if (!checked.finding || others.hops().empty()) Reject("there is no finding in another compiler to report");
  const validate::Job job = Unwrap(validate::ReadCaseFile(AsBytes(checked.reproducer)));
  const std::vector<uint32_t>& words = std::get<SpirvProgram>(job.program).words;

  BugReport report(folder);
  report.AddFile("input.spvasm", DisassembleSpirv(words), "the input, which passes spirv-val.");
  report.AddScript("input.amber", ExportAmber(job),
                   "runs it, and expects only what Vulkan requires. A correct driver passes.");
  std::string versions;
  std::string newest = "input";
  std::string commands = fmt::format("spirv-as --target-env spv1.{} input.spvasm -o input.spv\n", words[1] >> 8 & 0xff);
  for (const validate::Hop& hop : others.hops()) {
    versions += hop.version + '\n';
    commands += hop.commands;
    if (!hop.name.empty()) newest = hop.name;
    if (!hop.glsl.empty()) report.AddFile(hop.name + ".glsl", hop.glsl, "the GLSL that the commands give.");
    if (!hop.words.empty())
      report.AddFile(hop.name + ".spvasm", DisassembleSpirv(hop.words), "a module that the commands give.");
    if (hop.program)
      report.AddScript(hop.name + ".amber", ExportAmber(job, hop.program), "runs that module, and expects the same.");
  }
  const validate::Hop& last = others.hops().back();
  if (job.route->vulkan || last.program) {
    commands += fmt::format("amber {}.amber\n", newest);
  } else if (!last.words.empty()) {
    commands += fmt::format("spirv-val --target-env vulkan1.3 --scalar-block-layout {}.spv\n", newest);
  }
  report.Finish(fmt::format("# {} in {}\n{}## Versions\n{}## Commands\n\nThe last one fails.\n{}",
                            KindName(checked.finding->kind), checked.finding->pass,
                            AsCodeBlock(checked.finding->message), AsCodeBlock(versions), AsCodeBlock(commands)));
}

}  // namespace

Result<void> WriteBugReport(const validate::Job& job, const validate::OthersOptions& options,
                            const std::filesystem::path& folder) {
  validate::Others others(options);
  return Guard([&] { Write(job, others, folder); });
}

}  // namespace shrike::fuzz
