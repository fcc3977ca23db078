// A campaign's folder, which docs/formats.md describes. Failures abandon the enclosing Guard, naming the file.
#pragma once

#include <filesystem>
#include <span>

#include "fuzz/targets/target.h"
#include "validate/finding/finding.h"

namespace shrike::fuzz {

class CampaignFolder {
 public:
  // Makes the folder, or opens that of an earlier campaign.
  explicit CampaignFolder(const std::filesystem::path& root);

  // Made afresh for each campaign, from the shaders under `sources`.
  void WriteSeeds(const std::filesystem::path& sources, std::span<const Target* const> targets) const;

  std::filesystem::path seeds(const Target& target) const { return root_ / "seeds" / target.name; }
  std::filesystem::path corpus(const Target& target) const { return root_ / "corpus" / target.name; }
  // Where a worker leaves the input that ended it.
  std::filesystem::path artifact(size_t worker) const;

  // Keeps the smallest input for each signature, and returns its path. Takes the input out of the seeds and the
  // corpus, where it would end every new worker.
  std::filesystem::path AddFinding(const Target& target, const validate::Finding& finding, ByteSpan input) const;

 private:
  std::filesystem::path root_;
};

}  // namespace shrike::fuzz
