#include "fuzz/triage/report/listing.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/ir/text.h"
#include "runtime/source/spirv.h"
#include "validate/finding/finding.h"
#include "validate/job/case_file.h"

namespace shrike::fuzz {
Listing ListInput(ByteSpan input) {
  if (const Result<validate::Job> job = validate::ReadCaseFile(input)) {
    const auto* module = std::get_if<SpirvProgram>(&job->program);
    return {module != nullptr ? DisassembleSpirv(module->words) : Print(std::get<ir::Shader>(job->program)),
            Describe(job->subjects)};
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
