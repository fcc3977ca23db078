// A campaign's folder, which docs/formats.md describes. Failures abandon the enclosing Guard, naming the file.
//
// Every change is the writing of a whole file or the removal of one, so the folder is sound whenever a campaign dies.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "fuzz/targets/target.h"

namespace shrike::fuzz {

class CampaignFolder {
 public:
  // Makes the folder, or opens that of an earlier campaign. One campaign at a time may have it.
  CampaignFolder(const std::filesystem::path& root, std::span<const Target* const> targets);
  CampaignFolder(const CampaignFolder&) = delete;
  CampaignFolder& operator=(const CampaignFolder&) = delete;
  ~CampaignFolder();

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path seeds(const Target& target) const { return root_ / "seeds" / target.name; }
  std::filesystem::path corpus(const Target& target) const { return root_ / "corpus" / target.name; }

  // Adds to the paths that are still to be imported, and returns them all.
  std::vector<std::filesystem::path> NoteImports(std::span<const std::filesystem::path> paths) const;
  void ForgetImports() const { std::filesystem::remove(root_ / "imports"); }
  // Takes an input out of the seeds and the corpus, where it would end every new worker.
  void Withdraw(const Target& target, ByteSpan input) const;
  // Fails while there is still room for the workers to finish the files that they are writing.
  void RequireSpace() const;

  // Whether the corpus has doubled since it was last pruned.
  bool IsOvergrown(const Target& target) const;
  // What a merge of the corpus starts from.
  struct Pruning {
    // Empty, for the inputs that the merge keeps.
    std::filesystem::path kept;
    std::vector<std::filesystem::path> candidates;
  };
  Pruning StartPruning(const Target& target) const;
  // Removes the candidates that were not kept, and returns their number.
  size_t FinishPruning(const Target& target, const Pruning& pruning) const;

 private:
  std::filesystem::path root_;
  int lock_ = -1;
};

}  // namespace shrike::fuzz
