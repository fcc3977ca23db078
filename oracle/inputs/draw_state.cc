#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "oracle/inputs/make_state.h"
#include "runtime/base/random.h"
#include "runtime/state/access.h"
#include "runtime/state/check_state.h"

namespace shrike::oracle {
namespace {

constexpr uint32_t kMaxMarkedBindings = 64;
constexpr uint32_t kMaxCounterBytes = 1024;
constexpr int32_t kMaxAttachmentSide = 256;

// What a program keeps in one location.
struct LocationUse {
  uint32_t components = 0;
  // Of the 32-bit numbers in it, if it holds nothing else.
  std::optional<TexelKind> kind;
  // A variable goes on into the next location.
  bool continues = false;
};

class RecordUse {
 public:
  RecordUse(const Interface& interface, const auto& fields) : interface_(interface) {
    for (const auto& field : fields) {
      end_ = 0;
      Add(field.offset, field.type);
      for (uint32_t byte = std::max(field.offset / 16 * 16, kBuiltInBytes); byte + 16 < end_; byte += 16)
        At(byte).continues = true;
    }
  }

  // Up to the last one in use.
  std::vector<LocationUse> locations;
  bool has_position = false;

 private:
  LocationUse& At(uint32_t offset) {
    const size_t location = (offset - kBuiltInBytes) / 16;
    locations.resize(std::max(locations.size(), location + 1));
    return locations[location];
  }

  void Add(uint32_t offset, DataTypeId id) {
    const DataType& type = interface_.types[id];
    if (type.kind == DataType::Kind::kStruct) {
      for (const DataField& field : type.fields) Add(offset + field.offset, field.type);
    } else if (type.kind == DataType::Kind::kArray || type.kind == DataType::Kind::kMatrix) {
      for (uint32_t i = 0; i < type.count; ++i) Add(offset + i * type.stride, type.element);
    } else {
      for (uint32_t byte = 0; byte < type.count * type.bits / 8; byte += 4) AddWord(offset + byte, type);
    }
  }

  void AddWord(uint32_t offset, const DataType& type) {
    has_position |= offset == slot::kPosition;
    if (offset < kBuiltInBytes) return;
    end_ = std::max(end_, offset + 4);
    LocationUse& use = At(offset);
    std::optional<TexelKind> kind;
    if (type.bits == 32 && type.kind <= DataType::Kind::kUint) kind = static_cast<TexelKind>(type.kind);
    use.kind = use.components == 0 || use.kind == kind ? kind : std::nullopt;
    use.components |= 1U << (offset % 16 / 4);
  }

  const Interface& interface_;
  uint32_t end_ = 0;
};

bool HoldsOnlyWords(const Interface& interface, DataTypeId id, int& budget) {
  const DataType& type = interface.types[id];
  if (--budget < 0) return false;
  if (type.kind == DataType::Kind::kArray) return HoldsOnlyWords(interface, type.element, budget);
  if (type.kind != DataType::Kind::kStruct)
    return type.bits == 32 && (type.kind == DataType::Kind::kInt || type.kind == DataType::Kind::kUint);
  return std::ranges::all_of(type.fields,
                             [&](DataField field) { return HoldsOnlyWords(interface, field.type, budget); });
}

class StateDrawer {
 public:
  StateDrawer(const Interface& interface, std::span<const Case> cases, uint64_t seed)
      : interface_(interface),
        cases_(cases),
        random_(seed),
        inputs_(interface, interface.inputs),
        outputs_(interface, interface.outputs) {
    std::set<uint32_t> sets;
    for (const ResourceNeed& need : interface.resources) {
      bindings_[{need.set, need.binding}].push_back(need);
      sets.insert(need.set);
    }
    for (const Case& launch : cases) {
      for (const Descriptor& descriptor : launch.descriptors) sets.insert(descriptor.set);
    }
    while (sets.contains(state_.driver_set)) ++state_.driver_set;
  }

