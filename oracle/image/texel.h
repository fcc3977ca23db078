// Format conversion on tracked values.
#pragma once

#include <cstdint>

#include "oracle/image/tracked_image.h"
#include "runtime/image/format.h"

namespace shrike::oracle {

// Whether the image is of the type that the program declares.
bool MatchesDeclaration(const TrackedImage& image, const image::FormatInfo& format);

// Four undefined values of the declared width.
TrackedTexel UndefinedTexel(const TrackedImage& image);

// Converts a value of the format's width to the declared one.
Value ToDeclared(const TrackedImage& image, const image::FormatInfo& format, const Value& value);

// The texel at an offset that is in range, as values of the format's width.
TrackedTexel LoadTexel(const TrackedImage& image, const image::FormatInfo& format, uint32_t offset);

// Takes values of the declared width.
void StoreTexel(const TrackedImage& image, const image::FormatInfo& format, uint32_t offset, Values texel);

}  // namespace shrike::oracle
