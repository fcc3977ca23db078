#include "validate/finding/foreign_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace shrike::validate {
namespace {

constexpr size_t kEssentialWords = 7;
constexpr size_t kLongestLine = 500;

// The rest of the first line that holds `mark`.
std::optional<std::string_view> LineAfter(std::string_view log, std::string_view mark) {
  const size_t start = log.find(mark);
  if (start == std::string_view::npos) return std::nullopt;
  log.remove_prefix(start + mark.size());
  return log.substr(0, std::min(log.find('\n'), kLongestLine));
}

// The innermost function of ours in a stack trace, whose frames read "#3 0x1234 in function(parameters) file:line".
std::string_view OwnFrame(std::string_view report) {
  std::string_view frame = LineAfter(report, " in shrike::").value_or("");
  const size_t anonymous = frame.rfind("(anonymous namespace)::", frame.find(')'));
  if (anonymous != std::string_view::npos) frame.remove_prefix(frame.find("::", anonymous) + 2);
  return frame.substr(0, frame.find_first_of("(< "));
}

}  // namespace

std::optional<Finding> ReadSanitizerReport(std::string_view log) {
  // "SUMMARY: AddressSanitizer: use-after-poison file:line in function", or "SUMMARY: libFuzzer: timeout".
  const std::optional<std::string_view> summary = LineAfter(log, "SUMMARY: ");
  if (!summary || !(summary->contains("Sanitizer: ") || summary->starts_with("libFuzzer: "))) return std::nullopt;
  const std::string_view rest = *LineAfter(*summary, ": ");
  const std::string_view cause = rest.contains("leaked") ? "leak" : rest.substr(0, rest.find(' '));
  const size_t error = std::min({log.find("ERROR: "), log.find("runtime error: "), log.find(*summary)});
  const std::string_view report = log.substr(log.rfind('\n', error) + 1);
  const bool hang = cause == kTimeout;
  const std::string_view site = hang ? "" : OwnFrame(report);
  return Finding{.kind = hang ? FindingKind::kHang : FindingKind::kCrash,
                 .cause = site.empty() ? std::string(cause) : fmt::format("{} in {}", cause, site),
                 .message = std::string(*summary),
                 .evidence = {.log = std::string(report)},
                 .vague = !hang && site.empty(),
                 .sanitized = summary->contains("Sanitizer")};
}

std::optional<std::string> ReadLastWords(std::string_view log) {
  if (const auto condition = LineAfter(log, "Assertion `")) return fmt::format("Assertion `{}", *condition);
  if (auto place = LineAfter(log, "panicked at ")) {
    // Older versions of Rust put the message, in quotes, before the place.
    if (const size_t end = place->rfind("', "); end != std::string_view::npos) place->remove_prefix(end + 3);
    return fmt::format("panic at {}", place->substr(0, place->find_last_not_of(':') + 1));
  }
  if (log.contains("Traceback (most recent call last)")) return EssenceOf(LastLine(log));
  for (const auto piece : std::views::split(log, '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    const bool asserts = (line.contains("ssertion") || line.contains("ASSERT")) && !line.contains("static") &&
                         (line.contains("fail") || line.contains("FAIL"));
    if (asserts || line.starts_with("panic: ") || line.starts_with("LLVM ERROR: ") ||
        line.starts_with("Exception in thread") || line.contains("internal compiler error"))
      return EssenceOf(line.substr(0, kLongestLine));
  }
  return std::nullopt;
}

std::string_view LastLine(std::string_view log) {
  log = log.substr(0, log.find_last_not_of(" \n") + 1);
  return log.substr(log.rfind('\n') + 1, kLongestLine);
}

std::string EssenceOf(std::string_view complaint) {
  if (complaint.starts_with("line ") || complaint.starts_with("instruction ") || complaint.starts_with("word "))
    complaint.remove_prefix(complaint.find(':') + 1);
  std::string essence;
  size_t count = 0;
  // Phrases in quotes are types. A lone quoted word, such as a function or an operator, tells bugs apart.
  bool quoted = false;
  for (const auto range : std::views::split(complaint.substr(0, complaint.find(" | ")), ' ')) {
    const std::string_view word(range.begin(), range.end());
    if (std::exchange(quoted, quoted ? !word.contains('\'') : word == "'")) continue;
    if (word.find_first_of("0123456789_%") != word.npos || word.find_first_not_of("':") == word.npos) continue;
    essence.append(count == 0 ? "" : " ").append(word);
    if (++count == kEssentialWords) break;
  }
  return essence;
}

}  // namespace shrike::validate