  DeviceState Draw(std::span<const StateKind> kinds) && {
    const auto wanted = [&](StateKind kind) { return std::ranges::count(kinds, kind) != 0; };
    const Stage stage = interface_.stage;
    if (wanted(StateKind::kClipPlanes)) DrawClipPlanes();
    if (wanted(StateKind::kTwoSidedColors) && stage == Stage::kFragment) DrawColors();
    if (wanted(StateKind::kAttachments) && stage == Stage::kFragment) DrawAttachments();
    if (wanted(StateKind::kVertexFormats) && stage == Stage::kVertex) DrawVertexFormats();
    uint32_t visited = 0;
    for (const auto& [where, needs] : bindings_) {
      if (needs.size() != 1 || ++visited > kMaxMarkedBindings) continue;
      const ResourceNeed& need = needs.front();
      // Each binding takes one kind, and some must be left for the others.
      const bool competes = wanted(StateKind::kLayout) ||
                            (need.buffer && wanted(StateKind::kCounters) && wanted(StateKind::kDynamicBuffers));
      const auto takes = [&](StateKind kind) { return wanted(kind) && (!competes || !random_.OneIn(3)); };
      if (need.buffer) {
        if (takes(StateKind::kCounters) && DrawCounters(where, need)) continue;
        if (takes(StateKind::kDynamicBuffers)) DrawDynamicBuffer(where);
      } else if (need.image && !need.image->storage && need.image->bits == 32 && Owned(where)) {
        if (need.image->multisampled && wanted(StateKind::kMultisampledImages) && DrawTiling(where)) continue;
        if (takes(StateKind::kTextures)) DrawTexture(where, need);
      }
    }
    if (wanted(StateKind::kLayout)) DrawLayout();
    state_.push_constants =
        wanted(StateKind::kPushConstants) && All([](const Case& c) { return c.push_constants.has_value(); });
    if (wanted(StateKind::kSlotMap)) DrawSlotMap();
    return state_ == DeviceState{.driver_set = state_.driver_set} ? DeviceState() : std::move(state_);
  }

 private:
  bool All(const std::function<bool(const Case&)>& holds) const { return std::ranges::all_of(cases_, holds); }
  bool Owned(BindingId where) const {
    return All([&](const Case& launch) { return state::OwnsItsMemories(launch, where); });
  }
  std::span<const Descriptor> FirstDescriptors(BindingId where) const { return state::DescriptorsOf(cases_[0], where); }

  // Whether the binding has descriptors, as many in each case, and all are of this sort.
  bool AllDescriptors(BindingId where, const std::function<bool(const Descriptor&)>& holds) const {
    return !FirstDescriptors(where).empty() && All([&](const Case& launch) {
      const std::span<const Descriptor> descriptors = state::DescriptorsOf(launch, where);
      return descriptors.size() == FirstDescriptors(where).size() && std::ranges::all_of(descriptors, holds);
    });
  }

  // The locations that this table has in every case.
  uint32_t Room(std::optional<RecordTable> Case::* table) const {
    uint32_t room = kMaxLocations;
    for (const Case& launch : cases_)
      room = std::min(room, ((launch.*table).value_or(RecordTable{0, kBuiltInBytes}).stride - kBuiltInBytes) / 16);
    return room;
  }

  // With enough channels, if there is such a format.
  const image::FormatInfo& DrawFormat(bool (*suits)(const image::FormatInfo&), TexelKind kind, uint32_t channels) {
    std::vector<const image::FormatInfo*> formats;
    for (const image::FormatInfo& format : image::AllFormats()) {
      if (suits(format) && format.kind == kind && format.channel_count >= channels) formats.push_back(&format);
    }
    return *random_.Pick(formats);
  }

  void DrawClipPlanes() {
    const Stage stage = interface_.stage;
    if (stage != Stage::kFragment && (stage == Stage::kTessControl || !outputs_.has_position)) return;
    for (int count = random_.Between(1, 4); count > 0; --count)
      state_.clip_planes |= 1U << random_.Below(kMaxClipPlanes);
  }

  // As in OpenGL, there are two at most. The back colours go after all that the records hold.
  void DrawColors() {
    uint32_t back = inputs_.locations.size();
    for (const Case& launch : cases_) back = std::max(back, (launch.inputs.value().stride - kBuiltInBytes + 15) / 16);
    for (uint32_t front = 0; front < std::min<size_t>(inputs_.locations.size(), Room(&Case::inputs)); ++front) {
      if (inputs_.locations[front].kind != TexelKind::kFloat || back >= kMaxLocations) continue;
      if (state_.two_sided_colors.size() == 2)
        state_.two_sided_colors[random_.Below(2)].front = front;
      else
        state_.two_sided_colors.push_back({front, back++});
    }
  }

  BlendEquation DrawEquation(bool dual_source) {
    const uint32_t factors =
        std::to_underlying(dual_source ? BlendFactor::kOneMinusSrc1Alpha : BlendFactor::kSrcAlphaSaturate) + 1;
    const auto factor = [&] { return static_cast<BlendFactor>(random_.Below(factors)); };
    return {static_cast<BlendOp>(random_.Pick({0, 0, 0, 1, 1, 2, 2, 3, 4})), factor(), factor()};
  }

