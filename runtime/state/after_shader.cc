// What the device makes of a shader's results: it measures clip distances, discards clipped fragments, and blends.
#include <cmath>
#include <limits>

#include "runtime/image/layout.h"
#include "runtime/state/access.h"
#include "runtime/state/blend.h"
#include "runtime/state/device.h"

namespace shrike::state {
namespace {

class LateStages {
 public:
  LateStages(const Case& launch, const ReadResult& read) : launch_(launch), read_(read) {}

  std::vector<DeviceWord> Run(StateKind kind) && {
    for (uint32_t i = 0; launch_.outputs && i < launch_.invocations; ++i) {
      const Record own = {*launch_.outputs, i};
      if (kind == StateKind::kClipPlanes) Clip(own);
      if (kind == StateKind::kAttachments && Survives(own)) {
        for (const Attachment& attachment : launch_.state->attachments) Blend(own, attachment);
      }
    }
    return std::move(words_);
  }

 private:
  struct Record {
    RecordTable table;
    uint32_t index = 0;
  };

  std::optional<uint32_t> Read(Record record, uint32_t offset) const {
    if (offset >= record.table.stride) return std::nullopt;
    return read_(record.table.memory, record.index * record.table.stride + offset);
  }

  void Write(Record record, uint32_t offset, DeviceWord word) {
    word.memory = record.table.memory;
    word.offset = record.index * record.table.stride + offset;
    words_.push_back(word);
  }

  bool IsCovered(Record fragment) const { return InputWord(launch_, fragment.index, slot::kHelperInvocation) == 0; }
  bool Survives(Record fragment) const {
    return IsCovered(fragment) && !IsClipped(launch_, fragment.index) && Read(fragment, slot::kDiscarded) == 0;
  }

  void Clip(Record own) {
    if (launch_.stage == Stage::kFragment) {
      if (IsCovered(own) && IsClipped(launch_, own.index)) Write(own, slot::kDiscarded, {.bits = 1});
    } else if (launch_.emitted) {
      const uint32_t count = std::min(Read(own, slot::kEmittedCount).value_or(0), launch_.max_emitted_vertices);
      for (uint32_t v = 0; v < count; ++v)
        MeasureDistances({*launch_.emitted, own.index * launch_.max_emitted_vertices + v});
    } else {
      MeasureDistances(own);
    }
  }

  void MeasureDistances(Record vertex) {
    for (uint32_t plane = 0; plane < kMaxClipPlanes; ++plane) {
      if ((launch_.state->clip_planes >> plane & 1) == 0) continue;
      double distance = 0;
      double terms = std::numeric_limits<float>::min();
      for (uint32_t c = 0; c < 4; ++c) {
        const std::optional<uint32_t> position = Read(vertex, slot::kPosition + 4 * c);
        const double coefficient = WordAsFloat(DriverWord(launch_, driver_binding::kClipPlanes, 4 * plane + c));
        const double term = position ? WordAsFloat(*position) * coefficient : std::nan("");
        distance += term;
        terms += std::abs(term);
      }
      const bool defined = terms <= std::numeric_limits<float>::max();
      Write(vertex, slot::kClipDistance + 4 * plane,
            defined ? DeviceWord{.bits = FloatAsWord(distance), .tolerance = terms * 0x1p-23} : DeviceWord{});
    }
  }

  // Every fragment meets the attachment as it was at launch.
  void Blend(Record fragment, const Attachment& attachment) {
    const Descriptor& target = DriverDescriptors(launch_, driver_binding::kFirstAttachment + attachment.location)[0];
    const image::TexelAddress pixel = {{PixelOf(launch_, fragment.index, 0), PixelOf(launch_, fragment.index, 1)}};
    BlendInputs inputs;
    inputs.destination =
        BytesOf(launch_, target).subspan(image::TexelOffset(target.image.value(), target.size, pixel).value());
    for (uint32_t c = 0; c < 4; ++c) {
      inputs.source[c] = Read(fragment, LocationOffset(attachment.location, c));
      inputs.second_source[c] = Read(fragment, LocationOffset(attachment.location + kSecondSourceLocation, c));
      inputs.constants[c] = DriverWord(launch_, driver_binding::kBlendConstants, c);
    }
    for (uint32_t c = 0; c < 4; ++c) {
      if (const std::optional<DeviceWord> word = BlendChannel(attachment, inputs, c)) {
        Write(fragment, LocationOffset(attachment.location, c), *word);
      }
    }
  }

  const Case& launch_;
  const ReadResult& read_;
  std::vector<DeviceWord> words_;
};

}  // namespace

std::vector<DeviceWord> AfterShader(const Case& launch, StateKind kind, const ReadResult& read) {
  return LateStages(launch, read).Run(kind);
}

}  // namespace shrike::state
