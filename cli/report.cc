#include <array>

#include "cli/installation.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "fuzz/triage/report/page.h"
#include "runtime/base/file.h"

namespace shrike::cli {

ExitStatus Report(const CommonArguments& common, const ReportArguments& arguments) {
  const bool to_stdout = arguments.output == "-";
  if (to_stdout && common.json) Reject("--json and -o - both need standard output");
  StatusLine status;
  status.Show("replaying the findings");
  const fuzz::Dossier dossier =
      fuzz::CompileDossier(arguments.folder, {.fuzzers = FuzzersFolder(), .processes = common.processes});
  status.Clear();

  const std::string page = WritePage(dossier);
  if (to_stdout) {
    Write(stdout, page);
    if (std::ferror(stdout) != 0) Reject("cannot write to standard output");
  } else {
    const std::string file = arguments.output.empty()
                                 ? (std::filesystem::path(arguments.folder) / "report.html").native()
                                 : arguments.output;
    Unwrap(WriteFile(file, AsBytes(page)), file);
    constexpr std::array kKinds = {"campaign", "gate", "findings"};
    const JsonFields fields = {{"file", file},
                               {"kind", kKinds[static_cast<size_t>(dossier.kind)]},
                               {"findings", dossier.exhibits.size()},
                               {"fixed", dossier.exhibits.size() - dossier.open_findings()},
                               {"rejected", dossier.rejections()}};
    Write(stdout, common.json ? JsonLine(fields) : file + '\n');
  }
  return dossier.failed() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace shrike::cli
