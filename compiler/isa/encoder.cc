#include "compiler/isa/encoder.h"

#include <algorithm>

#include "compiler/isa/disassembler.h"
#include "compiler/isa/fields.h"
#include "compiler/isa/table.h"
#include "runtime/base/error.h"

namespace shrike::isa {
namespace {

namespace f = fields;

bool IsVcc(const Operand& operand) { return operand.is_sgpr() && operand.reg == kVcc; }

// An absent operand has the code 0.
uint32_t Register(const Operand& operand) { return operand.present() ? operand.reg : 0; }

uint32_t SourceCode(const Instruction& instruction, uint32_t index) {
  const Operand& source = instruction.src[index];
  if (source.is_vgpr()) return f::kFirstVgprCode + source.reg;
  if (!source.is_constant()) return Register(source);
  return f::InlineCode(source.bits, RowOf(instruction.opcode).src[index]).value_or(f::kLiteralCode);
}

// For an atomic, the bit asks for the old value.
bool Glc(const Instruction& instruction) {
  return RowOf(instruction.opcode).Has(kAtomic) ? instruction.dst.present() : instruction.glc;
}

// Words of four register numbers that follow an image instruction whose address is scattered.
uint32_t AddressWords(const Instruction& instruction) {
  if (RowOf(instruction.opcode).encoding != Encoding::kMimg || f::HasConsecutiveAddress(instruction)) return 0;
  return (AddressLayout(instruction.opcode, instruction.image.dim).size + 2) / 4;
}

uint64_t ScalarFields(const Instruction& instruction, const OpcodeInfo& info) {
  const uint64_t immediate = f::sop::kImmediate.Put(instruction.immediate);
  if (info.encoding == Encoding::kSopp) return immediate;
  if (info.encoding == Encoding::kSopk) {
    const Operand& only = instruction.dst.present() ? instruction.dst : instruction.src[0];
    return immediate | f::sop::kDst.Put(only.present() ? only.reg : kNull);
  }
  return f::sop::kDst.Put(Register(instruction.dst)) | f::sop::kSrc0.Put(SourceCode(instruction, 0)) |
         f::sop::kSrc1.Put(SourceCode(instruction, 1));
}

uint64_t CompactVectorFields(const Instruction& instruction, const OpcodeInfo& info) {
  const uint64_t bits = f::vop::kDst.Put(info.encoding == Encoding::kVopc ? 0 : instruction.dst.reg) |
                        f::vop::kSrc1.Put(Register(instruction.src[info.Has(kLiteral1) ? 2 : 1]));
  const Dpp& dpp = instruction.dpp;
  if (!dpp.enabled) return bits | f::vop::kSrc0.Put(SourceCode(instruction, 0));
  return bits | f::vop::kSrc0.Put(f::kDppCode) | f::dpp::kSrc0.Put(instruction.src[0].reg) |
         f::dpp::kControl.Put(dpp.control) | f::dpp::kFetchInactive.Put(instruction.fetch_inactive) |
         f::dpp::kBoundControl.Put(instruction.bound_control) | f::dpp::kBankMask.Put(dpp.bank_mask) |
         f::dpp::kRowMask.Put(dpp.row_mask);
}

uint64_t Vop3Fields(const Instruction& instruction) {
  uint64_t bits = f::vop3::kDst.Put(instruction.dst.present() ? instruction.dst.reg : kExec) |
                  f::vop3::kCarry.Put(Register(instruction.carry)) | f::vop3::kClamp.Put(instruction.clamp) |
                  f::vop3::kFetchInactive.Put(instruction.fetch_inactive) |
                  f::vop3::kBoundControl.Put(instruction.bound_control);
  for (uint32_t i = 0; i < 3; ++i) {
    bits |= f::vop3::Source(i).Put(SourceCode(instruction, i)) | f::vop3::Abs(i).Put(instruction.src[i].abs) |
            f::vop3::Neg(i).Put(instruction.src[i].neg);
  }
  return bits;
}

uint64_t SmemFields(const Instruction& instruction) {
  const Operand& offset = instruction.src[1];
  return f::smem::kBasePair.Put(instruction.src[0].reg / 2) | f::smem::kDst.Put(instruction.dst.reg) |
         f::smem::kDlc.Put(instruction.dlc) | f::smem::kGlc.Put(instruction.glc) |
         f::smem::kOffset.Put(instruction.immediate) |
         f::smem::kOffsetRegister.Put(offset.present() ? offset.reg : kNull);
}

uint64_t DsFields(const Instruction& instruction) {
  uint64_t bits = f::ds::kOffset.Put(instruction.immediate) | f::ds::kDst.Put(Register(instruction.dst));
  for (uint32_t i = 0; i < 3; ++i) bits |= f::ds::Source(i).Put(Register(instruction.src[i]));
  return bits;
}

uint64_t FlatFields(const Instruction& instruction) {
  const auto& [address, data, base] = instruction.src;
  const uint32_t no_base = address.present() ? kNull : f::flat::kNoAddress;
  return f::flat::kOffset.Put(instruction.immediate) | f::flat::kDlc.Put(instruction.dlc) |
         f::flat::kGlc.Put(Glc(instruction)) | f::flat::kSlc.Put(instruction.slc) |
         f::flat::kAddress.Put(Register(address)) | f::flat::kData.Put(Register(data)) |
         f::flat::kBase.Put(base.present() ? base.reg : no_base) | f::flat::kDst.Put(Register(instruction.dst));
}

uint64_t MimgFields(const Instruction& instruction) {
  const auto& [image, data, sampler] = instruction.src;
  return f::mimg::kAddressWords.Put(AddressWords(instruction)) |
         f::mimg::kDim.Put(static_cast<uint32_t>(instruction.image.dim)) | f::mimg::kDlc.Put(instruction.dlc) |
         f::mimg::kDmask.Put(instruction.image.dmask) | f::mimg::kUnorm.Put(!sampler.present()) |
         f::mimg::kGlc.Put(Glc(instruction)) | f::mimg::kSlc.Put(instruction.slc) |
         f::mimg::kAddress.Put(instruction.image.address[0]) |
         f::mimg::kData.Put(data.present() ? data.reg : instruction.dst.reg) | f::mimg::kImageQuad.Put(image.reg / 4) |
         f::mimg::kSamplerQuad.Put(Register(sampler) / 4);
}

uint64_t OperandFields(const Instruction& instruction, const OpcodeInfo& info, Encoding encoding) {
  switch (encoding) {
    case Encoding::kVop1:
    case Encoding::kVop2:
    case Encoding::kVopc:
      return CompactVectorFields(instruction, info);
    case Encoding::kVop3:
      return Vop3Fields(instruction);
    case Encoding::kSmem:
      return SmemFields(instruction);
    case Encoding::kDs:
      return DsFields(instruction);
    case Encoding::kGlobal:
    case Encoding::kScratch:
      return FlatFields(instruction);
    case Encoding::kMimg:
      return MimgFields(instruction);
    case Encoding::kMubuf:
      return 0;
    default:
      return ScalarFields(instruction, info);
  }
}

const f::Format& ChooseFormat(const Instruction& instruction) {
  return f::kFormats[static_cast<size_t>(UsesVop3(instruction) ? Encoding::kVop3 : RowOf(instruction.opcode).encoding)];
}

uint32_t OpcodeNumber(const OpcodeInfo& info, Encoding encoding) {
  if (encoding == Encoding::kVop3 && info.encoding == Encoding::kVop1) return info.number + f::kVop1InVop3;
  if (encoding == Encoding::kVop3 && info.encoding == Encoding::kVop2) return info.number + f::kVop2InVop3;
  return info.number;
}

std::optional<uint32_t> Literal(const Instruction& instruction) {
  for (uint32_t i = 0; i < 3; ++i) {
    if (const std::optional<uint32_t> literal = f::SourceLiteral(instruction, i)) return literal;
  }
  return std::nullopt;
}

void Append(f::Packed& packed, uint32_t words, uint64_t bits) {
  StoreBits(packed.bytes, packed.size, 8, bits);
  packed.size += 4 * words;
}

}  // namespace

bool UsesVop3(const Instruction& instruction) {
  const OpcodeInfo& info = RowOf(instruction.opcode);
  if (!IsVectorAlu(info.encoding) || info.Has(kCompactOnly)) return false;
  if (info.encoding == Encoding::kVop3 || instruction.force_vop3 || instruction.clamp) return true;
  if (std::ranges::any_of(instruction.src, [](const Operand& source) { return source.neg || source.abs; })) return true;
  if (info.encoding != Encoding::kVop1 && !instruction.src[1].is_vgpr()) return true;
  return (info.dst == Type::kMask && !IsVcc(instruction.dst)) || (info.Has(kCarryOut) && !IsVcc(instruction.carry)) ||
         (info.src[2] == Type::kMask && !IsVcc(instruction.src[2]));
}

f::Packed f::Pack(const Instruction& instruction) {
  const OpcodeInfo& info = RowOf(instruction.opcode);
  const Format& format = ChooseFormat(instruction);
  Packed packed;
  Append(packed, format.words + (instruction.dpp.enabled ? 1 : 0),
         format.prefix | format.number.Put(OpcodeNumber(info, format.encoding)) |
             OperandFields(instruction, info, format.encoding));
  if (const std::optional<uint32_t> literal = Literal(instruction)) Append(packed, 1, *literal);
  if (const uint32_t words = info.encoding == Encoding::kMimg ? AddressWords(instruction) : 0; words != 0) {
    const uint32_t size = AddressLayout(instruction.opcode, instruction.image.dim).size;
    std::copy_n(instruction.image.address.begin() + 1, size - 1, packed.bytes.begin() + packed.size);
    packed.size += 4 * words;
  }
  return packed;
}

void Encode(const Instruction& instruction, Bytes& code) {
  const std::string_view violation = FindViolation(instruction);
  SHRIKE_CHECK(violation.empty(), "{}: {}", ToText(instruction), violation);
  const f::Packed packed = f::Pack(instruction);
  code.insert(code.end(), packed.bytes.begin(), packed.bytes.begin() + packed.size);
}

}  // namespace shrike::isa
