#include "compiler/passes/common/disjoint_types.h"

#include <algorithm>
#include <vector>

namespace shrike::passes {

bool DisjointTypes::contains(ir::TypeId type) {
  if (!known_[type].has_value()) {
    const bool disjoint = Decide(types_[type]);
    known_[type] = disjoint;
  }
  return *known_[type];
}

bool DisjointTypes::Decide(const ir::Type& type) {
  if (type.element) return type.stride >= types_[type.element].size && contains(type.element);
  std::vector<ir::Member> members = type.members;
  std::erase_if(members, [&](ir::Member member) { return types_[member.type].size == 0; });
  std::ranges::sort(members);
  uint32_t end = 0;
  for (const auto [offset, member] : members) {
    if (offset < end || !contains(member)) return false;
    end = offset + types_[member].size;
  }
  return true;
}

}  // namespace shrike::passes