  void DrawAttachments() {
    const bool small = All([](const Case& launch) {
      for (uint32_t i = 0; i < 2 * launch.invocations; ++i) {
        const int32_t pixel = state::PixelOf(launch, i / 2, i % 2);
        if (pixel < 0 || pixel >= kMaxAttachmentSide) return false;
      }
      return true;
    });
    const uint32_t locations = std::min<size_t>(outputs_.locations.size(), Room(&Case::outputs));
    for (uint32_t location = 0; small && location < std::min(locations, kMaxAttachments); ++location) {
      const std::optional<TexelKind> kind = outputs_.locations[location].kind;
      if (!kind) continue;
      const uint32_t second = location + kSecondSourceLocation;
      const bool dual_source = second < locations && outputs_.locations[second].kind == TexelKind::kFloat;
      Attachment attachment = {.location = location,
                               .format = DrawFormat(state::IsAttachmentFormat, *kind, random_.Pick({1, 4})).format};
      if (kind != TexelKind::kFloat || random_.OneIn(5)) attachment.logic = static_cast<LogicOp>(random_.Below(16));
      if (kind == TexelKind::kFloat && !random_.OneIn(8)) {
        attachment.color = DrawEquation(dual_source);
        attachment.alpha = DrawEquation(dual_source);
      }
      if (random_.OneIn(3)) attachment.masked = random_.Below(16);
      state_.attachments.push_back(attachment);
    }
  }

  void DrawVertexFormats() {
    for (uint32_t location = 0; location < std::min<size_t>(inputs_.locations.size(), Room(&Case::inputs));
         ++location) {
      const LocationUse& use = inputs_.locations[location];
      if (!use.kind || (!state_.vertex_formats.empty() && random_.OneIn(4))) continue;
      const uint32_t channels = random_.OneIn(4) ? 1 : std::bit_width(use.components);
      const bool fixed = use.kind == TexelKind::kFloat && random_.OneIn(10);
      const auto has_words = [](const image::FormatInfo& format) { return format.channels[0].bits == 32; };
      const image::FormatInfo& format = fixed ? DrawFormat(has_words, TexelKind::kInt, channels)
                                              : DrawFormat(state::IsVertexFormat, *use.kind, channels);
      state_.vertex_formats.push_back({location, format.format, fixed});
    }
  }

  void DrawTexture(BindingId where, const ResourceNeed& need) {
    const ImageNeed& image = need.image.value();
    bool has_depth = image.depth;
    const bool suits = AllDescriptors(where, [&](const Descriptor& descriptor) {
      if (!descriptor.image) return false;
      const image::FormatInfo& format = *image::FindFormat(descriptor.image->format);
      has_depth |= format.depth;
      return format.value_bits == 32 && descriptor.image->dim == image.dim && (descriptor.sampler || !need.sampler);
    });
    if (!suits) return;
    TextureState texture = {where};
    if (need.sampler && image.dim <= ImageDim::k3D && !image.multisampled && !random_.OneIn(3)) {
      texture.rectangle = image.dim == ImageDim::k2D && random_.OneIn(2);
      for (uint32_t axis = 0; axis <= std::to_underlying(image.dim); ++axis) texture.clamp[axis] = random_.OneIn(2);
    }
    if (!has_depth && (!texture.changes_coordinates() || random_.OneIn(2))) {
      for (ComponentSwizzle& swizzle : texture.swizzle) swizzle = static_cast<ComponentSwizzle>(random_.Below(7));
    }
    if (texture != TextureState{where}) state_.textures.push_back(texture);
  }

  bool DrawTiling(BindingId where) {
    uint32_t samples = 0;
    const bool suits = AllDescriptors(where, [&](const Descriptor& descriptor) {
      if (!descriptor.image || std::ranges::max(descriptor.image->extent) > 1024) return false;
      if (samples == 0) samples = descriptor.image->samples;
      return samples > 1 && descriptor.image->samples == samples;
    });
    if (!suits) return false;
    const uint32_t width = 1U << random_.Below(std::bit_width(samples));
    state_.multisampled_images.push_back({where, width, samples / width});
    return true;
  }

  bool DrawCounters(BindingId where, const ResourceNeed& need) {
    int budget = kMaxCounterBytes;
    if (need.count != 1 || FirstDescriptors(where).size() != 1 ||
        !HoldsOnlyWords(interface_, need.buffer.value(), budget))
      return false;
    const uint32_t bytes = FirstDescriptors(where)[0].size;
    const auto fits = [&](const Descriptor& d) { return d.memory && !d.image && d.size == bytes; };
    if (bytes % 4 != 0 || bytes > kMaxCounterBytes || !AllDescriptors(where, fits)) return false;
    const uint32_t buffer = random_.Below(counter_ends_.size());
    const uint32_t offset = counter_ends_.at(buffer) + 4 * random_.Below(4);
    counter_ends_.at(buffer) = offset + bytes;
    state_.counters.push_back({where, buffer, offset, bytes});
    return true;
  }

