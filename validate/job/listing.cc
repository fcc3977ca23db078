#include "validate/job/listing.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "runtime/source/shader_file.h"

namespace shrike::validate {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  FolderWalk(Listing& listing, WantsFile wanted, const SourceOptions& options)
      : listing_(listing), wanted_(wanted), options_(options) {}

  // Links wait until the rest is done, so that a file is found under its own path if it has one here.
  void Run(const fs::path& root) {
    std::error_code ignored;
    root_ = canonical(root, ignored);
    for (Enter(root); !links_.empty();) Enter(links_.extract(links_.begin()).value());
  }

 private:
  void Enter(const fs::path& folder) {
    std::error_code error;
    const fs::path real = canonical(folder, error);
    const bool leads_up = real != root_ && std::ranges::mismatch(real, root_).in1 == real.end();
    if (!error && (leads_up || !entered_.insert(real).second)) return PassOver("repeated folder");
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error))
      Visit(*entry);
    if (error) listing_.files.push_back(folder);
  }

  void Visit(const fs::directory_entry& entry) {
    std::error_code ignored;
    const std::string& path = entry.path().native();
    const bool is_folder = entry.is_directory(ignored);
    if (!is_folder && !wanted_(path)) return;
    if (entry.path().filename().native().starts_with('.')) return PassOver(is_folder ? "hidden folder" : "hidden file");
    if (is_folder) return entry.is_symlink(ignored) ? void(links_.insert(path)) : Enter(path);
    if (entry.is_other(ignored)) return PassOver(entry.is_fifo(ignored) ? "pipe" : "special file");
    switch (RoleOfFile(path, options_)) {
      case SourceRole::kShader:
        return listing_.files.push_back(path);
      case SourceRole::kHeader:
        return PassOver("header");
      case SourceRole::kShaderWithoutStage:
        return PassOver("shader needing --stage");
    }
  }

  void PassOver(std::string_view kind) { ++listing_.passed_over[kind]; }

  Listing& listing_;
  WantsFile wanted_;
  const SourceOptions& options_;
  // Without links.
  fs::path root_;
  std::set<fs::path> entered_;
  std::set<fs::path> links_;
};

}  // namespace

std::string Listing::DescribePassedOver() const {
  std::string text;
  for (const auto& [kind, count] : passed_over) {
    const size_t noun_end = std::min(kind.find(" needing"), kind.size());
    text += fmt::format("{}{} {}{}{}", text.empty() ? "" : ", ", count, kind.substr(0, noun_end), count == 1 ? "" : "s",
                        kind.substr(noun_end));
  }
  return text;
}

void AddInputs(Listing& listing, const std::string& path, WantsFile wanted, const SourceOptions& options) {
  if (std::error_code reported_by_read; !fs::is_directory(path, reported_by_read)) return listing.files.push_back(path);
  const auto before = std::ssize(listing.files);
  FolderWalk(listing, wanted, options).Run(path);
  std::sort(listing.files.begin() + before, listing.files.end());
}

std::vector<std::string> ListInputs(const std::string& path, WantsFile wanted, const SourceOptions& options) {
  Listing listing;
  AddInputs(listing, path, wanted, options);
  return std::move(listing.files);
}

}  // namespace shrike::validate
