#include "compiler/spirv/writer/images.h"

#include <algorithm>
#include <array>

#include "compiler/spirv/image_formats.h"
#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using ir::ImageUsage;

constexpr spv::StorageClass kStorage = spv::StorageClass::UniformConstant;

spv::Dim DimOf(ImageDim dim) {
  switch (dim) {
    case ImageDim::k1D:
      return spv::Dim::Dim1D;
    case ImageDim::k2D:
      return spv::Dim::Dim2D;
    case ImageDim::k3D:
      return spv::Dim::Dim3D;
    case ImageDim::kCube:
      return spv::Dim::Cube;
    case ImageDim::kBuffer:
      return spv::Dim::Buffer;
  }
  std::unreachable();
}

bool IsExtended(spv::ImageFormat format) {
  using enum spv::ImageFormat;
  constexpr std::array kBasic = {Unknown, Rgba32f, Rgba16f,  R32f,     Rgba8,   Rgba8Snorm, Rgba32i, Rgba16i,
                                 Rgba8i,  R32i,    Rgba32ui, Rgba16ui, Rgba8ui, R32ui,      R64i,    R64ui};
  return std::ranges::count(kBasic, format) == 0;
}

void RequireFeatures(Module& module, const ir::Variable& image) {
  using enum spv::Capability;
  const bool is_storage = image.usage == ImageUsage::kStorage;
  if (image.usage == ImageUsage::kAttachment) module.Require(InputAttachment);
  if (image.dim == ImageDim::k1D) module.Require(is_storage ? Image1D : Sampled1D);
  if (image.dim == ImageDim::kBuffer) module.Require(is_storage ? ImageBuffer : SampledBuffer);
  if (image.dim == ImageDim::kCube && image.arrayed) module.Require(is_storage ? ImageCubeArray : SampledCubeArray);
  if (is_storage && image.multisampled) module.Require(StorageImageMultisample);
  if (is_storage && image.multisampled && image.arrayed) module.Require(ImageMSArray);
  if (TexelBitsOf(image) == 64) module.Require(Int64ImageEXT);
  if (IsExtended(SpirvFormatOf(image))) module.Require(StorageImageExtendedFormats);
}

// Whether the instruction can use an image that is declared in this way.
bool Suits(const ir::Shader& shader, ir::InstrId texture, const ir::Variable& image) {
  const ir::Instr& instr = shader[texture];
  const bool addresses_texel = instr.op == ir::Op::kImageLoad || instr.info().is(ir::op_property::kWritesMemory);
  const bool writes = instr.info().is(ir::op_property::kWritesMemory);
  const bool samples = static_cast<bool>(shader.operand(texture, ir::kTexSampler));
  const bool takes_floats = instr.info().has(ir::Attribute::kTexel) && instr.attrs.texel == TexelKind::kFloat;
  // An atomic works on bits, and its writer checks the format.
  const bool has_texels =
      instr.op != ir::Op::kImageAtomic && (addresses_texel || instr.info().has(ir::Attribute::kTexel));
  const ir::Value texel = instr.op == ir::Op::kImageStore ? shader.operand(texture, ir::kTexData) : texture;
  const bool moves_texel = has_texels || instr.op == ir::Op::kImageAtomic;
  if (moves_texel && shader.shape(texel).bits != TexelBitsOf(image)) return false;
  return image.usage != ImageUsage::kNone && image.usage != ImageUsage::kScene && image.dim == instr.attrs.dim &&
         image.arrayed == instr.attrs.arrayed && (!writes || image.usage == ImageUsage::kStorage) &&
         (!samples || (image.usage == ImageUsage::kSampled && !image.multisampled)) &&
         (!addresses_texel || image.multisampled == static_cast<bool>(shader.operand(texture, ir::kTexSample))) &&
         (!has_texels || takes_floats == (image.texel == TexelKind::kFloat));
}

}  // namespace

ir::ScalarKind KindOf(TexelKind texel) {
  using enum ir::ScalarKind;
  return texel == TexelKind::kFloat ? kFloat : texel == TexelKind::kInt ? kInt : kUint;
}

spv::ImageFormat SpirvFormatOf(const ir::Variable& image) {
  const auto* found = std::ranges::find(kImageFormats, std::to_underlying(image.format));
  return static_cast<spv::ImageFormat>(found == kImageFormats.end() ? 0 : found - kImageFormats.begin());
}

uint32_t TexelBitsOf(const ir::Variable& image) {
  const spv::ImageFormat format = SpirvFormatOf(image);
  return format == spv::ImageFormat::R64i || format == spv::ImageFormat::R64ui ? 64 : 32;
}

Id SceneType(Context& context) {
  if (!kRayStages.contains(context.shader.info.stage)) context.module.Require(spv::Capability::RayQueryKHR);
  return context.module.Type(spv::Op::OpTypeAccelerationStructureKHR);
}

Images::Images(Context& context) : context_(context), shader_(context.shader), module_(context.module) {
  for (const ir::VarId var : shader_.variables.ids()) {
    if (shader_[var].mode != ir::Mode::kImage) continue;
    declared_[BindingOf(shader_[var])].push_back(var);
    VariableFor(shader_[var]);
  }
}

Id Images::ImageType(const ir::Variable& image) {
  RequireFeatures(module_, image);
  const spv::Dim dim = image.usage == ImageUsage::kAttachment ? spv::Dim::SubpassData : DimOf(image.dim);
  return module_.Type(spv::Op::OpTypeImage,
                      {module_.TypeOf({KindOf(image.texel), {TexelBitsOf(image), 1}}), dim, image.depth, image.arrayed,
                       image.multisampled, image.usage == ImageUsage::kSampled ? 1u : 2u, SpirvFormatOf(image)});
}

