#include "runtime/amber/run.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/batch.h"
#include "cli/input.h"
#include "runtime/base/file.h"
#include "validate/engines/engines.h"
#include "validate/subjects/vulkan/driver.h"

namespace shrike::cli {
namespace {

constexpr std::string_view kDriverEngine = "vulkan";

Outcome Describe(const std::string& path, ExitStatus status, std::string_view verdict, const std::string& message) {
  return {status, std::string(verdict),
          JsonLine({{"file", path}, {"verdict", std::string(verdict)}, {"message", message}}),
          fmt::format("{}: {}: {}\n", path, verdict, message)};
}

Outcome DescribeReport(const std::string& path, const validate::Report& report) {
  if (report.finding) return Describe(path, ExitStatus::kFailure, "fail", report.message);
  return Describe(path, ExitStatus::kBadInput, VerdictName(report.verdict), report.message);
}

amber::Outcome RunText(const std::string& text, const RunArguments& arguments, validate::Blame& blame) {
  if (arguments.engine == kDriverEngine) {
    const auto driver = Unwrap(validate::Driver::Start({.device = arguments.device}));
    return Unwrap(RunScript(Unwrap(amber::ParseScript(text, driver->subgroup_size())), *driver));
  }
  const amber::Script script = Unwrap(amber::ParseScript(text));
  blame.Enter(validate::stage::kOracle);
  return Unwrap(RunScript(script, *validate::MakeEngine(arguments.engine, blame.AsListener())));
}

Outcome RunScriptFile(const std::string& path, const RunArguments& arguments, validate::Blame& blame) {
  const amber::Outcome run = RunText(DecodeText(Unwrap(ReadInput(path))), arguments, blame);
  if (!arguments.image.empty() && run.framebuffer)
    Unwrap(WriteFile(arguments.image, EncodePng(*run.framebuffer)), arguments.image);
  if (run.failures.empty()) {
    if (!arguments.image.empty() && !run.framebuffer) Reject("--image: the script draws nothing");
    return Describe(path, ExitStatus::kSuccess, "pass", fmt::format("{} expectations met", run.expectations));
  }
  const std::string others = run.failures.size() > 1 ? fmt::format(" (and {} more)", run.failures.size() - 1) : "";
  return Describe(path, ExitStatus::kFailure, "fail", run.failures.front() + others);
}

}  // namespace

ExitStatus Run(const CommonArguments& common, const RunArguments& arguments) {
  if (arguments.engine == kDriverEngine) {
    // A device that is not there is one wrong call, and not a verdict on each script.
    Unwrap(validate::Driver::Start({.device = arguments.device}), "--engine vulkan");
  } else if (std::ranges::count(validate::kEngineNames, arguments.engine) == 0) {
    Unsupported("--engine: {:?} is unsupported; the engines are {}, {}", arguments.engine,
                fmt::join(validate::kEngineNames, ", "), kDriverEngine);
  } else if (!arguments.device.empty()) {
    Reject("--device needs --engine vulkan");
  }
  const std::vector<std::string> files = ExpandPaths(common, amber::IsScriptFile);
  if (!arguments.image.empty() && files.size() > 1) Reject("--image takes one script, not {}", files.size());
  const auto process = [&](const std::string& path, const validate::StageListener& listener) {
    validate::Blame blame(listener);
    Result<Outcome> outcome;
    const auto crash = blame.Catch([&] { outcome = Guard([&] { return RunScriptFile(path, arguments, blame); }); });
    if (crash) return DescribeReport(path, ReportOf(*crash));
    return outcome ? *outcome : DescribeReport(path, validate::ReportOf(outcome.error()));
  };
  return RunBatch(common, files, {process, DescribeReport});
}

}  // namespace shrike::cli
