#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/ir/text.h"
#include "runtime/base/file.h"
#include "runtime/base/limits.h"
#include "runtime/source/spirv.h"
#include "runtime/store/case_json.h"
#include "runtime/store/checked_json.h"
#include "runtime/store/json_limits.h"
#include "validate/finding/finding.h"
#include "validate/job/ir_file.h"
#include "validate/job/job.h"

namespace shrike::validate {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kOpening = R"({"shrike_case":)";

Json Describe(const SpirvProgram& program) {
  return {{"entry_point", program.entry_point},
          {"stage", StageName(program.stage)},
          {"specialization", program.specialization},
          {"words", program.words}};
}

SpirvProgram ReadSpirv(const CheckedJson& json) {
  const auto name = json.at("entry_point").get<std::string>();
  const auto stage = json.at("stage").get<std::string>();
  for (SpirvProgram& program : Unwrap(ListPrograms(json.at("words").get<std::vector<uint32_t>>()))) {
    if (program.entry_point != name || StageName(program.stage) != stage) continue;
    json.at("specialization").get_to(program.specialization);
    return std::move(program);
  }
  Reject("the module has no {} entry point {:?}", stage, name);
}

Recipe ReadRecipe(const CheckedJson& header) {
  Recipe recipe{.backend = std::nullopt, .write_spirv = header.value("write_spirv", false)};
  if (header.contains("passes")) {
    CheckLimit("the number of passes", header["passes"].size(), kMaxStoredSteps);
    recipe.passes.emplace();
    for (const CheckedJson& step : header["passes"]) {
      recipe.passes->push_back(Unwrap(passes::ParseStep(step.get<std::string>())));
    }
  }
  if (header.contains("gfx10")) {
    recipe.backend = {header["gfx10"].at("vgprs").get<uint32_t>(), header["gfx10"].at("sgprs").get<uint32_t>()};
  }
  if (header.contains("vec4")) {
    if (recipe.backend) Reject("there are two back ends");
    recipe.backend.emplace();
    recipe.isa = Isa::kVec4;
  }
  return recipe;
}

Route ReadRoute(const CheckedJson& json) {
  const Route route = {json.value("spirv_opt", std::vector<std::string>()), json.value("spirv_cross", false),
                       json.value("tool", false), json.value("vulkan", false)};
  CheckLimit("the number of flags", route.spirv_opt.size(), kMaxStoredSteps);
  if (route == Route()) Reject("the route names no compiler");
  return route;
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// If the header has no module, the job's program is an empty shader.
Job ReadHeader(std::string_view line) {
  CheckJsonLimits(line);
  try {
    const CheckedJson header = CheckedJson::parse(line);
    if (const auto version = header.at("shrike_case").get<uint64_t>(); version != kCaseFileVersion) {
      Unsupported("this is version {} of the case file; this release reads version {}", version, kCaseFileVersion);
    }
    Job job{.program = ir::Shader(), .recipe = ReadRecipe(header), .seed = header.at("seed").get<uint64_t>()};
    if (header.contains("route")) job.route = ReadRoute(header["route"]);
    if (!header.contains("spirv")) return job;
    job.program = ReadSpirv(header["spirv"]);
    if (header.contains("original")) job.original = ReadSpirv(header["original"]);
    return job;
  } catch (const CheckedJson::exception& error) {
    Reject("{:.200}", error.what());
  }
}

Job ReadJob(std::string_view text) {
  Job job = Unwrap(Guard([&] { return ReadHeader(TakeLine(text)); }), "line 1");
  size_t line = 2;
  for (; !text.empty(); ++line) {
    std::string_view rest = text;
    const std::string_view content = TakeLine(rest);
    if (const size_t start = content.find_first_not_of(" \t");
        start != std::string_view::npos && content[start] != '#') {
      if (content[start] != '{') break;
      job.cases.push_back(Unwrap(ReadCase(content), fmt::format("line {}", line)));
    }
    text = rest;
  }
  if (std::holds_alternative<ir::Shader>(job.program)) {
    // The empty lines keep the line numbers in messages true.
    job.program = Unwrap(ReadIrFile(AsBytes(std::string(line - 1, '\n').append(text))));
  } else if (!text.empty()) {
    Reject("line {}: expected a case, which starts with {{", line);
  }
  return job;
}

// Inside a JSON string, the quotes would be escaped.
bool HeaderHas(ByteSpan contents, std::string_view key) {
  if (!LooksLikeCaseFile(contents)) return false;
  const std::string text = DecodeText(contents);
  return text.find(fmt::format(R"("{}":)", key)) < text.find('\n');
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
  return DecodeText(contents.first(std::min<size_t>(contents.size(), 64))).starts_with(kOpening);
}

bool HasRoute(ByteSpan contents) { return HeaderHas(contents, "route"); }
bool HasBackEnd(ByteSpan contents, Isa isa) { return HeaderHas(contents, IsaName(isa)); }

Result<Job> ReadCaseFile(ByteSpan contents) {
  return Guard([&] { return ReadJob(DecodeText(contents)); });
}

}  // namespace shrike::validate
