// A stored finding, with all that a page shows of it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "fuzz/record/record.h"
#include "fuzz/triage/pictures.h"
#include "validate/others/others.h"

namespace shrike::fuzz {

// The notes that call for another command than a plain `shrike repro`.
inline constexpr std::string_view kToolNotRun = "a report never runs a stored command";
inline constexpr std::string_view kOnlyTheGate = "only the gate makes this check";

struct Exhibit {
  enum class Replay : uint8_t { kFails, kNotPossible, kPasses };

  std::filesystem::path first_input = {};
  // The reduced input, or else the first. Empty if there is neither.
  std::filesystem::path input = {};
  bool reduced = false;
  // As a replay shows it, or else as it was stored.
  std::optional<validate::Finding> finding = {};
  // Whether that is about the input as it was before its reduction.
  bool describes_first_input = false;
  FindingRecord record = {};

  Replay replay = Replay::kNotPossible;
  // Why a replay was not possible, or what else it showed.
  std::string note = {};
  // The input as text, and the passes or compilers that it goes through.
  std::string program = {};
  std::string recipe = {};
  // Of the first input, since a reduction leaves a pixel or two.
  std::optional<Pictures> pictures = {};
};

// From the files of the finding whose first input has, or would have, this path.
Exhibit LoadExhibit(const std::filesystem::path& first_input);

// Keeps what a replay showed beside a reduced input, for when none can show it any more. A failure abandons the
// enclosing Guard.
void StoreEvidence(const Exhibit& exhibit, const std::filesystem::path& reduced);

struct ReplayOptions {
  // The folder of the sanitized fuzzers, for crashes.
  std::filesystem::path fuzzers;
  validate::OthersOptions others = {};
  size_t processes = 1;
};

// Lists, replays and explains each input. Each step has a process of its own, and one that dies costs only its result.
void ReplayExhibits(std::span<Exhibit> exhibits, const ReplayOptions& options);

}  // namespace shrike::fuzz
