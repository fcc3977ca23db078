// Each struct's members are listed once, in a Members function that both the writer and the reader walk.
#include "runtime/store/case_json.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "runtime/base/limits.h"
#include "runtime/device/device_state.h"
#include "runtime/image/format.h"
#include "runtime/store/check_case.h"
#include "runtime/store/json_limits.h"

namespace shrike {
namespace {

using Json = nlohmann::ordered_json;

template <typename Value, typename Plain>
concept Is = std::is_same_v<std::remove_const_t<Value>, Plain>;

void Members(Is<RecordTable> auto& table, auto& visit) {
  visit("memory", table.memory);
  visit("stride", table.stride);
}

void Members(Is<MeshSize> auto& size, auto& visit) {
  visit("vertices", size.vertices);
  visit("primitives", size.primitives);
}

void Members(Is<ImageState> auto& image, auto& visit) {
  visit("format", image.format);
  visit("dim", image.dim);
  visit("extent", image.extent);
  visit("layers", image.layers);
  visit("levels", image.levels);
  visit("samples", image.samples);
  visit("unbound", image.unbound);
}

void Members(Is<SamplerState> auto& sampler, auto& visit) {
  visit("mag_filter", sampler.mag_filter);
  visit("min_filter", sampler.min_filter);
  visit("mip_filter", sampler.mip_filter);
  visit("address", sampler.address);
  visit("border", sampler.border);
  visit("compare", sampler.compare);
  visit("lod_bias", sampler.lod_bias);
  visit("min_lod", sampler.min_lod);
  visit("max_lod", sampler.max_lod);
  visit("unnormalized", sampler.unnormalized);
}

void Members(Is<Descriptor> auto& descriptor, auto& visit) {
  visit("set", descriptor.set);
  visit("binding", descriptor.binding);
  visit("element", descriptor.element);
  visit("memory", descriptor.memory);
  visit("offset", descriptor.offset);
  visit("size", descriptor.size);
  visit("image", descriptor.image);
  visit("sampler", descriptor.sampler);
}

void Members(Is<TwoSidedColor> auto& color, auto& visit) {
  visit("front", color.front);
  visit("back", color.back);
}

void Members(Is<BlendEquation> auto& equation, auto& visit) {
  visit("op", equation.op);
  visit("src", equation.src);
  visit("dst", equation.dst);
}

void Members(Is<Attachment> auto& attachment, auto& visit) {
  visit("location", attachment.location);
  visit("format", attachment.format);
  visit("color", attachment.color);
  visit("alpha", attachment.alpha);
  visit("logic", attachment.logic);
  visit("masked", attachment.masked);
}

void Members(Is<VertexFormat> auto& attribute, auto& visit) {
  visit("location", attribute.location);
  visit("format", attribute.format);
  visit("fixed", attribute.fixed);
}

void Members(Is<TextureState> auto& texture, auto& visit) {
  visit("set", texture.where.set);
  visit("binding", texture.where.binding);
  visit("rectangle", texture.rectangle);
  visit("clamp", texture.clamp);
  visit("swizzle", texture.swizzle);
}

void Members(Is<MultisampledImage> auto& image, auto& visit) {
  visit("set", image.where.set);
  visit("binding", image.where.binding);
  visit("tile_width", image.tile_width);
  visit("tile_height", image.tile_height);
}

void Members(Is<Counters> auto& counters, auto& visit) {
  visit("set", counters.where.set);
  visit("binding", counters.where.binding);
  visit("buffer", counters.buffer);
  visit("offset", counters.offset);
  visit("bytes", counters.bytes);
}

void Members(Is<DynamicBuffer> auto& buffer, auto& visit) {
  visit("set", buffer.where.set);
  visit("binding", buffer.where.binding);
  visit("count", buffer.count);
}

void Members(Is<LayoutEntry> auto& entry, auto& visit) {
  visit("set", entry.where.set);
  visit("binding", entry.where.binding);
  visit("table", entry.table);
  visit("first", entry.first);
  visit("count", entry.count);
}

void Members(Is<SlotMap> auto& map, auto& visit) {
  visit("inputs", map.inputs);
  visit("vertex_inputs", map.vertex_inputs);
  visit("outputs", map.outputs);
  visit("patch_outputs", map.patch_outputs);
}

void Members(Is<DeviceState> auto& state, auto& visit) {
  visit("driver_set", state.driver_set);
  visit("clip_planes", state.clip_planes);
  visit("two_sided_colors", state.two_sided_colors);
  visit("attachments", state.attachments);
  visit("vertex_formats", state.vertex_formats);
  visit("textures", state.textures);
  visit("multisampled_images", state.multisampled_images);
  visit("counters", state.counters);
  visit("dynamic_buffers", state.dynamic_buffers);
  visit("layout", state.layout);
  visit("push_constants", state.push_constants);
  visit("slot_map", state.slot_map);
}

void Members(Is<Case> auto& launch, auto& visit) {
  visit("stage", launch.stage);
  visit("subgroup_size", launch.subgroup_size);
  visit("workgroups", launch.workgroups);
  visit("invocations", launch.invocations);
  visit("invocations_per_primitive", launch.invocations_per_primitive);
  visit("vertices_per_primitive", launch.vertices_per_primitive);
  visit("max_emitted_vertices", launch.max_emitted_vertices);
  visit("mesh_size", launch.mesh_size);
  visit("inputs", launch.inputs);
  visit("vertex_inputs", launch.vertex_inputs);
  visit("outputs", launch.outputs);
  visit("patch_outputs", launch.patch_outputs);
  visit("emitted", launch.emitted);
  visit("mesh_vertices", launch.mesh_vertices);
  visit("mesh_primitives", launch.mesh_primitives);
  visit("payloads", launch.payloads);
  visit("calls", launch.calls);
  visit("print_log", launch.print_log);
  visit("push_constants", launch.push_constants);
  visit("descriptors", launch.descriptors);
  visit("state", launch.state);
  visit("robust", launch.robust);
  visit("contents", launch.contents);
}

// In the order of each enumeration.
using Names = std::vector<std::string_view>;
Names NamesOf(ImageDim /*tag*/) { return {"1d", "2d", "3d", "cube", "buffer"}; }
Names NamesOf(Filter /*tag*/) { return {"nearest", "linear"}; }
Names NamesOf(BorderColor /*tag*/) { return {"transparent_black", "opaque_black", "opaque_white"}; }
Names NamesOf(AddressMode /*tag*/) {
  return {"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirror_clamp_to_edge"};
}
Names NamesOf(CompareOp /*tag*/) {
  return {"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"};
}
Names NamesOf(BlendFactor /*tag*/) {
  return {"zero",
          "one",
          "src_color",
          "one_minus_src_color",
          "dst_color",
          "one_minus_dst_color",
          "src_alpha",
          "one_minus_src_alpha",
          "dst_alpha",
          "one_minus_dst_alpha",
          "constant_color",
          "one_minus_constant_color",
          "constant_alpha",
          "one_minus_constant_alpha",
          "src_alpha_saturate",
          "src1_color",
          "one_minus_src1_color",
          "src1_alpha",
          "one_minus_src1_alpha"};
}
Names NamesOf(BlendOp /*tag*/) { return {"add", "subtract", "reverse_subtract", "min", "max"}; }
Names NamesOf(LogicOp /*tag*/) {
  return {"clear", "and",        "and_reverse", "copy",       "and_inverted",  "no_op",       "xor",  "or",
          "nor",   "equivalent", "invert",      "or_reverse", "copy_inverted", "or_inverted", "nand", "set"};
}
Names NamesOf(ComponentSwizzle /*tag*/) { return {"identity", "zero", "one", "r", "g", "b", "a"}; }
Names NamesOf(Stage /*tag*/) {
  Names names;
  for (const StageTraits& stage : AllStages()) names.push_back(stage.name);
  return names;
}
Names NamesOf(Format /*tag*/) {
  Names names = {"UNDEFINED"};
  for (const image::FormatInfo& format : image::AllFormats()) names.push_back(format.name);
  return names;
}

template <typename T>
constexpr bool kIsOptional = false;
template <typename T>
constexpr bool kIsOptional<std::optional<T>> = true;

// Device state is mostly unused, so its members are left out when they are zero or empty, as are an empty state, the
// size of a mesh that there is not, and the flags of a case or an image that are not set.
template <typename Owner, typename Member>
constexpr bool kIsSparse =
    std::is_same_v<Member, SharedState> || std::is_same_v<Member, MeshSize> ||
    ((Is<Owner, Case> || Is<Owner, ImageState>) && std::is_same_v<Member, bool>) || Is<Owner, DeviceState> ||
    Is<Owner, SlotMap> || Is<Owner, Attachment> || Is<Owner, VertexFormat> || Is<Owner, TextureState>;

template <typename T>
Json Write(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return NamesOf(value).at(std::to_underlying(value));
  } else if constexpr (std::is_same_v<T, SharedState>) {
    return Write(*value);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    // Fuzzers store every input, and fmt is slow to format single bytes.
    std::string digits(2 * value.size(), '0');
    for (size_t i = 0; i < digits.size(); ++i)
      digits[i] = "0123456789abcdef"[value[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
    return digits;
  } else if constexpr (std::ranges::range<T>) {
    Json list = Json::array();
    for (const auto& element : value) list.push_back(Write(element));
    return list;
  } else {
    Json object = Json::object();
    if constexpr (std::is_same_v<T, Case>) object["version"] = kCaseVersion;
    const auto visit = [&]<typename Member>(const char* name, const Member& member) {
      if constexpr (!kIsOptional<Member>) {
        if constexpr (kIsSparse<T, Member>) {
          if (member == Member()) return;
        }
        object[name] = Write(member);
      } else if (member) {
        object[name] = Write(*member);
      }
    };
    Members(value, visit);
    return object;
  }
}

// Read with sorted objects, in which a file with very many members is quick to parse.
using Parsed = nlohmann::json;

void Expect(bool holds, const std::string& path, std::string_view what) {
  if (!holds) Reject("{}: expected {}", path, what);
}

void Read(const Parsed& json, const std::string& path, uint32_t& value) {
  Expect(json.is_number_unsigned() && json.get<uint64_t>() <= UINT32_MAX, path, "an unsigned 32-bit integer");
  value = json.get<uint32_t>();
}

void Read(const Parsed& json, const std::string& path, float& value) {
  Expect(json.is_number(), path, "a number");
  value = json.get<float>();
}

void Read(const Parsed& json, const std::string& path, bool& value) {
  Expect(json.is_boolean(), path, "true or false");
  value = json.get<bool>();
}

std::string_view ReadText(const Parsed& json, const std::string& path) {
  Expect(json.is_string(), path, "a string");
  return json.get_ref<const std::string&>();
}

void Read(const Parsed& json, const std::string& path, Bytes& bytes) {
  const std::string_view text = ReadText(json, path);
  Expect(text.size() % 2 == 0, path, "two hexadecimal digits for each byte");
  bytes.resize(text.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char* digits = &text[2 * i];
    Expect(std::from_chars(digits, digits + 2, bytes[i], 16).ptr == digits + 2, path, "hexadecimal digits");
  }
}

template <typename T>
void Read(const Parsed& json, const std::string& path, T& value) {
  if constexpr (std::is_same_v<T, SharedState>) {
    DeviceState state;
    Read(json, path, state);
    value = SharedState(std::move(state));
  } else if constexpr (std::is_enum_v<T>) {
    const Names names = NamesOf(value);
    const std::string_view name = ReadText(json, path);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) Reject("{}: unknown name {:?}", path, name.substr(0, 64));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::ranges::range<T>) {
    Expect(json.is_array(), path, "a list");
    CheckLimit("the length of " + path, json.size(), std::max(kMaxStoredDescriptors, kMaxStoredMemories));
    if constexpr (requires { value.resize(0); }) value.resize(json.size());
    if (json.size() != value.size()) Reject("{}: expected {} elements", path, value.size());
    for (size_t i = 0; i < value.size(); ++i) Read(json[i], fmt::format("{}[{}]", path, i), value[i]);
  } else {
    Expect(json.is_object(), path, "an object");
    Names known;
    if constexpr (std::is_same_v<T, Case>) known.emplace_back("version");
    const auto visit = [&]<typename Member>(const char* name, Member& member) {
      known.emplace_back(name);
      const auto found = json.find(name);
      if constexpr (kIsOptional<Member>) {
        if (found != json.end()) Read(*found, path + "." + name, member.emplace());
      } else if (found != json.end()) {
        Read(*found, path + "." + name, member);
      } else if (!kIsSparse<T, Member>) {
        Reject("{}: \"{}\" is missing", path, name);
      }
    };
    Members(value, visit);
    for (const auto& [name, member] : json.get_ref<const Parsed::object_t&>()) {
      if (std::ranges::count(known, name) == 0) Reject("{}: unknown member {:?}", path, name.substr(0, 64));
    }
  }
}

Parsed Parse(std::string_view text) {
  CheckJsonLimits(text);
  try {
    return Parsed::parse(text);
  } catch (const Parsed::exception& error) {
    Reject("case: {:.200}", error.what());
  }
}

}  // namespace

std::string WriteCase(const Case& launch) { return Write(launch).dump(); }

Result<SharedState> ReadState(std::string_view text) {
  return Guard([&] {
    SharedState state;
    Read(Parse(text), "state", state);
    return state;
  });
}

Result<Case> ReadCase(std::string_view text) {
  return Guard([&] {
    const Parsed json = Parse(text);
    Expect(json.contains("version"), "case", "an object with a version");
    uint32_t version = 0;
    Read(json["version"], "case.version", version);
    if (version != kCaseVersion) Unsupported("case.version: {}, and this release reads {}", version, kCaseVersion);
    Case launch;
    Read(json, "case", launch);
    Unwrap(CheckCase(launch), "case");
    return launch;
  });
}

}  // namespace shrike
