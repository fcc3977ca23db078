// The entry point starts by unpacking each attribute into four words. Loads then take those words: directly, or if the
// offset is computed, through a chain of selects.
#include <algorithm>
#include <map>

#include "compiler/passes/common/growth.h"
#include "compiler/passes/state/records.h"
#include "compiler/passes/state/state.h"
#include "runtime/device/device_state.h"
#include "runtime/image/format.h"

namespace shrike::passes {
namespace {

// By their offsets in the record.
using UnpackedWords = std::map<uint32_t, ir::Operand>;

ir::Operand UnpackChannel(ir::Builder& b, ir::Value raw, const image::Channel& channel, bool fixed) {
  using enum image::Numeric;
  const bool is_signed = channel.numeric == kSnorm || channel.numeric == kSscaled || channel.numeric == kSint;
  ir::Operand code = ir::Channel(raw, channel.offset / 32);
  if (channel.bits < 32) {
    const ir::Value first = b.Int(channel.offset % 32);
    code = is_signed ? b.Ibfe(code, first, b.Int(channel.bits)) : b.Ubfe(code, first, b.Int(channel.bits));
  }
  if (channel.numeric == kSfloat || channel.numeric == kUfloat) {
    if (channel.bits == 32) return code;
    // The unsigned floats are halves without a sign, and with a shorter fraction.
    if (channel.numeric == kUfloat) code = b.Ishl(code, b.Int(15 - channel.bits));
    return b.Convert(ir::Op::kF2f, b.Convert(ir::Op::kU2u, code, 16), 32);
  }
  if (!fixed && (channel.numeric == kUint || channel.numeric == kSint)) return code;
  const ir::Value number = b.Convert(is_signed ? ir::Op::kI2f : ir::Op::kU2f, code, 32);
  if (fixed) return b.Fmul(number, b.Float(0x1p-16));
  if (channel.numeric != kUnorm && channel.numeric != kSnorm) return number;
  const ir::Value scaled =
      b.Fdiv(number, b.Float(static_cast<double>(ir::BitMask(channel.bits - (is_signed ? 1 : 0)))));
  return is_signed ? b.Fmax(scaled, b.Float(-1)) : scaled;
}

void UnpackAttribute(ir::Builder& b, const VertexFormat& attribute, UnpackedWords& words) {
  const image::FormatInfo& format = *image::FindFormat(attribute.format);
  const uint32_t offset = LocationOffset(attribute.location);
  const uint32_t count = (format.bytes + 3) / 4;
  Redeclare(b.shader,
            {.name = "raw_attribute",
             .mode = ir::Mode::kInput,
             .type = WordVector(b.shader, ir::ScalarKind::kUint, count),
             .offset = offset},
            kBytesInLocation);
  const ir::Value raw = LoadRecordWords(b, ir::Mode::kInput, offset, count);
  for (uint32_t c = 0; c < 4; ++c) {
    ir::Operand& word = words[offset + 4 * c];
    if (c < format.channel_count) {
      word = UnpackChannel(b, raw, format.channels[c], attribute.fixed);
    } else {
      word = c < 3 ? b.Int(0) : format.kind == TexelKind::kFloat || attribute.fixed ? b.Float(1) : b.Int(1);
    }
  }
}

// What a scalar load of at most a word, `skip` bytes after the offset of `load`, gives now. `raw` is what it finds.
ir::Operand ChooseUnpacked(ir::Builder& b, ir::InstrId load, uint32_t skip, ir::Value raw, const UnpackedWords& words) {
  const uint32_t bits = b.shape(raw).bits;
  if (const std::optional<RecordBytes> bytes = BytesAccessed(b.shader, load)) {
    const auto found = words.find((bytes->offset + skip) & ~3U);
    if (found == words.end()) return raw;
    return bits == 32 ? found->second
                      : b.Convert(ir::Op::kU2u, b.Ushr(found->second, b.Int(uint64_t{8} * (bytes->offset % 4))), bits);
  }
  const ir::Value offset = b.Iadd(b.shader.operand(load, 0), b.Int(b.shader[load].attrs.base + skip));
  const ir::Value aligned = bits == 32 ? offset : b.Iand(offset, b.Int(~3U));
  ir::Value chosen = raw;
  for (auto [place, word] : words) {
    if (bits < 32) word = b.Convert(ir::Op::kU2u, b.Ushr(word, b.Ishl(offset, b.Int(3))), bits);
    chosen = b.Bcsel(b.Ieq(aligned, b.Int(place)), word, chosen);
  }
  return chosen;
}

void ReadUnpacked(ir::Shader& shader, ir::InstrId load, const UnpackedWords& words) {
  ir::Builder b = ir::Builder::Replacing(shader, load);
  const ir::Value raw = b.Emit(ir::Op::kLoad, shader.shape(load), {shader.operand(load, 0)}, shader[load].attrs);
  if (shader.shape(load).bits < 64) {
    shader.Replace(load, b.Materialize(ChooseUnpacked(b, load, 0, raw, words)));
    if (!shader.has_uses(raw)) shader.Erase(raw);
  } else {
    const ir::Operand low = ChooseUnpacked(b, load, 0, b.Unpack64Low(raw), words);
    shader.Replace(load, b.Pack64(low, ChooseUnpacked(b, load, 4, b.Unpack64High(raw), words)));
  }
}

}  // namespace

bool LowerVertexFormats(PassContext& context) {
  ir::Shader& shader = context.shader;
  const GrowthLimit limit(shader, "unpacking vertex attributes");
  const std::vector<ir::InstrId> loads = RecordAccesses(shader, ir::Mode::kInput);
  const std::vector<VertexFormat>& attributes = context.state->vertex_formats;
  UnpackedWords words;
  ir::Builder b = AtEntryStart(shader);
  for (const VertexFormat& attribute : attributes) UnpackAttribute(b, attribute, words);
  for (const ir::InstrId load : loads) {
    const std::optional<RecordBytes> bytes = BytesAccessed(shader, load);
    const auto is_read = [&](const VertexFormat& attribute) {
      return !bytes || bytes->Overlaps(BytesOfLocation(attribute.location));
    };
    if (std::ranges::none_of(attributes, is_read)) continue;
    for (const ir::InstrId part : SplitIntoScalars(shader, load)) ReadUnpacked(shader, part, words);
    limit.Check();
  }
  return true;
}

}  // namespace shrike::passes
