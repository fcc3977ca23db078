#include "oracle/search/plan.h"

#include <cmath>
#include <limits>

#include "oracle/value/bits.h"
#include "runtime/base/random.h"

namespace shrike::oracle::search {
namespace {

std::vector<uint64_t> TellingFloats(const Pattern& pattern, unsigned width) {
  std::vector<uint64_t> floats;
  for (int eighths = 2; eighths < 32; ++eighths) {
    const double number = std::ldexp(eighths, pattern.exponent - 3);
    if (number == 1) continue;
    floats.push_back(EncodeFloat(number, width));
    if (pattern.negative) floats.push_back(floats.back() | SignBit(width));
  }
  return floats;
}

std::vector<uint64_t> EdgeValues(Scalar type) {
  const uint64_t sign = SignBit(type.width);
  if (!type.is_float()) {
    return {0,
            1,
            2,
            ~uint64_t{0},
            ~uint64_t{1},
            sign,
            sign,
            sign - 1,
            sign + 1,
            type.width - 1,
            type.width,
            0x7f,
            0x80,
            0xff,
            0x100,
            0x7fff,
            0x8000,
            0xffff,
            0x1'0000,
            0x100'0001,
            0x8080'8080'8080'8080};
  }
  const FloatFormat format = FormatOfWidth(type.width);
  std::vector<uint64_t> floats;
  for (const double number : {0.0, 1.0, 0.5, 1.5, 2.0, 2.5, 255.0, 256.0, 1 + std::ldexp(1, 1 - format.precision),
                              std::ldexp(1, format.precision), format.min_denormal, format.min_normal, format.max,
                              std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()}) {
    floats.push_back(EncodeFloat(number, type.width));
    floats.push_back(floats.back() | sign);
  }
  return floats;
}

// The values of a pattern, one after another.
class Stream {
 public:
  Stream(const Pattern& pattern, Scalar type, uint64_t seed) : pattern_(pattern), random_(seed), next_(pattern.bits) {
    if (pattern.rough) low_mask_ = WidthMask(FormatOfWidth(type.width).precision - 8);
    if (pattern.kind == Pattern::Kind::kEdges) table_ = EdgeValues(type);
    if (pattern.kind == Pattern::Kind::kFloats) table_ = TellingFloats(pattern, std::max(type.width, 16U));
    if (pattern.kind == Pattern::Kind::kHalves) table_ = TellingFloats(pattern, 16);
  }

  // Nothing where the seeded value stays.
  std::optional<uint64_t> Next() {
    using enum Pattern::Kind;
    if (pattern_.sprinkled && random_.OneIn(3)) return pattern_.sprinkled;
    switch (pattern_.kind) {
      case kSeeded:
        break;
      case kConstant:
        return pattern_.bits;
      case kRange:
        return pattern_.bits + random_.Below(pattern_.span);
      case kRising:
        return std::exchange(next_, next_ + 1 + random_.Below(pattern_.span));
      case kBits:
        return random_.Next();
      case kFloats: {
        const uint64_t low_bits = pattern_.rough ? random_.Next() & low_mask_ : 0;
        return random_.Pick(table_) | low_bits;
      }
      case kEdges:
        return random_.Pick(table_);
      case kHalves:
        for (int half = 0; half < 4; ++half) next_ = next_ << 16 | random_.Pick(table_);
        return next_;
    }
    return std::nullopt;
  }

 private:
  const Pattern& pattern_;
  Random random_;
  uint64_t next_;
  uint64_t low_mask_ = 0;
  std::vector<uint64_t> table_;
};

void FillColumn(std::span<uint8_t> bytes, uint64_t offset, std::span<const Input::Repeat> repeats, uint32_t size,
                Stream& stream) {
  if (!repeats.empty()) {
    const auto [stride, count] = repeats.front();
    for (uint32_t i = 0; (count == 0 || i < count) && offset < bytes.size(); ++i, offset += stride)
      FillColumn(bytes, offset, repeats.subspan(1), size, stream);
  } else if (const std::optional<uint64_t> bits = stream.Next(); bits && offset + size <= bytes.size()) {
    StoreBits(bytes, offset, size, *bits);
  }
}

void FillInput(const Input& input, const Pattern& pattern, uint64_t seed, Case& launch) {
  Stream stream(pattern, input.type, seed);
  const auto fill = [&](MemoryId memory, size_t offset, size_t size, Stream& from) {
    FillColumn(std::span(launch.contents[memory]).subspan(offset, size), input.offset, input.repeats,
               input.type.width / 8, from);
  };
  if (input.home.kind == Home::Kind::kPushConstants && launch.push_constants)
    fill(*launch.push_constants, 0, std::dynamic_extent, stream);
  for (const Descriptor& descriptor : launch.descriptors) {
    if (descriptor.memory && input.home == Home{Home::Kind::kBinding, descriptor.set, descriptor.binding})
      fill(*descriptor.memory, descriptor.offset, descriptor.size, stream);
  }
  const std::optional<RecordTable>& table =
      input.home.kind == Home::Kind::kStageInputs ? launch.inputs : launch.vertex_inputs;
  if (!input.in_record() || !table) return;
  // A quad is part of one primitive, and a patch's own inputs are repeated in the records of its invocations.
  const size_t alike = launch.stage == Stage::kFragment              ? 4
                       : input.home.kind == Home::Kind::kStageInputs ? launch.invocations_per_primitive
                                                                     : 1;
  for (size_t record = 0; (record + 1) * table->stride <= launch.contents[table->memory].size(); ++record) {
    Stream copy = stream;
    fill(table->memory, record * table->stride, table->stride, (record + 1) % alike == 0 ? stream : copy);
  }
}

void ResizeBuffers(const Input& input, uint64_t bytes, Case& launch) {
  for (Descriptor& descriptor : launch.descriptors) {
    if (!descriptor.memory || input.home != Home{Home::Kind::kBinding, descriptor.set, descriptor.binding}) continue;
    descriptor.size = (std::max<uint64_t>(bytes, input.offset + input.repeats.front().stride) + 3) / 4 * 4;
    launch.contents[*descriptor.memory].resize(descriptor.offset + descriptor.size);
  }
}

}  // namespace

LaunchWishes Plan::Wishes() const {
  LaunchWishes wishes = {.workgroups = {{1, 1, 1}}, .image_side = image_side};
  for (size_t axis = 0; axis < kAxes.count(); ++axis)
    (*wishes.workgroups)[axis] = std::max<uint64_t>(patterns[axis].bits, 1);
  return wishes;
}

Specialization Plan::Specialize(std::span<const Input> inputs, Specialization given) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != Input::Kind::kConstant || patterns[i].kind == Pattern::Kind::kSeeded) continue;
    const SpecConstant& constant = inputs[i].constant;
    const uint64_t bits = patterns[i].bits & WidthMask(constant.type.width);
    if (bits != constant.initial) given[constant.id] = bits;
  }
  return given;
}

