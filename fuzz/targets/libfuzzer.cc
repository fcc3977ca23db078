#include "fuzz/targets/libfuzzer.h"

#include <sanitizer/allocator_interface.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>

#include "fuzz/record/counters.h"
#include "fuzz/targets/journal.h"
#include "validate/finding/crash_log.h"

// libFuzzer and the sanitizers fix these names.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace shrike::fuzz {
namespace {

std::optional<validate::Isa> OnlyBackEnd() {
  static const char* const name = std::getenv(kBackEndVariable);
  return name != nullptr && ThisTarget().for_back_end != nullptr ? validate::FindIsa(name) : std::nullopt;
}

const Target& MutatingTarget() {
  static const Target target = OnlyBackEnd() ? ThisTarget().for_back_end(*OnlyBackEnd()) : ThisTarget();
  return target;
}

void Announce(const validate::Finding& finding, ByteSpan input) {
  if (const char* const journal = std::getenv(kJournalVariable)) {
    static JournalWriter writer;
    return validate::WriteAll(std::stoi(journal), writer.Record(finding, input));
  }
  std::fputs((FormatForLog(finding) + FormatForClusterFuzz(finding)).c_str(), stderr);
  std::abort();
}

uint64_t InputsSoFar() {
  const Tally& tally = ProcessCounters().tally;
  return std::reduce(tally.begin(), tally.end());
}

// AddressSanitizer keeps, for each size of block, as many pages as the most demanding input has needed. Unless they are
// given back now and then, a worker grows for as long as it runs.
void ReleaseFreePages() {
#if __has_feature(address_sanitizer)
  constexpr uint64_t kPeriod = 32;
  if (ThisTarget().executes && InputsSoFar() % kPeriod == 0) __sanitizer_purge_allocator();
#endif
}

// A mutant shares most of its code with a program that has passed. So new programs find shallow faults several times
// sooner, and a process starts with little else.
bool WantsNewProgram(Random& random) {
  constexpr uint64_t kHalfLife = 10'000;
  return ThisTarget().executes && random.Below(kHalfLife + InputsSoFar()) < kHalfLife;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (OnlyBackEnd() && !HasBackEnd({data, size}, *OnlyBackEnd())) return -1;
  Counters& counters = ProcessCounters();
  const validate::Report report =
      ThisTarget().test({data, size}, [&](std::string_view stage) { counters.stage.Set(stage); });
  counters.CountInput(report);
  ReleaseFreePages();
  if (report.finding) {
    Announce(*report.finding, {data, size});
    return -1;
  }
  // The corpus keeps only programs that check something, or their mutants would be as useless.
  return ThisTarget().executes && report.verdict != validate::Verdict::kPass ? -1 : 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  ProcessCounters().stage.Set("mutator");
  Random random(seed);
  const ByteMutator mutate_bytes = [&](Bytes& bytes) {
    const size_t used = bytes.size();
    bytes.resize(used + 64);
    bytes.resize(LLVMFuzzerMutate(bytes.data(), used, bytes.size()));
  };
  const Bytes mutant = MutatingTarget().mutate({data, WantsNewProgram(random) ? 0 : size}, random, mutate_bytes);
  if (mutant.size() > max_size) return 0;
  std::ranges::copy(mutant, data);
  return mutant.size();
}

// libFuzzer would call this as often as the mutator. When it gives nothing, libFuzzer chooses again.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor, size_t donor_size,
                                            uint8_t* out, size_t max_size, unsigned seed) {
  ProcessCounters().stage.Set("mutator");
  Random random(seed);
  if (ThisTarget().cross == nullptr || !random.OneIn(8)) return 0;
  const Bytes mutant = MutatingTarget().cross({data, size}, {donor, donor_size}, random);
  if (mutant.size() > max_size) return 0;
  std::ranges::copy(mutant, out);
  return mutant.size();
}

// Short allocation stacks, a small quarantine and keeping freed pages a while make the sanitized code several times
// faster.
extern "C" const char* __asan_default_options() {
  return "malloc_context_size=0:quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1";
}
extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1"; }

}  // namespace shrike::fuzz
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
