// The section on findings.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "fuzz/triage/report/sections.h"
#include "validate/finding/diff.h"

namespace shrike::fuzz {
namespace {

constexpr size_t kFindingsInView = 3;
constexpr size_t kMaxListingBytes = 48 << 10;
// A longer listing starts folded.
constexpr ptrdiff_t kLinesInView = 100;

// Indexed by Exhibit::Replay.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kReplayBadges = {
    {{"bad", "fails"}, {"unsure", "not replayed"}, {"good", "fixed"}}};

// A finding's detail, cut at the lines with which the checked pipeline and the explanation head their parts.
struct DetailParts {
  std::string listing;
  std::string before;
  std::string after;
  std::string words;
  std::string first_value;
  // The pass, with its options.
  std::string step;

  explicit DetailParts(std::string_view detail) {
    std::string* part = &listing;
    while (!detail.empty()) {
      const std::string_view line = detail.substr(0, detail.find('\n'));
      detail.remove_prefix(std::min(line.size() + 1, detail.size()));
      if (constexpr std::string_view kBefore = "# before "; line.starts_with(kBefore)) {
        part = &before;
        step = line.substr(kBefore.size());
      } else if (line.starts_with("# after ")) {
        part = &after;
      } else if (line.starts_with("# words that differ")) {
        part = &words;
      } else if (line.starts_with("# first value that differs")) {
        part = &first_value;
      } else {
        part->append(line) += '\n';
      }
    }
  }
};

Html MarkChanges(std::string_view diff) {
  Html lines;
  for (const auto piece : std::views::split(diff, '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    lines += line.starts_with("+ ")   ? Html("<ins>{}\n</ins>", line)
             : line.starts_with("- ") ? Html("<del>{}\n</del>", line)
                                      : Html("{}\n", line);
  }
  return lines;
}

enum class ListingStyle : uint8_t { kPlain, kWrapped, kDiff, kFolded };

Html ShowListing(std::string_view title, std::string_view text, ListingStyle style = ListingStyle::kPlain) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  if (text.empty()) return {};
  const std::string_view shown = text.substr(0, kMaxListingBytes);
  const bool open = style != ListingStyle::kFolded && std::ranges::count(shown, '\n') < kLinesInView;
  const Html rest = shown.size() == text.size() ? Html()
                                                : Html(R"(<p class="quiet">{} more bytes are left out.</p>)",
                                                       Grouped(text.size() - shown.size()));
  // A browser drops the line break that follows <pre>.
  return Html("<details{}><summary>{}</summary><pre{}>\n{}</pre>{}</details>\n", open ? " open" : "", title,
              style == ListingStyle::kWrapped ? Html(R"( class="wrapped")") : Html(),
              style == ListingStyle::kDiff ? MarkChanges(shown) : Html("{}", shown), rest);
}

Html ShowPictures(const Pictures& pictures) {
  const auto figure = [](std::string_view name, const Bytes& png) {
    return Html(R"(<figure><img alt="{0}" src="data:image/png,%{1}"><figcaption>{0}</figcaption></figure>)", name,
                fmt::format("{:02x}", fmt::join(png, "%")));
  };
  return Html(
      R"(<details open><summary>Images, from the input before any reduction</summary><div class="pictures">{}{}{}</div></details>)",
      figure("Expected", pictures.expected), figure("Actual", pictures.actual),
      figure("Red where any bit differs", pictures.difference));
}

std::string ReplayCommandFor(const Exhibit& exhibit, const Dossier& dossier) {
  const bool repro_serves = !exhibit.input.empty() && exhibit.note != kOnlyTheGate;
  if (!repro_serves && dossier.kind == Dossier::Kind::kGate) {
    const std::vector<VerdictRecord>& verdicts = dossier.record->verdicts;
    const auto guilty = std::ranges::find(verdicts, exhibit.finding ? exhibit.finding->pass : "", &VerdictRecord::pass);
    return (guilty != verdicts.end() ? *guilty : verdicts.front()).replay;
  }
  std::vector<std::string> words = {"shrike", "repro", exhibit.input};
  std::ranges::copy(exhibit.record.replay_options, std::back_inserter(words));
  if (exhibit.note == kToolNotRun && words.size() == 3) words.insert(words.end(), {"--tool", "COMMAND {in} {out}"});
  return fmt::format("{}", fmt::join(std::views::transform(words, validate::QuoteForShell), " "));
}

Html ShowFacts(const Exhibit& exhibit) {
  Html facts;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) facts += Html("<dt>{}<dd>{}", name, value);
  };
  add("First input", exhibit.record.origin);
  add("Goes through", exhibit.recipe);
  add("Replay", exhibit.replay == Exhibit::Replay::kPasses ? "it passes with this build" : exhibit.note);
  if (exhibit.describes_first_input && exhibit.finding)
    add("Note", "the message and the listings are those of the first input, before its reduction");
  return facts.empty() ? facts : Html("<dl>{}</dl>", facts);
}

