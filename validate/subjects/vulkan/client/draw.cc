// The fixed-function state is that of runtime/raster, and where that defines what Vulkan does not, so does this: an
// input without an attribute reads zero, and a channel without an output keeps its value.
#include <algorithm>
#include <cmath>
#include <utility>

#include "oracle/spirv/table.h"
#include "runtime/raster/interface.h"
#include "validate/subjects/vulkan/client/work.h"

namespace shrike::validate::vulkan {
namespace {

constexpr std::pair<raster::Topology, VkPrimitiveTopology> kTopologies[] = {
    {raster::Topology::kList, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
    {raster::Topology::kStrip, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP},
    {raster::Topology::kFan, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN},
    {raster::Topology::kListWithAdjacency, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY},
    {raster::Topology::kStripWithAdjacency, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY},
};

// The format that gives a value of `kind` the same bits as `format` does, if there is one.
const image::FormatInfo* WithKind(const image::FormatInfo& format, TexelKind kind) {
  if (format.kind == kind) return &format;
  if (format.channels[0].bits < 32) return nullptr;
  const std::string_view numeric = kind == TexelKind::kFloat ? "SFLOAT" : kind == TexelKind::kInt ? "SINT" : "UINT";
  return image::FindFormat(fmt::format("{}_{}", format.name.substr(0, format.name.find('_')), numeric));
}

uint32_t LocationCount(const raster::RecordLayout& layout) { return (layout.stride - kBuiltInBytes) / 16; }

void CheckVaryings(const VkPhysicalDeviceLimits& limits, const raster::RecordLayout& outputs,
                   const raster::RecordLayout& inputs) {
  // Built-ins count too, four to a location: a position, a point size and the distances.
  const uint32_t distances = outputs.clip_distances + outputs.cull_distances;
  CheckLimit("maxCombinedClipAndCullDistances", distances, limits.maxCombinedClipAndCullDistances);
  CheckLimit("maxVertexOutputComponents", 4 * LocationCount(outputs) + 5 + distances, limits.maxVertexOutputComponents);
  CheckLimit("maxFragmentInputComponents", 4 * LocationCount(inputs), limits.maxFragmentInputComponents);
  for (const raster::Varying& input : inputs.varyings) {
    const auto output = std::ranges::find(outputs.varyings, input.offset, &raster::Varying::offset);
    if (output == outputs.varyings.end() || output->type != input.type) {
      Unsupported("a fragment input at location {} that no vertex output matches", input.location);
    }
  }
}

class DrawWork : public Work {
 public:
  DrawWork(Session& session, const Job& job)
      : session_(session),
        context_(session.context()),
        job_(job),
        geometry_(job.geometry),
        rasterises_(job.programs.size() == 2),
        topology_(rasterises_ ? *oracle::LookUp(kTopologies, geometry_.topology) : VK_PRIMITIVE_TOPOLOGY_POINT_LIST),
        index_buffer_(session.Buffer(geometry_.indices)) {
    const raster::Interface vertex = Unwrap(raster::ScanInterface(job.programs[0]));
    const raster::Interface fragment =
        rasterises_ ? Unwrap(raster::ScanInterface(job.programs[1])) : raster::Interface{};
    CheckVaryings(context_.limits(), vertex.outputs, fragment.inputs);
    CheckGeometry();
    CheckLimit("maxVertexInputAttributes", LocationCount(vertex.inputs), context_.limits().maxVertexInputAttributes);
    for (const raster::Varying& input : vertex.inputs.varyings) AddInput(input);
    CheckLimit("maxVertexInputBindings", buffers_.size(), context_.limits().maxVertexInputBindings);
    CheckLimit("maxFragmentOutputAttachments", LocationCount(fragment.outputs),
               context_.limits().maxFragmentOutputAttachments);
    for (const Surface& attachment : job.attachments) AddAttachment(attachment, fragment.outputs);
  }

  std::vector<uint32_t> Key() const override {
    std::vector<uint32_t> key = {topology_};
    for (size_t i = 0; i < attributes_.size(); ++i) {
      key.insert(key.end(), {attributes_[i].format, streams_[i].stride, streams_[i].inputRate});
    }
    key.insert(key.end(), formats_.begin(), formats_.end());
    return key;
  }

  VkPipeline Compile(std::span<const VkPipelineShaderStageCreateInfo> stages, VkPipelineLayout layout) const override {
    constexpr VkDynamicState kDynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const auto inputs = static_cast<uint32_t>(attributes_.size());
    const auto outputs = static_cast<uint32_t>(formats_.size());
    const VkPipelineRenderingCreateInfo rendering = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                     .colorAttachmentCount = outputs,
                                                     .pColorAttachmentFormats = formats_.data()};
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = inputs,
        .pVertexBindingDescriptions = streams_.data(),
        .vertexAttributeDescriptionCount = inputs,
        .pVertexAttributeDescriptions = attributes_.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = topology_};
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = !rasterises_,
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = outputs,
        .pAttachments = masks_.data()};
    const VkPipelineDynamicStateCreateInfo dynamic = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                      .dynamicStateCount = 2,
                                                      .pDynamicStates = kDynamic};
    const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .pNext = &rendering,
                                               .stageCount = static_cast<uint32_t>(stages.size()),
                                               .pStages = stages.data(),
                                               .pVertexInputState = &input,
                                               .pInputAssemblyState = &assembly,
                                               .pViewportState = &viewport,
                                               .pRasterizationState = &rasterization,
                                               .pMultisampleState = &multisample,
                                               .pColorBlendState = &blend,
                                               .pDynamicState = &dynamic,
                                               .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    Check(context_.vk.CreateGraphicsPipelines(context_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
          "compiling");
    return pipeline;
  }

