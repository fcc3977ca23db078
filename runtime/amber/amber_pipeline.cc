// AmberScript's PIPELINE and DERIVE_PIPELINE. A later setting of a stage, binding or location replaces the earlier.
#include <algorithm>
#include <cmath>

#include "runtime/amber/amber_script.h"
#include "runtime/amber/syntax.h"
#include "runtime/base/limits.h"
#include "runtime/image/layout.h"

namespace shrike::amber {
namespace {

using Kind = Resource::Kind;

struct DescriptorType {
  Kind kind = Kind::kBuffer;
  bool dynamic = false;
  bool with_sampler = false;
};

constexpr Choice<DescriptorType> kDescriptorTypes[] = {
    {"uniform", {}},
    {"storage", {}},
    {"uniform_dynamic", {.dynamic = true}},
    {"storage_dynamic", {.dynamic = true}},
    {"uniform_texel_buffer", {.kind = Kind::kTexelBuffer}},
    {"storage_texel_buffer", {.kind = Kind::kTexelBuffer}},
    {"storage_image", {.kind = Kind::kImage}},
    {"sampled_image", {.kind = Kind::kImage}},
    {"combined_image_sampler", {.kind = Kind::kImage, .with_sampler = true}},
};

// Commands outside the subset, and what they are for.
constexpr Choice<std::string_view> kUnsupportedInPipelines[] = {
    {"BLEND", "blending"},      {"COMPILE_OPTIONS", "OpenCL"},
    {"DEPTH", "depth testing"}, {"PATCH_CONTROL_POINTS", "tessellation in a draw"},
    {"SET", "OpenCL"},          {"STENCIL", "stencil testing"},
};

void RequireGraphics(const Pipeline& pipeline, std::string_view what) {
  if (!pipeline.graphics) Reject("{} needs a graphics pipeline", what);
}

void ParseAttach(Parser& parser, Pipeline& pipeline) {
  Tokens& tokens = parser.tokens;
  ShaderUse use = {.shader = parser.shaders.Parse(tokens)};
  const std::optional<Stage> stage =
      tokens.Accept("TYPE") ? ParseShaderType(tokens) : parser.script.shaders[use.shader].stage;
  if (!stage) Reject("a multi shader needs the TYPE of one stage");
  use.stage = *stage;
  if (pipeline.graphics == (stage == Stage::kCompute)) {
    Reject("a {} shader does not belong in this pipeline", StageName(*stage));
  }
  if (pipeline.graphics && stage != Stage::kVertex && stage != Stage::kFragment) {
    Unsupported("a {} shader in a draw", StageName(*stage));
  }
  if (tokens.Accept("ENTRY_POINT")) use.entry_point = tokens.Word("the entry point's name");
  CheckEntryPoint(parser.script, use);
  while (tokens.Accept("SPECIALIZE")) {
    const uint32_t id = tokens.Unsigned("the constant's id");
    tokens.Expect("AS");
    const std::optional<DataType> type = FindAmberScriptType(tokens.Peek(), Layout::kStd430);
    if (!type || type->components.size() != 1) tokens.Unexpected("a scalar type");
    tokens.Word("a scalar type");
    use.specialization[id] = EncodeNumber(tokens.AnyNumber("the constant's value"), type->components[0].type);
    CheckLimit("the number of specialization constants", use.specialization.size(), kMaxSpecializations);
  }
  pipeline.shaders[*stage] = std::move(use);
}

uint32_t ParseBaseLevel(Tokens& tokens) {
  return tokens.Accept("BASE_MIP_LEVEL") ? tokens.Unsigned("BASE_MIP_LEVEL", image::kMaxLevels - 1) : 0;
}

// Each option has a value for each element.
void ParseBufferRanges(Tokens& tokens, bool dynamic, std::span<Resource> elements) {
  if (dynamic) {
    tokens.Expect("OFFSET");
    for (Resource& element : elements) element.offset = tokens.Unsigned("a dynamic offset");
  }
  if (tokens.Accept("DESCRIPTOR_OFFSET")) {
    for (Resource& element : elements) element.offset += tokens.Unsigned("a descriptor offset");
  }
  if (tokens.Accept("DESCRIPTOR_RANGE")) {
    for (Resource& element : elements) {
      if (!tokens.Accept("-1")) element.range = tokens.Unsigned("a descriptor range");
    }
  }
}

// Takes "DESCRIPTOR_SET set BINDING binding", puts `elements` there, and returns them.
std::span<Resource> Bind(Tokens& tokens, Pipeline& pipeline, std::vector<Resource> elements) {
  if (tokens.Accept("KERNEL")) Unsupported("OpenCL: a KERNEL argument");
  tokens.Expect("DESCRIPTOR_SET");
  const uint32_t set = tokens.Unsigned("the descriptor set");
  tokens.Expect("BINDING");
  const std::span<Resource> bound = pipeline.bindings[{set, tokens.Unsigned("the binding")}] = std::move(elements);
  size_t total = 0;
  for (const auto& [place, binding] : pipeline.bindings) total += binding.size();
  CheckLimit("the number of descriptors", total, kMaxObjects);
  return bound;
}

void ParseBindSamplers(Parser& parser, Pipeline& pipeline, bool array) {
  std::vector<Resource> elements;
  do {
    elements.push_back({.kind = Kind::kSampler, .sampler = parser.samplers.Parse(parser.tokens)});
    CheckLimit("the number of descriptors", elements.size(), kMaxObjects);
  } while (array && parser.tokens.Peek() != "DESCRIPTOR_SET");
  Bind(parser.tokens, pipeline, std::move(elements));
}

// Takes a use of a buffer that is not a descriptor, if one is next.
bool AcceptFixedBinding(Tokens& tokens, Pipeline& pipeline, BufferId buffer) {
  if (tokens.Accept("depth_stencil")) Unsupported("a depth or stencil attachment");
  if (tokens.Accept("resolve")) Unsupported("multisampling: a resolve attachment");
  if (tokens.Accept("push_constant")) {
    pipeline.push_constants = buffer;
    return true;
  }
  if (!tokens.Accept("color")) return false;
  RequireGraphics(pipeline, "a colour attachment");
  tokens.Expect("LOCATION");
  const uint32_t location = tokens.Unsigned("the location");
  CheckLimit("a colour attachment's location", location, kMaxColorAttachments - 1);
  pipeline.attachments[location] = {buffer, ParseBaseLevel(tokens)};
  return true;
}

void ParseBindBuffers(Parser& parser, Pipeline& pipeline, bool array) {
  Tokens& tokens = parser.tokens;
  std::vector<Resource> elements;
  do {
    elements.push_back({.buffer = parser.buffers.Parse(tokens)});
    CheckLimit("the number of descriptors", elements.size(), kMaxObjects);
  } while (array && tokens.Peek() != "AS");
  if (tokens.Accept("KERNEL")) Unsupported("OpenCL: a KERNEL argument");
  tokens.Expect("AS");
  if (!array && AcceptFixedBinding(tokens, pipeline, elements[0].buffer)) return;

  const DescriptorType type = tokens.Choose("a use of a buffer, such as storage or uniform", kDescriptorTypes);
  std::optional<SamplerState> sampler;
  if (type.with_sampler) {
    tokens.Expect("SAMPLER");
    sampler = parser.samplers.Parse(tokens);
  }
  const std::span<Resource> bound = Bind(tokens, pipeline, std::move(elements));
  if (type.kind == Kind::kBuffer) ParseBufferRanges(tokens, type.dynamic, bound);
  const uint32_t base_level = type.kind == Kind::kImage ? ParseBaseLevel(tokens) : 0;
  for (Resource& element : bound) {
    const Buffer& buffer = parser.script.buffers[element.buffer];
    if (type.kind != Kind::kBuffer && buffer.type->format == nullptr) {
      Reject("the type of {} is not a texel format", Quote(buffer.name));
    }
    element.kind = type.kind;
    element.base_level = base_level;
    element.sampler = sampler;
  }
}

void ParseBind(Parser& parser, Pipeline& pipeline) {
  constexpr Choice<void (*)(Parser&, Pipeline&, bool)> kObjects[] = {{"BUFFER", ParseBindBuffers},
                                                                     {"BUFFER_ARRAY", ParseBindBuffers},
                                                                     {"SAMPLER", ParseBindSamplers},
                                                                     {"SAMPLER_ARRAY", ParseBindSamplers}};
  if (parser.tokens.Accept("ACCELERATION_STRUCTURE")) Unsupported("ray tracing: an ACCELERATION_STRUCTURE");
  const bool array = parser.tokens.Peek().ends_with("_ARRAY");
  parser.tokens.Choose("BUFFER, BUFFER_ARRAY, SAMPLER or SAMPLER_ARRAY", kObjects)(parser, pipeline, array);
}

void ParseVertexData(Parser& parser, Pipeline& pipeline) {
  constexpr Choice<bool> kRates[] = {{"vertex", false}, {"instance", true}};
  RequireGraphics(pipeline, "VERTEX_DATA");
  Tokens& tokens = parser.tokens;
  VertexData data = {.buffer = parser.buffers.Parse(tokens)};
  tokens.Expect("LOCATION");
  const uint32_t location = tokens.Unsigned("the location", kMaxLocations - 1);
  std::optional<uint32_t> stride;
  while (!tokens.Peek().empty()) {
    if (tokens.Accept("RATE")) {
      data.per_instance = tokens.Choose("vertex or instance", kRates);
    } else if (tokens.Accept("FORMAT")) {
      data.format = &ParseFormat(tokens);
    } else if (tokens.Accept("OFFSET")) {
      data.offset = tokens.Unsigned("the OFFSET");
    } else if (tokens.Accept("STRIDE")) {
      stride = tokens.Unsigned("the STRIDE");
    } else {
      tokens.Unexpected("RATE, FORMAT, OFFSET or STRIDE");
    }
  }
  const DataType& type = *parser.script.buffers[data.buffer].type;
  data.stride = stride.value_or(data.format != nullptr ? data.format->bytes : type.stride);
  if (data.format == nullptr) data.format = type.format;
  if (data.format == nullptr) Reject("vertex data of this type needs a FORMAT");
  pipeline.vertex_data[location] = data;
}

void ParseIndexData(Parser& parser, Pipeline& pipeline) {
  RequireGraphics(pipeline, "INDEX_DATA");
  pipeline.index_data = parser.buffers.Parse(parser.tokens);
  for (const Component& component : parser.script.buffers[*pipeline.index_data].type->components) {
    if (component.type.kind == TexelKind::kFloat) Reject("index data must be integers");
  }
}

void ParseFramebufferSize(Parser& parser, Pipeline& pipeline) {
  for (uint32_t* side : {&pipeline.width, &pipeline.height}) {
    *side = parser.tokens.Unsigned("the framebuffer's size");
    if (*side == 0) Reject("the framebuffer's size must be at least 1");
    CheckLimit("a side of the framebuffer", *side, kMaxFramebufferSide);
  }
}

void ParseViewport(Parser& parser, Pipeline& pipeline) {
  Tokens& tokens = parser.tokens;
  const auto coordinate = [&] {
    const double value = tokens.Real("a coordinate");
    if (std::abs(value) > raster::kMaxViewport) {
      Unsupported("a viewport coordinate is {}; the limit is {}", value, raster::kMaxViewport);
    }
    return value;
  };
  raster::Viewport viewport = {.x = coordinate(), .y = coordinate()};
  tokens.Expect("SIZE");
  viewport.width = coordinate();
  viewport.height = coordinate();
  if (viewport.width <= 0) Reject("the viewport's width must be positive");
  while (!tokens.Peek().empty()) {
    const bool minimum = tokens.Accept("MIN_DEPTH");
    if (!minimum) tokens.Expect("MAX_DEPTH");
    (minimum ? viewport.min_depth : viewport.max_depth) = coordinate();
  }
  pipeline.viewport = viewport;
}

void ParsePolygonMode(Parser& parser, Pipeline& /*pipeline*/) {
  if (parser.tokens.Accept("line") || parser.tokens.Accept("point")) Unsupported("a POLYGON_MODE other than fill");
  parser.tokens.Expect("fill");
}

// Optimisation keeps a shader's meaning, so the shader is run as it was written.
void ParseOptimizations(Parser& parser, Pipeline& /*pipeline*/) {
  parser.shaders.Parse(parser.tokens);
  while (parser.tokens.InBlock("SHADER_OPTIMIZATION")) parser.tokens.Word("an option");
}

// The device has one subgroup size, and fills every subgroup that the workgroup's size lets it.
void ParseSubgroup(Parser& parser, Pipeline& pipeline) {
  Tokens& tokens = parser.tokens;
  parser.shaders.Parse(tokens);
  while (tokens.InBlock("SUBGROUP")) {
    if (tokens.Accept("FULLY_POPULATED") || tokens.Accept("VARYING_SIZE")) {
      tokens.Choose("on or off", kSwitch);
      continue;
    }
    if (!tokens.Accept("REQUIRED_SIZE")) tokens.Unexpected("FULLY_POPULATED, VARYING_SIZE, REQUIRED_SIZE or END");
    if (tokens.Accept("MIN") || tokens.Accept("MAX")) continue;
    const uint32_t size = tokens.Unsigned("the subgroup size");
    if (size != parser.subgroup_size)
      Unsupported("subgroups of {}; the device's are of {}", size, parser.subgroup_size);
    pipeline.subgroup_size = size;
  }
}

constexpr Choice<void (*)(Parser&, Pipeline&)> kPipelineCommands[] = {
    {"ATTACH", ParseAttach},
    {"BIND", ParseBind},
    {"FRAMEBUFFER_SIZE", ParseFramebufferSize},
    {"INDEX_DATA", ParseIndexData},
    {"POLYGON_MODE", ParsePolygonMode},
    {"SHADER_OPTIMIZATION", ParseOptimizations},
    {"SUBGROUP", ParseSubgroup},
    {"VERTEX_DATA", ParseVertexData},
    {"VIEWPORT", ParseViewport},
};

// The buffer called "framebuffer" if there is one, else a new one that no command can name.
BufferId DefaultAttachment(Parser& parser) {
  if (const BufferId* declared = parser.buffers.Find("framebuffer")) return *declared;
  const auto type = std::make_shared<DataType>(*FindAmberScriptType("B8G8R8A8_UNORM", Layout::kStd430));
  return parser.script.AddBuffer("framebuffer", type);
}

// As in Amber, the pipeline decides the size of its attachments, even of an IMAGE that has one.
void SizeAttachments(Parser& parser, const Pipeline& pipeline) {
  for (const auto& [location, attachment] : pipeline.attachments) {
    Buffer& buffer = parser.script.buffers[attachment.buffer];
    const image::FormatInfo* format = buffer.type->format;
    if (format == nullptr || format->depth) Reject("the type of {} is not a colour format", Quote(buffer.name));
    if (attachment.level >= buffer.image.levels) Reject("{} has no level {}", Quote(buffer.name), attachment.level);
    if (parser.attached.insert(attachment.buffer).second) {
      buffer.image.dim = ImageDim::k2D;
      buffer.image.extent = {pipeline.width << attachment.level, pipeline.height << attachment.level, 1};
      ResizeImage(parser.script, attachment.buffer);
    }
    const std::array<uint32_t, 3> extent = image::LevelExtent(buffer.image, attachment.level);
    if (extent[0] != pipeline.width || extent[1] != pipeline.height) {
      Reject("another pipeline has made {} {} by {} pixels", Quote(buffer.name), extent[0], extent[1]);
    }
  }
}

void ParseBody(Parser& parser, std::string_view name, Pipeline pipeline) {
  Tokens& tokens = parser.tokens;
  parser.pipelines.Declare(name, parser.script.pipelines.size());
  for (tokens.EndLine(); tokens.InBlock("PIPELINE"); tokens.EndLine()) {
    for (const auto& [command, feature] : kUnsupportedInPipelines) {
      if (tokens.Accept(command)) Unsupported("{}: the command {}", feature, command);
    }
    tokens.Choose("a pipeline's command or END", kPipelineCommands)(parser, pipeline);
  }
  if (pipeline.shaders.size() != (pipeline.graphics ? 2 : 1)) {
    Reject("the pipeline needs {}", pipeline.graphics ? "a vertex and a fragment shader" : "a compute shader");
  }
  if (pipeline.graphics && pipeline.attachments.empty()) pipeline.attachments[0] = {DefaultAttachment(parser), 0};
  SizeAttachments(parser, pipeline);
  parser.script.pipelines.push_back(std::move(pipeline));
}

}  // namespace

void ParsePipeline(Parser& parser) {
  constexpr Choice<bool> kKinds[] = {{"compute", false}, {"graphics", true}};
  if (parser.tokens.Accept("raytracing")) Unsupported("ray tracing: a raytracing pipeline");
  const bool graphics = parser.tokens.Choose("compute or graphics", kKinds);
  ParseBody(parser, parser.tokens.Word("the pipeline's name"), {.graphics = graphics});
}

void ParseDerivedPipeline(Parser& parser) {
  const std::string_view name = parser.tokens.Word("the pipeline's name");
  parser.tokens.Expect("FROM");
  Pipeline pipeline = parser.script.pipelines[parser.pipelines.Parse(parser.tokens)];
  // The parent's default attachment is not inherited, since this pipeline may have another size.
  std::erase_if(pipeline.attachments, [&](const auto& entry) {
    const BufferId* named = parser.buffers.Find(parser.script.buffers[entry.second.buffer].name);
    return named == nullptr || *named != entry.second.buffer;
  });
  ParseBody(parser, name, std::move(pipeline));
}

}  // namespace shrike::amber
