#include "fuzz/record/counters.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "runtime/base/bytes.h"

namespace shrike::fuzz {
namespace {

constexpr size_t kMaxProbes = 64;
constexpr size_t kMaxCauseBytes = 120;

std::string TextOf(std::span<const char> padded) { return {padded.begin(), std::ranges::find(padded, '\0')}; }

bool IsInWord(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

// The size of the quotation, number, word or name at the start of `text`; else 1.
size_t TokenSize(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') {
    size_t end = 1;
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  if (!IsInWord(text[0]) && !std::string_view("%@$").contains(text[0])) return 1;
  return std::find_if_not(text.begin() + 1, text.end(), IsInWord) - text.begin();
}

}  // namespace

void NameCounts::Add(std::string_view group, std::string_view name) {
  const uint64_t key = (HashBytes(AsBytes(group)) * 31 + HashBytes(AsBytes(name))) | uint64_t{1} << 63;
  for (size_t probe = 0; probe < kMaxProbes; ++probe) {
    Slot& slot = slots_[(key + probe) % slots_.size()];
    uint64_t holder = slot.key;
    if (holder == 0 && slot.key.compare_exchange_strong(holder, key)) {
      group.copy(slot.group.data(), slot.group.size());
      name.copy(slot.name.data(), slot.name.size());
      slot.named = true;
    } else if (holder != key) {
      continue;
    }
    ++slot.count;
    return;
  }
}

std::vector<NameCounts::Count> NameCounts::Take() {
  std::vector<Count> counts;
  for (Slot& slot : slots_) {
    if (slot.named && slot.count != 0)
      counts.emplace_back(TextOf(slot.group), TextOf(slot.name), slot.count.exchange(0));
  }
  return counts;
}

void Counters::CountInput(const validate::Report& report) {
  using validate::Verdict;
  ++tally[static_cast<size_t>(report.verdict)];
  if (report.verdict != Verdict::kPass && report.verdict != Verdict::kFinding)
    causes.Add(VerdictName(report.verdict), CauseOf(report.message));
}

void Counters::CountFired(std::string_view pass, std::span<const std::string_view> rules) {
  fired.Add(pass, "");
  for (const std::string_view rule : rules) fired.Add(pass, rule);
}

Counters& ProcessCounters() {
  static Counters own;
  static const char* const descriptor = std::getenv(kCountersVariable);
  if (descriptor == nullptr) return own;
  static const validate::Shared<Counters> shared(std::stoi(descriptor));
  return *shared;
}

std::string CauseOf(std::string_view message) {
  // SPIRV-Tools quotes the instruction after a bar.
  message = message.substr(0, std::min(message.find('\n'), message.find(" | ")));
  std::string cause;
  while (!message.empty() && cause.size() < kMaxCauseBytes) {
    const unsigned char first = message[0];
    const bool apostrophe = first == '\'' && !cause.empty() && IsInWord(cause.back());
    const std::string_view token = message.substr(0, apostrophe ? 1 : TokenSize(message));
    message.remove_prefix(token.size());
    if (std::isdigit(first) != 0) {
      cause += 'N';
    } else if (token.size() > 1 && !IsInWord(first)) {
      cause += first == '"' || first == '\'' ? fmt::format("{0}...{0}", token[0]) : fmt::format("{}...", token[0]);
    } else if (std::isprint(first) != 0) {
      cause += token;
    }
    const bool is_place = cause.starts_with("line N") || cause.starts_with("instruction N") ||
                          cause.starts_with("byte N") || cause.starts_with("word N");
    if (is_place && cause.ends_with(": ")) cause.clear();
  }
  return cause.substr(0, kMaxCauseBytes);
}

}  // namespace shrike::fuzz
