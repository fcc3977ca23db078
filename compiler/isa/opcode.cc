#include "compiler/isa/opcode.h"

#include <algorithm>

namespace shrike::isa {
namespace {

constexpr OpcodeInfo kTable[] = {
#define SHRIKE_OPCODE(enumerator, name, encoding, number, dst, a, b, c, traits) \
  {Opcode::enumerator, name, Encoding::k##encoding, number, Type::k##dst, {Type::k##a, Type::k##b, Type::k##c}, traits},
#include "compiler/isa/opcodes.inc"
#undef SHRIKE_OPCODE
};

constexpr size_t kEncodingCount = static_cast<size_t>(Encoding::kMimg) + 1;
constexpr size_t kNumberCount = 1024;

// For each encoding and number, one more than the opcode, or zero.
constexpr auto kByNumber = [] {
  std::array<std::array<uint16_t, kNumberCount>, kEncodingCount> rows = {};
  for (const OpcodeInfo& info : kTable) {
    rows[static_cast<size_t>(info.encoding)][info.number] = static_cast<uint16_t>(info.opcode) + 1;
  }
  return rows;
}();

}  // namespace

std::span<const OpcodeInfo> Opcodes() { return kTable; }

const OpcodeInfo& Info(Opcode opcode) { return kTable[static_cast<size_t>(opcode)]; }

std::optional<Opcode> FindOpcode(std::string_view name) {
  const auto* found = std::ranges::find(kTable, name, &OpcodeInfo::name);
  if (found == std::end(kTable)) return std::nullopt;
  return found->opcode;
}

std::optional<Opcode> FindOpcode(Encoding encoding, uint32_t number) {
  const uint16_t row = number < kNumberCount ? kByNumber[static_cast<size_t>(encoding)][number] : 0;
  if (row == 0) return std::nullopt;
  return static_cast<Opcode>(row - 1);
}

}  // namespace shrike::isa
