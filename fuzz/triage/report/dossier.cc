#include "fuzz/triage/report/dossier.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "fuzz/record/finding_files.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

// With `bare`, also the files that have no extension.
std::set<fs::path> CaseFilesIn(const fs::path& folder, bool bare) {
  std::set<fs::path> files;
  if (!is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path extension = entry.path().extension();
    if (entry.is_regular_file() && (extension == validate::kCaseFileExtension || (bare && extension.empty())))
      files.insert(entry.path());
  }
  return files;
}

std::set<fs::path> FirstInputsOf(const Dossier& dossier) {
  if (dossier.kind == Dossier::Kind::kFindings) return CaseFilesIn(dossier.folder, /*bare=*/false);
  if (dossier.kind == Dossier::Kind::kCampaign) return CaseFilesIn(dossier.folder / "findings", /*bare=*/true);
  // Earlier runs may have left others.
  std::set<fs::path> files;
  for (const std::string& name : std::views::keys(dossier.record->findings))
    files.insert((dossier.folder / "findings" / fs::path(name).filename()) += validate::kCaseFileExtension);
  return files;
}

Dossier ReadDossier(const fs::path& given) {
  if (!is_directory(given)) Reject("{}: there is no such folder", given.native());
  Dossier dossier = {.folder = canonical(given)};
  const bool campaign = IsCampaignFolder(given);
  dossier.record = ReadRecord(given);
  if (dossier.record && dossier.record->is_gate()) dossier.kind = Dossier::Kind::kGate;
  if (!dossier.record && !campaign) dossier.kind = Dossier::Kind::kFindings;
  for (const fs::path& input : FirstInputsOf(dossier)) {
    Exhibit& exhibit = dossier.exhibits.emplace_back(LoadExhibit(input));
    const std::string name = DescriptionPath(input).stem();
    if (dossier.record && dossier.record->findings.contains(name)) exhibit.record = dossier.record->findings.at(name);
  }
  if (dossier.kind == Dossier::Kind::kFindings && dossier.exhibits.empty())
    Reject("{}: this is no folder of `shrike fuzz` or `shrike gate --work`, and it holds no case file", given.native());
  return dossier;
}

// The checked pipeline neither repeats a pass nor scrambles its input.
bool NeedsTheGate(const validate::Finding& finding) {
  return finding.kind == validate::FindingKind::kBrokenContract &&
         (finding.check == "fixed point" || finding.check == "determinism");
}

}  // namespace

size_t Dossier::open_findings() const {
  return exhibits.size() - std::ranges::count(exhibits, Exhibit::Replay::kPasses, &Exhibit::replay);
}

size_t Dossier::rejections() const {
  return record ? std::ranges::count(record->verdicts, false, &VerdictRecord::accepted) : 0;
}

Dossier CompileDossier(const fs::path& folder, const ReplayOptions& options) {
  Dossier dossier;
  try {
    dossier = ReadDossier(folder);
  } catch (const fs::filesystem_error& error) {
    Reject("{}: {}", error.path1().native(), error.code().message());
  }
  ReplayExhibits(dossier.exhibits, options);
  for (Exhibit& exhibit : dossier.exhibits) {
    if (dossier.kind != Dossier::Kind::kGate || exhibit.replay != Exhibit::Replay::kPasses) continue;
    if (!exhibit.finding || !NeedsTheGate(*exhibit.finding)) continue;
    exhibit.replay = Exhibit::Replay::kNotPossible;
    exhibit.note = kOnlyTheGate;
  }
  std::ranges::sort(dossier.exhibits, {}, [](const Exhibit& exhibit) {
    return std::tuple(exhibit.replay, exhibit.finding ? exhibit.finding->signature() : "", exhibit.input.filename());
  });
  return dossier;
}

}  // namespace shrike::fuzz
