// Reads the fields that an Instruction can hold, then encodes the result again. Bytes that come out differently use a
// feature outside our subset, or set a reserved bit, so no rule for either is written twice.
#include "compiler/isa/decoder.h"

#include <algorithm>

#include "compiler/isa/encoder.h"
#include "compiler/isa/fields.h"
#include "compiler/isa/table.h"

namespace shrike::isa {
namespace {

namespace f = fields;

// Formats differ in their top nine bits, but for GLOBAL and SCRATCH, which differ in bits 14 and 15.
constexpr uint32_t FormatKey(uint32_t word) { return (word >> 23) << 2 | (word >> 14 & 3); }

// For each FormatKey, the index in kFormats of the longest prefix that matches, or the count of formats.
constexpr auto kFormatByKey = [] {
  std::array<uint8_t, FormatKey(~0U) + 1> table = {};
  for (uint32_t key = 0; key < table.size(); ++key) {
    uint8_t best = f::kFormats.size();
    uint32_t longest = 0;
    uint8_t index = 0;
    for (const f::Format& format : f::kFormats) {
      const uint32_t word = (key >> 2) << 23 | (key & 3) << 14;
      if ((word & format.mask) == format.prefix && format.mask > longest) best = index, longest = format.mask;
      ++index;
    }
    table[key] = best;
  }
  return table;
}();

class InstructionReader {
 public:
  // `result` starts as a default Instruction.
  InstructionReader(ByteSpan code, size_t offset, Instruction& result)
      : code_(code), start_(offset), next_(offset), result_(result) {}

  // Returns the instruction's size.
  size_t Read() {
    bits_ = Take(4);
    const f::Format& format = FindFormat();
    if (format.words == 2) bits_ |= Take(4) << 32;
    info_ = &FindRow(format);
    result_.opcode = info_->opcode;
    ReadOperands(format.encoding);
    return next_ - start_;
  }

 private:
  [[gnu::always_inline]] uint64_t Take(size_t size) {
    if (code_.size() - next_ < size) Reject("offset {:#x}: the code ends inside an instruction", start_);
    next_ += size;
    return LoadBits(code_, next_ - size, size);
  }

  const f::Format& FindFormat() const {
    const size_t index = kFormatByKey[FormatKey(bits_)];
    if (index == f::kFormats.size()) Unsupported("offset {:#x}: unknown encoding {:#010x}", start_, bits_);
    return f::kFormats[index];
  }

  const OpcodeInfo& FindRow(const f::Format& format) const {
    const uint32_t number = format.number.Get(bits_);
    std::optional<Opcode> opcode = FindOpcode(format.encoding, number);
    if (!opcode && format.encoding == Encoding::kVop3) {
      opcode = number >= f::kVop1InVop3   ? FindOpcode(Encoding::kVop1, number - f::kVop1InVop3)
               : number >= f::kVop2InVop3 ? FindOpcode(Encoding::kVop2, number - f::kVop2InVop3)
                                          : FindOpcode(Encoding::kVopc, number);
    }
    if (!opcode) Unsupported("offset {:#x}: unknown opcode in {:#010x}", start_, static_cast<uint32_t>(bits_));
    return RowOf(*opcode);
  }

  void ReadOperands(Encoding encoding) {
    switch (encoding) {
      case Encoding::kVop1:
      case Encoding::kVop2:
      case Encoding::kVopc:
        return ReadCompactVector();
      case Encoding::kVop3:
        return ReadVop3();
      case Encoding::kSmem:
        return ReadSmem();
      case Encoding::kDs:
        return ReadDs();
      case Encoding::kGlobal:
      case Encoding::kScratch:
        return ReadFlat();
      case Encoding::kMimg:
        return ReadMimg();
      case Encoding::kMubuf:
        return;
      default:
        return ReadScalar();
    }
  }

  uint32_t Get(f::Field field) const { return field.Get(bits_); }
  bool Flag(f::Field field) const { return field.Get(bits_) != 0; }

