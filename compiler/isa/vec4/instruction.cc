#include "compiler/isa/vec4/instruction.h"

#include <algorithm>

namespace shrike::vec4 {
namespace {

constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
#define SHRIKE_VEC4(enumerator, name, unit, result, sources) \
  {Opcode::k##enumerator, name, Unit::unit, Kind{result}, sources},
#include "compiler/isa/vec4/opcodes.def"
#undef SHRIKE_VEC4
});

std::optional<std::string_view> SourceViolation(const Source& source, Kind kind) {
  if ((source.negate || source.absolute) && kind != Kind::kFloat && kind != Kind::kSigned)
    return "a modifier on a source that takes none";
  const bool literal = source.file == File::kLiteral;
  const uint32_t indices = literal ? kChannels + 1 : source.file == File::kSystem ? system::kWords / 4 : kMaxRegisters;
  if (source.index >= indices) return "a source's index is out of range";
  if (std::ranges::max(source.swizzle) >= (literal ? source.index : kChannels)) return "a swizzle is out of range";
  return std::nullopt;
}

}  // namespace

std::span<const OpcodeInfo> AllOpcodes() { return kOpcodes; }

std::optional<std::string_view> FindViolation(const Instruction& instruction) {
  const OpcodeInfo& info = instruction.info();
  const Destination& dst = instruction.dst;
  if (dst.index >= (info.writes_register() ? kMaxRegisters : 1)) return "the destination is out of range";
  if (dst.mask > 0xf || (dst.mask == 0) != (info.result == Kind::kNone)) return "the write mask does not suit it";
  if (dst.saturate && info.result != Kind::kFloat) return "only a float is saturated";
  if (instruction.space > (info.unit == Unit::kMemory ? Space::kConstant : Space::kBuffer))
    return "there is no such space";
  if (instruction.opcode == Opcode::kGet && instruction.srcs[1].file != File::kRegister)
    return "only registers are indexed";
  for (size_t i = 0; i < info.sources.size(); ++i) {
    if (const auto violation = SourceViolation(instruction.srcs[i], info.source(i))) return violation;
  }
  return std::nullopt;
}

}  // namespace shrike::vec4
