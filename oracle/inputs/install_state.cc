#include <algorithm>

#include "oracle/inputs/make_state.h"
#include "runtime/base/random.h"
#include "runtime/image/layout.h"
#include "runtime/state/access.h"

namespace shrike::oracle {
namespace {

class StateInstaller {
 public:
  StateInstaller(const DeviceState& state, uint64_t seed, Case& launch)
      : state_(state), launch_(launch), random_(seed) {}

  void Run() {
    if (state_.clip_planes != 0) AddClipPlanes();
    for (const TwoSidedColor& color : state_.two_sided_colors) AddBackColor(color);
    if (!state_.attachments.empty()) Bind(driver_binding::kBlendConstants, Eighths(4, -2, 10));
    for (const Attachment& attachment : state_.attachments) AddAttachment(attachment);
    for (const VertexFormat& attribute : state_.vertex_formats) EncodeAttributes(attribute);
    for (const TextureState& texture : state_.textures) AdaptTexture(texture);
    if (!state_.counters.empty()) GatherCounters();
    if (!state_.dynamic_buffers.empty()) AddDynamicOffsets();
    launch_.descriptors.insert(launch_.descriptors.end(), driver_.begin(), driver_.end());
    state::SortDescriptors(launch_);
    launch_.state = SharedState(state_);
  }

 private:
  Descriptor& Bind(uint32_t binding, Bytes bytes, uint32_t element = 0) {
    const auto size = static_cast<uint32_t>(bytes.size());
    return driver_.emplace_back(state_.driver_set, binding, element, launch_.AddMemory(std::move(bytes)), 0, size);
  }

  uint32_t Eighth(int32_t low, int32_t high) { return state::FloatAsWord(random_.Between(low, high) / 8.0); }

  Bytes Eighths(size_t count, int32_t low, int32_t high) {
    Bytes bytes(4 * count);
    for (size_t i = 0; i < count; ++i) StoreBits(bytes, 4 * i, 4, Eighth(low, high));
    return bytes;
  }

  void AddClipPlanes() {
    if (launch_.stage != Stage::kFragment) {
      Bind(driver_binding::kClipPlanes, Eighths(size_t{4} * kMaxClipPlanes, -16, 16));
      return;
    }
    for (uint32_t i = 0; i < launch_.invocations; ++i) {
      std::ranges::copy(Eighths(kMaxClipPlanes, -1, 10), &state::InputRecord(launch_, i)[slot::kClipDistance]);
    }
  }

  // The back colour is the front one, scaled and shifted, so that it varies over a quad in the same way.
  void AddBackColor(const TwoSidedColor& color) {
    RecordTable& table = launch_.inputs.value();
    const uint32_t stride = std::max(table.stride, LocationOffset(color.back + 1));
    Bytes records(size_t{launch_.invocations} * stride);
    for (uint32_t i = 0; i < launch_.invocations; ++i) {
      const std::span<uint8_t> record = std::span(records).subspan(size_t{i} * stride);
      std::ranges::copy(state::InputRecord(launch_, i), record.begin());
      StoreBits(record, slot::kFrontFacing, 4, i / 4 % 2);
      for (uint32_t c = 0; c < 4; ++c) {
        const double front = state::WordAsFloat(LoadBits(record, LocationOffset(color.front, c), 4));
        StoreBits(record, LocationOffset(color.back, c), 4, state::FloatAsWord(front / 2 + (c + 1) / 16.0));
      }
    }
    table.stride = stride;
    launch_.contents[table.memory] = std::move(records);
  }

  // Normalized and integer channels take any bits, and their extremes often.
  void RandomTexel(const image::FormatInfo& format, std::span<uint8_t> texel) {
    for (const image::Channel& channel : std::span(format.channels).first(format.channel_count)) {
      const bool is_float = channel.numeric == image::Numeric::kSfloat || channel.numeric == image::Numeric::kUfloat;
      const uint64_t top = uint64_t{1} << (channel.bits - 1);
      const uint64_t bits = random_.OneIn(4) ? random_.Pick<uint64_t>({0, top - 1, top, UINT64_MAX}) : random_.Next();
      image::StoreChannel(channel, texel,
                          is_float ? image::EncodeChannel(channel, random_.Between(-8, 24) / 16.0) : bits);
    }
  }

  void AddAttachment(const Attachment& attachment) {
    ImageState image = {.format = attachment.format};
    for (uint32_t i = 0; i < 2 * launch_.invocations; ++i) {
      image.extent[i % 2] = std::max<int64_t>(image.extent[i % 2], state::PixelOf(launch_, i / 2, i % 2) + 1);
    }
    const image::FormatInfo& format = *image::FindFormat(attachment.format);
    Bytes texels(image::ImageBytes(image));
    for (size_t offset = 0; offset < texels.size(); offset += format.bytes)
      RandomTexel(format, std::span(texels).subspan(offset));
    texels.resize((texels.size() + 3) / 4 * 4);
    Bind(driver_binding::kFirstAttachment + attachment.location, std::move(texels)).image = image;
  }

