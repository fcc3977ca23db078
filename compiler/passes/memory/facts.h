// The lists in which opt_copy_prop_vars and opt_dead_write_vars keep what they know of memory.
#pragma once

#include <cstddef>
#include <vector>

namespace shrike::passes {

// How many facts about memory a pass keeps at one point of the program. It forgets the oldest, and so stays linear.
inline constexpr size_t kMaxMemoryFacts = 128;

template <typename Fact>
void AddFact(std::vector<Fact>& facts, const Fact& fact) {
  if (facts.size() == kMaxMemoryFacts) facts.erase(facts.begin());
  facts.push_back(fact);
}

// Looks for a fact equal to `wanted`, from `hint` on: two paths mostly keep their facts in the same order.
template <typename Fact>
const Fact* FindFact(const std::vector<Fact>& facts, const Fact& wanted, size_t& hint) {
  for (size_t tries = 0; tries < facts.size(); ++tries, ++hint) {
    if (hint >= facts.size()) hint = 0;
    if (facts[hint] == wanted) return &facts[hint];
  }
  return nullptr;
}

}  // namespace shrike::passes
