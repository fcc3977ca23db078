#include "runtime/amber/expect.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <utility>

#include "runtime/amber/tokens.h"
#include "runtime/raster/framebuffer.h"

namespace shrike::amber {
namespace {

using raster::ScalarType;

constexpr Tolerance kFloatTolerance = {.amount = 1e-6, .percent = true};
constexpr Tolerance kPixelTolerance = {.amount = 0.002};

// Indexed by Comparator.
constexpr std::array<std::string_view, 6> kRelations = {"",         "other than ",   "less than ",
                                                        "at most ", "greater than ", "at least "};

Tolerance PickTolerance(std::span<const Tolerance> tolerances, size_t component, Tolerance fallback) {
  return tolerances.empty() ? fallback : tolerances[component < tolerances.size() ? component : 0];
}

bool IsClose(double actual, double expected, Tolerance tolerance) {
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) && std::isnan(expected);
  if (std::isinf(actual) || std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= tolerance.amount * (tolerance.percent ? std::abs(expected) / 100 : 1);
}

std::string Show(ScalarType type, uint64_t bits) {
  if (type.kind == TexelKind::kInt) return fmt::format("{}", static_cast<int64_t>(type.Extend(bits)));
  if (type.kind == TexelKind::kUint) return fmt::format("{}", bits);
  const double value = type.Decode(bits);
  return type.bytes == 8 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

std::partial_ordering Order(ScalarType type, uint64_t left, uint64_t right) {
  if (type.kind == TexelKind::kFloat) return type.Decode(left) <=> type.Decode(right);
  if (type.kind == TexelKind::kUint) return left <=> right;
  return static_cast<int64_t>(type.Extend(left)) <=> static_cast<int64_t>(type.Extend(right));
}

bool Holds(const ExpectValues& expect, const Component& component, uint64_t actual, uint64_t expected) {
  const ScalarType type = component.type;
  const std::partial_ordering order = Order(type, actual, expected);
  const bool equal = type.kind != TexelKind::kFloat && expect.tolerances.empty()
                         ? actual == expected
                         : IsClose(type.Decode(actual), type.Decode(expected),
                                   PickTolerance(expect.tolerances, component.row, kFloatTolerance));
  const std::array holds = {
      equal, !equal, std::is_lt(order), std::is_lteq(order), std::is_gt(order), std::is_gteq(order)};
  return holds[std::to_underlying(expect.comparator)];
}

size_t CountValues(const Buffer& buffer) {
  return buffer.bytes.size() / buffer.type->stride * buffer.type->components.size();
}

uint64_t Load(const Buffer& buffer, const Component& component) {
  return LoadBits(buffer.bytes, component.offset, component.type.bytes);
}

std::optional<std::string> CompareBytes(const Buffer& actual, const Buffer& expected) {
  const auto difference = std::ranges::mismatch(actual.bytes, expected.bytes);
  if (difference.in1 == actual.bytes.end()) return std::nullopt;
  const size_t byte = difference.in1 - actual.bytes.begin();
  // The value that holds the byte, or the byte alone if it is padding.
  Component place = {.offset = static_cast<uint32_t>(byte), .type = {TexelKind::kUint, 1}};
  for (size_t i = 0; i < actual.type->components.size(); ++i) {
    const Component component = actual.type->Locate(byte / actual.type->stride * actual.type->components.size() + i);
    if (byte >= component.offset && byte - component.offset < component.type.bytes) place = component;
  }
  return fmt::format("{} at byte {}: expected {} as in {}, found {}", Quote(actual.name), place.offset,
                     Show(place.type, Load(expected, place)), Quote(expected.name),
                     Show(place.type, Load(actual, place)));
}

// Over the raw values of all components.
double RootMeanSquareError(const Buffer& left, const Buffer& right) {
  const size_t count = CountValues(left);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const Component component = left.type->Locate(i);
    if (Load(left, component) == Load(right, component)) continue;
    const double difference =
        component.type.Decode(Load(left, component)) - component.type.Decode(Load(right, component));
    sum += difference * difference;
  }
  return count == 0 ? 0 : std::sqrt(sum / static_cast<double>(count));
}

// The earth mover's distance between the histograms of a channel, from 0 to 1, for the channel where it is largest.
// In one dimension it is the area between the two cumulative distributions.
double HistogramDistance(const Buffer& left, const Buffer& right) {
  constexpr size_t kBins = 256;
  if (left.type->stride != 4 || left.type->components.size() != 4) Reject("histograms need four 8-bit channels");
  const size_t pixels = left.bytes.size() / 4;
  int64_t largest = 0;
  for (size_t channel = 0; channel < 4; ++channel) {
    std::array<int64_t, kBins> surplus = {};
    for (size_t at = channel; at < left.bytes.size(); at += 4) {
      ++surplus[left.bytes[at]];
      --surplus[right.bytes[at]];
    }
    int64_t carried = 0;
    int64_t work = 0;
    for (const int64_t bin : surplus) {
      carried += bin;
      work += std::abs(carried);
    }
    largest = std::max(largest, work);
  }
  return pixels == 0 ? 0 : static_cast<double>(largest) / static_cast<double>(pixels * kBins);
}

// On the scale of 0 to 255.
std::string ShowColor(std::span<const double> color) {
  std::string text;
  for (const double channel : color) text += fmt::format("{}{:.5g}", text.empty() ? "" : " ", channel * 255);
  return text;
}

}  // namespace

std::optional<std::string> Judge(const ExpectValues& expect, std::span<const Buffer> buffers) {
  const Buffer& buffer = buffers[expect.buffer];
  std::string first;
  size_t wrong = 0;
  for (size_t i = 0; i < expect.values.size(); ++i) {
    Component component = expect.type->Locate(i);
    const uint64_t offset = uint64_t{expect.offset} + component.offset;
    if (offset + component.type.bytes > buffer.bytes.size()) {
      Reject("byte {} is past the {} bytes of {}", offset, buffer.bytes.size(), Quote(buffer.name));
    }
    uint64_t actual = LoadBits(buffer.bytes, offset, component.type.bytes);
    // A 16-bit float is compared with the 32-bit float that the script gives.
    if (component.type == ScalarType{TexelKind::kFloat, 2}) {
      actual = component.type.Resize(actual, 4);
      component.type.bytes = 4;
    }
    const uint64_t expected = EncodeNumber(expect.values[i], component.type);
    if (Holds(expect, component, actual, expected) || wrong++ > 0) continue;
    const Tolerance tolerance = PickTolerance(expect.tolerances, component.row, {});
    first = fmt::format(
        "{} at byte {}: expected {}{}{}, found {}", Quote(buffer.name), offset,
        kRelations[std::to_underlying(expect.comparator)], Show(component.type, expected),
        expect.tolerances.empty() ? "" : fmt::format(" within {}{}", tolerance.amount, tolerance.percent ? "%" : ""),
        Show(component.type, actual));
  }
  if (wrong == 0) return std::nullopt;
  return wrong == 1 ? first : fmt::format("{} ({} of {} values are wrong)", first, wrong, expect.values.size());
}

std::optional<std::string> Judge(const ExpectPixels& expect, std::span<const Buffer> buffers) {
  const Buffer& buffer = buffers[expect.buffer];
  const image::FormatInfo* format = buffer.type->format;
  const auto [left, top] = expect.position;
  const auto [width, height] = expect.size;
  const uint64_t row_pixels = buffer.image.extent[0];
  const uint64_t rows = buffer.image.extent[1];
  if (format == nullptr || row_pixels * rows > buffer.bytes.size() / buffer.type->stride) {
    Reject("{} is not an image", Quote(buffer.name));
  }
  if (uint64_t{left} + width > row_pixels || uint64_t{top} + height > rows) {
    Reject("the rectangle reaches outside the {} by {} pixels of {}", row_pixels, rows, Quote(buffer.name));
  }
  // Channels that the format lacks are not compared.
  std::vector<double> expected(std::min<size_t>(expect.color.size(), format->channel_count));
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<float>(expect.color[i]) / 255;
  std::string first;
  size_t wrong = 0;
  for (uint32_t y = top; y < top + height; ++y) {
    for (uint32_t x = left; x < left + width; ++x) {
      const auto actual =
          raster::DecodeColor(*format, ByteSpan(buffer.bytes).subspan((y * row_pixels + x) * buffer.type->stride));
      bool close = true;
      for (size_t i = 0; i < expected.size(); ++i) {
        close &= IsClose(actual[i], expected[i], PickTolerance(expect.tolerances, i, kPixelTolerance));
      }
      if (close || wrong++ > 0) continue;
      first = fmt::format("{} at pixel {}, {}: expected {}, found {}", Quote(buffer.name), x, y, ShowColor(expected),
                          ShowColor(std::span(actual).first(expected.size())));
    }
  }
  if (wrong == 0) return std::nullopt;
  return wrong == 1 ? first : fmt::format("{} ({} of {} pixels are wrong)", first, wrong, size_t{width} * height);
}

std::optional<std::string> Judge(const ExpectBuffers& expect, std::span<const Buffer> buffers) {
  const Buffer& actual = buffers[expect.actual];
  const Buffer& expected = buffers[expect.expected];
  if (actual.type->components != expected.type->components || actual.type->stride != expected.type->stride ||
      actual.bytes.size() != expected.bytes.size()) {
    Reject("{} and {} differ in type or size", Quote(actual.name), Quote(expected.name));
  }
  if (expect.measure == ExpectBuffers::Measure::kBytes) return CompareBytes(actual, expected);
  const bool histogram = expect.measure == ExpectBuffers::Measure::kHistogram;
  const double distance = histogram ? HistogramDistance(actual, expected) : RootMeanSquareError(actual, expected);
  if (distance <= expect.tolerance) return std::nullopt;
  return fmt::format("{} against {}: expected a {} of at most {}, found {:.6g}", Quote(actual.name),
                     Quote(expected.name), histogram ? "histogram distance" : "root mean square error",
                     expect.tolerance, distance);
}

}  // namespace shrike::amber