  // Most attributes keep their values as far as the format can, since those were chosen to suit the program.
  void EncodeAttributes(const VertexFormat& attribute) {
    const image::FormatInfo& format = *image::FindFormat(attribute.format);
    for (uint32_t i = 0; i < launch_.invocations; ++i) {
      const std::span<uint8_t> bytes = state::InputRecord(launch_, i).subspan(LocationOffset(attribute.location), 16);
      image::Texel texel = {};
      for (size_t c = 0; c < texel.size(); ++c) {
        texel[c] = LoadBits(bytes, 4 * c, 4);
        if (attribute.fixed) texel[c] = image::EncodeChannel(format.channels[c], state::WordAsFloat(texel[c]) * 65536);
      }
      if (random_.OneIn(format.kind == TexelKind::kFloat ? 2 : 8)) {
        RandomTexel(format, bytes);
      } else {
        image::EncodeTexel(format, texel, bytes);
      }
    }
  }

  void AdaptTexture(const TextureState& texture) {
    for (Descriptor& descriptor : launch_.descriptors) {
      if (!descriptor.sampler) continue;
      SamplerState& sampler = *descriptor.sampler;
      if (texture.swizzles())
        std::ranges::replace(sampler.address, AddressMode::kClampToBorder, AddressMode::kClampToEdge);
      if (BindingId{descriptor.set, descriptor.binding} != texture.where || !texture.changes_coordinates()) continue;
      descriptor.image.value().levels = 1;
      sampler.unnormalized = false;
      sampler.lod_bias = 0;
      if (texture.rectangle) sampler.min_filter = sampler.mag_filter;
      for (size_t axis = 0; axis < 3; ++axis) {
        AddressMode& mode = sampler.address[axis];
        if (texture.rectangle && mode != AddressMode::kClampToBorder) mode = AddressMode::kClampToEdge;
        if (texture.clamp[axis]) mode = AddressMode::kMirroredRepeat;
      }
    }
  }

  void GatherCounters() {
    std::vector<Bytes> buffers;
    for (const Counters& counters : state_.counters) {
      buffers.resize(std::max<size_t>(buffers.size(), counters.buffer + 1));
      Bytes& buffer = buffers[counters.buffer];
      buffer.resize(std::max<size_t>(buffer.size(), counters.offset + counters.bytes));
      const ByteSpan own = state::BytesOf(launch_, state::DescriptorsOf(launch_, counters.where)[0]);
      std::ranges::copy(own.first(std::min<size_t>(own.size(), counters.bytes)), buffer.begin() + counters.offset);
      std::erase_if(launch_.descriptors,
                    [&](const Descriptor& d) { return BindingId{d.set, d.binding} == counters.where; });
    }
    for (uint32_t i = 0; i < buffers.size(); ++i) Bind(driver_binding::kCounters, std::move(buffers[i]), i);
  }

  // Each memory grows at its start, so that with its offset a descriptor finds what it did before.
  void AddDynamicOffsets() {
    constexpr uint32_t kRoom = 128;
    std::vector<bool> grown(launch_.contents.size());
    for (const DynamicBuffer& buffer : state_.dynamic_buffers) {
      for (const Descriptor& descriptor : state::DescriptorsOf(launch_, buffer.where))
        grown[descriptor.memory.value()] = true;
    }
    for (size_t memory = 0; memory < grown.size(); ++memory) {
      if (grown[memory]) launch_.contents[memory].insert(launch_.contents[memory].begin(), kRoom, 0xa5);
    }
    for (Descriptor& descriptor : launch_.descriptors)
      descriptor.offset += descriptor.memory && grown[*descriptor.memory] ? kRoom : 0;
    std::vector<uint32_t> offsets;
    for (const DynamicBuffer& buffer : state_.dynamic_buffers) {
      for (Descriptor& descriptor : state::DescriptorsOf(launch_, buffer.where)) {
        descriptor.offset -= offsets.emplace_back(16 * random_.Below(kRoom / 16 + 1));
      }
    }
    const ByteSpan bytes = AsBytes(offsets);
    Bind(driver_binding::kDynamicOffsets, {bytes.begin(), bytes.end()});
  }

  const DeviceState& state_;
  Case& launch_;
  Random random_;
  std::vector<Descriptor> driver_;
};

}  // namespace

void InstallState(const DeviceState& state, uint64_t seed, Case& launch) { StateInstaller(state, seed, launch).Run(); }

}  // namespace shrike::oracle