void Plan::Apply(std::span<const Input> inputs, Case& launch) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind == Input::Kind::kLength && patterns[i].kind != Pattern::Kind::kSeeded)
      ResizeBuffers(inputs[i], patterns[i].bits, launch);
  }
  // Where variables share a buffer, any bits will do for an integer, so the floats come last.
  for (const bool floats : {false, true}) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool changes = patterns[i].kind != Pattern::Kind::kSeeded || patterns[i].sprinkled;
      if (changes && inputs[i].kind == Input::Kind::kData && inputs[i].type.is_float() == floats)
        FillInput(inputs[i], patterns[i], data_seed + i, launch);
    }
  }
}

uint64_t FirstValue(const Pattern& pattern, Scalar type, uint64_t seed) {
  return Stream(pattern, type, seed).Next().value_or(0) & WidthMask(type.width);
}

std::vector<Home> HomesOf(const Case& launch) {
  std::vector<Home> homes(launch.contents.size());
  if (launch.push_constants) homes[*launch.push_constants] = {Home::Kind::kPushConstants};
  if (launch.inputs) homes[launch.inputs->memory] = {Home::Kind::kStageInputs};
  if (launch.vertex_inputs) homes[launch.vertex_inputs->memory] = {Home::Kind::kVertexInputs};
  for (const Descriptor& descriptor : launch.descriptors) {
    if (descriptor.memory) homes[*descriptor.memory] = {Home::Kind::kBinding, descriptor.set, descriptor.binding};
  }
  return homes;
}

}  // namespace shrike::oracle::search
