#include "compiler/backend/allocate/occupancy.h"

namespace shrike::backend {
namespace {

// Visits the fewest nodes that cover the leaves from `begin` up to `end`, and then nodes above those, all among them.
template <typename Covering, typename Above>
void VisitNodes(uint32_t begin, uint32_t end, const Covering& covering, const Above& above) {
  for (uint32_t left = begin, right = end; left < right; left /= 2, right /= 2) {
    if (left % 2 == 1) covering(left++);
    if (right % 2 == 1) covering(--right);
  }
  for (uint32_t left = begin / 2, right = (end - 1) / 2; right > 0; left /= 2, right /= 2) {
    above(right);
    if (left != right && left > 0) above(left);
  }
}

}  // namespace

RegisterSet Occupancy::TakenIn(std::span<const Range> ranges) const {
  RegisterSet taken;
  for (const Range& range : ranges) {
    VisitNodes(
        gaps_ + range.begin, gaps_ + range.end, [&](uint32_t node) { taken |= nodes_[node].in_some; },
        [&](uint32_t node) { taken |= nodes_[node].in_all; });
  }
  return taken;
}

void Occupancy::Take(std::span<const Range> ranges, uint32_t first, uint32_t size) {
  RegisterSet registers;
  for (uint32_t word = 0; word < size; ++word) registers.set(first + word);
  const auto in_some = [&](uint32_t node) { nodes_[node].in_some |= registers; };
  const auto in_all = [&](uint32_t node) {
    nodes_[node].in_all |= registers;
    in_some(node);
  };
  for (const Range& range : ranges) VisitNodes(gaps_ + range.begin, gaps_ + range.end, in_all, in_some);
}

}  // namespace shrike::backend
