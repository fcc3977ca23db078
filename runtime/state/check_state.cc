#include "runtime/state/check_state.h"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/image/layout.h"
#include "runtime/state/access.h"
#include "runtime/state/device.h"

namespace shrike::state {
namespace {

constexpr size_t kMaxStateEntries = 1024;
constexpr uint64_t kMaxTablePlaces = 1 << 16;

bool IsColorFormat(const image::FormatInfo& format) {
  return !format.depth && !format.shared_exponent && format.value_bits == 32;
}

bool IsPlainBuffer(const Descriptor& descriptor) { return descriptor.memory && !descriptor.image; }

class StateChecker {
 public:
  explicit StateChecker(const Case& launch) : launch_(launch), state_(*launch.state) {}

  void Run() {
    const std::vector<BindingId> marked = state_.MarkedBindings();
    Require(marked.size() + state_.layout.size() <= kMaxStateEntries, "it names too many bindings");
    Require(std::set(marked.begin(), marked.end()).size() == marked.size(), "a binding has two kinds of state");
    Require(std::ranges::count(marked, state_.driver_set, &BindingId::set) == 0, "it names a binding of driver_set");
    part_ = "state.clip_planes";
    CheckClipPlanes();
    Each("two_sided_colors", state_.two_sided_colors);
    Each("attachments", state_.attachments);
    Each("vertex_formats", state_.vertex_formats);
    Each("textures", state_.textures);
    Each("multisampled_images", state_.multisampled_images);
    Each("counters", state_.counters);
    Each("dynamic_buffers", state_.dynamic_buffers);
    Each("layout", state_.layout);
    part_ = "state.push_constants";
    Require(!state_.push_constants || (launch_.push_constants && Driver(driver_binding::kPushConstants).empty()),
            "the case has none, or their binding is taken");
    part_ = "state.slot_map";
    CheckSlotMap();
  }

 private:
  void Require(bool holds, std::string_view cause) const {
    if (!holds) Reject("{}: {}", part_, cause);
  }

  void Each(std::string_view name, const auto& entries) {
    taken_.clear();
    for (size_t i = 0; i < entries.size(); ++i) {
      part_ = fmt::format("state.{}[{}]", name, i);
      Check(entries[i]);
    }
  }

  std::span<const Descriptor> Driver(uint32_t binding) const { return DriverDescriptors(launch_, binding); }

  void RequireDriverBytes(uint32_t binding, uint64_t bytes, uint32_t element = 0) const {
    if (element >= Driver(binding).size() || Driver(binding)[element].size < bytes ||
        !Driver(binding)[element].memory) {
      Reject("{}: element {} of binding {} in driver_set must hold {} bytes", part_, element, binding, bytes);
    }
  }

  void TakeLocation(Stage stage, const std::optional<RecordTable>& table, uint32_t location) {
    Require(launch_.stage == stage, "this stage has no such state");
    Require(table && location < (table->stride - kBuiltInBytes) / 16, "the location lies outside the record");
    Require(taken_.insert({0, location}).second, "the location is named twice");
  }

  void CheckClipPlanes() const {
    if (state_.clip_planes == 0) return;
    Require(state_.clip_planes >> kMaxClipPlanes == 0, "there are only eight planes");
    Require((kStagesBeforeRaster | Stage::kFragment).contains(launch_.stage) && launch_.stage != Stage::kTessControl,
            "this stage has no such state");
    if (launch_.stage != Stage::kFragment)
      RequireDriverBytes(driver_binding::kClipPlanes, uint64_t{16} * kMaxClipPlanes);
  }

  void Check(const TwoSidedColor& color) {
    TakeLocation(Stage::kFragment, launch_.inputs, color.front);
    TakeLocation(Stage::kFragment, launch_.inputs, color.back);
    const auto faces_front = [&](uint32_t i) { return InputWord(launch_, i, slot::kFrontFacing) != 0; };
    for (uint32_t i = 0; i < launch_.invocations; ++i)
      Require(faces_front(i) == faces_front(i & ~3U), "a quad faces both ways");
  }

