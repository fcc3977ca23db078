#include "validate/isolate/watchdog.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace shrike::validate {
namespace {

constexpr double kPatienceWhenIdle = 3;

std::vector<std::filesystem::path> ThreadsOf(pid_t process) {
  std::vector<std::filesystem::path> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
       !gone && thread != end(thread); thread.increment(gone))
    threads.push_back(thread->path());
  return threads;
}

// The fields of a stat file, at the positions that proc(5) gives them. All are 0 for a process that has gone.
std::vector<std::string> StatFields(const std::filesystem::path& folder) {
  std::string text;
  std::getline(std::ifstream(folder / "stat"), text, '\0');
  std::istringstream after_name(text.substr(text.rfind(')') + 1));
  std::vector<std::string> fields(3);
  fields.insert(fields.end(), std::istream_iterator<std::string>(after_name), {});
  fields.resize(25, "0");
  return fields;
}

struct Usage {
  double processor_seconds = 0;
  uint64_t resident_bytes = 0;
  bool wants_to_run = false;
};

Usage UsageOf(pid_t root) {
  constexpr size_t kState = 3;
  constexpr std::array<size_t, 4> kTicksOfSelfAndDeadChildren = {14, 15, 16, 17};
  constexpr size_t kResidentPages = 24;
  Usage usage;
  std::vector<pid_t> processes = DescendantsOf(root);
  processes.push_back(root);
  for (const pid_t process : processes) {
    const std::vector<std::string> fields = StatFields(fmt::format("/proc/{}", process));
    for (const size_t ticks : kTicksOfSelfAndDeadChildren)
      usage.processor_seconds += std::stod(fields[ticks]) / static_cast<double>(sysconf(_SC_CLK_TCK));
    usage.resident_bytes += std::stoull(fields[kResidentPages]) * getpagesize();
    for (const std::filesystem::path& thread : ThreadsOf(process))
      usage.wants_to_run = usage.wants_to_run || StatFields(thread)[kState] == "R";
  }
  return usage;
}

}  // namespace

std::optional<Finding> Watchdog::Look(pid_t root) {
  const double now = Now();
  if (now < next_look_) return std::nullopt;
  next_look_ = now + kWatchSeconds;
  const Usage usage = UsageOf(root);
  if (usage.resident_bytes >> 20 > kMemoryLimitMib) {
    return Finding{.cause = "out of memory", .message = fmt::format("it took over {} MiB of memory", kMemoryLimitMib)};
  }
  if (!used_before_) used_before_ = usage.processor_seconds;
  const bool spins = now - start_ >= seconds_ && usage.processor_seconds - *used_before_ >= seconds_;
  const bool blocks = now - start_ >= kPatienceWhenIdle * seconds_ && !usage.wants_to_run;
  if (!spins && !blocks) return std::nullopt;
  return Finding{.kind = FindingKind::kHang,
                 .cause = std::string(kTimeout),
                 .message = fmt::format("it ran past the limit of {} s", seconds_)};
}

std::vector<pid_t> DescendantsOf(pid_t root) {
  std::vector<pid_t> found = {root};
  for (size_t next = 0; next < found.size(); ++next) {
    for (const std::filesystem::path& thread : ThreadsOf(found[next])) {
      std::ifstream children(thread / "children");
      found.insert(found.end(), std::istream_iterator<pid_t>(children), {});
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace shrike::validate
