#include "compiler/isa/disassembler.h"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "compiler/isa/decoder.h"
#include "compiler/isa/encoder.h"
#include "compiler/isa/fields.h"

namespace shrike::isa {
namespace {

std::string RangeText(char file, uint32_t first, uint32_t count) {
  return count <= 1 ? fmt::format("{}{}", file, first) : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

std::string RegisterText(const Operand& operand, uint32_t count) {
  if (!operand.present()) return "off";
  if (operand.is_vgpr()) return RangeText('v', operand.reg, count);
  switch (operand.reg) {
    case kVcc:
      return count == 2 ? "vcc" : "vcc_lo";
    case kVccHi:
      return "vcc_hi";
    case kM0:
      return "m0";
    case kNull:
      return "null";
    case kExec:
      return "exec_lo";
    default:
      return RangeText('s', operand.reg, count);
  }
}

std::string ConstantText(const Instruction& instruction, uint32_t index) {
  const Operand& source = instruction.src[index];
  const Type type = Info(instruction.opcode).src[index];
  if (const std::optional<uint32_t> literal = fields::SourceLiteral(instruction, index)) {
    // The assembler allows no modifier on a 64-bit float that is given by its bits.
    const bool by_value = type == Type::kF64 && (source.neg || source.abs);
    return by_value ? fmt::format("{:.17e}", std::bit_cast<double>(source.bits)) : fmt::format("{:#x}", *literal);
  }
  const uint32_t code = *fields::InlineCode(source.bits, type);
  if (const std::string_view text = fields::InlineFloatText(code); !text.empty()) return std::string(text);
  return std::to_string(static_cast<int64_t>(*fields::InlineValue(code, Type::kI64)));
}

std::string SourceText(const Instruction& instruction, uint32_t index) {
  const Operand& source = instruction.src[index];
  std::string text = source.is_constant() ? ConstantText(instruction, index)
                                          : RegisterText(source, SourceRegisters(instruction, index));
  if (source.abs) text = fmt::format("|{}|", text);
  if (!source.neg) return text;
  return source.is_constant() && !source.abs ? fmt::format("neg({})", text) : "-" + text;
}

std::string ImageAddressText(const Instruction& instruction) {
  const ImageFields& image = instruction.image;
  const uint32_t size = AddressLayout(instruction.opcode, image.dim).size;
  if (fields::HasConsecutiveAddress(instruction)) return RangeText('v', image.address[0], size);
  std::string text;
  for (uint32_t i = 0; i < size; ++i) text += fmt::format("{}v{}", i == 0 ? "[" : ", ", image.address[i]);
  return text + "]";
}

std::string ImmediateText(const Instruction& instruction, const OpcodeInfo& info) {
  const WaitCounts counts = WaitCounts::Unpack(instruction.immediate);
  if (info.opcode == Opcode::kSWaitcnt && counts.Pack() == instruction.immediate) {
    if (counts.lgkm == WaitCounts::kMax) return fmt::format("vmcnt({})", counts.vm);
    if (counts.vm == WaitCounts::kMax) return fmt::format("lgkmcnt({})", counts.lgkm);
    return fmt::format("vmcnt({}) lgkmcnt({})", counts.vm, counts.lgkm);
  }
  return info.Has(kSigned) ? std::to_string(instruction.immediate) : fmt::format("{:#x}", instruction.immediate);
}

std::vector<std::string> OperandTexts(const Instruction& instruction, const OpcodeInfo& info) {
  std::vector<std::string> texts;
  const auto add_if_present = [&](uint32_t index) {
    if (instruction.src[index].present()) texts.push_back(SourceText(instruction, index));
  };
  if (instruction.dst.present()) texts.push_back(RegisterText(instruction.dst, DstRegisters(instruction)));
  if (instruction.carry.present()) texts.push_back(RegisterText(instruction.carry, 1));
  switch (info.encoding) {
    case Encoding::kSopk:
    case Encoding::kSopp:
      add_if_present(0);
      if (info.opcode == Opcode::kSWaitcntVscnt) texts.emplace_back("null");
      if (!info.Has(kNoImmediate)) texts.push_back(ImmediateText(instruction, info));
      break;
    case Encoding::kSmem:
      add_if_present(0);
      add_if_present(1);
      if (!instruction.src[1].present()) texts.push_back(std::to_string(instruction.immediate));
      break;
    case Encoding::kGlobal:
    case Encoding::kScratch:
      texts.push_back(SourceText(instruction, 0));
      add_if_present(1);
      texts.push_back(SourceText(instruction, 2));
      break;
    case Encoding::kMimg:
      if (!instruction.dst.present()) add_if_present(1);
      texts.push_back(ImageAddressText(instruction));
      add_if_present(0);
      add_if_present(2);
      break;
    default:
      for (uint32_t i = 0; i < 3; ++i) add_if_present(i);
  }
  return texts;
}

std::string DppControlText(uint32_t control) {
  if (control < Dpp::kRowShiftLeft) {
    return fmt::format("quad_perm:[{},{},{},{}]", control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6);
  }
  if (control == Dpp::kRowMirror) return "row_mirror";
  if (control == Dpp::kRowHalfMirror) return "row_half_mirror";
  constexpr std::array<std::string_view, 8> kFamilies = {"shl", "shr", "ror", "?", "?", "share", "xmask", "?"};
  return fmt::format("row_{}:{}", kFamilies[control >> 4 & 7], control & 15);
}

std::string LaneControlText(const Instruction& instruction) {
  const Dpp& dpp = instruction.dpp;
  if (dpp.enabled) {
    return fmt::format(" {} row_mask:{:#x} bank_mask:{:#x}{}{}", DppControlText(dpp.control), dpp.row_mask,
                       dpp.bank_mask, instruction.bound_control ? " bound_ctrl:1" : "",
                       instruction.fetch_inactive ? " fi:1" : "");
  }
  if (!instruction.fetch_inactive && !instruction.bound_control) return "";
  return fmt::format(" op_sel:[{:d},{:d}]", instruction.fetch_inactive, instruction.bound_control);
}

std::string MemoryText(const Instruction& instruction, const OpcodeInfo& info) {
  constexpr std::array<std::string_view, 8> kDims = {"1D",       "2D",       "3D",      "CUBE",
                                                     "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
  std::string text;
  if (info.encoding == Encoding::kMimg) {
    text = fmt::format(" dmask:{:#x} dim:SQ_RSRC_IMG_{}{}", instruction.image.dmask,
                       kDims[static_cast<size_t>(instruction.image.dim)], instruction.src[2].present() ? "" : " unorm");
  } else if (info.Has(kTwoOffsets)) {
    text = fmt::format(" offset0:{} offset1:{}", instruction.immediate & 0xff, instruction.immediate >> 8);
  } else if (instruction.immediate != 0 && (info.encoding != Encoding::kSmem || instruction.src[1].present())) {
    text = fmt::format(" offset:{}", instruction.immediate);
  }
  if (info.encoding == Encoding::kDs) return text;
  if (info.Has(kAtomic) ? instruction.dst.present() : instruction.glc) text += " glc";
  if (instruction.slc) text += " slc";
  if (instruction.dlc) text += " dlc";
  return text;
}

std::string_view Suffix(const Instruction& instruction, const OpcodeInfo& info) {
  if (instruction.dpp.enabled) return "_dpp";
  if (!IsVectorAlu(info.encoding) || info.encoding == Encoding::kVop3 || info.Has(kCompactOnly)) return "";
  return UsesVop3(instruction) ? "_e64" : "_e32";
}

}  // namespace

std::string ToText(const Instruction& instruction) {
  const OpcodeInfo& info = Info(instruction.opcode);
  std::string text = fmt::format("{}{}", info.name, Suffix(instruction, info));
  std::string_view separator = " ";
  for (const std::string& operand : OperandTexts(instruction, info)) {
    text.append(separator).append(operand);
    separator = ", ";
  }
  if (instruction.clamp) text += " clamp";
  if (IsVectorAlu(info.encoding)) return text + LaneControlText(instruction);
  return IsScalarAlu(info.encoding) || info.encoding == Encoding::kSopp ? text : text + MemoryText(instruction, info);
}

Result<std::string> Disassemble(ByteSpan code) {
  const Result<std::vector<DecodedInstruction>> instructions = Decode(code);
  if (!instructions) return std::unexpected(instructions.error());
  const auto goes_to_label = [&](const DecodedInstruction& decoded) {
    return Info(decoded.instruction.opcode).Has(kBranch) && FindInstruction(*instructions, decoded.target());
  };
  std::set<int64_t> labels;
  for (const DecodedInstruction& decoded : *instructions) {
    if (goes_to_label(decoded)) labels.insert(decoded.target());
  }
  std::string text;
  for (const DecodedInstruction& decoded : *instructions) {
    if (labels.contains(decoded.offset)) text += fmt::format(".L{:x}:\n", decoded.offset);
    text += goes_to_label(decoded)
                ? fmt::format("  {} .L{:x}\n", Info(decoded.instruction.opcode).name, decoded.target())
                : fmt::format("  {}\n", ToText(decoded.instruction));
  }
  return text;
}

}  // namespace shrike::isa