  void Check(const Attachment& attachment) {
    TakeLocation(Stage::kFragment, launch_.outputs, attachment.location);
    Require(attachment.location < kMaxAttachments && attachment.masked < 16, "there is no such attachment or channel");
    const image::FormatInfo* format = image::FindFormat(attachment.format);
    Require(format != nullptr && IsAttachmentFormat(*format), "an attachment cannot have this format");
    for (const std::optional<BlendEquation>& equation : {attachment.color, attachment.alpha}) {
      if (!equation || std::max(equation->src, equation->dst) < BlendFactor::kSrc1Color) continue;
      Require(launch_.outputs.value().stride >= LocationOffset(attachment.location + kSecondSourceLocation + 1),
              "the second source lies outside the record");
    }
    RequireDriverBytes(driver_binding::kBlendConstants, 16);
    RequireDriverBytes(driver_binding::kFirstAttachment + attachment.location, 0);
    const Descriptor& target = Driver(driver_binding::kFirstAttachment + attachment.location)[0];
    const ImageState image = target.image.value_or(ImageState());
    Require(image == ImageState{.format = attachment.format, .extent = image.extent},
            "its image is not a plain 2D one of its format");
    for (uint32_t i = 0; i < launch_.invocations; ++i) {
      Require(image::TexelOffset(image, target.size, {{PixelOf(launch_, i, 0), PixelOf(launch_, i, 1)}}).has_value(),
              "a fragment lies outside its image");
    }
  }

  void Check(const VertexFormat& attribute) {
    TakeLocation(Stage::kVertex, launch_.inputs, attribute.location);
    const image::FormatInfo* format = image::FindFormat(attribute.format);
    Require(format != nullptr && IsVertexFormat(*format), "an attribute cannot have this format");
    Require(!attribute.fixed || (format->kind == TexelKind::kInt && format->channels[0].bits == 32),
            "only signed words can be fixed-point");
  }

  void Check(const TextureState& texture) const {
    Require(OwnsItsMemories(launch_, texture.where), "another binding shares its memory");
    for (const Descriptor& descriptor : DescriptorsOf(launch_, texture.where)) {
      const ImageState image = descriptor.image.value_or(ImageState());
      const image::FormatInfo* format = image::FindFormat(image.format);
      Require(format != nullptr && format->value_bits == 32, "it needs an image of 32-bit values");
      Require(!texture.swizzles() ||
                  (!format->depth && image::ImageBytes(image) / format->bytes <= image::kMaxImageBytes / 16),
              "a depth image or so large a one cannot be swizzled");
      if (texture.changes_coordinates()) CheckSampler(texture, image, descriptor.sampler);
    }
    // Any sampler may be combined with the image.
    for (const Descriptor& descriptor : launch_.descriptors) {
      if (!texture.swizzles() || !descriptor.sampler) continue;
      Require(std::ranges::count(descriptor.sampler->address, AddressMode::kClampToBorder) == 0,
              "a case with a swizzle cannot have a border");
    }
  }

  void CheckSampler(const TextureState& texture, const ImageState& image,
                    const std::optional<SamplerState>& own) const {
    Require(own && image.levels == 1 && image.dim <= ImageDim::k3D,
            "it needs a sampler, and a 1D, 2D or 3D image of one level");
    const SamplerState sampler = own.value_or(SamplerState());
    Require(!sampler.unnormalized && sampler.lod_bias == 0, "its sampler is unnormalized or biased");
    Require(!texture.rectangle || (image.dim == ImageDim::k2D && sampler.min_filter == sampler.mag_filter),
            "a rectangle has two dimensions and one filter");
    for (uint32_t axis = 0; axis < image::AxisCount(image.dim); ++axis) {
      const AddressMode mode = sampler.address[axis];
      Require(texture.clamp[axis]
                  ? mode == AddressMode::kMirroredRepeat
                  : !texture.rectangle || mode == AddressMode::kClampToEdge || mode == AddressMode::kClampToBorder,
              "its sampler must mirror the axes that it clamps, and clamp the others of a rectangle");
    }
  }

  void Check(const MultisampledImage& tiling) const {
    Require(OwnsItsMemories(launch_, tiling.where), "another binding shares its memory");
    Require(std::has_single_bit(tiling.tile_width) && std::has_single_bit(tiling.tile_height),
            "a tile's sides are powers of two");
    for (const Descriptor& descriptor : DescriptorsOf(launch_, tiling.where)) {
      const ImageState image = descriptor.image.value_or(ImageState());
      Require(image.samples > 1 && image.samples == uint64_t{tiling.tile_width} * tiling.tile_height,
              "a tile must hold a pixel's samples");
      Require(std::max(image.extent[0] * tiling.tile_width, image.extent[1] * tiling.tile_height) <= image::kMaxExtent,
              "the tiled image would be too large");
    }
  }

