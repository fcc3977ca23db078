// An input that is undefined or not finite is a NaN here, and makes the result anything.
#include "runtime/state/blend.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/image/convert.h"
#include "runtime/image/format.h"
#include "runtime/state/access.h"

namespace shrike::state {
namespace {

using image::Numeric;

constexpr double kAnyNumber = std::numeric_limits<double>::quiet_NaN();
// The steepest slope of the sRGB encoding.
constexpr double kSrgbSlope = 12.92;

uint32_t ApplyLogic(LogicOp op, uint32_t s, uint32_t d) {
  const auto results = std::to_array<uint32_t>(
      {0, s & d, s & ~d, s, ~s & d, d, s ^ d, s | d, ~(s | d), ~(s ^ d), ~d, s | ~d, ~s, ~s | d, ~(s & d), ~0U});
  return results.at(std::to_underlying(op));
}

class ChannelBlender {
 public:
  ChannelBlender(const image::FormatInfo& format, const BlendInputs& inputs, uint32_t index)
      : format_(format),
        inputs_(inputs),
        index_(index),
        channel_(format.channels[index]),
        destination_(image::DecodeTexel(format, inputs.destination)) {}

  bool is_float() const { return channel_.numeric == Numeric::kSfloat || channel_.numeric == Numeric::kUfloat; }

  DeviceWord Keep() const { return {.bits = destination_[index_]}; }

  DeviceWord Blend(const BlendEquation& equation) const {
    const double s = Number(inputs_.source[index_]);
    const double d = Number(destination_[index_]);
    if (std::isnan(s + d)) return {};
    if (equation.op == BlendOp::kMin) return Approximately(std::min(s, d), 0);
    if (equation.op == BlendOp::kMax) return Approximately(std::max(s, d), 0);
    const double ws = s * Clamp(Factor(equation.src));
    const double wd = d * Clamp(Factor(equation.dst));
    const double sum = equation.op == BlendOp::kAdd ? ws + wd : equation.op == BlendOp::kSubtract ? ws - wd : wd - ws;
    return Approximately(Clamp(sum), std::abs(ws) + std::abs(wd));
  }

  // The result must convert to this very code.
  DeviceWord Combine(LogicOp op) const {
    const std::optional<uint32_t> source = inputs_.source[index_];
    if (!source) return {};
    const bool is_integer = format_.kind != TexelKind::kFloat;
    const double s = is_integer ? image::TexelNumber(format_, *source) : Number(source);
    const uint64_t code = image::EncodeChannel(channel_, s);
    const uint64_t old_code = image::LoadChannel(channel_, inputs_.destination);
    const double result = image::DecodeChannel(channel_, ApplyLogic(op, code, old_code));
    if (is_integer) {
      // Storing an integer that the channel cannot hold is undefined.
      if (image::DecodeChannel(channel_, code) != s) return {};
      return {.bits = static_cast<uint32_t>(static_cast<int64_t>(result))};
    }
    // So near a tie, either code is right. And a shader cannot tell the two codes of -1 apart.
    const bool near_tie =
        image::EncodeChannel(channel_, s * (1 - 0x1p-22)) != image::EncodeChannel(channel_, s * (1 + 0x1p-22));
    const bool ambiguous = channel_.numeric == Numeric::kSnorm && old_code == uint64_t{1} << (channel_.bits - 1);
    if (std::isnan(s) || near_tie || ambiguous) return {};
    return {.bits = FloatAsWord(result), .tolerance = Unit(result) / 2};
  }

 private:
  double Clamp(double number) const {
    return is_float() ? number : std::clamp(number, channel_.numeric == Numeric::kSnorm ? -1.0 : 0.0, 1.0);
  }

  double Number(std::optional<uint32_t> word) const {
    return word && std::isfinite(WordAsFloat(*word)) ? Clamp(WordAsFloat(*word)) : kAnyNumber;
  }

  double Factor(BlendFactor factor) const {
    const auto source = [&](uint32_t c) { return Number(inputs_.source[c]); };
    const auto second = [&](uint32_t c) { return Number(inputs_.second_source[c]); };
    const auto constant = [&](uint32_t c) { return Number(inputs_.constants[c]); };
    const auto destination = [&](uint32_t c) { return Number(destination_[c]); };
    const double saturated =
        std::isnan(source(3) + destination(3)) ? kAnyNumber : std::min(source(3), 1 - destination(3));
    const uint32_t c = index_;
    // clang-format off
    const auto factors = std::to_array<double>({
        0, 1,
        source(c), 1 - source(c), destination(c), 1 - destination(c),
        source(3), 1 - source(3), destination(3), 1 - destination(3),
        constant(c), 1 - constant(c), constant(3), 1 - constant(3),
        c == 3 ? 1 : saturated,
        second(c), 1 - second(c), second(3), 1 - second(3),
    });
    // clang-format on
    return factors.at(std::to_underlying(factor));
  }

  // The distance between two neighbouring values of the channel.
  double Unit(double near) const {
    if (!is_float()) return image::DecodeChannel({.bits = channel_.bits, .numeric = Linear()}, 1) / Slope();
    const int fraction_bits = channel_.bits == 32 ? 23 : channel_.bits == 16 ? 10 : channel_.bits - 5;
    const int least_exponent = channel_.bits == 32 ? -126 : -14;
    return std::ldexp(1.0, std::max(std::ilogb(near), least_exponent) - fraction_bits);
  }
  Numeric Linear() const { return channel_.numeric == Numeric::kSrgb ? Numeric::kUnorm : channel_.numeric; }
  double Slope() const { return channel_.numeric == Numeric::kSrgb ? kSrgbSlope : 1; }

  // The unit is that of the terms, since a sum may cancel.
  DeviceWord Approximately(double result, double terms) const {
    if (!(terms <= std::numeric_limits<float>::max())) return {};
    return {.bits = FloatAsWord(result), .tolerance = Unit(std::max(std::abs(result), terms))};
  }

  const image::FormatInfo& format_;
  const BlendInputs& inputs_;
  uint32_t index_;
  image::Channel channel_;
  image::Texel destination_;
};

}  // namespace

std::optional<DeviceWord> BlendChannel(const Attachment& attachment, const BlendInputs& inputs, uint32_t channel) {
  const image::FormatInfo& format = *image::FindFormat(attachment.format);
  if (channel >= format.channel_count) return std::nullopt;
  const ChannelBlender blender(format, inputs, channel);
  if ((attachment.masked >> channel & 1) != 0) return blender.Keep();
  if (attachment.logic) {
    if (blender.is_float() || format.channels[0].numeric == Numeric::kSrgb) return std::nullopt;
    return blender.Combine(*attachment.logic);
  }
  const std::optional<BlendEquation>& equation = channel < 3 ? attachment.color : attachment.alpha;
  if (!equation || format.kind != TexelKind::kFloat) return std::nullopt;
  return blender.Blend(*equation);
}

}  // namespace shrike::state
