// A vector instruction takes one word rather than two if its second source is a vector register and it has no third.
// A scalar one needs no literal for a constant of 16 bits. The encoder takes the shortest form of what it is given.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/backend/hardware.h"
#include "compiler/backend/stages.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;

constexpr auto kReversedForms = std::to_array<OpcodePair>({
    {kVSubNcU32, kVSubrevNcU32},
    {kVSubF32, kVSubrevF32},
    {kVSubF16, kVSubrevF16},
});

// These take their last source from the immediate. Those that are tied take the first from their result.
constexpr auto kImmediateForms = std::to_array<OpcodePair>({
    {kSMovB32, kSMovkI32},
    {kSAddI32, kSAddkI32},
    {kSMulI32, kSMulkI32},
    {kSCmpEqU32, kSCmpkEqU32},
    {kSCmpLgU32, kSCmpkLgU32},
    {kSCmpLtI32, kSCmpkLtI32},
    {kSCmpGeI32, kSCmpkGeI32},
    {kSCmpLtU32, kSCmpkLtU32},
    {kSCmpGeU32, kSCmpkGeU32},
});

bool SharePlace(const Operand& a, const Operand& b) {
  return a.is_register() && b.is_register() && a.file == b.file && a.place == b.place;
}

void UseImmediate(Instr& instr) {
  const std::optional<isa::Opcode> form = FindOther(kImmediateForms, instr.opcode);
  if (!form) return;
  std::erase_if(instr.srcs, [](const Operand& source) { return !source.present(); });
  if (!IsLiteral(instr.srcs.back(), isa::Type::kB32)) return;
  const isa::OpcodeInfo& info = Info(*form);
  const auto value = static_cast<int32_t>(instr.srcs.back().bits);
  if (info.Has(isa::kSigned) ? !std::in_range<int16_t>(value) : !std::in_range<uint16_t>(value)) return;
  const bool tied = info.Has(isa::kTied);
  if (instr.srcs.size() == 2 && (tied ? !SharePlace(instr.defs[0], instr.srcs[0]) : !instr.srcs[0].is_scalar())) return;
  instr.opcode = *form;
  instr.immediate = value;
  instr.srcs.resize(tied ? 0 : instr.srcs.size() - 1);
}

void PutVectorSecond(Instr& instr) {
  if (instr.srcs.size() < 2 || !instr.srcs[0].is_vector() || instr.srcs[1].is_vector()) return;
  std::optional<isa::Opcode> reversed = FindOther(kReversedForms, instr.opcode);
  if (!reversed) reversed = instr.has(isa::kCommutative) ? instr.opcode : MirroredComparison(instr.opcode);
  if (!reversed) return;
  instr.opcode = *reversed;
  std::swap(instr.srcs[0], instr.srcs[1]);
}

void ShortenFma(Instr& instr) {
  std::vector<Operand>& srcs = instr.srcs;
  const auto modified = [](const Operand& source) { return source.neg || source.abs; };
  if (instr.clamp || !srcs[1].is_vector() || std::ranges::any_of(srcs, modified)) return;
  if (SharePlace(instr.defs[0], srcs[2])) {
    instr.opcode = kVFmacF32;
    srcs.pop_back();
  } else if (IsLiteral(srcs[2], isa::Type::kF32)) {
    instr.opcode = kVFmaakF32;
  } else if (IsLiteral(srcs[0], isa::Type::kF32) && srcs[2].is_vector()) {
    instr.opcode = kVFmamkF32;
    std::swap(srcs[0], srcs[1]);
  }
}

}  // namespace

void ShortenEncodings(Program& program) {
  for (Block& block : program.blocks) {
    for (Instr& instr : block.instrs) {
      if (IsScalarAlu(Info(instr.opcode).encoding)) UseImmediate(instr);
      if (IsVectorAlu(Info(instr.opcode).encoding)) PutVectorSecond(instr);
      if (instr.is(kVFmaF32)) ShortenFma(instr);
    }
  }
}

}  // namespace shrike::backend
