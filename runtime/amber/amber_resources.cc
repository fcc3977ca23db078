// AmberScript's STRUCT, BUFFER, IMAGE and SAMPLER.
#include <algorithm>

#include "runtime/amber/amber_script.h"
#include "runtime/image/layout.h"

namespace shrike::amber {
namespace {

constexpr std::array kLayouts = {Layout::kStd430, Layout::kStd140};

constexpr Choice<ImageDim> kDimensions[] = {
    {"DIM_1D", ImageDim::k1D}, {"DIM_2D", ImageDim::k2D}, {"DIM_3D", ImageDim::k3D}};
constexpr Choice<Filter> kFilters[] = {{"nearest", Filter::kNearest}, {"linear", Filter::kLinear}};
constexpr Choice<AddressMode> kAddressModes[] = {
    {"repeat", AddressMode::kRepeat},
    {"mirrored_repeat", AddressMode::kMirroredRepeat},
    {"clamp_to_edge", AddressMode::kClampToEdge},
    {"clamp_to_border", AddressMode::kClampToBorder},
    {"mirror_clamp_to_edge", AddressMode::kMirrorClampToEdge},
    {"mirrored_clamp_to_edge", AddressMode::kMirrorClampToEdge},
};
constexpr Choice<BorderColor> kBorderColors[] = {
    {"float_transparent_black", BorderColor::kTransparentBlack},
    {"int_transparent_black", BorderColor::kTransparentBlack},
    {"float_opaque_black", BorderColor::kOpaqueBlack},
    {"int_opaque_black", BorderColor::kOpaqueBlack},
    {"float_opaque_white", BorderColor::kOpaqueWhite},
    {"int_opaque_white", BorderColor::kOpaqueWhite},
};
constexpr Choice<CompareOp> kCompareOps[] = {
    {"never", CompareOp::kNever},
    {"less", CompareOp::kLess},
    {"equal", CompareOp::kEqual},
    {"less_or_equal", CompareOp::kLessOrEqual},
    {"greater", CompareOp::kGreater},
    {"not_equal", CompareOp::kNotEqual},
    {"greater_or_equal", CompareOp::kGreaterOrEqual},
    {"always", CompareOp::kAlways},
};

std::shared_ptr<const DataType> FindType(const Parser& parser, std::string_view name, Layout layout) {
  if (const auto* structure = parser.structures.Find(name)) return (*structure)[std::to_underlying(layout)];
  std::optional<DataType> type = FindAmberScriptType(name, layout);
  if (!type) Reject("expected a data type, found {}", Quote(name));
  return std::make_shared<const DataType>(*std::move(type));
}

// "FORMAT format" or "DATA_TYPE type [layout]", after the name.
BufferId DeclareBuffer(Parser& parser) {
  Tokens& tokens = parser.tokens;
  const std::string_view name = tokens.Word("the buffer's name");
  std::string_view type;
  Layout layout = Layout::kStd430;
  if (tokens.Accept("FORMAT")) {
    type = ParseFormat(tokens).name;
  } else {
    if (!tokens.Accept("DATA_TYPE")) tokens.Unexpected("DATA_TYPE or FORMAT");
    type = tokens.Word("a data type");
    if (!tokens.Accept("STD430") && tokens.Accept("STD140")) layout = Layout::kStd140;
  }
  const BufferId id = parser.script.AddBuffer(name, FindType(parser, type, layout));
  parser.buffers.Declare(name, id);
  return id;
}

// Takes the options that shape an image, and returns whether there was a WIDTH.
bool ParseImageOptions(Tokens& tokens, ImageState& image) {
  for (bool has_width = false;;) {
    if (tokens.Accept("MIP_LEVELS")) {
      image.levels = tokens.Unsigned("MIP_LEVELS");
    } else if (tokens.Accept("SAMPLES")) {
      if (tokens.Unsigned("SAMPLES") != 1) Unsupported("multisampling");
    } else if (tokens.Accept("WIDTH")) {
      image.extent[0] = tokens.Unsigned("WIDTH");
      has_width = true;
    } else if (tokens.Accept("HEIGHT")) {
      image.extent[1] = tokens.Unsigned("HEIGHT");
    } else if (tokens.Accept("DEPTH")) {
      image.extent[2] = tokens.Unsigned("DEPTH");
    } else if (tokens.Peek().starts_with("DIM_")) {
      image.dim = tokens.Choose("DIM_1D, DIM_2D or DIM_3D", kDimensions);
    } else {
      return has_width;
    }
  }
}

Bytes ParseData(Tokens& tokens, const DataType& type) {
  Bytes bytes;
  size_t count = 0;
  while (tokens.InBlock("DATA")) AppendValue(bytes, type, count++, tokens.AnyNumber("a value or END"));
  if (count % type.components.size() != 0) {
    Reject("the DATA has {} values, which is no multiple of the type's {}", count, type.components.size());
  }
  return bytes;
}

// Repeats the first `period` bytes to the end.
void RepeatStart(Bytes& bytes, size_t period) {
  for (size_t done = period; done < bytes.size(); done *= 2)
    std::copy_n(bytes.begin(), std::min(done, bytes.size() - done), bytes.begin() + done);
}

void ParseFill(Tokens& tokens, Buffer& buffer) {
  const Number value = tokens.AnyNumber("the value to fill with");
  Bytes element;
  for (size_t i = 0; i < buffer.type->components.size(); ++i) AppendValue(element, *buffer.type, i, value);
  std::copy_n(element.begin(), std::min(element.size(), buffer.bytes.size()), buffer.bytes.begin());
  RepeatStart(buffer.bytes, element.size());
}

// Only the first elements are written now, which shows whether the numbers suit the type.
void ParseSeries(Parser& parser, BufferId id) {
  Buffer& buffer = parser.script.buffers[id];
  Series series = {.buffer = id, .bytes = 2 * size_t{buffer.type->stride}};
  series.first = parser.tokens.AnyNumber("the series' first value");
  parser.tokens.Expect("INC_BY");
  series.step = parser.tokens.AnyNumber("the series' step");
  WriteSeries(series, buffer);
  series.bytes = buffer.bytes.size();
  parser.series.push_back(series);
}

// For a buffer that has its size. The DATA of an image may stop after the first level.
void ParseInitializer(Parser& parser, BufferId id) {
  Tokens& tokens = parser.tokens;
  Buffer& buffer = parser.script.buffers[id];
  if (tokens.Accept("DATA")) {
    const Bytes bytes = ParseData(tokens, *buffer.type);
    if (bytes.size() > buffer.bytes.size() || (bytes.size() < buffer.bytes.size() && buffer.image.levels == 1)) {
      Reject("the DATA has {} elements instead of {}", bytes.size() / buffer.type->stride,
             buffer.bytes.size() / buffer.type->stride);
    }
    std::ranges::copy(bytes, buffer.bytes.begin());
  } else if (tokens.Accept("FILL")) {
    ParseFill(tokens, buffer);
  } else if (tokens.Accept("SERIES_FROM")) {
    ParseSeries(parser, id);
  } else if (tokens.Accept("FILE")) {
    Unsupported("data from a FILE");
  } else {
    tokens.Unexpected("DATA, FILL or SERIES_FROM");
  }
}

void ParseSamplerOption(Tokens& tokens, SamplerState& sampler) {
  constexpr std::array<std::string_view, 3> kAxes = {"ADDRESS_MODE_U", "ADDRESS_MODE_V", "ADDRESS_MODE_W"};
  const std::string_view option = tokens.Word("an option");
  if (const auto* axis = std::ranges::find(kAxes, option); axis != kAxes.end()) {
    sampler.address[axis - kAxes.begin()] = tokens.Choose("an address mode", kAddressModes);
  } else if (option == "MAG_FILTER" || option == "MIN_FILTER") {
    (option == "MAG_FILTER" ? sampler.mag_filter : sampler.min_filter) = tokens.Choose("nearest or linear", kFilters);
  } else if (option == "MIN_LOD" || option == "MAX_LOD") {
    (option == "MIN_LOD" ? sampler.min_lod : sampler.max_lod) = static_cast<float>(tokens.Real(option));
  } else if (option == "BORDER_COLOR") {
    sampler.border = tokens.Choose("a border colour", kBorderColors);
  } else if (option == "NORMALIZED_COORDS" || option == "UNNORMALIZED_COORDS") {
    sampler.unnormalized = option == "UNNORMALIZED_COORDS";
  } else if (option == "COMPARE") {
    // Vulkan defines a result only where this agrees with the instruction, so the instruction decides.
    tokens.Choose("on or off", kSwitch);
  } else if (option == "COMPARE_OP") {
    sampler.compare = tokens.Choose("a compare operation", kCompareOps);
  } else {
    Reject("expected an option of SAMPLER, found {}", Quote(option));
  }
}

}  // namespace

const image::FormatInfo& ParseFormat(Tokens& tokens) {
  const std::string_view name = tokens.Word("a format");
  const image::FormatInfo* format = image::FindFormat(name);
  if (format == nullptr && name.contains("S8_UINT")) Unsupported("stencil: the format {}", Quote(name));
  if (format == nullptr) Reject("expected a format, found {}", Quote(name));
  return *format;
}

void WriteSeries(const Series& series, Buffer& buffer) {
  const size_t end = std::min(series.bytes, buffer.bytes.size());
  Number value = series.first;
  const Number& step = series.step;
  for (size_t start = 0; start + buffer.type->stride <= end; start += buffer.type->stride) {
    for (const Component& component : buffer.type->components) {
      StoreBits(buffer.bytes, start + component.offset, component.type.bytes, EncodeNumber(value, component.type));
      value.real += step.real;
      value.integer = value.integer && step.integer ? std::optional(*value.integer + *step.integer) : std::nullopt;
    }
  }
}

void ResizeImage(Script& script, BufferId id) {
  const Buffer& buffer = script.buffers[id];
  const image::FormatInfo* format = buffer.type->format;
  if (format == nullptr || format->bytes != buffer.type->stride) Unsupported("an image of a padded or composite type");
  Unwrap(image::CheckImage(buffer.image));
  script.ResizeBuffer(id, image::ImageBytes(buffer.image));
}

void ParseStructure(Parser& parser) {
  Tokens& tokens = parser.tokens;
  const std::string_view name = tokens.Word("the structure's name");
  const auto option = [&](std::string_view word) {
    return tokens.Accept(word) ? std::optional(tokens.Unsigned(word, kMaxBufferBytes)) : std::nullopt;
  };
  const std::optional<uint32_t> stride = option("STRIDE");
  std::array<DataType, 2> types;
  for (tokens.EndLine(); tokens.InBlock("STRUCT"); tokens.EndLine()) {
    const std::string_view type = tokens.Word("a data type");
    tokens.Word("the member's name");
    const std::optional<uint32_t> offset = option("OFFSET");
    if (tokens.Peek() == "ARRAY_STRIDE" || tokens.Peek() == "MATRIX_STRIDE") Unsupported("{}", tokens.Peek());
    for (size_t i = 0; i < types.size(); ++i)
      AddMember(types[i], *FindType(parser, type, kLayouts[i]), offset, kLayouts[i]);
  }
  if (types[0].components.empty()) Reject("the structure has no members");
  if (stride && *stride < types[0].size) Reject("the STRIDE is less than the structure's {} bytes", types[0].size);
  for (DataType& type : types) type.size = type.stride = stride ? std::max(*stride, type.size) : type.stride;
  parser.structures.Declare(name, {std::make_shared<DataType>(types[0]), std::make_shared<DataType>(types[1])});
}

void ParseBuffer(Parser& parser) {
  Tokens& tokens = parser.tokens;
  const BufferId id = DeclareBuffer(parser);
  Buffer& buffer = parser.script.buffers[id];
  if (ParseImageOptions(tokens, buffer.image)) {
    ResizeImage(parser.script, id);
    ParseInitializer(parser, id);
  } else if (tokens.Accept("SIZE")) {
    parser.script.ResizeBuffer(id, uint64_t{tokens.Unsigned("the SIZE")} * buffer.type->stride);
    ParseInitializer(parser, id);
  } else if (tokens.Accept("DATA")) {
    const Bytes bytes = ParseData(tokens, *buffer.type);
    parser.script.ResizeBuffer(id, bytes.size());
    buffer.bytes = bytes;
  } else if (tokens.Accept("FILE")) {
    Unsupported("data from a FILE");
  } else if (!tokens.Peek().empty() || buffer.type->format == nullptr) {
    // A buffer with only a format is left empty, for a pipeline or a COPY to size.
    tokens.Unexpected("DATA, SIZE or WIDTH");
  }
}

void ParseImage(Parser& parser) {
  const BufferId id = DeclareBuffer(parser);
  if (!ParseImageOptions(parser.tokens, parser.script.buffers[id].image)) parser.tokens.Unexpected("WIDTH");
  ResizeImage(parser.script, id);
  if (!parser.tokens.Peek().empty()) ParseInitializer(parser, id);
}

void ParseSampler(Parser& parser) {
  const std::string_view name = parser.tokens.Word("the sampler's name");
  SamplerState sampler = {.compare = CompareOp::kNever, .max_lod = 1};
  while (!parser.tokens.Peek().empty()) ParseSamplerOption(parser.tokens, sampler);
  if (sampler.unnormalized) sampler.min_lod = sampler.max_lod = 0;
  if (sampler.min_lod > sampler.max_lod) Reject("MIN_LOD is greater than MAX_LOD");
  parser.samplers.Declare(name, sampler);
}

}  // namespace shrike::amber
