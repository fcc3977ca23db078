#include "fuzz/triage/report/html.h"

#include <algorithm>
#include <array>

namespace shrike::fuzz {

std::string EscapeHtml(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return (c >= ' ' && c < 0x7f) || c == '\n' || c == '\t'; };
  std::string escaped;
  while (!text.empty()) {
    const size_t unusual = std::ranges::find_if(text, is_plain) - text.begin();
    if (unusual != 0) {
      const std::string quoted = fmt::format("{:?}", text.substr(0, unusual));
      escaped.append(quoted, 1, quoted.size() - 2);
    } else if (const size_t special = std::string_view("<>&\"'").find(text[0]); special != std::string_view::npos) {
      escaped += std::array{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"}[special];
    } else {
      escaped += text[0];
    }
    text.remove_prefix(std::max<size_t>(unusual, 1));
  }
  return escaped;
}

std::string Grouped(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string Counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(number), noun, number == 1 ? "" : "s");
}

std::string Share(uint64_t part, uint64_t whole) {
  if (part == 0 || whole == 0) return "0%";
  if (part >= whole) return "100%";
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.1 ? "<0.1%" : fmt::format("{:.1f}%", std::min(percent, 99.9));
}

std::string Duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.3g} s", seconds);
  if (seconds < 2 * 3600) return fmt::format("{:.3g} min", seconds / 60);
  return seconds < 2 * 86400 ? fmt::format("{:.3g} h", seconds / 3600) : fmt::format("{:.3g} days", seconds / 86400);
}

}  // namespace shrike::fuzz
