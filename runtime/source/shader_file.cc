#include "runtime/source/shader_file.h"

#include <algorithm>
#include <cctype>

#include "runtime/base/file.h"
#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"

namespace shrike {
namespace {

struct GlslExtension {
  std::string_view extension;
  Stage stage = Stage::kCompute;
  // What a stage that we lack needs.
  std::string_view capability = {};
};

constexpr GlslExtension kGlslExtensions[] = {
    {".vert", Stage::kVertex},       {".tesc", Stage::kTessControl},  {".tese", Stage::kTessEval},
    {".geom", Stage::kGeometry},     {".frag", Stage::kFragment},     {".comp", Stage::kCompute},
    {".rgen", {}, "RayTracingKHR"},  {".rint", {}, "RayTracingKHR"},  {".rahit", {}, "RayTracingKHR"},
    {".rchit", {}, "RayTracingKHR"}, {".rmiss", {}, "RayTracingKHR"}, {".rcall", {}, "RayTracingKHR"},
    {".task", {}, "MeshShadingEXT"}, {".mesh", {}, "MeshShadingEXT"},
};

// As for glslang, "a.frag.glsl" is a fragment shader too.
const GlslExtension* FindGlslExtension(std::string_view path) {
  std::string extension = FileExtension(path);
  if (extension == ".glsl") extension = FileExtension(path.substr(0, path.size() - extension.size()));
  const GlslExtension* found = std::ranges::find(kGlslExtensions, extension, &GlslExtension::extension);
  return found == std::end(kGlslExtensions) ? nullptr : found;
}

Result<std::vector<SpirvProgram>> LoadGlsl(std::string_view text, Stage stage, SpirvVersion version) {
  return Guard([&] { return Unwrap(ListPrograms(Unwrap(CompileGlslConfined(text, stage, version)))); });
}

}  // namespace

std::string FileExtension(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  if (dot == std::string_view::npos || path[dot] == '/') return "";
  std::string extension(path.substr(dot));
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

bool IsShaderFile(std::string_view path) {
  const std::string extension = FileExtension(path);
  return extension == ".spv" || extension == ".spvasm" || FindGlslExtension(path) != nullptr;
}

Result<std::vector<SpirvProgram>> LoadShaderFile(std::string_view path, ByteSpan contents) {
  return Guard([&] {
    const std::string extension = FileExtension(path);
    if (extension == ".spv") return Unwrap(ListPrograms(Unwrap(DecodeSpirv(contents))));
    const std::string text = DecodeText(contents);
    if (extension == ".spvasm") {
      const std::vector<uint32_t> words = Unwrap(AssembleSpirv(text));
      Unwrap(ValidateAssembledSpirv(words, text));
      return Unwrap(ListValidatedPrograms(words));
    }
    const GlslExtension* glsl = FindGlslExtension(path);
    if (glsl == nullptr) Reject("the extension is not .spv, .spvasm, .vert, .tesc, .tese, .geom, .frag or .comp");
    if (!glsl->capability.empty())
      Unsupported("a {} shader needs the capability {}", glsl->extension, glsl->capability);
    Result<std::vector<SpirvProgram>> programs = LoadGlsl(text, glsl->stage, SpirvVersion::k13);
    if (!programs && programs.error().kind == Error::Kind::kInvalid) {
      if (auto newer = LoadGlsl(text, glsl->stage, SpirvVersion::k16)) return *std::move(newer);
    }
    return Unwrap(std::move(programs));
  });
}

}  // namespace shrike