  // These two do nothing if the opcode lacks the operand.
  void SetDst(Operand operand) {
    if (info_->dst != Type::kNone) result_.dst = operand;
  }
  void SetSource(uint32_t index, Operand operand) {
    if (info_->src[index] != Type::kNone) result_.src[index] = operand;
  }

  void ReadSource(uint32_t index, uint32_t code) {
    const Type type = info_->src[index];
    if (type == Type::kNone) return;
    if (code < f::kFirstConstantCode) return SetSource(index, Sgpr(code));
    if (code >= f::kFirstVgprCode) return SetSource(index, Vgpr(code - f::kFirstVgprCode));
    if (code == f::kLiteralCode) {
      if (!literal_) literal_ = Take(4);
      return SetSource(index, Constant(f::FromLiteral(*literal_, type)));
    }
    const std::optional<uint64_t> value = f::InlineValue(code, type);
    if (!value) Unsupported("offset {:#x}: {} has the unknown operand {}", start_, info_->name, code);
    SetSource(index, Constant(*value));
  }

  void ReadScalar() {
    SetDst(Sgpr(Get(f::sop::kDst)));
    if (info_->encoding == Encoding::kSopk || info_->encoding == Encoding::kSopp) {
      SetSource(0, Sgpr(Get(f::sop::kDst)));
      result_.immediate = info_->Has(kSigned) ? f::sop::kImmediate.GetSigned(bits_) : Get(f::sop::kImmediate);
    } else {
      ReadSource(0, Get(f::sop::kSrc0));
      ReadSource(1, Get(f::sop::kSrc1));
    }
  }

  Operand VectorAluDst(uint32_t reg) const {
    return info_->dst == Type::kMask || info_->Has(kScalarDst) ? Sgpr(reg) : Vgpr(reg);
  }

  void ReadCompactVector() {
    SetDst(VectorAluDst(info_->encoding == Encoding::kVopc ? kVcc : Get(f::vop::kDst)));
    if (info_->Has(kCarryOut)) result_.carry = Sgpr(kVcc);
    if (info_->src[2] == Type::kMask) result_.src[2] = Sgpr(kVcc);
    SetSource(info_->Has(kLiteral1) ? 2 : 1, Vgpr(Get(f::vop::kSrc1)));
    if (info_->Has(kLiteral1 | kLiteral2)) ReadSource(info_->Has(kLiteral1) ? 1 : 2, f::kLiteralCode);
    if (Get(f::vop::kSrc0) != f::kDppCode) return ReadSource(0, Get(f::vop::kSrc0));
    bits_ |= Take(4) << 32;
    result_.src[0] = Vgpr(Get(f::dpp::kSrc0));
    result_.dpp.enabled = true;
    result_.dpp.control = Get(f::dpp::kControl);
    result_.dpp.row_mask = Get(f::dpp::kRowMask);
    result_.dpp.bank_mask = Get(f::dpp::kBankMask);
    result_.fetch_inactive = Flag(f::dpp::kFetchInactive);
    result_.bound_control = Flag(f::dpp::kBoundControl);
  }

  void ReadVop3() {
    SetDst(VectorAluDst(Get(f::vop3::kDst)));
    result_.clamp = Flag(f::vop3::kClamp);
    for (uint32_t i = 0; i < 3; ++i) {
      ReadSource(i, Get(f::vop3::Source(i)));
      result_.src[i].neg = Flag(f::vop3::Neg(i));
      result_.src[i].abs = !info_->Has(kCarryOut) && Flag(f::vop3::Abs(i));
    }
    if (info_->Has(kCarryOut)) {
      result_.carry = Sgpr(Get(f::vop3::kCarry));
    } else {
      result_.fetch_inactive = Flag(f::vop3::kFetchInactive);
      result_.bound_control = Flag(f::vop3::kBoundControl);
    }
    result_.force_vop3 = !UsesVop3(result_);
  }

