#include "runtime/amber/syntax.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/base/limits.h"
#include "runtime/source/glsl.h"

namespace shrike::amber {
namespace {

// Bytes in hexadecimal, with or without "0x".
std::vector<uint32_t> DecodeHex(const Passage& source) {
  Tokens tokens(source.text);
  Bytes bytes;
  while (tokens.SkipBlankLines()) {
    const std::string_view word = tokens.Word("a byte");
    const std::string_view digits = word.substr(word.starts_with("0x") ? 2 : 0);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), bytes.emplace_back(), 16);
    if (error != std::errc() || end != digits.end()) {
      Reject("line {}: expected a byte in hexadecimal, found {}", source.first_line - 1 + tokens.line(), Quote(word));
    }
  }
  return Unwrap(DecodeSpirv(bytes));
}

std::vector<uint32_t> Compile(const Passage& source, ShaderLanguage language, std::optional<Stage> stage,
                              SpirvVersion version) {
  if (language == ShaderLanguage::kAssembly) {
    std::vector<uint32_t> words = Unwrap(AssembleSpirv(source.text, version, source.first_line));
    Unwrap(ValidateAssembledSpirv(words, source.text, source.first_line));
    return words;
  }
  if (language == ShaderLanguage::kGlsl && !stage) Reject("a multi shader must be SPIR-V");
  std::vector<uint32_t> words = language == ShaderLanguage::kHex
                                    ? DecodeHex(source)
                                    : Unwrap(CompileGlslConfined(source.text, *stage, version, source.first_line));
  Unwrap(ValidateSpirv(words));
  return words;
}

// On failure, the error is that of the first version that is not itself the complaint.
Result<std::vector<uint32_t>> CompileForAnyVersion(const Passage& source, ShaderLanguage language,
                                                   std::optional<Stage> stage) {
  using enum SpirvVersion;
  std::optional<Error> error;
  for (const SpirvVersion version : {k10, k13, k14, k16}) {
    auto words = Guard([&] { return Compile(source, language, stage, version); });
    if (words || words.error().kind == Error::Kind::kUnsupported) return words;
    if (!error || error->message.contains("SPIR-V 1.") || error->message.contains("SPIR-V version")) {
      error = std::move(words.error());
    }
  }
  return std::unexpected(*std::move(error));
}

}  // namespace

ShaderId AddShader(Script& script, const Passage& source, ShaderLanguage language, std::optional<Stage> stage,
                   std::optional<SpirvVersion> version) {
  CheckLimit("the number of shaders", script.shaders.size() + 1, kMaxShaders);
  Result<std::vector<uint32_t>> words = version ? Guard([&] { return Compile(source, language, stage, *version); })
                                                : CompileForAnyVersion(source, language, stage);
  const bool has_line = words || words.error().message.starts_with("line ");
  const std::string place = has_line ? "" : fmt::format("line {}", source.first_line - 1);
  Shader shader = {.words = Unwrap(std::move(words), place), .stage = stage};
  shader.entry_points = Unwrap(ListEntryPoints(shader.words));
  script.shaders.push_back(std::move(shader));
  return script.shaders.size() - 1;
}

void CheckEntryPoint(const Script& script, const ShaderUse& use) {
  for (const EntryPoint& entry : script.shaders[use.shader].entry_points) {
    if (entry.stage == use.stage && entry.name == use.entry_point) return;
  }
  Reject("the shader has no {} entry point {}", StageName(use.stage), Quote(use.entry_point));
}

std::vector<Tolerance> ParseTolerances(Tokens& tokens) {
  std::vector<Tolerance> tolerances;
  while (tolerances.size() < 4) {
    const std::string_view word = tokens.Peek();
    const bool percent = word.ends_with('%');
    const std::optional<Number> number = ParseNumber(word.substr(0, word.size() - percent));
    if (!number || !(number->real >= 0)) break;
    tokens.Word("a tolerance");
    tolerances.push_back({number->real, percent || tokens.Accept("%")});
  }
  if (tolerances.empty()) tokens.Unexpected("a tolerance");
  return tolerances;
}

std::vector<Number> ParseValues(Tokens& tokens, const DataType& type) {
  std::vector<Number> values;
  do {
    values.push_back(tokens.AnyNumber("a value"));
    // For the rejection of a value that does not suit its type.
    EncodeNumber(values.back(), type.Locate(values.size() - 1).type);
  } while (!tokens.Peek().empty());
  return values;
}

std::array<uint32_t, 3> ParseWorkgroups(Tokens& tokens) {
  std::array<uint32_t, 3> workgroups = {};
  uint64_t total = 1;
  for (uint32_t& count : workgroups) {
    count = tokens.Unsigned("a number of workgroups");
    total *= count;
    CheckLimit("the number of workgroups", total, kMaxDispatchWorkgroups);
  }
  return workgroups;
}

}  // namespace shrike::amber