Html ShowEvidence(const Exhibit& exhibit) {
  const DetailParts parts(exhibit.finding ? exhibit.finding->detail : "");
  // Of another compiler there is only the module that it made.
  const auto is_module = [](std::string_view text) { return text.starts_with("; SPIR-V"); };
  const bool transformed = is_module(parts.listing) && is_module(exhibit.program) && !exhibit.describes_first_input &&
                           parts.listing != exhibit.program;
  Html evidence = ShowListing("Words that differ", parts.words, ListingStyle::kWrapped);
  evidence += ShowListing("First value that differs", parts.first_value, ListingStyle::kWrapped);
  if (exhibit.pictures) evidence += ShowPictures(*exhibit.pictures);
  evidence += ShowListing("IR diff of " + parts.step, parts.after, ListingStyle::kDiff);
  if (transformed)
    evidence += ShowListing("SPIR-V diff", validate::DiffListings(exhibit.program, parts.listing), ListingStyle::kDiff);
  evidence += ShowListing(exhibit.reduced ? "Reduced program" : "Program, not reduced", exhibit.program);
  if (parts.before != exhibit.program)
    evidence += ShowListing("IR before " + parts.step, parts.before, ListingStyle::kFolded);
  const bool crash = exhibit.finding && exhibit.finding->kind == validate::FindingKind::kCrash;
  return evidence += ShowListing(crash ? "Log" : "Output of the guilty stage", parts.listing,
                                 transformed ? ListingStyle::kFolded : ListingStyle::kPlain);
}

Html ShowExhibit(const Exhibit& exhibit, const Dossier& dossier, size_t index) {
  const auto [tone, state] = kReplayBadges[static_cast<size_t>(exhibit.replay)];
  const Html title(R"(<span class="badge {}">{}</span> <code>{}</code> <span class="quiet">{}</span>)", tone, state,
                   exhibit.finding ? exhibit.finding->signature() : exhibit.input.filename().native(),
                   exhibit.record.count == 0 ? "" : "seen " + Counted(exhibit.record.count, "time"));
  return Html(R"(<details class="card exhibit" id="finding-{}"{}><summary>{}</summary>)"
              "<p>{}</p><pre class=\"command\">{}</pre>{}\n{}</details>\n",
              index + 1, index < kFindingsInView && exhibit.replay != Exhibit::Replay::kPasses ? " open" : "", title,
              exhibit.finding ? exhibit.finding->message : "", ReplayCommandFor(exhibit, dossier), ShowFacts(exhibit),
              ShowEvidence(exhibit));
}

}  // namespace

Html ShowFindings(const Dossier& dossier) {
  Html cards;
  for (size_t index = 0; index < dossier.exhibits.size(); ++index)
    cards += ShowExhibit(dossier.exhibits[index], dossier, index);
  if (dossier.record && dossier.record->known_findings != 0) {
    cards += Html(R"(<p class="quiet">Signatures listed as known came up {}.</p>)",
                  Counted(dossier.record->known_findings, "time"));
  }
  return cards;
}

}  // namespace shrike::fuzz
