#include "compiler/spirv/decorations.h"

#include <algorithm>
#include <array>

namespace shrike::spirv {

std::optional<uint32_t> DecorationSet::Find(spv::Decoration decoration) const {
  const auto found = std::ranges::find(entries_, decoration, &Entry::decoration);
  if (found == entries_.end()) return std::nullopt;
  return found->literal;
}

void DecorationSet::Add(spv::Decoration decoration, uint32_t literal) {
  using enum spv::Decoration;
  constexpr std::array kOfExtensions = {PerPrimitiveEXT, PerVertexKHR, ArrayStrideIdEXT, OffsetIdEXT};
  if (decoration > Alignment && std::ranges::count(kOfExtensions, decoration) == 0) return;
  std::erase_if(entries_, [&](const Entry& entry) { return entry.decoration == decoration; });
  entries_.push_back({decoration, literal});
}

void DecorationSet::AddAll(const DecorationSet& other) {
  for (const Entry& entry : other.entries_) Add(entry.decoration, entry.literal);
}

bool Decorations::Read(const Instruction& instruction) {
  const auto add = [&](uint32_t member, uint32_t position) {
    const uint32_t literal = position + 1 < instruction.size() ? instruction[position + 1] : 0;
    sets_[Key(instruction[0], member)].Add(instruction.As<spv::Decoration>(position), literal);
  };
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpDecorate:
    case OpDecorateId:
      add(kWhole, 1);
      return true;
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
      add(instruction[1], 2);
      return true;
    case OpGroupDecorate:
    case OpGroupMemberDecorate: {
      const bool of_members = instruction.opcode == OpGroupMemberDecorate;
      const DecorationSet group = Of(instruction[0]);  // NOLINT(performance-*): a group may decorate itself.
      for (uint32_t i = 1; i < instruction.size(); i += of_members ? 2 : 1) {
        sets_[Key(instruction[i], of_members ? instruction[i + 1] : kWhole)].AddAll(group);
      }
      return true;
    }
    case OpDecorationGroup:
    case OpDecorateString:
    case OpMemberDecorateString:
      return true;
    default:
      return false;
  }
}

const DecorationSet& Decorations::Of(Id id, uint32_t member) const {
  const auto found = sets_.find(Key(id, member));
  return found == sets_.end() ? empty_ : found->second;
}

}  // namespace shrike::spirv
