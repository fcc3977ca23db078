// The search for inputs: chooses cases for a bare shader by what they reach on the reference interpreter.
// docs/inputs.md describes the method. It is seeded and counted in work, so the same call gives the same cases.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/envelope/first_run.h"
#include "oracle/search/steering.h"
#include "oracle/spirv/instruction.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

enum class Effort : uint8_t {
  kAnyCase,   // Stops at the first case that compares a word.
  kBlocks,    // Stops soon after every block has been checked.
  kThorough,  // Goes on while it learns anything.
};

struct SearchOptions {
  uint64_t seed = 0;
  // The search sets the fuel and the garbage itself.
  RunOptions rules = {};
  std::optional<uint32_t> subgroup_size = {};
  // As Case's.
  bool robust = false;
  Effort effort = Effort::kBlocks;
  Steering steering = {};
  // As in FirstRun: the blocks that the caller's own cases have checked. May be empty.
  std::vector<bool> checked = {};

  // A module that must give the same results. Each case then runs on both, and the code in which they differ is
  // favoured. A case on which they seem to differ goes to `differs`, and the search ends if that agrees.
  std::optional<SpirvProgram> second = {};
  std::function<bool(const Specialization&, const Case&)> differs = {};
};

struct CaseSet {
  Specialization specialization;
  std::vector<Case> cases;
};

// Why a case lost its work, and the index of the instruction that did it.
struct Loss {
  std::string_view cause;
  uint32_t instruction = 0;
};

struct SearchResult {
  // Each case compares a word. There are none if no such case was found.
  std::vector<CaseSet> sets;
  // One under which the module is a program: its own, if that will do.
  Specialization specialization;
  // Under that one, for a caller that needs a case even if none compares a word.
  Case fallback;
  // For a block's label, what spoiled the last case that ran it in vain.
  std::map<Id, Loss> losses;
  uint64_t runs = 0;
};

// Fails if no specialization makes a program of the module, or if the steering does not fit it.
Result<SearchResult> SearchForInputs(const SpirvProgram& program, const SearchOptions& options);

// Whether the module is no program as it stands, but has specialization constants that may make it one.
bool NeedsSpecialization(const SpirvProgram& program);

// The values that the search starts from: the module's own, unless it needs others and some are found.
Specialization StartingSpecialization(const SpirvProgram& program);

// The first loss of work in a run of the case, if there is one.
Result<std::optional<Loss>> FindLoss(const SpirvProgram& program, const Case& launch, const RunOptions& options);

}  // namespace shrike::oracle
