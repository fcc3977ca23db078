// The rules that the device and the passes rely on.
#pragma once

#include "runtime/base/error.h"
#include "runtime/device/case.h"
#include "runtime/image/format.h"

namespace shrike::state {

// Whether the state suits the rest of the case, which must be valid.
Result<void> CheckState(const Case& launch);

// Colour formats of at most 32 bits a channel, as a vertex buffer or an attachment can have them.
bool IsVertexFormat(const image::FormatInfo& format);
bool IsAttachmentFormat(const image::FormatInfo& format);

}  // namespace shrike::state
