// Fuzzing without libFuzzer, for compilers that come ready-made and so report no coverage.
#pragma once

#include <filesystem>
#include <span>

#include "fuzz/record/counters.h"
#include "fuzz/targets/target.h"
#include "validate/isolate/process.h"

namespace shrike::fuzz {

// Runs the files of `folders`, then mutants of them and of recent conclusive inputs, until SIGUSR1. Findings go to the
// journal, and `current` always holds the input that is running.
void FuzzUnguided(const Target& target, std::span<const std::filesystem::path> folders, Counters& counters,
                  const validate::SharedFile& journal, const validate::SharedFile& current);

}  // namespace shrike::fuzz
