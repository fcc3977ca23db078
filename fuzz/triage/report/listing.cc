#include "fuzz/triage/report/listing.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/ir/text.h"
#include "runtime/source/spirv.h"
#include "validate/finding/finding.h"
#include "validate/job/job.h"

namespace shrike::fuzz {
namespace {

std::string DescribeRecipe(const validate::Job& job) {
  std::vector<std::string> steps;
  if (const std::optional<validate::Route>& route = job.route) {
    if (!route->spirv_opt.empty()) steps.push_back(fmt::format("spirv-opt {}", fmt::join(route->spirv_opt, " ")));
    if (route->spirv_cross) steps.emplace_back("spirv-cross, glslang");
    if (route->tool) steps.emplace_back("the tool");
    if (route->vulkan) steps.emplace_back("the Vulkan driver");
  } else {
    if (!job.recipe.passes) steps.emplace_back("the standard pipeline");
    if (job.recipe.passes) std::ranges::transform(*job.recipe.passes, std::back_inserter(steps), passes::FormatStep);
    if (job.recipe.backend) steps.emplace_back(IsaName(job.recipe.isa));
    if (job.recipe.write_spirv) steps.emplace_back(validate::stage::kSpirvWriter);
  }
  return fmt::format("{}", fmt::join(steps, ", "));
}

}  // namespace

Listing ListInput(ByteSpan input) {
  if (const Result<validate::Job> job = validate::ReadCaseFile(input)) {
    const auto* module = std::get_if<SpirvProgram>(&job->program);
    return {module != nullptr ? DisassembleSpirv(module->words) : Print(std::get<ir::Shader>(job->program)),
            DescribeRecipe(*job)};
  }
  if (const Result<std::vector<uint32_t>> words = DecodeSpirv(input))
    return {DisassembleSpirv(*words) + '\n' + ListBytes(input)};
  return {ListBytes(input)};
}

std::string ListBytes(ByteSpan input) {
  constexpr size_t kRow = 16;
  const size_t controls = std::ranges::count_if(input, [](uint8_t byte) { return byte < '\t' || byte == 0xff; });
  if (controls * 16 <= input.size()) return std::string(AsText(input));
  std::string listing;
  for (size_t offset = 0; offset < input.size(); offset += kRow) {
    const ByteSpan row = input.subspan(offset, std::min(kRow, input.size() - offset));
    listing += fmt::format("{:06x}  {:02x}\n", offset, fmt::join(row, " "));
  }
  return listing;
}

}  // namespace shrike::fuzz
