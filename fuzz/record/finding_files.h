// The files of a finding, which lie in the same places in a campaign's folder and in a gate run's.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "validate/finding/finding.h"
#include "validate/isolate/process.h"

namespace shrike::fuzz {

// Where the reduced form of an input in findings/ goes.
std::filesystem::path ReducedPath(const std::filesystem::path& input);

// The file beside an input, first or reduced, that describes its finding. Its stem is the finding's name in a Record.
std::filesystem::path DescriptionPath(std::filesystem::path input);
// A failure abandons the enclosing Guard.
void WriteDescription(const std::filesystem::path& input, const validate::Finding& finding);

// Writes a smaller input with the same finding, if it can.
using FileReducer = std::function<void(const std::filesystem::path& input, const std::filesystem::path& output)>;

// A reducer at work, in a process of its own. Only a finished result gets its final name, so one that was cut short is
// made again.
class ReducerProcess {
 public:
  ReducerProcess(const FileReducer& reduce, const std::filesystem::path& input);

  // Once it returns true, the result, if there is one, is at ReducedPath.
  bool Finish(bool wait = false);

 private:
  std::filesystem::path reduced_;
  std::filesystem::path draft_;
  validate::Child child_;
};

}  // namespace shrike::fuzz
