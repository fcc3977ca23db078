// Fuzzing inputs made from shaders, scripts and other corpora.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "fuzz/targets/session.h"
#include "validate/isolate/service.h"

namespace shrike::fuzz {

struct SeedReport {
  // The files that gave no input, each with the cause.
  std::vector<std::string> skipped;
  // The programs that crashed our compiler on their way in.
  std::vector<Testcase> crashes;
  // The files that there was no time for.
  size_t left = 0;
};

// Writes each target's inputs for the files under `sources` to `destination`/TARGET, which must exist. A file without
// an extension, in a folder with a target's name, is an input of that target as it is. Files that an earlier call has
// done, by their contents, are passed over, unless more than their contents may matter. A failure to write abandons the
// enclosing Guard.
SeedReport WriteSeeds(std::span<const std::filesystem::path> sources, std::span<const Target* const> targets,
                      const std::filesystem::path& destination, const validate::PoolOptions& pool = {},
                      const SourceOptions& options = {});

}  // namespace shrike::fuzz
