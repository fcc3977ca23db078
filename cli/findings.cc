#include "cli/findings.h"

#include <unistd.h>

#include "cli/installation.h"
#include "cli/reduce.h"
#include "fuzz/triage/report/exhibit.h"

namespace shrike::cli {

constexpr double kSecondsToReduce = 60;

fuzz::FileReducer QuietReducer(const OthersArguments& arguments) {
  return [arguments](const std::filesystem::path& input, const std::filesystem::path& output) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::ignore = Guard([&] {
      ReduceFile(input, RecipeOverride({}), OptionsOf(arguments), {.output = output, .seconds = kSecondsToReduce});
      fuzz::Exhibit exhibit = fuzz::LoadExhibit(input);
      exhibit.input = output;
      exhibit.describes_first_input = true;
      fuzz::ReplayExhibits({&exhibit, 1}, {FuzzersFolder(), OptionsOf(arguments)});
      if (!exhibit.describes_first_input) StoreEvidence(exhibit, fuzz::ReducedPath(input));
    });
  };
}

std::vector<std::string> ReproOptions(const OthersArguments& arguments) {
  std::vector<std::string> words;
  if (arguments.tool) words = {"--tool", *arguments.tool};
  if (!arguments.device.empty()) words.insert(words.end(), {"--device", arguments.device});
  if (arguments.seconds != OthersArguments().seconds)
    words.insert(words.end(), {"--timeout", fmt::format("{}", arguments.seconds)});
  return words;
}

}  // namespace shrike::cli
