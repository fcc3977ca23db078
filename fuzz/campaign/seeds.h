// Fuzzing inputs made from shaders, scripts and other corpora.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "fuzz/targets/target.h"

namespace shrike::fuzz {

// Writes each target's inputs for the files under `sources` to `destination`/TARGET, which must exist. A file without
// an extension, in a folder with a target's name, is an input of that target as it is.
// Returns the files that gave no input, each with the cause. A failure to write abandons the enclosing Guard.
std::vector<std::string> WriteSeeds(const std::filesystem::path& sources, std::span<const Target* const> targets,
                                    const std::filesystem::path& destination);

}  // namespace shrike::fuzz
