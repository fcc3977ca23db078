#include "fuzz/campaign/replay.h"

#include "fuzz/campaign/worker.h"

namespace shrike::fuzz {

std::optional<validate::Finding> ReplaySanitized(const std::filesystem::path& fuzzers, ByteSpan input) {
  const validate::SharedFile file;
  file.Append(AsText(input));
  for (const Target* target : TargetsFor(input)) {
    if (!exists(FuzzerPath(fuzzers, *target))) continue;
    Worker worker(fuzzers, *target, {fmt::format("/proc/self/fd/{}", file.descriptor())});
    worker.Ended(/*wait=*/true);
    if (std::optional<validate::Finding> finding = worker.Failure()) return finding;
  }
  return std::nullopt;
}

}  // namespace shrike::fuzz
