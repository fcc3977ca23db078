// Results in the formats that CI systems show: JUnit XML and SARIF.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "validate/finding/report.h"

namespace shrike::fuzz {

struct CiResult {
  // A file's path, or the name of what the gate judged.
  std::string name;
  bool is_file = true;
  // kFinding stands for any failure, with or without a finding.
  validate::Report report;
  // The case file of a finding.
  std::string reproducer = {};
};

// A test case for each result. An invalid input is an error; one that is refused or compares nothing is skipped.
std::string ToJunit(std::string_view command, std::span<const CiResult> results);

// SARIF 2.1.0, with a result for each that is not a pass.
std::string ToSarif(std::string_view release, std::span<const CiResult> results);

}  // namespace shrike::fuzz
