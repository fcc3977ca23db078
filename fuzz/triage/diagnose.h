// From a file to the part of it that shows a finding, and the quickest way to see that again.
#pragma once

#include <optional>
#include <string_view>

#include "fuzz/triage/reduce/features.h"
#include "fuzz/triage/reduce/reduce.h"
#include "fuzz/triage/replay.h"

namespace shrike::fuzz {

// All that Reduce needs.
struct Diagnosis {
  Reducible input;
  validate::Finding finding;
  ReductionJudge judge;
  ReduceOptions options;
  // If the subject is one compiler that gave a module: the features of the instructions that it did not leave alone.
  std::optional<Features> changed = {};
};

// Nothing if the file shows no finding. One that is neither valid nor harmful abandons the enclosing Guard. If the
// build without sanitizers gives the `expected` family, they are not asked. The bench must outlive the result.
std::optional<Diagnosis> Diagnose(const NamedInput& file, const Workbench& bench, std::string_view expected = {});

// The file to store for an input. A case file says what it shows.
Bytes StoredForm(Reducible input, const validate::Finding& finding);

}  // namespace shrike::fuzz
