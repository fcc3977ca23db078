#include "fuzz/triage/report/page.h"

#include <array>

#include "fuzz/triage/report/sections.h"

namespace shrike::fuzz {
namespace {

constexpr auto kPageTitles = std::to_array<std::string_view>({"Campaign", "Gate run", "Findings"});

std::string Headline(const Dossier& dossier) {
  if (dossier.kind == Dossier::Kind::kGate) {
    const std::vector<VerdictRecord>& verdicts = dossier.record->verdicts;
    if (verdicts.size() == 1)
      return fmt::format("{} {}", verdicts[0].pass, verdicts[0].accepted ? "accepted" : "rejected");
    if (dossier.rejections() == 0) return fmt::format("all {} passes accepted", verdicts.size());
    return fmt::format("{} of {} passes rejected", dossier.rejections(), verdicts.size());
  }
  if (dossier.exhibits.empty()) return "no findings";
  const size_t fixed = dossier.exhibits.size() - dossier.open_findings();
  return Counted(dossier.exhibits.size(), "finding") + (fixed == 0 ? "" : fmt::format(", {} fixed", fixed));
}

}  // namespace

std::string WritePage(const Dossier& dossier) {
  Html links;
  Html sections;
  const auto add = [&](std::string_view id, std::string_view title, const Html& body) {
    if (body.empty()) return;
    links += Html(R"(<a href="#{}">{}</a>)", id, title);
    sections += Html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
  };
  const Record record = dossier.record.value_or(Record());
  add("verdicts", "Verdicts", ShowVerdicts(record));
  add("findings", "Findings", ShowFindings(dossier));
  add("time", "Coverage and throughput", ShowTimelines(record));
  add("outcomes", "Invalid and inconclusive inputs", ShowOutcomes(record));
  add("passes", "Passes and rules", ShowPasses(record));

  Html totals;
  if (dossier.record) {
    totals = Html(R"(<div class="tiles">{}</div>)", ShowTotals(record));
  } else if (dossier.kind == Dossier::Kind::kCampaign) {
    totals = Html(
        R"(<p class="note">This campaign has kept no record of its coverage, throughput, passes and rules. Resume it to start one.</p>)");
  }
  return Html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}: {1} - Shrike</title>
<style>{2}</style></head>
<body><header><p class="quiet">Shrike report on <code>{3}</code></p>
<h1>{0}: <span class="{4}">{1}</span></h1>
{5}<nav>{6}</nav></header>
<main>{7}</main></body></html>
)",
              kPageTitles[static_cast<size_t>(dossier.kind)], Headline(dossier), StyleSheet(), dossier.folder.native(),
              dossier.failed() ? "bad" : "good", totals, links, sections)
      .markup();
}

}  // namespace shrike::fuzz
