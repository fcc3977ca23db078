// Loads the scripts, runs the benchmarks on one core, and ends with the ratio within each row. `./dev bench` calls it.
#include <sched.h>

#include <cstdio>
#include <map>
#include <vector>

#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "tests/benchmarks/benchmarks.h"
#include "validate/job/load.h"

namespace shrike::bench {
namespace {

// A row has two benchmarks. Its ratio is the second's figure over the first's.
class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      failed_ = failed_ || run.error_occurred;
      if (run.error_occurred || run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      const size_t slash = name.rfind('/');
      const auto record = [&](std::string_view suffix, double figure) {
        std::vector<Side>& sides = rows_[name.substr(0, slash).append(suffix)];
        if (sides.empty() || sides.back().who != name.substr(slash + 1)) sides.push_back({name.substr(slash + 1)});
        sides.back().least = std::min(sides.back().least, figure);
      };
      record("", run.counters.contains(kFigure) ? run.counters.at(kFigure).value : run.GetAdjustedCPUTime());
      if (run.counters.contains(kPeakMegabytes)) record(", peak MB", run.counters.at(kPeakMegabytes).value);
    }
  }

  void Finalize() override {
    std::string table =
        "\nTimes are milliseconds of processor time for one module, and the least of any repetitions.\n";
    for (const auto& [row, sides] : rows_) {
      table += fmt::format("{:<42}", row);
      for (const Side& side : sides) table += fmt::format("{:>10} {:<9.2f}", side.who, side.least);
      if (sides.size() == 2) table += fmt::format("  ratio {:.2f}", sides[1].least / sides[0].least);
      table += '\n';
    }
    GetOutputStream() << table;
  }

  bool failed() const { return failed_; }

 private:
  struct Side {
    std::string who;
    double least = HUGE_VAL;
  };

  std::map<std::string, std::vector<Side>> rows_;
  bool failed_ = false;
};

std::vector<Script> LoadScripts(const std::string& folder, size_t most) {
  const auto is_script = [](std::string_view path) { return FileExtension(path) == ".amber"; };
  std::vector<Script> scripts;
  for (const std::string& path : validate::ListInputs(folder, is_script)) {
    if (scripts.size() == most) break;
    std::vector<validate::Job> jobs = Unwrap(validate::LoadJobs(path, Unwrap(ReadFile(path), path)), path);
    if (jobs.size() == 1 && std::get<SpirvProgram>(jobs[0].program).stage == Stage::kCompute) {
      scripts.push_back({path, std::move(jobs[0])});
    }
  }
  if (scripts.empty()) Reject("{}: there is no Amber script here with just one compute shader", folder);
  return scripts;
}

// Threads and children inherit this.
void StayOnThisCore() {
  cpu_set_t core;
  CPU_ZERO(&core);
  CPU_SET(sched_getcpu(), &core);
  SHRIKE_CHECK(sched_setaffinity(0, sizeof(core), &core) == 0);
}

bool RunAll(std::span<char*> arguments) {
  const size_t most = arguments.size() == 6 ? std::strtoul(arguments[5], nullptr, 10) : SIZE_MAX;
  if (arguments.size() < 5 || arguments.size() > 6 || most == 0) {
    Reject("usage: ./dev bench [DIR [COUNT]] [--benchmark_FLAG...]");
  }
  StayOnThisCore();
  const std::vector<Script> scripts = LoadScripts(arguments[4], most);
  benchmark::AddCustomContext("Scripts", fmt::format("{} from {}", scripts.size(), arguments[4]));
  RegisterPeers(scripts, arguments[2]);
  RegisterScaling();
  RegisterCommands(scripts, arguments[1], arguments[3]);
  RatioReporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) != 0 && !reporter.failed();
}

}  // namespace

benchmark::internal::Benchmark* Register(const std::string& name, std::function<void(benchmark::State&)> body) {
  const auto guarded = [body = std::move(body)](benchmark::State& state) {
    if (const Result<void> ran = Guard([&] { body(state); }); !ran) state.SkipWithError(ran.error().message.c_str());
  };
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);
}

}  // namespace shrike::bench

// Arguments: the shrike command, RADV's manifest, a scratch folder, the folder of scripts, and how many to take.
int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const auto passed = shrike::Guard([&] { return shrike::bench::RunAll({argv, argv + argc}); });
  if (passed) return *passed ? 0 : 1;
  std::fputs(fmt::format("bench: {}\n", passed.error().message).c_str(), stderr);
  return 2;
}
