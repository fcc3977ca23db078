// All that a folder tells about its campaign or gate run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "fuzz/record/record.h"
#include "fuzz/triage/report/exhibit.h"

namespace shrike::fuzz {

struct Dossier {
  // The last is a folder of bare case files, as `--findings` makes.
  enum class Kind : uint8_t { kCampaign, kGate, kFindings };

  Kind kind = Kind::kCampaign;
  std::filesystem::path folder;
  std::optional<Record> record = {};
  // Those that still fail come first.
  std::vector<Exhibit> exhibits = {};

  // The findings that no replay has shown to be fixed.
  size_t open_findings() const;
  size_t rejections() const;
  // A gate run goes by its verdicts, and anything else by its open findings.
  bool failed() const { return (kind == Kind::kGate ? rejections() : open_findings()) != 0; }
};

// Reads the folder and replays its findings. One that it cannot read abandons the enclosing Guard.
Dossier CompileDossier(const std::filesystem::path& folder, const ReplayOptions& options);

}  // namespace shrike::fuzz
