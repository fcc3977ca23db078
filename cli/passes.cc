#include <algorithm>

#include "cli/output.h"
#include "compiler/passes/pass.h"

namespace shrike::cli {

ExitStatus Passes(const CommonArguments& common) {
  size_t width = 0;
  for (const passes::Pass& pass : passes::AllPasses()) width = std::max(width, pass.name.size());
  for (const passes::Pass& pass : passes::AllPasses()) {
    if (common.json) {
      Write(stdout, JsonLine({{"name", std::string(pass.name)}, {"summary", std::string(pass.summary)}}));
      continue;
    }
    Write(stdout, fmt::format("{:{}}  {}\n", pass.name, width, pass.summary));
    for (const passes::PassOption& option : pass.options) {
      Write(stdout, fmt::format("{:{}}    :{}=0..{} (default {})  {}\n", "", width, option.name, option.max,
                                option.default_value, option.summary));
    }
  }
  return ExitStatus::kSuccess;
}

}  // namespace shrike::cli