  void Check(const Counters& counters) const {
    Require(DescriptorsOf(launch_, counters.where).empty(), "counters have no descriptor of their own");
    Require(counters.offset % 4 == 0, "the offset is not a multiple of 4");
    RequireDriverBytes(driver_binding::kCounters, uint64_t{counters.offset} + counters.bytes, counters.buffer);
  }

  void Check(const DynamicBuffer& buffer) {
    const std::span<const Descriptor> descriptors = DescriptorsOf(launch_, buffer.where);
    Require(buffer.count > 0 && descriptors.size() == buffer.count && std::ranges::all_of(descriptors, IsPlainBuffer),
            "the binding does not hold this many buffers");
    RequireDriverBytes(driver_binding::kDynamicOffsets, uint64_t{4} * (dynamic_offsets_ + buffer.count));
    for (const Descriptor& descriptor : descriptors) {
      const uint64_t offset = DriverWord(launch_, driver_binding::kDynamicOffsets, dynamic_offsets_++);
      Require(offset % 16 == 0 &&
                  offset + descriptor.offset + descriptor.size <= launch_.contents[descriptor.memory.value()].size(),
              "a dynamic offset is not a multiple of 16, or passes the memory's end");
    }
  }

  void Check(const LayoutEntry& entry) {
    Require(entry.where.set != state_.driver_set && taken_.insert({entry.where.set, entry.where.binding}).second,
            "the binding is named twice, or lies in driver_set");
    Require(std::ranges::count(state_.counters, entry.where, &Counters::where) == 0, "counters lie in no table");
    Require(entry.count > 0 && DescriptorsOf(launch_, entry.where).size() <= entry.count, "the count is too small");
    Require(entry.table < kMaxStateEntries && uint64_t{entry.first} + entry.count <= kMaxTablePlaces,
            "the table is too long");
    uint32_t& length = table_lengths_[entry.table];
    Require(entry.first == length, "it does not follow the table's previous entry");
    length += entry.count;
    table_places_ += entry.count;
    Require(table_places_ <= kMaxTablePlaces, "the tables are too long");
    const std::span<const Descriptor> table = Driver(driver_binding::kFirstTable + entry.table);
    Require(table.empty(), "the table's binding is taken");
  }

  void CheckSlotMap() const {
    const SlotMap& map = state_.slot_map;
    Require(launch_.stage != Stage::kFragment || map.outputs.empty(), "a fragment's outputs cannot move");
    for (const std::vector<uint32_t>* slots : {&map.inputs, &map.vertex_inputs, &map.outputs, &map.patch_outputs}) {
      const std::set<uint32_t> distinct(slots->begin(), slots->end());
      Require(distinct.size() == slots->size() && (slots->empty() || *distinct.rbegin() + size_t{1} == slots->size()),
              "it is not a permutation");
      Require(slots->size() <= kMaxLocations, "it has too many locations");
    }
    for (const MappedTable& mapped : MappedTables(launch_, map)) {
      Require(LocationOffset(mapped.slots.size()) <= mapped.table.stride, "it is longer than the record");
    }
  }

  const Case& launch_;
  const DeviceState& state_;
  std::string part_ = "state";
  // The locations or bindings that the entries so far name.
  std::set<std::pair<uint32_t, uint32_t>> taken_;
  uint32_t dynamic_offsets_ = 0;
  std::map<uint32_t, uint32_t> table_lengths_;
  uint64_t table_places_ = 0;
};

}  // namespace

bool IsVertexFormat(const image::FormatInfo& format) {
  return IsColorFormat(format) && format.channels[0].numeric != image::Numeric::kSrgb;
}

bool IsAttachmentFormat(const image::FormatInfo& format) {
  const image::Numeric numeric = format.channels[0].numeric;
  return IsColorFormat(format) && numeric != image::Numeric::kUscaled && numeric != image::Numeric::kSscaled;
}

Result<void> CheckState(const Case& launch) {
  return Guard([&] {
    if (!launch.state.empty()) StateChecker(launch).Run();
  });
}

}  // namespace shrike::state