  void Record() const override {
    const Api& vk = context_.vk;
    VkCommandBuffer commands = session_.commands();
    const auto [x, y, width, height, min_depth, max_depth] = geometry_.viewport;
    const VkViewport viewport = {static_cast<float>(x),         static_cast<float>(y),
                                 static_cast<float>(width),     static_cast<float>(height),
                                 static_cast<float>(min_depth), static_cast<float>(max_depth)};
    const VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .renderArea = {.extent = {geometry_.width, geometry_.height}},
                                       .layerCount = 1,
                                       .colorAttachmentCount = static_cast<uint32_t>(targets_.size()),
                                       .pColorAttachments = targets_.data()};
    vk.CmdBeginRendering(commands, &rendering);
    vk.CmdSetViewport(commands, 0, 1, &viewport);
    vk.CmdSetScissor(commands, 0, 1, &rendering.renderArea);
    const VkDeviceSize start = 0;
    for (uint32_t i = 0; i < buffers_.size(); ++i) vk.CmdBindVertexBuffers(commands, i, 1, &buffers_[i], &start);
    vk.CmdBindIndexBuffer(commands, index_buffer_, 0, VK_INDEX_TYPE_UINT32);
    vk.CmdDrawIndexed(commands, job_.contents[geometry_.indices].size() / 4, geometry_.instance_count, 0,
                      static_cast<int32_t>(geometry_.base_vertex), geometry_.first_instance);
    vk.CmdEndRendering(commands);
  }

 private:
  void CheckGeometry() {
    const VkPhysicalDeviceLimits& limits = context_.limits();
    const bool adjacency = topology_ >= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
    if (adjacency && !context_.features.v10.features.geometryShader) Unsupported("the device lacks geometryShader");
    CheckLimit("maxFramebufferWidth", geometry_.width, limits.maxFramebufferWidth);
    CheckLimit("maxFramebufferHeight", geometry_.height, limits.maxFramebufferHeight);
    const auto [x, y, width, height, min_depth, max_depth] = geometry_.viewport;
    if (width > limits.maxViewportDimensions[0] || std::abs(height) > limits.maxViewportDimensions[1] ||
        std::min({x, y, y + height}) < limits.viewportBoundsRange[0] ||
        std::max({x + width, y, y + height}) > limits.viewportBoundsRange[1] || std::min(min_depth, max_depth) < 0 ||
        std::max(min_depth, max_depth) > 1) {
      Unsupported("a viewport past the device's limits");
    }
    const ByteSpan indices = job_.contents[geometry_.indices];
    for (size_t at = 0; at < indices.size(); at += 4) {
      const uint64_t index = LoadBits(indices, at, 4);
      CheckLimit("maxDrawIndexedIndexValue", index, limits.maxDrawIndexedIndexValue);
      vertex_count_ = std::max(vertex_count_, geometry_.base_vertex + index + 1);
    }
  }

  void AddInput(const raster::Varying& input) {
    const auto given = std::ranges::find(job_.attributes, input.location, &Surface::location);
    const bool zero = given == job_.attributes.end();
    const bool wide = input.type.bytes == 8;
    const image::FormatInfo* stored =
        zero ? image::FindFormat(wide ? "R64G64_UINT" : "R32G32B32A32_UINT") : image::FindFormat(given->format);
    const image::FormatInfo* format = WithKind(*stored, input.type.kind);
    if (format == nullptr || wide != (format->value_bits == 64) || (wide && input.channel >= format->channel_count)) {
      Unsupported("the format {} does not suit the vertex input at location {}", stored->name, input.location);
    }
    if (std::ranges::count(attributes_, input.location, &VkVertexInputAttributeDescription::location) != 0) return;
    context_.RequireFormat(format->format, true, SHRIKE_FORMAT_FEATURE(VERTEX_BUFFER));
    const bool per_instance = !zero && given->per_instance;
    const uint64_t count = per_instance ? uint64_t{geometry_.first_instance} + geometry_.instance_count : vertex_count_;
    if (!zero && count * format->bytes > job_.contents[given->memory].size()) {
      Unsupported("the vertex data of location {} has no element {}", input.location, count - 1);
    }
    const auto stream = static_cast<uint32_t>(streams_.size());
    attributes_.push_back({input.location, stream, static_cast<VkFormat>(format->format), 0});
    streams_.push_back(
        {stream, zero ? 0 : format->bytes, per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
    buffers_.push_back(zero ? session_.ZeroBuffer(format->bytes) : session_.Buffer(given->memory));
  }

  void AddAttachment(const Surface& attachment, const raster::RecordLayout& outputs) {
    const uint32_t count = attachment.location + 1;
    CheckLimit("maxColorAttachments", count, context_.limits().maxColorAttachments);
    if (count > 1 && !context_.features.v10.features.independentBlend) Unsupported("the device lacks independentBlend");
    const image::FormatInfo& stored = *image::FindFormat(attachment.format);
    const image::FormatInfo* format = &stored;
    masks_.resize(count);
    for (const raster::Varying& output : outputs.varyings) {
      if (output.location != attachment.location) continue;
      masks_.back().colorWriteMask |= 1U << output.channel;
      format = WithKind(stored, output.type.kind);
      if (format == nullptr) {
        Unsupported("the format {} does not suit the fragment output at location {}", stored.name, output.location);
      }
    }
    context_.RequireFormat(format->format, false, SHRIKE_FORMAT_FEATURE(COLOR_ATTACHMENT));
    formats_.resize(count);
    formats_.back() = static_cast<VkFormat>(format->format);
    const ImageState state = {.format = format->format, .extent = {geometry_.width, geometry_.height, 1}};
    targets_.resize(count, {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                            .imageLayout = kImageLayout,
                            .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE});
    targets_.back().imageView = session_.Image(attachment.memory, 0, state, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, false);
  }

  Session& session_;
  const Context& context_;
  const Job& job_;
  const Geometry& geometry_;
  bool rasterises_;
  VkPrimitiveTopology topology_;
  VkBuffer index_buffer_;
  // One more than the greatest vertex index.
  uint64_t vertex_count_ = 0;
  // For each attribute.
  std::vector<VkVertexInputAttributeDescription> attributes_;
  std::vector<VkVertexInputBindingDescription> streams_;
  std::vector<VkBuffer> buffers_;
  // By the attachment's location.
  std::vector<VkFormat> formats_;
  std::vector<VkPipelineColorBlendAttachmentState> masks_;
  std::vector<VkRenderingAttachmentInfo> targets_;
};

}  // namespace

std::unique_ptr<Work> PrepareDraw(Session& session, const Job& job) { return std::make_unique<DrawWork>(session, job); }

}  // namespace shrike::validate::vulkan
