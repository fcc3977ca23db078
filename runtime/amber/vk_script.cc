// A VkScript declares no buffers: naming a binding makes one, as large as the largest use of it, and every dispatch
// sees all of them.
#include "runtime/amber/vk_script.h"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/amber/syntax.h"
#include "runtime/base/limits.h"

namespace shrike::amber {
namespace {

constexpr Choice<ShaderLanguage> kShaderSections[] = {{"[compute shader]", ShaderLanguage::kGlsl},
                                                      {"[compute shader spirv]", ShaderLanguage::kAssembly},
                                                      {"[compute shader spirv hex]", ShaderLanguage::kHex}};

constexpr Choice<Comparator> kProbeComparators[] = {
    {"==", Comparator::kEqual},          {"~=", Comparator::kEqual},
    {"!=", Comparator::kNotEqual},       {"<", Comparator::kLess},
    {">", Comparator::kGreater},         {"<=", Comparator::kLessOrEqual},
    {">=", Comparator::kGreaterOrEqual},
};

// How the sections and the commands for drawing start.
constexpr std::string_view kGraphicsPrefixes[] = {
    "[fragment",  "[geometry", "[indices", "[tessellation", "[vertex",      "alphaBlend", "back.",    "blend",
    "clear",      "color",     "cullMode", "depth",         "draw",         "dst",        "fragment", "front",
    "geometry",   "lineWidth", "logicOp",  "maxDepth",      "minDepth",     "patch",      "polygon",  "primitive",
    "rasterizer", "relative",  "src",      "stencil",       "tessellation", "topology",   "vertex",
};

bool IsSectionHeader(std::string_view line) {
  const size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz \t", 1);
  return line.starts_with('[') && end != std::string_view::npos && end > 3 && line[end] == ']';
}

[[noreturn]] void RejectUnknown(std::string_view what, std::string_view found) {
  if (std::ranges::any_of(kGraphicsPrefixes, [&](std::string_view prefix) { return found.starts_with(prefix); })) {
    Unsupported("drawing in VkScript: {}", Quote(found));
  }
  Reject("expected {}, found {}", what, Quote(found));
}

class VkScriptParser {
 public:
  VkScriptParser(Tokens& tokens, const ScriptOrigin& origin) : tokens_(tokens), origin_(origin) {}

  Script Parse() {
    while (tokens_.SkipBlankLines()) ParseSection();
    for (const Command& command : commands_) {
      if (const auto* dispatch = std::get_if<Dispatch>(&command.action)) FinishPipeline(*dispatch, command.line);
    }
    script_.blocks.push_back({.commands = std::move(commands_)});
    return std::move(script_);
  }

 private:
  // How `ssbo BINDING SIZE` counts: in elements of the first type that the buffer is used with, or else in bytes.
  struct Extent {
    uint32_t elements = 0;
    uint32_t stride = 0;
  };

  bool InSection() { return tokens_.SkipBlankLines() && !tokens_.Peek().starts_with('['); }

  void ParseSection() {
    std::string header(tokens_.Word("a section"));
    while (!tokens_.Peek().empty()) header.append(" ").append(tokens_.Word("a section"));
    const auto* shader = std::ranges::find(kShaderSections, header, &Choice<ShaderLanguage>::first);
    if (shader != std::end(kShaderSections)) {
      if (!script_.shaders.empty()) Reject("there is already a compute shader");
      AddShader(script_, tokens_.TakeLines(IsSectionHeader), {shader->second, Stage::kCompute}, origin_);
    } else if (header == "[comment]") {
      tokens_.TakeLines(IsSectionHeader);
    } else if (header == "[require]") {
      while (InSection()) script_.Require(tokens_.RestOfLine());
    } else if (header == "[test]") {
      for (; InSection(); tokens_.EndLine()) ParseCommand();
    } else {
      RejectUnknown("a section", header);
    }
  }

  void ParseCommand() {
    line_ = tokens_.line();
    const std::string_view command = tokens_.Word("a command");
    if (command == "compute") {
      ParseCompute();
    } else if (command == "ssbo") {
      ParseStorageBuffer();
    } else if (command == "uniform") {
      ParseUniform();
    } else if (command == "probe") {
      ParseProbe();
    } else if (command == "tolerance") {
      tolerances_ = ParseTolerances(tokens_);
    } else {
      RejectUnknown("a command", command);
    }
  }

  void ParseCompute() {
    if (tokens_.Accept("entrypoint")) {
      entry_point_ = tokens_.Word("the entry point's name");
      return;
    }
    const auto [found, added] = pipelines_.emplace(entry_point_, script_.pipelines.size());
    if (added) {
      CheckLimit("the number of entry points", pipelines_.size(), kMaxObjects);
      script_.pipelines.emplace_back().shaders[Stage::kCompute].entry_point = entry_point_;
    }
    commands_.push_back({line_, Dispatch{found->second, ParseWorkgroups(tokens_)}});
  }

