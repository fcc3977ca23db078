#include "validate/finding/crash_log.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/base/bytes.h"

namespace shrike::validate {
namespace {

constexpr std::string_view kSignatureMark = "==shrike== signature: ";
constexpr std::string_view kMessageMark = "==shrike== message: ";

// The rest of the first line that holds `mark`.
std::optional<std::string_view> LineAfter(std::string_view log, std::string_view mark) {
  const size_t start = log.find(mark);
  if (start == std::string_view::npos) return std::nullopt;
  log.remove_prefix(start + mark.size());
  return log.substr(0, log.find('\n'));
}

// Takes the text up to a separator, and the separator, off the front.
std::string_view TakeUntil(std::string_view& text, std::string_view separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + separator.size(), text.size()));
  return piece;
}

FindingKind KindNamed(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  return found == kKindNames.end() ? FindingKind::kCrash : static_cast<FindingKind>(found - kKindNames.begin());
}

// The innermost function of ours in a stack trace, whose frames read "#3 0x1234 in function(parameters) file:line".
std::string_view CrashSite(std::string_view report) {
  constexpr std::string_view kOurs = " in shrike::";
  std::string_view frame = LineAfter(report, kOurs).value_or("");
  const size_t anonymous = frame.rfind("(anonymous namespace)::", frame.find(')'));
  if (anonymous != std::string_view::npos) frame.remove_prefix(frame.find("::", anonymous) + 2);
  return frame.substr(0, frame.find_first_of("(< "));
}

}  // namespace

std::string FormatForLog(const Finding& finding) {
  return fmt::format("{}{}\n{}{}\n{}", kSignatureMark, finding.signature(), kMessageMark, finding.message,
                     finding.detail);
}

std::string FormatForClusterFuzz(const Finding& finding) {
  // Letters, since it takes numbers out of a crash state.
  std::string hash;
  for (uint64_t bits = HashBytes(AsBytes(finding.signature())); hash.size() < 8; bits >>= 4)
    hash += static_cast<char>('g' + (bits & 15));
  return fmt::format("\nASSERTION FAILED: FuzzerHash={} {}\n", hash, finding.signature());
}

std::optional<Finding> ReadCrashLog(std::string_view log, std::string_view stage) {
  if (std::optional<std::string_view> signature = LineAfter(log, kSignatureMark)) {
    const FindingKind kind = KindNamed(TakeUntil(*signature, "/"));
    const std::string_view pass = TakeUntil(*signature, "/");
    std::string_view detail = log;
    TakeUntil(detail, kMessageMark);
    TakeUntil(detail, "\n");
    return Finding{kind, std::string(pass), std::string(*signature),
                   std::string(LineAfter(log, kMessageMark).value_or("")), std::string(detail)};
  }
  // "SUMMARY: AddressSanitizer: use-after-poison file:line in function", or "SUMMARY: libFuzzer: timeout".
  const std::optional<std::string_view> summary = LineAfter(log, "SUMMARY: ");
  if (!summary) return std::nullopt;
  std::string_view rest = *summary;
  TakeUntil(rest, ": ");
  const std::string_view cause = rest.contains("leaked") ? "leak" : TakeUntil(rest, " ");
  const size_t error = std::min({log.find("ERROR: "), log.find("runtime error: "), log.find(*summary)});
  const std::string_view report = log.substr(log.rfind('\n', error) + 1);
  const bool hang = cause == "timeout";
  return Finding{.kind = hang ? FindingKind::kHang : FindingKind::kCrash,
                 .pass = std::string(stage),
                 .check = hang || CrashSite(report).empty() ? std::string(cause)
                                                            : fmt::format("{} in {}", cause, CrashSite(report)),
                 .message = std::string(*summary),
                 .detail = std::string(report)};
}

}  // namespace shrike::validate
