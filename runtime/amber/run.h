// Runs a script on an engine, as a series of Cases: one for a dispatch, and one for each batch of a draw's stages.
// A raster::PipelineEngine is given each dispatch and draw whole instead.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/amber/script.h"
#include "runtime/base/error.h"
#include "runtime/device/engine.h"
#include "runtime/raster/framebuffer.h"

namespace shrike::amber {

// A run stops at this many failures.
inline constexpr size_t kMaxFailures = 100;

struct Outcome {
  // Empty if the script passed. Each starts with its line, and gives the place and the expected and actual values.
  std::vector<std::string> failures;
  // How many expectations were judged.
  uint64_t expectations = 0;
  // What stopped the run, if a shader did. The last failure describes it.
  std::optional<Fault> fault;
  // The first attachment of the pipeline that drew or cleared last, as it was when the run ended.
  std::optional<raster::Framebuffer> framebuffer;

  // The first failure, and how many more there are.
  std::string Describe() const {
    return failures.front() + (failures.size() > 1 ? fmt::format(" (and {} more)", failures.size() - 1) : "");
  }
};

// An error is a shader that the engine cannot load, or a command that does not fit its buffers. Each distinct program
// is loaded once.
Result<Outcome> RunScript(const Script& script, Engine& engine);

}  // namespace shrike::amber