  // The shader's section, and the buffers, may come after a dispatch.
  void FinishPipeline(const Dispatch& dispatch, uint32_t line) {
    Pipeline& pipeline = script_.pipelines[dispatch.pipeline];
    if (!finished_.insert(dispatch.pipeline).second) return;
    if (script_.shaders.empty()) Reject("line {}: there is no compute shader", line);
    Unwrap(Guard([&] { CheckEntryPoint(script_, pipeline.shaders[Stage::kCompute]); }), fmt::format("line {}", line));
    for (const auto& [place, buffer] : bindings_) pipeline.bindings[place] = {{.buffer = buffer}};
    pipeline.push_constants = push_constants_;
  }

  BufferId AddBuffer(std::string_view name) {
    extents_.emplace_back();
    return script_.AddBuffer(name, std::make_shared<DataType>(*FindVkScriptType("uint8_t", Layout::kStd430)));
  }

  // "BINDING" or "SET:BINDING".
  BufferId ParseBinding(bool must_exist) {
    const std::string_view word = tokens_.Word("a binding");
    const size_t colon = word.find(':');
    const auto part = [&](std::string_view text) -> uint32_t {
      const std::optional<Number> number = ParseNumber(text);
      if (!number || !number->integer || *number->integer >> 32 != 0)
        Reject("expected a binding, found {}", Quote(word));
      return *number->integer;
    };
    const std::pair place(colon == std::string_view::npos ? 0 : part(word.substr(0, colon)),
                          part(word.substr(colon + 1)));
    if (!bindings_.contains(place)) {
      if (must_exist) Reject("there is no buffer at {}", Quote(word));
      bindings_[place] = AddBuffer(fmt::format("{}:{}", place.first, place.second));
    }
    return bindings_[place];
  }

  std::shared_ptr<const DataType> ParseType(Layout layout) {
    std::optional<DataType> type = FindVkScriptType(tokens_.Peek(), layout);
    if (!type) tokens_.Unexpected("a data type");
    tokens_.Word("a data type");
    return std::make_shared<DataType>(*std::move(type));
  }

  // Makes the buffer at least `bytes` long, and as long as its extent says.
  void Grow(BufferId buffer, uint64_t bytes) {
    const Extent& extent = extents_[buffer];
    bytes = std::max(bytes, uint64_t{extent.elements} * std::max(extent.stride, 1U));
    if (bytes > script_.buffers[buffer].bytes.size()) script_.ResizeBuffer(buffer, bytes);
  }

  void NoteType(BufferId buffer, const DataType& type) {
    if (extents_[buffer].stride == 0) extents_[buffer].stride = type.stride;
    Grow(buffer, 0);
  }

  // "TYPE OFFSET VALUES".
  void ParseWrite(BufferId buffer, Layout layout) {
    const std::shared_ptr<const DataType> type = ParseType(layout);
    Write write = {.buffer = buffer, .offset = tokens_.Unsigned("the offset")};
    const std::vector<Number> values = ParseValues(tokens_, *type);
    if (values.size() % type->components.size() != 0) {
      Reject("there are {} values, which is no multiple of the type's {}", values.size(), type->components.size());
    }
    for (size_t i = 0; i < values.size(); ++i) AppendValue(write.bytes, *type, i, values[i]);
    NoteType(buffer, *type);
    Grow(buffer, write.offset + write.bytes.size());
    commands_.push_back({line_, std::move(write)});
  }

  void ParseStorageBuffer() {
    const BufferId buffer = ParseBinding(false);
    if (tokens_.Accept("subdata")) {
      ParseWrite(buffer, Layout::kStd430);
    } else {
      extents_[buffer].elements = tokens_.Unsigned("subdata or a size");
      Grow(buffer, 0);
    }
  }

  void ParseUniform() {
    if (tokens_.Accept("ubo")) {
      ParseWrite(ParseBinding(false), Layout::kStd140);
    } else {
      if (!push_constants_) push_constants_ = AddBuffer("push constants");
      ParseWrite(*push_constants_, Layout::kStd430);
    }
  }

  void ParseProbe() {
    for (const std::string_view picture : {"all", "rect", "rgb", "rgba"}) {
      if (tokens_.Accept(picture)) Unsupported("drawing in VkScript: probe {}", picture);
    }
    tokens_.Expect("ssbo");
    ExpectValues expect = {.type = ParseType(Layout::kStd430)};
    expect.buffer = ParseBinding(true);
    expect.offset = tokens_.Unsigned("the offset");
    if (tokens_.Peek() == "~=") expect.tolerances = tolerances_;
    expect.comparator = tokens_.Choose("a comparison such as ==", kProbeComparators);
    expect.values = ParseValues(tokens_, *expect.type);
    NoteType(expect.buffer, *expect.type);
    commands_.push_back({line_, std::move(expect)});
  }

  Tokens& tokens_;
  const ScriptOrigin& origin_;
  Script script_;
  std::vector<Command> commands_;
  uint32_t line_ = 0;
  std::string_view entry_point_ = "main";
  std::vector<Tolerance> tolerances_;
  // By entry point.
  std::map<std::string_view, PipelineId> pipelines_;
  std::set<PipelineId> finished_;
  std::map<std::pair<uint32_t, uint32_t>, BufferId> bindings_;
  std::optional<BufferId> push_constants_;
  // Indexed by BufferId.
  std::vector<Extent> extents_;
};

}  // namespace

Script ParseVkScript(Tokens& tokens, const ScriptOrigin& origin) { return VkScriptParser(tokens, origin).Parse(); }

}  // namespace shrike::amber
