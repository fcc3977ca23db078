// Image instructions: they unpack each lane's address, and leave texels and filtering to runtime/image.
#include <algorithm>
#include <bit>
#include <optional>

#include "compiler/emulator/core/bits.h"
#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/trap.h"
#include "compiler/emulator/core/wave.h"
#include "runtime/image/layout.h"
#include "runtime/image/sampler.h"

namespace shrike::emulator {
namespace {

using image::Texel;
using isa::Dim;
using isa::Opcode;

// One instruction's access to one image. Each public function serves one active lane.
class ImageAccess {
 public:
  ImageAccess(const Step& step, Wave& wave, const BoundImage& bound)
      : step_(step),
        info_(*step.info),
        fields_(step.instruction.image),
        layout_(isa::AddressLayout(info_.opcode, fields_.dim)),
        wave_(wave),
        state_(bound.state),
        start_(bound.start),
        bytes_(std::span(start_.storage->bytes).subspan(start_.offset, bound.size)),
        format_(image::FindFormat(state_.format)) {
    if (format_ == nullptr) Trap(kBadDescriptor, "the image has an unknown format");
    if (const isa::Operand& sampler = step.instruction.src[2]; sampler.present()) {
      sampler_ = &wave.machine.memory.FindSampler(wave.sgprs.ReadDescriptor(sampler.reg, 4));
    }
  }

  void Load(uint32_t lane) {
    const image::TexelAddress address = TexelAddress(lane);
    const std::optional<Place> place = Locate(address);
    SetResult(lane, ToWords(image::Fetch(state_, bytes_, address).value_or(Texel())),
              place && place->storage->IsPoisoned(place->offset, format_->bytes));
  }

  void Store(uint32_t lane) {
    Texel words = {};
    bool poisoned = false;
    uint32_t reg = step_.instruction.src[1].reg;
    for (const uint32_t channel : EachLane(fields_.dmask)) {
      const Value value = wave_.vgprs.ReadLane(reg++, lane);
      words[channel] = value.bits;
      poisoned |= value.poison != 0 && channel < format_->channel_count * format_->value_bits / 32;
    }
    const image::TexelAddress address = TexelAddress(lane);
    if (const std::optional<Place> place = Locate(address)) {
      image::Store(state_, bytes_, address, FromWords(words));
      place->storage->SetPoisoned(place->offset, format_->bytes, poisoned);
    }
  }

  void Atomic(uint32_t lane) {
    const bool compares = info_.opcode == Opcode::kImageAtomicCmpswap;
    const uint32_t data = step_.instruction.src[1].reg;
    if (format_->bytes != 4) Trap(kBadDescriptor, "an atomic on texels of {} bytes", format_->bytes);
    Value old;
    if (const std::optional<Place> place = Locate(TexelAddress(lane))) {
      old = place->Update(4, *step_.semantics, wave_.vgprs.ReadLane(data, lane),
                          compares ? wave_.vgprs.ReadLane(data + 1, lane) : Value());
    }
    if (step_.instruction.dst.present()) wave_.vgprs.WriteLane(data, lane, old);
  }

  void QuerySize(uint32_t lane) {
    const Value level = Word(layout_.lod, lane);
    const auto size = image::QuerySize(state_, static_cast<int32_t>(level.bits)).value_or(std::array<uint32_t, 4>());
    SetResult(lane, {size[0], size[1], size[2], state_.levels}, level.poison != 0);
  }

  void QueryLod(uint32_t lane) {
    const std::array<float, 2> lod = Suitable(image::QueryLod(state_, *sampler_, Request(lane)));
    SetResult(lane, {std::bit_cast<uint32_t>(lod[0]), std::bit_cast<uint32_t>(lod[1])}, IsRequestPoisoned(lane));
  }

  void Sample(uint32_t lane) {
    const image::SampleRequest request = Request(lane);
    const std::optional<Texel> texel =
        info_.Has(isa::kGather) ? image::Gather(state_, bytes_, *sampler_, request, std::countr_zero(fields_.dmask))
                                : image::Sample(state_, bytes_, *sampler_, request);
    SetResult(lane, ToWords(Suitable(texel)), IsRequestPoisoned(lane));
  }

  // Results are written last, since an implicit LOD reads the registers of other lanes.
  void Commit() {
    if (!info_.Has(isa::kLoad)) return;
    uint32_t reg = step_.instruction.dst.reg;
    for (const uint32_t channel : EachLane(info_.Has(isa::kGather) ? 0xf : fields_.dmask)) {
      wave_.vgprs.Write(reg++, wave_.exec(), results_[channel], &poison_);
    }
  }

 private:
  template <typename T>
  static T Suitable(const std::optional<T>& result) {
    if (!result) Trap(kBadDescriptor, "the image does not suit the instruction");
    return *result;
  }

  // The first two channels of a 64-bit format take two words each.
  Texel ToWords(const Texel& texel) const {
    return format_->value_bits == 64 ? Texel{texel[0], texel[0] >> 32, texel[1], texel[1] >> 32} : texel;
  }
  Texel FromWords(const Texel& words) const {
    return format_->value_bits == 64 ? Texel{words[0] | words[1] << 32, words[2] | words[3] << 32} : words;
  }

  void SetResult(uint32_t lane, const Texel& words, bool poisoned) {
    for (uint32_t channel = 0; channel < 4; ++channel) results_[channel][lane] = words[channel];
    poison_[lane] = poisoned ? ~0U : 0;
  }

  Value Word(uint32_t index, uint32_t lane) const { return wave_.vgprs.ReadLane(fields_.address[index], lane); }
  float Float(uint32_t index, uint32_t lane) const {
    return std::bit_cast<float>(static_cast<uint32_t>(Word(index, lane).bits));
  }

