// An image descriptor as one lane reaches it: oracle/image's operations, tied to the machine's memory.
#pragma once

#include <cstdint>

#include "oracle/image/access.h"
#include "oracle/image/tracked_image.h"
#include "oracle/machine/subgroup.h"

namespace shrike::oracle {

class BoundImage : private TexelMemory {
 public:
  // `descriptor` is an index in Case::descriptors. If it names no image, every access is out of bounds.
  BoundImage(Subgroup& subgroup, uint32_t lane, const Value& descriptor, const DeclaredImage& declared,
             Ordering ordering = {});
  BoundImage(const BoundImage&) = delete;
  BoundImage& operator=(const BoundImage&) = delete;

  const TrackedImage& image() const { return image_; }
  // The sampler of another descriptor, or of the same. An undecided or missing one spoils the next result.
  SamplerState Sampler(const Value& descriptor);

  // Accounts for how a read, sample or query of image() went.
  TrackedTexel Finish(const TexelResult& result);
  void Write(const TexelPlace& place, Values texel);
  // For Subgroup::Atomic.
  Address Locate(const TexelPlace& place) const;

 private:
  Value Load(uint32_t offset, unsigned width) override;
  void Store(uint32_t offset, const Value& value) override;
  Address AddressFor(ImageAccess access, uint32_t offset) const;

  Subgroup& subgroup_;
  uint32_t lane_;
  Region region_;
  TrackedImage image_;
  Ordering ordering_;
  bool decided_;
  bool missing_ = false;
};

// 1 if the texels of the image are resident, else 0. `descriptor` is an index in Case::descriptors.
Value ResidencyOf(const Case& launch, const Value& descriptor);

}  // namespace shrike::oracle
