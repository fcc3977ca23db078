// The parser of AmberScript. Each function starts after its command's first word.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "runtime/amber/script.h"
#include "runtime/amber/tokens.h"
#include "runtime/base/limits.h"

namespace shrike::amber {

inline constexpr Choice<bool> kSwitch[] = {{"on", true}, {"off", false}};

// The declared things of one kind, by name.
template <typename T>
class Names {
 public:
  explicit Names(std::string_view kind) : kind_(kind) {}

  void Declare(std::string_view name, T value) {
    CheckLimit(fmt::format("the number of {}s", kind_), values_.size() + 1, kMaxObjects);
    if (!values_.emplace(name, std::move(value)).second) Reject("there is already a {} {}", kind_, Quote(name));
  }

  const T* Find(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? nullptr : &found->second;
  }

  // Takes a name, which must have been declared.
  const T& Parse(Tokens& tokens) const {
    const std::string_view name = tokens.Word(fmt::format("a {}'s name", kind_));
    const T* value = Find(name);
    if (value == nullptr) Reject("there is no {} {}", kind_, Quote(name));
    return *value;
  }

 private:
  std::string_view kind_;
  std::map<std::string_view, T> values_;
};

// A SERIES_FROM. A long one takes seconds, so it is written once the whole script is known to be within the limits.
struct Series {
  BufferId buffer = 0;
  size_t bytes = 0;
  Number first;
  Number step;
};

struct Parser {
  Tokens& tokens;
  const ScriptOrigin& origin;
  // The engine's.
  uint32_t subgroup_size = kDefaultSubgroupSize;
  Script script;
  Names<Passage> files{"virtual file"};
  Names<ShaderId> shaders{"shader"};
  // Indexed by Layout.
  Names<std::array<std::shared_ptr<const DataType>, 2>> structures{"structure"};
  Names<BufferId> buffers{"buffer"};
  Names<SamplerState> samplers{"sampler"};
  Names<PipelineId> pipelines{"pipeline"};
  // The buffers whose size a pipeline has set.
  std::set<BufferId> attached;
  std::vector<Series> series;
};

Script ParseAmberScript(Tokens& tokens, uint32_t subgroup_size, const ScriptOrigin& origin);

// amber_script.cc. Absent for "multi".
std::optional<Stage> ParseShaderType(Tokens& tokens);

// amber_resources.cc
void WriteSeries(const Series& series, Buffer& buffer);
void ParseStructure(Parser& parser);
void ParseBuffer(Parser& parser);
void ParseImage(Parser& parser);
void ParseSampler(Parser& parser);
const image::FormatInfo& ParseFormat(Tokens& tokens);
// Gives a buffer the size that its `image` says.
void ResizeImage(Script& script, BufferId id);

// amber_pipeline.cc
void ParsePipeline(Parser& parser);
void ParseDerivedPipeline(Parser& parser);

// amber_commands.cc. It starts at the first word.
Command ParseCommand(Parser& parser);

}  // namespace shrike::amber
