#include "oracle/machine/bound_image.h"

#include "runtime/base/limits.h"

namespace shrike::oracle {
namespace {

const Descriptor* Find(const Case& launch, const Value& descriptor) {
  return descriptor.bits < launch.descriptors.size() ? &launch.descriptors[descriptor.bits] : nullptr;
}

}  // namespace

Value ResidencyOf(const Case& launch, const Value& descriptor) {
  const Descriptor* found = Find(launch, descriptor);
  if (found == nullptr || !found->image) return Value::Undefined(0, 32);
  return (descriptor.exact() ? Value::Exact : Value::Unknown)(found->image->unbound ? 0 : 1, 32);
}

BoundImage::BoundImage(Subgroup& subgroup, uint32_t lane, const Value& descriptor, const DeclaredImage& declared,
                       Ordering ordering)
    : subgroup_(subgroup), lane_(lane), ordering_(ordering), decided_(descriptor.exact()) {
  image_ = {.memory = this, .declared = declared, .precision = subgroup.options().precision};
  const Descriptor* found = Find(subgroup.launch(), descriptor);
  missing_ = found == nullptr || !found->image;
  if (missing_) return;
  region_ = subgroup.memory().OfDescriptor(descriptor.bits, MemoryClass::kImage);
  image_.state = *found->image;
  image_.bytes = subgroup.Nominal(region_);
  image_.robust = subgroup.launch().robust && decided_;
  image_.has_dropped_write = image_.robust && subgroup.HasDroppedWrite(lane, region_);
}

SamplerState BoundImage::Sampler(const Value& descriptor) {
  const Descriptor* found = Find(subgroup_.launch(), descriptor);
  decided_ &= descriptor.exact();
  if (found != nullptr && found->sampler) return *found->sampler;
  missing_ = true;
  return {};
}

Address BoundImage::AddressFor(ImageAccess access, uint32_t offset) const {
  using enum Address::Doubt;
  if (access == ImageAccess::kDropped) return {region_, kMaxObjectBytes};
  const Address::Doubt doubt = access == ImageAccess::kUndecided ? kOffset : kNone;
  return {region_, missing_ || access == ImageAccess::kOutOfBounds ? Address::kOutOfBounds : offset,
          decided_ ? doubt : kRegion};
}

TrackedTexel BoundImage::Finish(const TexelResult& result) {
  if (decided_ && !missing_ && result.access == ImageAccess::kDone) return result.texel;
  const bool made = subgroup_.Admit(lane_, AddressFor(result.access, 0), 0, false);
  TrackedTexel texel = result.texel;
  for (Value& channel : texel) channel = made ? Forget(channel) : Value::Undefined(channel.bits, channel.width);
  return texel;
}

void BoundImage::Write(const TexelPlace& place, Values texel) {
  if (HasLane(subgroup_.helpers(), lane_)) return;
  const ImageAccess access = WriteTexel(image_, place, texel);
  if (access == ImageAccess::kDropped) return subgroup_.DropWrite(lane_, region_);
  subgroup_.Admit(lane_, AddressFor(access, 0), 0, true);
}

Address BoundImage::Locate(const TexelPlace& place) const {
  const TexelLocation location = LocateTexel(image_, place);
  return AddressFor(location.access, location.offset);
}

Value BoundImage::Load(uint32_t offset, unsigned width) {
  return subgroup_.Load(lane_, {.region = region_, .offset = offset, .ordering = ordering_}, width);
}

void BoundImage::Store(uint32_t offset, const Value& value) {
  subgroup_.Store(lane_, {.region = region_, .offset = offset, .ordering = ordering_}, value);
}

}  // namespace shrike::oracle
