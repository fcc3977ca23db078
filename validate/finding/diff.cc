// The longest common subsequence, by dynamic programming over what lies between the common head and tail.
#include "validate/finding/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <span>
#include <vector>

#include "runtime/base/bytes.h"

namespace shrike::validate {
namespace {

constexpr size_t kContext = 3;
// Past this many pairs of lines, the middle is shown as replaced whole.
constexpr size_t kMaxTable = size_t{1} << 24;

struct Line {
  std::string_view text;
  uint64_t key = 0;
  char mark = ' ';
};

std::vector<Line> SplitLines(std::string_view listing, char mark) {
  std::vector<Line> lines;
  if (listing.ends_with('\n')) listing.remove_suffix(1);
  for (const auto piece : std::views::split(listing, '\n')) {
    std::string key;
    for (const unsigned char c : piece) {
      if (std::isdigit(c) == 0 || !(key.ends_with('%') || key.ends_with(" b"))) key += static_cast<char>(c);
    }
    lines.push_back({{piece.begin(), piece.end()}, HashBytes(AsBytes(key)), mark});
  }
  return lines;
}

// Clears the marks of the lines that the two have in common.
void MatchLines(std::span<Line> a, std::span<Line> b) {
  for (; !a.empty() && !b.empty() && a.back().key == b.back().key;
       a = a.first(a.size() - 1), b = b.first(b.size() - 1)) {
    a.back().mark = b.back().mark = ' ';
  }
  for (; !a.empty() && !b.empty() && a[0].key == b[0].key; a = a.subspan(1), b = b.subspan(1))
    a[0].mark = b[0].mark = ' ';
  if (a.size() * b.size() > kMaxTable) return;

  std::vector<uint16_t> table((a.size() + 1) * (b.size() + 1));
  const auto common = [&](size_t i, size_t j) -> uint16_t& { return table[i * (b.size() + 1) + j]; };
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;) {
      common(i, j) = a[i].key == b[j].key ? common(i + 1, j + 1) + 1 : std::max(common(i + 1, j), common(i, j + 1));
    }
  }
  for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (a[i].key == b[j].key) {
      a[i++].mark = b[j++].mark = ' ';
    } else {
      ++(common(i + 1, j) >= common(i, j + 1) ? i : j);
    }
  }
}

}  // namespace

std::string DiffListings(std::string_view before, std::string_view after) {
  std::vector<Line> old_lines = SplitLines(before, '-');
  std::vector<Line> new_lines = SplitLines(after, '+');
  MatchLines(old_lines, new_lines);

  std::vector<Line> merged;
  auto old_line = old_lines.begin();
  for (const Line& line : new_lines) {
    while (old_line != old_lines.end() && old_line->mark == '-') merged.push_back(*old_line++);
    if (line.mark == ' ') ++old_line;
    merged.push_back(line);
  }
  merged.insert(merged.end(), old_line, old_lines.end());

  std::string diff;
  for (size_t i = 0; i < merged.size(); ++i) {
    const auto near =
        std::span(merged).subspan(i - std::min(i, kContext)) | std::views::take(std::min(i, kContext) + kContext + 1);
    if (std::ranges::any_of(near, [](const Line& line) { return line.mark != ' '; })) {
      diff += fmt::format("{} {}\n", merged[i].mark, merged[i].text);
    } else if (!diff.ends_with("...\n")) {
      diff += "  ...\n";
    }
  }
  return diff;
}

}  // namespace shrike::validate
