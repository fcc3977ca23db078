#include <array>

#include "cli/output.h"
#include "cli/subject_arguments.h"
#include "cli/terminal.h"
#include "fuzz/triage/report/page.h"
#include "runtime/base/file.h"

namespace shrike::cli {

ExitStatus Report(const CommonArguments& common, const ReportArguments& arguments) {
  const bool to_stdout = arguments.output == "-";
  if (to_stdout && common.json) Reject("--json and -o - both need standard output");
  StatusLine status;
  status.Show("replaying the findings");
  const fuzz::FolderSummary summary =
      SummarizeFolder(arguments.folder, ChosenSubjects(common).bench(), common.processes);
  status.Clear();

  const std::string page = WritePage(summary);
  if (to_stdout) {
    Write(stdout, page);
    if (std::ferror(stdout) != 0) Reject("cannot write to standard output");
  } else {
    const std::string file = arguments.output.empty()
                                 ? (std::filesystem::path(arguments.folder) / "report.html").native()
                                 : arguments.output;
    Unwrap(WriteFile(file, AsBytes(page)), file);
    const JsonFields fields = {{"file", file},
                               {"kind", std::string(summary.kind_name())},
                               {"findings", summary.findings.size()},
                               {"fixed", summary.findings.size() - summary.open_findings()},
                               {"rejected", summary.rejections()}};
    Write(stdout, common.json ? JsonLine(fields) : Printable(file) + '\n');
  }
  return summary.failed() ? ExitStatus::kFailure : ExitStatus::kSuccess;
}

}  // namespace shrike::cli
