// A channel's conversion is monotonic, so the ends of a range give the range of the result. A channel of whole bytes
// lies in memory as a value of its own, and can be bounded. A packed texel is one value, exact or unknown.
#include "oracle/image/texel.h"

#include <algorithm>
#include <array>
#include <span>

#include "oracle/image/interval.h"
#include "oracle/value/conversion.h"
#include "runtime/image/convert.h"

namespace shrike::oracle {
namespace {

using image::Channel;
using image::FormatInfo;
using enum image::Numeric;

// Relative. Drivers may multiply by a rounded reciprocal instead of dividing.
constexpr double kNormalizeError = 0x1p-22;

using RawTexel = std::array<uint8_t, image::kMaxTexelBytes>;

bool IsPacked(const FormatInfo& format) {
  return std::ranges::any_of(format.channels,
                             [](const Channel& channel) { return channel.bits % 8 != 0 || channel.bits == 24; });
}

bool IsSigned(const Channel& channel) {
  return channel.numeric == kSnorm || channel.numeric == kSscaled || channel.numeric == kSint;
}

// The codes of a channel that is not a signed float, as numbers that ascend with what they stand for.
struct Codes {
  int64_t low = 0;
  int64_t high = 0;
};

Codes AllCodes(const Channel& channel) {
  const auto highest = static_cast<int64_t>(WidthMask(channel.bits - (IsSigned(channel) ? 1 : 0)));
  return {IsSigned(channel) ? -highest - 1 : 0, highest};
}

double Decode(const Channel& channel, int64_t code) {
  return image::DecodeChannel(channel, static_cast<uint64_t>(code));
}

int64_t Encode(const Channel& channel, double number) {
  const uint64_t bits = image::EncodeChannel(channel, number);
  return IsSigned(channel) ? SignExtend(bits, channel.bits) : static_cast<int64_t>(bits);
}

// Values read their ranges as signed, so one that spans an unsigned channel's midpoint is lost.
Value CodesToValue(const Channel& channel, uint64_t nominal, Codes codes) {
  const int64_t low = SignExtend(codes.low, channel.bits);
  const int64_t high = SignExtend(codes.high, channel.bits);
  return low <= high ? Value::BoundedInteger(nominal, channel.bits, low, high) : Value::Unknown(nominal, channel.bits);
}

std::optional<Codes> ValueToCodes(const Channel& channel, const Value& stored) {
  const Interval bounds = stored.IntegerBounds();
  if (stored.unknown() || (!IsSigned(channel) && bounds.low < 0 && bounds.high >= 0)) return std::nullopt;
  const int64_t shift = !IsSigned(channel) && bounds.low < 0 ? int64_t{1} << channel.bits : 0;
  return Codes{static_cast<int64_t>(bounds.low) + shift, static_cast<int64_t>(bounds.high) + shift};
}

// What a driver may make of an exact code. Only 0 and 1 must come out right.
Value WithDriverError(const Channel& channel, uint64_t code, const Value& exact) {
  const double number = exact.AsFloat();
  if (number == 0 || number == 1) return exact;
  if (channel.numeric == kSrgb) {
    const Interval neighbours = {image::DecodeChannel(channel, code - 1), image::DecodeChannel(channel, code + 1)};
    return Value::BoundedFloat(exact.bits, exact.width,
                               interval::Scale(interval::Add(neighbours, {number, number}), 0.5));
  }
  if (channel.numeric != kUnorm && channel.numeric != kSnorm) return exact;
  return Value::BoundedFloat(exact.bits, exact.width, Widen({number, number}, std::abs(number) * kNormalizeError));
}

// For a channel of 8 or 16 bits whose stored value is not exact.
Value DecodeRange(const FormatInfo& format, const Channel& channel, const Value& stored, uint64_t nominal) {
  if (stored.unknown()) return UnknownFrom(nominal, 32, stored);
  if (channel.numeric == kSfloat) return Value::BoundedFloat(nominal, 32, stored.FloatBounds());
  const std::optional<Codes> codes = ValueToCodes(channel, stored);
  if (!codes) return Value::Unknown(nominal, 32);
  if (format.kind != TexelKind::kFloat) return Value::BoundedInteger(nominal, 32, codes->low, codes->high);
  const Interval numbers = {Decode(channel, codes->low), Decode(channel, codes->high)};
  return Value::BoundedFloat(nominal, 32, Widen(numbers, Magnitude(numbers) * kNormalizeError));
}

Value EncodeInteger(const Channel& channel, const Value& value, uint64_t nominal) {
  const Interval bounds = value.IntegerBounds();
  const Codes all = AllCodes(channel);
  if (bounds.low >= static_cast<double>(all.low) && bounds.high <= static_cast<double>(all.high)) {
    return CodesToValue(channel, nominal, {static_cast<int64_t>(bounds.low), static_cast<int64_t>(bounds.high)});
  }
  return value.exact() ? Value::Undefined(nominal, channel.bits) : UnknownFrom(nominal, channel.bits, value);
}

// Our device rounds to nearest. A driver may take the code on either side.
Value EncodeRange(const Channel& channel, Precision precision, Interval bounds, uint64_t nominal) {
  const bool driver = precision == Precision::kVulkan;
  if (channel.numeric == kSfloat) {
    const double smallest = FormatOfWidth(16).min_normal;
    if (driver && (interval::Round(bounds, 16) != bounds || Mignitude(bounds) < smallest)) {
      bounds = Widen(bounds, std::max(Magnitude(bounds) * 0x1p-10, smallest));
    }
    return Value::BoundedFloat(nominal, 16, interval::Round(bounds, 16));
  }
  Codes codes = {Encode(channel, bounds.low), Encode(channel, bounds.high)};
  if (driver && codes.low > AllCodes(channel).low && Decode(channel, codes.low) > bounds.low) --codes.low;
  if (driver && codes.high < AllCodes(channel).high && Decode(channel, codes.high) < bounds.high) ++codes.high;
  return CodesToValue(channel, nominal, codes);
}

Value EncodeChannel(const FormatInfo& format, const Channel& channel, Precision precision, const Value& value,
                    uint64_t nominal) {
  if (channel.bits == format.value_bits) return value;
  if (format.kind != TexelKind::kFloat) return EncodeInteger(channel, value, nominal);
  if (value.exact() && precision == Precision::kOurs) return Value::Exact(nominal, channel.bits);
  const Interval bounds = value.FloatBounds();
  if (format.shared_exponent || !interval::IsFinite(bounds)) return UnknownFrom(nominal, channel.bits, value);
  return EncodeRange(channel, precision, bounds, nominal);
}

Value Resize(const TrackedImage& image, const FormatInfo& format, const Value& value, unsigned width) {
  if (value.width == width) return value;
  if (format.kind == TexelKind::kFloat && value.width >= 16 && width >= 16) {
    return FConvert({.precision = image.precision}, value, width);
  }
  const uint64_t bits = format.kind == TexelKind::kInt ? static_cast<uint64_t>(value.AsSigned()) : value.bits;
  return value.exact() ? Value::Exact(bits, width) : UnknownFrom(bits, width, value);
}

}  // namespace

bool MatchesDeclaration(const TrackedImage& image, const FormatInfo& format) {
  return image.declared.dim == image.state.dim && image.declared.floating == (format.kind == TexelKind::kFloat);
}

TrackedTexel UndefinedTexel(const TrackedImage& image) {
  TrackedTexel texel;
  texel.fill(Value::Undefined(0, image.declared.width));
  return texel;
}

Value ToDeclared(const TrackedImage& image, const FormatInfo& format, const Value& value) {
  if (!MatchesDeclaration(image, format)) return Value::Undefined(value.bits, image.declared.width);
  return Resize(image, format, value, image.declared.width);
}

TrackedTexel LoadTexel(const TrackedImage& image, const FormatInfo& format, uint32_t offset) {
  const image::Texel nominal = image::DecodeTexel(format, image.bytes.subspan(offset));
  const std::optional<Value> word =
      IsPacked(format) ? std::optional(image.memory->Load(offset, 8 * format.bytes)) : std::nullopt;
  TrackedTexel texel;
  for (uint32_t i = 0; i < texel.size(); ++i) {
    texel[i] = Value::Exact(nominal[i], format.value_bits);
    if (i >= format.channel_count) continue;
    const Channel& channel = format.channels[i];
    const Value stored = word ? *word : image.memory->Load(offset + channel.offset / 8, channel.bits);
    if (channel.bits == format.value_bits) {
      texel[i] = stored;
    } else if (!stored.exact()) {
      texel[i] = word ? UnknownFrom(nominal[i], 32, stored) : DecodeRange(format, channel, stored, nominal[i]);
    } else if (image.precision == Precision::kVulkan && format.kind == TexelKind::kFloat) {
      texel[i] = WithDriverError(channel, image::LoadChannel(channel, image.bytes.subspan(offset)), texel[i]);
    }
  }
  return texel;
}

void StoreTexel(const TrackedImage& image, const FormatInfo& format, uint32_t offset, Values texel) {
  TrackedTexel values;
  image::Texel nominal = {};
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] =
        i < texel.size() ? Resize(image, format, texel[i], format.value_bits) : Value::Undefined(0, format.value_bits);
    nominal[i] = values[i].bits;
  }
  RawTexel raw = {};
  std::ranges::copy(image.bytes.subspan(offset, format.bytes), raw.begin());
  image::EncodeTexel(format, nominal, raw);
  Value word = Value::Exact(LoadBits(raw, 0, 4), 8 * std::min(format.bytes, 4U));
  for (uint32_t i = 0; i < format.channel_count; ++i) {
    const Channel& channel = format.channels[i];
    const Value stored = EncodeChannel(format, channel, image.precision, values[i], image::LoadChannel(channel, raw));
    if (!IsPacked(format)) image.memory->Store(offset + channel.offset / 8, stored);
    if (!stored.exact()) word = UnknownFrom(word.bits, word.width, word, stored);
  }
  if (IsPacked(format)) image.memory->Store(offset, word);
}

}  // namespace shrike::oracle
