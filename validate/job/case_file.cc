#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/ir/text.h"
#include "runtime/base/file.h"
#include "runtime/source/spirv.h"
#include "runtime/store/case_json.h"
#include "validate/finding/finding.h"
#include "validate/ir/validator.h"
#include "validate/job/job.h"

namespace shrike::validate {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kOpening = R"({"shrike_case":)";
constexpr size_t kMaxSteps = 10000;

Json Describe(const SpirvProgram& program) {
  return {{"entry_point", program.entry_point},
          {"stage", StageName(program.stage)},
          {"specialization", program.specialization},
          {"words", program.words}};
}

SpirvProgram ReadSpirv(const Json& json) {
  const auto name = json.at("entry_point").get<std::string>();
  const auto stage = json.at("stage").get<std::string>();
  for (SpirvProgram& program : Unwrap(ListPrograms(json.at("words").get<std::vector<uint32_t>>()), "line 1")) {
    if (program.entry_point != name || StageName(program.stage) != stage) continue;
    json.at("specialization").get_to(program.specialization);
    return std::move(program);
  }
  Reject("line 1: the module has no {} entry point {:?}", stage, name);
}

Recipe ReadRecipe(const Json& header) {
  Recipe recipe{.backend = std::nullopt, .write_spirv = header.value("write_spirv", false)};
  if (header.contains("passes")) {
    if (header["passes"].size() > kMaxSteps)
      Unsupported("line 1: there are more passes than the limit of {}", kMaxSteps);
    recipe.passes.emplace();
    for (const Json& step : header["passes"]) {
      recipe.passes->push_back(Unwrap(passes::ParseStep(step.get<std::string>()), "line 1"));
    }
  }
  if (header.contains("gfx10")) {
    recipe.backend = {header["gfx10"].at("vgprs").get<uint32_t>(), header["gfx10"].at("sgprs").get<uint32_t>()};
  }
  if (header.contains("vec4")) {
    if (recipe.backend) Reject("line 1: there are two back ends");
    recipe.backend.emplace();
    recipe.isa = Isa::kVec4;
  }
  return recipe;
}

Route ReadRoute(const Json& json) {
  const Route route = {json.value("spirv_opt", std::vector<std::string>()), json.value("spirv_cross", false),
                       json.value("tool", false), json.value("vulkan", false)};
  if (route.spirv_opt.size() > kMaxSteps) Unsupported("line 1: there are more flags than the limit of {}", kMaxSteps);
  if (route == Route()) Reject("line 1: the route names no compiler");
  return route;
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Job ReadJob(std::string_view text) {
  const Json header = Json::parse(TakeLine(text), [](int depth, Json::parse_event_t, Json&) {
    if (depth > 8) Reject("line 1: the JSON is nested too deeply");
    return true;
  });
  if (const auto version = header.at("shrike_case").get<uint64_t>(); version != kCaseFileVersion) {
    Unsupported("this is version {} of the case file; this release reads version {}", version, kCaseFileVersion);
  }
  Job job{.recipe = ReadRecipe(header), .seed = header.at("seed").get<uint64_t>()};
  if (header.contains("route")) job.route = ReadRoute(header["route"]);
  while (text.starts_with('{'))
    job.cases.push_back(Unwrap(ReadCase(TakeLine(text)), fmt::format("line {}", job.cases.size() + 2)));
  if (header.contains("spirv")) {
    job.program = ReadSpirv(header["spirv"]);
    if (header.contains("original")) job.original = ReadSpirv(header["original"]);
  } else {
    // The empty lines keep the line numbers in messages true.
    job.program = Unwrap(LoadIr(std::string(job.cases.size() + 1, '\n').append(text)));
  }
  return job;
}

// Inside a JSON string, the quotes would be escaped.
bool HeaderHas(ByteSpan contents, std::string_view key) {
  std::string_view text = AsText(contents);
  return LooksLikeCaseFile(contents) && TakeLine(text).contains(fmt::format(R"("{}":)", key));
}

}  // namespace

std::string_view IsaName(Isa isa) { return isa == Isa::kVec4 ? "vec4" : stage::kBackEnd; }

std::optional<Isa> FindIsa(std::string_view name) {
  for (const Isa isa : {Isa::kGfx10, Isa::kVec4}) {
    if (IsaName(isa) == name) return isa;
  }
  return std::nullopt;
}

std::string WriteCaseFile(const Job& job) {
  Json header = {{"shrike_case", kCaseFileVersion}, {"seed", job.seed}};
  if (job.recipe.passes) {
    header["passes"] = Json::array();
    for (const passes::Step& step : *job.recipe.passes) header["passes"].push_back(FormatStep(step));
  }
  if (job.recipe.backend && job.recipe.isa == Isa::kVec4) header["vec4"] = Json::object();
  if (job.recipe.backend && job.recipe.isa == Isa::kGfx10)
    header["gfx10"] = {{"vgprs", job.recipe.backend->max_vgprs}, {"sgprs", job.recipe.backend->max_sgprs}};
  if (job.recipe.write_spirv) header["write_spirv"] = true;
  if (job.route) {
    header["route"] = {{"spirv_opt", job.route->spirv_opt},
                       {"spirv_cross", job.route->spirv_cross},
                       {"tool", job.route->tool},
                       {"vulkan", job.route->vulkan}};
  }
  if (const auto* spirv = std::get_if<SpirvProgram>(&job.program)) header["spirv"] = Describe(*spirv);
  if (job.original) header["original"] = Describe(*job.original);
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  for (const Case& launch : job.cases) text += WriteCase(launch) + '\n';
  if (const auto* shader = std::get_if<ir::Shader>(&job.program)) text += Print(*shader);
  return text;
}

bool LooksLikeCaseFile(ByteSpan contents) {
  return DecodeText(contents.first(std::min<size_t>(contents.size(), 32))).starts_with(kOpening);
}

bool HasRoute(ByteSpan contents) { return HeaderHas(contents, "route"); }
bool HasBackEnd(ByteSpan contents, Isa isa) { return HeaderHas(contents, IsaName(isa)); }

Result<Job> ReadCaseFile(ByteSpan contents) {
  return Guard([&] {
    try {
      return ReadJob(DecodeText(contents));
    } catch (const Json::exception& error) {
      Reject("line 1: {}", error.what());
    }
  });
}

}  // namespace shrike::validate