  void ReadSmem() {
    result_.dst = Sgpr(Get(f::smem::kDst));
    result_.src[0] = Sgpr(2 * Get(f::smem::kBasePair));
    if (Get(f::smem::kOffsetRegister) != kNull) result_.src[1] = Sgpr(Get(f::smem::kOffsetRegister));
    result_.immediate = f::smem::kOffset.GetSigned(bits_);
    result_.glc = Flag(f::smem::kGlc);
    result_.dlc = Flag(f::smem::kDlc);
  }

  void ReadDs() {
    SetDst(Vgpr(Get(f::ds::kDst)));
    for (uint32_t i = 0; i < 3; ++i) SetSource(i, Vgpr(Get(f::ds::Source(i))));
    result_.immediate = Get(f::ds::kOffset);
  }

  // For an atomic, glc says whether there is a destination.
  void ReadDstAndGlc(f::Field dst, f::Field glc) {
    if (!info_->Has(kAtomic) || Flag(glc)) SetDst(Vgpr(Get(dst)));
    result_.glc = !info_->Has(kAtomic) && Flag(glc);
  }

  void ReadFlat() {
    ReadDstAndGlc(f::flat::kDst, f::flat::kGlc);
    const uint32_t base = Get(f::flat::kBase);
    if (info_->encoding == Encoding::kGlobal || base == kNull) result_.src[0] = Vgpr(Get(f::flat::kAddress));
    SetSource(1, Vgpr(Get(f::flat::kData)));
    if (base != kNull && base != f::flat::kNoAddress) result_.src[2] = Sgpr(base);
    result_.immediate = f::flat::kOffset.GetSigned(bits_);
    result_.slc = Flag(f::flat::kSlc);
    result_.dlc = Flag(f::flat::kDlc);
  }

  void ReadMimg() {
    ReadDstAndGlc(f::mimg::kData, f::mimg::kGlc);
    result_.src[0] = Sgpr(4 * Get(f::mimg::kImageQuad));
    SetSource(1, Vgpr(Get(f::mimg::kData)));
    SetSource(2, Sgpr(4 * Get(f::mimg::kSamplerQuad)));
    result_.slc = Flag(f::mimg::kSlc);
    result_.dlc = Flag(f::mimg::kDlc);
    ImageFields& image = result_.image;
    image.dim = static_cast<Dim>(Get(f::mimg::kDim));
    image.dmask = Get(f::mimg::kDmask);
    const uint32_t size = AddressLayout(info_->opcode, image.dim).size;
    for (uint32_t i = 0; i < size; ++i) image.address[i] = Get(f::mimg::kAddress) + i;
    for (uint32_t i = 1; i <= 4 * Get(f::mimg::kAddressWords); ++i) image.address[i] = Take(1);
  }

  ByteSpan code_;
  size_t start_;
  size_t next_;
  uint64_t bits_ = 0;
  std::optional<uint32_t> literal_;
  const OpcodeInfo* info_ = nullptr;
  Instruction& result_;
};

}  // namespace

Result<std::vector<DecodedInstruction>> Decode(ByteSpan code) {
  return Guard([&] {
    std::vector<DecodedInstruction> instructions;
    instructions.reserve(code.size() / 4);
    for (uint32_t offset = 0; offset < code.size(); offset += instructions.back().size) {
      auto& [instruction, start, size] = instructions.emplace_back();
      start = offset;
      size = InstructionReader(code, offset, instruction).Read();
      if (const std::string_view violation = FindViolation(instruction); !violation.empty()) {
        Reject("offset {:#x}: {}: {}", offset, RowOf(instruction.opcode).name, violation);
      }
      if (!std::ranges::equal(f::Pack(instruction).span(), code.subspan(offset, size))) {
        Unsupported("offset {:#x}: {} has an unknown modifier, or a longer encoding than it needs", offset,
                    RowOf(instruction.opcode).name);
      }
    }
    return instructions;
  });
}

std::optional<uint32_t> FindInstruction(std::span<const DecodedInstruction> instructions, int64_t offset) {
  const auto found = std::ranges::lower_bound(instructions, offset, {}, &DecodedInstruction::offset);
  if (found == instructions.end() || found->offset != offset) return std::nullopt;
  return found - instructions.begin();
}

}  // namespace shrike::isa
