#include "fuzz/targets/launch.h"

#include <unistd.h>

#include <cstdlib>

#include "validate/isolate/service.h"

namespace shrike::fuzz {

std::filesystem::path FuzzerPath(const std::filesystem::path& fuzzers, const Target& target) {
  return fuzzers / fmt::format("{}_fuzzer", target.name);
}

std::filesystem::path FastFuzzerPath(const std::filesystem::path& fuzzers, const Target& target) {
  return fuzzers / fmt::format("{}_fast_fuzzer", target.name);
}

// libFuzzer's own time limit goes by the clock, and so is only for a process that waits forever.
void BecomeFuzzer(const std::filesystem::path& fuzzer, const std::vector<std::string>& arguments) {
  validate::this_worker::PassOn();
  // A check frees thousands of small blocks at once, and by default glibc keeps only 7 of each size at hand.
  setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=4000", /*replace=*/0);
  std::vector<std::string> command = {fuzzer,
                                      fmt::format("-timeout={}", validate::kStepSeconds),
                                      fmt::format("-rss_limit_mb={}", validate::kMemoryLimitMib),
                                      "-report_slow_units=1000",
                                      "-print_funcs=0",
                                      "-exact_artifact_path=/dev/null"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  validate::Execute(std::move(command));
}

std::optional<Testcase> ReplaySanitized(const std::filesystem::path& fuzzers, ByteSpan input) {
  const validate::SharedFile file;
  file.Replace(AsText(input));
  for (const Target* target : TargetsFor(input)) {
    if (std::error_code absent; !exists(FuzzerPath(fuzzers, *target), absent)) continue;
    const auto replay = [&] {
      unsetenv(kBackEndVariable);
      BecomeFuzzer(FuzzerPath(fuzzers, *target), {fmt::format("/proc/self/fd/{}", dup(file.get()))});
    };
    validate::Worker worker(replay, validate::kFuzzingStepSeconds);
    for (bool ended = false; !ended;) {
      validate::WaitForAny(worker.descriptors(), 1);
      ended = worker.process().Ended();
      if (std::optional<std::string> message = worker.Take())
        return validate::FromMessage<Testcase>(*std::move(message));
    }
    if (worker.process().failed()) return Testcase{worker.Autopsy().finding, std::string(AsText(input))};
  }
  return std::nullopt;
}

}  // namespace shrike::fuzz
