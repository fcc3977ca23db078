#include "fuzz/campaign/unguided.h"

#include <csignal>
#include <random>

#include "fuzz/targets/journal.h"
#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

constexpr size_t kRecentInputs = 256;
constexpr double kOwnStageSeconds = 25;

// A signal handler has nowhere else to leave word.
volatile std::sig_atomic_t stop_asked = 0;

}  // namespace

void FuzzUnguided(const Target& target, std::span<const std::filesystem::path> folders, Counters& counters,
                  const validate::SharedFile& journal, const validate::SharedFile& current) {
  std::signal(SIGUSR1, [](int) { stop_asked = 1; });
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  const validate::StageListener listener = [&](std::string_view stage) {
    counters.stage.Set(stage);
    validate::SetDeadline(kOwnStageSeconds);
  };
  // It starts afresh for each wrong result, so that the campaign may keep several inputs for one signature.
  JournalWriter writer;
  const auto is_conclusive = [&](const Bytes& input) {
    current.Clear();
    current.Append(AsText(input));
    listener(validate::stage::kLoad);
    const validate::Report report = target.test(input, listener);
    counters.CountInput(report);
    if (report.finding) {
      if (report.finding->kind == validate::FindingKind::kWrongResult) writer = {};
      journal.Append(writer.Record(*report.finding, AsBytes(report.reproducer)));
    }
    return report.verdict == validate::Verdict::kPass;
  };

  std::vector<Bytes> given;
  for (const std::filesystem::path& folder : folders) {
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
      Result<Bytes> input = ReadFile(file);
      if (stop_asked == 0 && input && is_conclusive(*input)) given.push_back(*std::move(input));
    }
  }
  Random random(std::random_device{}());
  std::vector<Bytes> recent(kRecentInputs);
  while (stop_asked == 0) {
    listener("mutator");
    const std::vector<Bytes>& parents = !given.empty() && random.OneIn(3) ? given : recent;
    Bytes mutant = target.mutate(random.Pick(parents), random, {});
    if (mutant.size() <= kMaxInputBytes && is_conclusive(mutant))
      recent[random.Below(kRecentInputs)] = std::move(mutant);
  }
}

}  // namespace shrike::fuzz
