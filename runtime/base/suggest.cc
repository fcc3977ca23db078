#include "runtime/base/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>
#include <vector>

namespace shrike {
namespace {

// Levenshtein's distance, where a swap of two neighbours is one edit, and the case of the typed letters is ignored.
size_t EditDistance(std::string_view typed, std::string_view known) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(typed[i - 1])) == known[j - 1];
  };
  std::vector edits(typed.size() + 1, std::vector<size_t>(known.size() + 1));
  for (size_t i = 0; i <= typed.size(); ++i) {
    for (size_t j = 0; j <= known.size(); ++j) {
      size_t& least = edits[i][j] = std::max(i, j);
      if (i > 0 && j > 0)
        least = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + !same(i, j)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) least = std::min(least, edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

}  // namespace

std::string Suggest(std::string_view name, std::span<const std::string_view> known) {
  constexpr size_t kLongestName = 64;
  std::string_view best;
  size_t least = SIZE_MAX;
  for (const std::string_view other : known) {
    const size_t distance = EditDistance(name.substr(0, kLongestName), other);
    const bool near = 3 * distance <= other.size() || (name.size() >= 3 && other.contains(name));
    if (near && distance < least) std::tie(best, least) = std::pair(other, distance);
  }
  return best.empty() ? "" : fmt::format("; did you mean {}?", best);
}

}  // namespace shrike
