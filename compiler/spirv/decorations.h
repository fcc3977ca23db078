// The decorations of ids and struct members, with groups applied.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/spirv/instruction.h"

namespace shrike::spirv {

// What one id or member is decorated with. Only the core decorations and a few others are kept, each with its
// first operand.
class DecorationSet {
 public:
  bool Has(spv::Decoration decoration) const { return Find(decoration).has_value(); }
  std::optional<uint32_t> Find(spv::Decoration decoration) const;

  // A decoration that the set already has takes the new literal.
  void Add(spv::Decoration decoration, uint32_t literal);
  void AddAll(const DecorationSet& other);

 private:
  struct Entry {
    spv::Decoration decoration;
    uint32_t literal;
  };
  std::vector<Entry> entries_;
};

class Decorations {
 public:
  // False if the instruction is no annotation.
  bool Read(const Instruction& instruction);

  const DecorationSet& Of(Id id, uint32_t member = kWhole) const;

 private:
  static constexpr uint32_t kWhole = UINT32_MAX;
  static uint64_t Key(Id id, uint32_t member) { return uint64_t{id} << 32 | member; }

  std::unordered_map<uint64_t, DecorationSet> sets_;
  DecorationSet empty_;
};

}  // namespace shrike::spirv