  bool HasLayer() const {
    const Dim dim = fields_.dim;
    return dim == Dim::kCube || dim == Dim::k1DArray || dim == Dim::k2DArray || dim == Dim::k2DMsaaArray;
  }

  bool HasImplicitLod() const { return !info_.Has(isa::kGradients | isa::kLod | isa::kLodZero); }

  image::TexelAddress TexelAddress(uint32_t lane) const {
    uint32_t index = layout_.coordinates;
    const auto next = [&] {
      const Value word = Word(index++, lane);
      if (word.poison != 0) Trap(kPoisonedAddress, "a coordinate is poison in lane {}", lane);
      return static_cast<int32_t>(word.bits);
    };
    image::TexelAddress address;
    for (uint32_t axis = 0; axis < layout_.axes; ++axis) address.position[axis] = next();
    if (HasLayer()) address.layer = next();
    if (fields_.dim >= Dim::k2DMsaa) address.sample = next();
    if (info_.Has(isa::kLod)) address.level = next();
    return address;
  }

  std::optional<Place> Locate(const image::TexelAddress& address) const {
    const std::optional<uint32_t> offset = image::TexelOffset(state_, bytes_.size(), address);
    return offset ? std::optional(start_ + *offset) : std::nullopt;
  }

  image::Gradients Gradients(uint32_t lane) const {
    image::Gradients gradients;
    for (uint32_t axis = 0; axis < layout_.axes; ++axis) {
      if (HasImplicitLod()) {
        const uint32_t index = layout_.coordinates + axis;
        gradients.dx[axis] = Float(index, lane | 1) - Float(index, lane & ~1U);
        gradients.dy[axis] = Float(index, lane | 2) - Float(index, lane & ~2U);
      } else {
        gradients.dx[axis] = Float(layout_.gradients + axis, lane);
        gradients.dy[axis] = Float(layout_.gradients + layout_.axes + axis, lane);
      }
    }
    return gradients;
  }

  image::SampleRequest Request(uint32_t lane) const {
    const bool cube = state_.dim == ImageDim::kCube;
    if (cube && fields_.dim != Dim::k3D) Trap(kBadDescriptor, "a cube is sampled with dim 3D");
    image::SampleRequest request;
    for (uint32_t axis = 0; axis < layout_.axes; ++axis) {
      request.coordinate[axis] = Float(layout_.coordinates + axis, lane);
      if (info_.Has(isa::kOffset) && !cube)
        request.offset[axis] = SignExtend(Word(layout_.offset, lane).bits >> 8 * axis, 6);
    }
    if (HasLayer()) request.layer = Float(layout_.coordinates + layout_.axes, lane);
    if (info_.Has(isa::kOffset) && cube) request.layer = Float(layout_.offset, lane);
    if (info_.Has(isa::kBias)) request.bias = Float(layout_.bias, lane);
    if (info_.Has(isa::kCompare)) request.reference = Float(layout_.compare, lane);
    if (info_.Has(isa::kLod)) request.lod = Float(layout_.lod, lane);
    if (info_.Has(isa::kMinLod)) request.min_lod = Float(layout_.lod, lane);
    if (!info_.Has(isa::kLod | isa::kLodZero)) request.gradients = Gradients(lane);
    return request;
  }

  // An inactive neighbour's poison does not count: the derivative is then the program's own undefined value.
  bool IsRequestPoisoned(uint32_t lane) const {
    const LaneMask neighbours = HasImplicitLod() ? (kLaneBits[lane ^ 1] | kLaneBits[lane ^ 2]) & wave_.exec() : 0;
    for (uint32_t index = 0; index < layout_.size; ++index) {
      const LaneMask readers = kLaneBits[lane] | (index - layout_.coordinates < layout_.axes ? neighbours : 0);
      if ((wave_.vgprs.poisoned_lanes(fields_.address[index]) & readers) != 0) return true;
    }
    return false;
  }

  const Step& step_;
  const isa::OpcodeInfo& info_;
  const isa::ImageFields& fields_;
  const isa::ImageAddressLayout layout_;
  Wave& wave_;
  const ImageState& state_;
  const Place start_;
  const std::span<uint8_t> bytes_;
  const image::FormatInfo* format_;
  const SamplerState* sampler_ = nullptr;
  std::array<Lanes, 4> results_ = {};
  Lanes poison_ = {};
};

template <void (ImageAccess::*kServe)(uint32_t)>
void ExecuteImage(const Step& step, Wave& wave) {
  if (wave.exec() == 0) return;
  ImageAccess access(step, wave,
                     wave.machine.memory.FindImage(wave.sgprs.ReadDescriptor(step.instruction.src[0].reg, 8)));
  for (const uint32_t lane : EachLane(wave.exec())) (access.*kServe)(lane);
  access.Commit();
}

Handler ImageHandler(const isa::OpcodeInfo& info) {
  if (info.opcode == Opcode::kImageGetResinfo) return ExecuteImage<&ImageAccess::QuerySize>;
  if (info.opcode == Opcode::kImageGetLod) return ExecuteImage<&ImageAccess::QueryLod>;
  if (info.Has(isa::kAtomic)) return ExecuteImage<&ImageAccess::Atomic>;
  if (info.Has(isa::kStore)) return ExecuteImage<&ImageAccess::Store>;
  return info.src[2] == isa::Type::kNone ? ExecuteImage<&ImageAccess::Load> : ExecuteImage<&ImageAccess::Sample>;
}

}  // namespace

void DefineImageOps(SemanticsTable& table) {
  for (const isa::OpcodeInfo& info : isa::Opcodes()) {
    if (info.encoding == isa::Encoding::kMimg) table[info.opcode].execute = ImageHandler(info);
  }
}

}  // namespace shrike::emulator