Id Images::TypeOf(const ir::Variable& variable) {
  if (variable.usage == ImageUsage::kScene) return SceneType(context_);
  if (variable.usage == ImageUsage::kNone) return module_.Type(spv::Op::OpTypeSampler);
  const bool combined = variable.sampler && variable.usage == ImageUsage::kSampled;
  return combined ? module_.Type(spv::Op::OpTypeSampledImage, {ImageType(variable)}) : ImageType(variable);
}

Id Images::VariableFor(const ir::Variable& variable) {
  const Id type = TypeOf(variable);
  Id& id = variables_[{BindingOf(variable), type, variable.count}];
  if (id != 0) return id;
  id = context_.AddDescriptorVariable(kStorage, type, BindingOf(variable), variable.count);
  module_.Name(id, variable.name);
  if (variable.usage == ImageUsage::kStorage && context_.communicates) module_.Decorate(id, spv::Decoration::Coherent);
  if (variable.usage == ImageUsage::kAttachment) {
    module_.Decorate(id, spv::Decoration::InputAttachmentIndex, {attachments_});
    attachments_ += variable.count;
  }
  return id;
}

ImageRef Images::ImageOf(ir::InstrId texture) {
  const HandleOrigin origin = context_.OriginOf(shader_.operand(texture, ir::kTexImage));
  std::vector<ir::VarId> candidates = declared_[origin.binding];
  if (origin.var) candidates.insert(candidates.begin(), origin.var);
  for (const ir::VarId var : candidates) {
    if (!Suits(shader_, texture, shader_[var])) continue;
    return {shader_[var], shader_[var].count == 1 ? Term{} : context_.ReadBits(texture, ir::kTexImage)};
  }
  Unsupported("a {} that does not suit the image at set {} binding {}", shader_[texture].info().name,
              origin.binding.set, origin.binding.binding);
}

Id Images::LoadScene(ir::InstrId instr, uint32_t position) {
  const Binding binding = context_.OriginOf(shader_.operand(instr, position)).binding;
  for (const ir::VarId var : declared_[binding]) {
    if (shader_[var].usage == ImageUsage::kScene)
      return Load({shader_[var], shader_[var].count == 1 ? Term{} : context_.ReadBits(instr, position)});
  }
  Unsupported("set {} binding {} is not declared as a scene", binding.set, binding.binding);
}

void Images::MarkNonUniform(Id id, const ImageRef& ref) {
  using enum spv::Capability;
  const auto mark = [&](spv::Capability dynamic, spv::Capability non_uniform) {
    context_.MarkNonUniform(id, ref.element, dynamic, non_uniform);
  };
  const bool is_buffer = ref.variable.dim == ImageDim::kBuffer;
  if (ref.variable.usage == ImageUsage::kScene) {
    mark(ShaderNonUniform, ShaderNonUniform);
  } else if (ref.variable.usage == ImageUsage::kAttachment) {
    mark(InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing);
  } else if (ref.variable.usage == ImageUsage::kStorage && is_buffer) {
    mark(StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing);
  } else if (ref.variable.usage == ImageUsage::kStorage) {
    mark(StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing);
  } else if (is_buffer) {
    mark(UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing);
  } else {
    mark(SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing);
  }
}

Id Images::PointerTo(const ImageRef& ref) {
  const Id variable = VariableFor(ref.variable);
  if (!ref.element) return variable;
  const Id pointer = context_.code.Chain(kStorage, TypeOf(ref.variable), variable, {&ref.element, 1});
  MarkNonUniform(pointer, ref);
  return pointer;
}

Id Images::Load(const ImageRef& ref) {
  const Id type = TypeOf(ref.variable);
  const Id value = context_.code.Make(spv::Op::OpLoad, type, {PointerTo(ref)});
  MarkNonUniform(value, ref);
  return value;
}

Id Images::LoadImage(const ImageRef& ref) {
  const Id value = Load(ref);
  const Id type = ImageType(ref.variable);
  if (TypeOf(ref.variable) == type) return value;
  const Id image = context_.code.Make(spv::Op::OpImage, type, {value});
  MarkNonUniform(image, ref);
  return image;
}

Id Images::LoadSampledImage(const ImageRef& image, ir::InstrId texture) {
  const ir::Value handle = shader_.operand(texture, ir::kTexSampler);
  const Binding binding = context_.OriginOf(handle).binding;
  const Origins& origins = context_.origins;
  if (image.variable.sampler && binding == BindingOf(image.variable) &&
      (!image.element || origins.Resolve({handle}) == origins.Resolve({shader_.operand(texture, ir::kTexImage)}))) {
    return Load(image);
  }
  const std::vector<ir::VarId>& candidates = declared_[binding];
  const auto found = std::ranges::find_if(candidates, [&](ir::VarId var) { return shader_[var].sampler; });
  if (found == candidates.end())
    Unsupported("set {} binding {} is not declared as a sampler", binding.set, binding.binding);
  ImageRef sampler = {shader_[*found],
                      shader_[*found].count == 1 ? Term{} : context_.ReadBits(texture, ir::kTexSampler)};
  sampler.variable.usage = ImageUsage::kNone;
  const Id type = module_.Type(spv::Op::OpTypeSampledImage, {ImageType(image.variable)});
  const Id combined = context_.code.Make(spv::Op::OpSampledImage, type, {LoadImage(image), Load(sampler)});
  MarkNonUniform(combined, image.element && !image.element.constant ? image : sampler);
  return combined;
}

}  // namespace shrike::spirv::writer
