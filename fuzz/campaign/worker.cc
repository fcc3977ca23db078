#include "fuzz/campaign/worker.h"

#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "validate/finding/crash_log.h"

namespace shrike::fuzz {
namespace {

[[noreturn]] void Execute(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  std::perror(words[0]);
  _exit(127);
}

// The number after the last `mark` in the log, or 0.
uint64_t LastNumber(std::string_view log, std::string_view mark) {
  uint64_t number = 0;
  if (const size_t start = log.rfind(mark); start != std::string_view::npos) {
    std::from_chars(log.begin() + start + mark.size(), log.end(), number);
  }
  return number;
}

}  // namespace

std::filesystem::path FuzzerPath(const std::filesystem::path& fuzzers, const Target& target) {
  return fuzzers / fmt::format("{}_fuzzer", target.name);
}

Worker::Worker(const std::filesystem::path& fuzzers, const Target& target, const std::vector<std::string>& arguments)
    : child_([&] {
        // Ctrl-C is for the campaign, which stops its workers in good order.
        setpgid(0, 0);
        setenv(kCountersVariable, std::to_string(counters_.descriptor()).c_str(), 1);
        // The limits are those of OSS-Fuzz.
        std::vector<std::string> command = {FuzzerPath(fuzzers, target), "-timeout=25", "-rss_limit_mb=2560"};
        command.insert(command.end(), arguments.begin(), arguments.end());
        Execute(std::move(command));
      }) {}

void Worker::Stop() {
  if (!std::exchange(stopped_, true)) child_.Signal(SIGUSR1);
}

Coverage Worker::coverage() const {
  const std::string log = child_.log();
  return {LastNumber(log, " cov: "), LastNumber(log, " modules   (")};
}

std::optional<validate::Finding> Worker::Failure() const {
  // Before libFuzzer has set up its handlers, the signal to stop simply kills it.
  return stopped_ ? validate::ReadCrashLog(child_.log(), counters_->stage.Get())
                  : child_.Failure(counters_->stage.Get());
}

}  // namespace shrike::fuzz
