// The decorations of a module, with decoration groups expanded.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "oracle/spirv/instruction.h"

namespace shrike::oracle {

class Decorations {
 public:
  static constexpr uint32_t kNoMember = UINT32_MAX;

  // Ignores instructions that decorate nothing.
  void Add(const Instruction& instruction);

  // The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> Find(Id target, spv::Decoration decoration, uint32_t member = kNoMember) const;

 private:
  void Set(Id target, uint32_t member, std::span<const uint32_t> decoration);
  void CopyGroup(Id group, Id target, uint32_t member);

  std::map<std::tuple<Id, uint32_t, spv::Decoration>, uint32_t> operands_;
};

}  // namespace shrike::oracle
