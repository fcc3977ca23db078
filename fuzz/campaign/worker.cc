#include "fuzz/campaign/worker.h"

#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "fuzz/campaign/unguided.h"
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

Worker::Worker(const std::filesystem::path& fuzzers, const Target& target, const std::vector<std::string>& arguments,
               OnFinding on_finding, std::optional<validate::Isa> isa)
    : child_([&] {
        // Ctrl-C is for the campaign, which stops its workers in good order.
        setpgid(0, 0);
        setenv(kCountersVariable, std::to_string(counters_.descriptor()).c_str(), 1);
        if (on_finding == OnFinding::kGoOn) setenv(kJournalVariable, std::to_string(journal_.descriptor()).c_str(), 1);
        setenv(kBackEndVariable, std::string(isa ? IsaName(*isa) : "").c_str(), 1);
        // The limits are those of OSS-Fuzz.
        std::vector<std::string> command = {
            FuzzerPath(fuzzers, target), "-timeout=25", "-rss_limit_mb=2560", "-report_slow_units=1000",
            fmt::format("-exact_artifact_path=/proc/self/fd/{}", artifact_.descriptor())};
        command.insert(command.end(), arguments.begin(), arguments.end());
        Execute(std::move(command));
      }) {}

Worker::Worker(const Target& target, const std::vector<std::filesystem::path>& folders)
    : child_([&] {
        setpgid(0, 0);
        FuzzUnguided(target, folders, *counters_, journal_, artifact_);
      }) {}

void Worker::Stop() {
  if (!std::exchange(stopped_, true)) child_.Signal(SIGUSR1);
}

void Worker::KillIfLoading() {
  const std::string log = child_.log();
  const bool loading = log.contains("INFO: seed corpus:") && !log.contains("\tINITED");
  // A crash must first save its input.
  if (!loading || validate::ReadCrashLog(log, counters_->stage.Get())) return;
  stopped_ = true;
  child_.Signal(SIGKILL);
}

Coverage Worker::coverage() const {
  const std::string log = child_.log();
  return {LastNumber(log, " cov: "), LastNumber(log, " modules   (")};
}

std::vector<Sighting> Worker::TakeFindings() {
  const std::string added = journal_.Read(journal_taken_);
  std::string_view rest = added;
  std::vector<Sighting> sightings = TakeSightings(rest);
  journal_taken_ += added.size() - rest.size();
  return sightings;
}

std::optional<validate::Finding> Worker::Failure() const {
  // A merge outlives the crashes of its inputs. And before libFuzzer has set up its handlers, Stop simply kills it.
  std::optional<validate::Finding> logged = validate::ReadCrashLog(child_.log(), counters_->stage.Get());
  return logged || stopped_ ? logged : child_.Failure(counters_->stage.Get());
}

std::optional<Bytes> Worker::FatalInput() const {
  const std::string input = artifact_.Read();
  if (input.empty() && !child_.log().contains("Test unit written")) return std::nullopt;
  return Bytes(input.begin(), input.end());
}

}  // namespace shrike::fuzz
