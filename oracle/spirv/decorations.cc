#include "oracle/spirv/decorations.h"

#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::oracle {

void Decorations::Set(Id target, uint32_t member, std::span<const uint32_t> decoration) {
  if (decoration.empty()) Reject("a decoration of %{} is missing", target);
  operands_[{target, member, static_cast<spv::Decoration>(decoration[0])}] = decoration.size() > 1 ? decoration[1] : 0;
}

void Decorations::CopyGroup(Id group, Id target, uint32_t member) {
  auto entry = operands_.lower_bound({group, kNoMember, spv::Decoration()});
  for (; entry != operands_.end() && std::get<0>(entry->first) == group; ++entry) {
    operands_[{target, member, std::get<2>(entry->first)}] = entry->second;
  }
  if (operands_.size() > kMaxDecorations) Unsupported("more than the limit of {} decorations", kMaxDecorations);
}

void Decorations::Add(const Instruction& instruction) {
  const size_t count = instruction.operands.size();
  switch (instruction.op) {
    case spv::Op::OpDecorate:
    case spv::Op::OpDecorateId:
      return Set(instruction[0], kNoMember, instruction.From(1));
    case spv::Op::OpMemberDecorate:
    case spv::Op::OpMemberDecorateIdEXT:
      return Set(instruction[0], instruction[1], instruction.From(2));
    case spv::Op::OpGroupDecorate:
      for (size_t i = 1; i < count; ++i) CopyGroup(instruction[0], instruction[i], kNoMember);
      return;
    case spv::Op::OpGroupMemberDecorate:
      for (size_t i = 1; i < count; i += 2) CopyGroup(instruction[0], instruction[i], instruction[i + 1]);
      return;
    default:
      return;
  }
}

std::optional<uint32_t> Decorations::Find(Id target, spv::Decoration decoration, uint32_t member) const {
  const auto found = operands_.find({target, member, decoration});
  return found == operands_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace shrike::oracle
