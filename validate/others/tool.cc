// The command is a line for the shell. Its files lie in a fresh folder, and their names hold nothing that a shell would
// split or expand, however the user has quoted them.
#include "validate/others/tool.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "runtime/base/file.h"
#include "runtime/source/glsl.h"
#include "validate/finding/crash_log.h"
#include "validate/isolate/postmortem.h"
#include "validate/isolate/process.h"
#include "validate/pipeline/report.h"

namespace shrike::validate {
namespace {

// The shell's exit statuses: from the first for a command that did not start, and past the second for a signal.
constexpr int kNotStarted = 126;
constexpr int kSignalBase = 128;

class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) Reject("{}: {}", path_, std::strerror(errno));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string File(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  std::string path_ = P_tmpdir "/shrike-XXXXXX";
};

void Execute(const std::string& line, double seconds) {
  Child child([&] {
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(kNotStarted);
  });
  const bool ended = child.EndsWithin(seconds);
  // With whatever it started.
  kill(-child.pid(), SIGKILL);
  const std::string stage(kToolStage);
  const std::string log = child.log();
  if (!ended) throw Found{{FindingKind::kHang, stage, "timeout", fmt::format("it ran past {} s", seconds), log}};
  const std::optional<int> status = child.exit_status();
  if (status == 0) return;
  // A sanitizer's report comes with an ordinary status.
  if (!status || log.contains("Sanitizer: ")) throw Found{*child.Failure(stage)};
  if (*status > kSignalBase && *status < kSignalBase + NSIG) {
    const std::string cause = strsignal(*status - kSignalBase);
    throw Found{{FindingKind::kCrash, stage, cause, "the process died: " + cause, log}};
  }
  const std::string_view last = LastLine(log);
  const std::string cause = last.empty() ? "" : fmt::format(": {}", last);
  if (*status == kNotStarted || *status == kNotStarted + 1) Reject("the command cannot start{}", cause);
  Unsupported("the command exits with status {}{}", *status, cause);
}

}  // namespace

std::string FillInCommand(std::string command, std::string_view in, std::string_view out) {
  for (const auto& [mark, name] : {std::pair<std::string_view, std::string_view>{"{in}", in}, {"{out}", out}}) {
    if (!command.contains(mark)) Reject("the command lacks {}", mark);
    for (size_t at = 0; (at = command.find(mark, at)) != std::string::npos;) command.replace(at, mark.size(), name);
  }
  return command;
}

Bytes RunTool(const std::string& command, std::span<const uint32_t> words, double seconds) {
  const ScratchFolder folder;
  const std::string in = folder.File("in.spv");
  const std::string out = folder.File("out.spv");
  Unwrap(WriteFile(in, AsBytes(words)), in);
  Execute(FillInCommand(command, in, out), seconds);
  Bytes written = ReadFile(out).value_or(Bytes());
  if (written.empty()) Reject("the command writes nothing to {{out}}");
  return written;
}

void RequireUsableTool(const std::string& command, double seconds) {
  const std::vector<uint32_t> empty = Unwrap(CompileGlsl("#version 450\nvoid main() {}", Stage::kCompute));
  Blame().Catch([&] { RunTool(command, empty, seconds); });
}

}  // namespace shrike::validate
