#include "runtime/source/shader_file.h"

#include <algorithm>
#include <cctype>

#include "runtime/base/file.h"
#include "runtime/source/directives.h"
#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"

namespace shrike {
namespace {

const StageTraits* FindKind(std::string_view StageTraits::* field, std::string_view name) {
  const auto found = std::ranges::find(AllStages(), name, field);
  return found == AllStages().end() ? nullptr : &*found;
}

bool NamesLanguage(std::string_view extension) { return extension == ".glsl" || extension == ".hlsl"; }

// As for glslang, "a.frag.glsl" is a fragment shader too.
const StageTraits* KindByName(std::string_view path) {
  std::string extension = FileExtension(path);
  if (NamesLanguage(extension)) extension = FileExtension(path.substr(0, path.size() - extension.size()));
  return extension.empty() ? nullptr : FindKind(&StageTraits::extension, extension.substr(1));
}

// Whether the name stands before a parenthesis, as a word of its own.
bool HasFunction(std::string_view code, std::string_view name) {
  for (size_t at = 0; (at = code.find(name, at + 1)) != std::string_view::npos;) {
    const size_t next = code.find_first_not_of(" \t\n", at + name.size());
    const bool starts_word = std::isalnum(static_cast<unsigned char>(code[at - 1])) == 0 && code[at - 1] != '_';
    if (starts_word && next != std::string_view::npos && code[next] == '(') return true;
  }
  return false;
}

// What the file says of itself: by its name, or by glslc's pragma.
const StageTraits* OwnKind(std::string_view path, std::string_view text) {
  if (const StageTraits* kind = KindByName(path)) return kind;
  for (Directive& directive : FindDirectives(text)) {
    std::erase_if(directive.argument, [](char letter) { return letter == ' ' || letter == '\t'; });
    for (const StageTraits& kind : AllStages()) {
      if (directive.name == "pragma" && directive.argument == fmt::format("shader_stage({})", kind.pragma))
        return &kind;
    }
  }
  return nullptr;
}

Stage StageOfSource(std::string_view path, std::string_view text, const SourceOptions& options) {
  const StageTraits* kind = OwnKind(path, text);

  if (kind != nullptr) return kind->stage;
  if (options.stage) return *options.stage;
  Reject("nothing tells its stage: give --stage, or a name such as shader.frag{}",
         path.starts_with("-.") ? " with --stdin-name" : FileExtension(path));
}

std::vector<uint32_t> CompileSourceFile(std::string_view path, std::string_view text, const SourceOptions& options) {
  CheckLimit("the GLSL's size in bytes", text.size(), kMaxGlslBytes);
  const ShaderSource source = {text, StageOfSource(path, text, options), FileExtension(path) == ".hlsl", path};
  return Unwrap(ForLowestVersion({SpirvVersion::k13, SpirvVersion::k16}, [&](SpirvVersion version) {
    std::vector<uint32_t> words = Unwrap(CompileConfined(source, version, options));
    Unwrap(ValidateSpirv(words, options.validation));
    return words;
  }));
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
  return extension == ".spv" || extension == ".spvasm" || NamesLanguage(extension) || KindByName(path) != nullptr;
}

std::optional<Stage> FindSourceStage(std::string_view name) {
  const StageTraits* kind = FindKind(&StageTraits::pragma, name);
  if (kind == nullptr) kind = FindKind(&StageTraits::extension, name);
  return kind != nullptr ? kind->stage : FindStage(name);
}

SourceRole RoleOfFile(const std::string& path, const SourceOptions& options) {
  const std::string extension = FileExtension(path);
  if (!NamesLanguage(extension)) return SourceRole::kShader;
  // Loading it will give the cause.
  const Result<Bytes> contents = ReadFile(path);
  if (!contents) return SourceRole::kShader;
  const std::string text = DecodeText(*contents);
  const std::vector<Directive> directives = FindDirectives(text);
  const auto has = [&](std::string_view name) { return std::ranges::count(directives, name, &Directive::name) != 0; };
  const bool is_glsl = extension == ".glsl";
  const bool tells_stage = OwnKind(path, text) != nullptr;
  const bool may_have_entry =
      HasFunction(WithoutComments(text), is_glsl ? "main" : options.HlslEntry()) || (tells_stage && has("include"));
  if (!may_have_entry || (is_glsl && !has("version"))) return SourceRole::kHeader;
  return tells_stage || options.stage ? SourceRole::kShader : SourceRole::kShaderWithoutStage;
}

Result<std::vector<SpirvProgram>> LoadShaderFile(std::string_view path, ByteSpan contents,
                                                 const SourceOptions& options) {
  return Guard([&] {
    if (!IsShaderFile(path)) Reject("the extension is not .spv, .spvasm, .glsl, .hlsl or a stage's, such as .frag");
    const std::string extension = FileExtension(path);
    if (extension == ".spv") return Unwrap(ListPrograms(Unwrap(DecodeSpirv(contents)), options.validation));
    const std::string text = DecodeText(contents);
    return Unwrap(ListValidatedPrograms(extension == ".spvasm" ? Unwrap(AssembleValidSpirv(text, options.validation))
                                                               : CompileSourceFile(path, text, options)));
  });
}

}  // namespace shrike
