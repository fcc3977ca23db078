// Whole runs of the command, from its start to its exit, with those of its children.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "runtime/base/file.h"
#include "runtime/source/spirv.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/large_modules.h"
#include "validate/isolate/process.h"

namespace shrike::bench {
namespace {

struct Cost {
  double milliseconds = 0;
  double peak_megabytes = 0;
};

double MillisecondsOfChildren() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto milliseconds = [](const timeval& time) {
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
  };
  return milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
}

// A child's peak starts at the size of its parent, so the command's parent is GNU time, which is small.
Cost RunCommand(const std::string& shrike, const char* command, const char* flag, const std::string& file) {
  const double before = MillisecondsOfChildren();
  validate::Process child([&] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execlp("time", "time", "--format=peak=%M", shrike.c_str(), command, file.c_str(), flag, nullptr);
    _exit(127);
  });
  while (!child.Ended()) validate::WaitForAny(child.descriptors(), 1);
  const std::string log = child.log();
  if (child.failed()) Reject("shrike {} {} failed: {}", command, file, log);
  const double kibibytes = std::stod(log.substr(log.rfind('=') + 1));
  return {MillisecondsOfChildren() - before, kibibytes * 1024 / 1e6};
}

void ReportCost(benchmark::State& state, const Cost& cost) {
  state.counters[kFigure] = cost.milliseconds;
  state.counters[kPeakMegabytes] = cost.peak_megabytes;
}

struct Command {
  std::string_view name;
  const char* word;
  const char* flag;
};

}  // namespace

void RegisterCommands(std::span<const Script> scripts, const std::string& shrike, const std::string& scratch) {
  for (const LargeModule& module : LargeModules()) {
    for (const Command command : {Command{"compile", "compile", "--stats"}, {"check_fast", "check", "--fast"}}) {
      for (const uint32_t size : kLargeSizes) {
        Register(fmt::format("scaling_command/{}/{}/{}", module.name, command.name, size),
                 [=](benchmark::State& state) {
                   const std::string file = fmt::format("{}/{}_{}.spv", scratch, module.name, size);
                   Unwrap(WriteFile(file, AsBytes(Unwrap(AssembleSpirv(module.write(size))))), file);
                   while (state.KeepRunning()) ReportCost(state, RunCommand(shrike, command.word, command.flag, file));
                 })
            ->Iterations(1);
      }
    }
  }
  Register("check_command/most", [=](benchmark::State& state) {
    Cost most;
    while (state.KeepRunning()) {
      for (const Script& script : scripts) {
        const Cost cost = RunCommand(shrike, "check", nullptr, script.path);
        most = {std::max(most.milliseconds, cost.milliseconds), std::max(most.peak_megabytes, cost.peak_megabytes)};
      }
    }
    ReportCost(state, most);
  })->Iterations(1);
}

}  // namespace shrike::bench