  void DrawDynamicBuffer(BindingId where) {
    if (!AllDescriptors(where, [](const Descriptor& d) { return d.memory && !d.image; })) return;
    state_.dynamic_buffers.push_back({where, static_cast<uint32_t>(FirstDescriptors(where).size())});
  }

  // Buffers share a table, as do images and samplers of one type.
  void DrawLayout() {
    std::map<std::vector<uint32_t>, uint32_t> tables;
    std::map<uint32_t, uint32_t> lengths;
    for (const auto& [where, needs] : bindings_) {
      if (std::ranges::count(state_.counters, where, &Counters::where) != 0 ||
          state_.layout.size() == 4 * kMaxMarkedBindings)
        continue;
      std::vector<uint32_t> type;
      size_t count = 0;
      for (const ResourceNeed& need : needs) {
        const ImageNeed i = need.image.value_or(ImageNeed());
        if (!need.buffer) {
          type.insert(type.end(), {need.sampler, need.image.has_value(), std::to_underlying(i.dim), i.arrayed,
                                   i.multisampled, std::to_underlying(i.kind), i.bits, std::to_underlying(i.format),
                                   i.storage, i.input_attachment, i.depth});
        }
      }
      for (const Case& launch : cases_) count = std::max(count, state::DescriptorsOf(launch, where).size());
      if (count == 0 || count > kMaxMarkedBindings) continue;
      const uint32_t table = tables.try_emplace(type, tables.size()).first->second;
      state_.layout.push_back({where, table, lengths[table], static_cast<uint32_t>(count)});
      lengths[table] += count;
    }
  }

  // The variables come first, in their own order or shuffled; then the locations that none of them uses.
  std::vector<uint32_t> DrawSlots(const RecordUse& use, uint32_t room, bool shuffled) {
    if (use.locations.size() > room) return {};
    std::vector<std::vector<uint32_t>> runs;
    std::vector<uint32_t> unused;
    for (uint32_t location = 0; location < use.locations.size(); ++location) {
      const bool continued = location > 0 && use.locations[location - 1].continues;
      const bool used = continued || use.locations[location].components != 0 || use.locations[location].continues;
      if (used && !continued) runs.emplace_back();
      (used ? runs.back() : unused).push_back(location);
    }
    for (size_t i = 1; shuffled && i < runs.size(); ++i) std::swap(runs[i], runs[random_.Below(i + 1)]);
    runs.push_back(unused);
    std::vector<uint32_t> slots(use.locations.size());
    uint32_t next = 0;
    for (const std::vector<uint32_t>& run : runs) {
      for (const uint32_t location : run) slots[location] = next++;
    }
    return std::ranges::is_sorted(slots) ? std::vector<uint32_t>() : slots;
  }

  void DrawSlotMap() {
    SlotMap& map = state_.slot_map;
    map.inputs = DrawSlots(inputs_, Room(&Case::inputs), interface_.stage != Stage::kVertex);
    map.vertex_inputs = DrawSlots(RecordUse(interface_, interface_.vertex_inputs), Room(&Case::vertex_inputs), true);
    map.patch_outputs = DrawSlots(RecordUse(interface_, interface_.patch_outputs), Room(&Case::patch_outputs), true);
    if (interface_.stage == Stage::kFragment) return;
    const uint32_t room =
        std::min(Room(&Case::outputs), interface_.stage == Stage::kGeometry ? Room(&Case::emitted) : kMaxLocations);
    map.outputs = DrawSlots(outputs_, room, true);
  }

  const Interface& interface_;
  std::span<const Case> cases_;
  Random random_;
  RecordUse inputs_;
  RecordUse outputs_;
  std::map<BindingId, std::vector<ResourceNeed>> bindings_;
  std::array<uint32_t, 2> counter_ends_ = {};
  DeviceState state_;
};

}  // namespace

DeviceState DrawState(const Interface& interface, std::span<const Case> cases, std::span<const StateKind> kinds,
                      uint64_t seed) {
  // No state has been made up for the newer stages, or for what has no descriptor set.
  const auto is_plain = [](const ResourceNeed& need) { return need.set != kDeviceSet && !need.scene; };
  const bool is_newer = (kMeshStages | kRayStages).contains(interface.stage) || interface.asks_residency ||
                        (interface.stage == Stage::kFragment && !interface.vertex_inputs.empty());
  const bool suits = !is_newer && std::ranges::all_of(interface.resources, is_plain) && !cases.empty() &&
                     std::ranges::all_of(cases, [&](const Case& c) { return c.stage == interface.stage; });
  return suits ? StateDrawer(interface, cases, seed).Draw(kinds) : DeviceState();
}

}  // namespace shrike::oracle
