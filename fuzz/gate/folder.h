// The folder that a gate run leaves for `shrike report`, which docs/formats.md describes.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "fuzz/gate/gate.h"

namespace shrike::fuzz {

// Failures abandon the enclosing Guard, naming the file.
class GateFolder {
 public:
  // Makes the folder, or opens that of an earlier gate run. It refuses a campaign's.
  explicit GateFolder(std::filesystem::path root);

  // Takes the place of any earlier run, and returns the first inputs of its findings. `replay` gives the command that
  // repeats a verdict, and `replay_options` are what `repro` needs.
  std::vector<std::filesystem::path> Save(const GateReport& report,
                                          const std::function<std::string(const GateVerdict&)>& replay,
                                          const std::vector<std::string>& replay_options) const;

 private:
  std::filesystem::path root_;
};

}  // namespace shrike::fuzz
