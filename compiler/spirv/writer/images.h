// The variables of images and samplers, and the way from a handle to one of them.
#pragma once

#include <map>
#include <vector>

#include "compiler/spirv/writer/context.h"

namespace shrike::spirv::writer {

// One descriptor.
struct ImageRef {
  ir::Variable variable;
  // None unless the variable is an array.
  Term element;
};

ir::ScalarKind KindOf(TexelKind texel);
spv::ImageFormat SpirvFormatOf(const ir::Variable& image);
// Of each component of a texel.
uint32_t TexelBitsOf(const ir::Variable& image);

Id SceneType(Context& context);

class Images {
 public:
  // Declares all the shader's images and samplers.
  explicit Images(Context& context);

  // What a texture instruction's handles stand for.
  ImageRef ImageOf(ir::InstrId texture);
  Id PointerTo(const ImageRef& ref);
  // A value of an image type.
  Id LoadImage(const ImageRef& ref);
  // That image with the instruction's sampler.
  Id LoadSampledImage(const ImageRef& image, ir::InstrId texture);
  // The scene whose handle is a source.
  Id LoadScene(ir::InstrId instr, uint32_t position);
  void MarkNonUniform(Id id, const ImageRef& ref);

 private:
  Id ImageType(const ir::Variable& image);
  Id TypeOf(const ir::Variable& variable);
  Id VariableFor(const ir::Variable& variable);
  Id Load(const ImageRef& ref);

  Context& context_;
  const ir::Shader& shader_;
  Module& module_;
  std::map<Binding, std::vector<ir::VarId>> declared_;
  // By binding, type and count.
  std::map<std::tuple<Binding, Id, uint32_t>, Id> variables_;
  uint32_t attachments_ = 0;
};

}  // namespace shrike::spirv::writer
