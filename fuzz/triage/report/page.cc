#include "fuzz/triage/report/page.h"

#include <array>

#include "fuzz/triage/report/sections.h"

namespace shrike::fuzz {
namespace {

std::string_view PageTitle(FolderSummary::Kind kind) {
  return kind == FolderSummary::Kind::kCampaign ? "Campaign"
         : kind == FolderSummary::Kind::kGate   ? "Gate run"
                                                : "Findings";
}

std::string Headline(const FolderSummary& summary) {
  if (summary.kind == FolderSummary::Kind::kGate) {
    const std::vector<VerdictRecord>& verdicts = summary.record->verdicts;
    if (verdicts.size() == 1)
      return fmt::format("{} {}", verdicts[0].pass, verdicts[0].accepted ? "accepted" : "rejected");
    if (summary.rejections() == 0) return fmt::format("all {} passes accepted", verdicts.size());
    return fmt::format("{} of {} passes rejected", summary.rejections(), verdicts.size());
  }
  if (summary.findings.empty()) return "no findings";
  const size_t fixed = summary.findings.size() - summary.open_findings();
  return Counted(summary.findings.size(), "finding") + (fixed == 0 ? "" : fmt::format(", {} fixed", fixed));
}

}  // namespace

std::string WritePage(const FolderSummary& summary) {
  Html links;
  Html sections;
  const auto add = [&](std::string_view id, std::string_view title, const Html& body) {
    if (body.empty()) return;
    links += Html(R"(<a href="#{}">{}</a>)", id, title);
    sections += Html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
  };
  const Record record = summary.record.value_or(Record());
  add("verdicts", "Verdicts", ShowVerdicts(record));
  add("findings", "Findings", ShowFindings(summary));
  add("time", "Coverage and throughput", ShowTimelines(record));
  add("outcomes", "Invalid and inconclusive inputs", ShowOutcomes(record));
  add("passes", "Passes and rules", ShowPasses(record));

  Html totals;
  if (summary.record) {
    totals = Html(R"(<div class="tiles">{}</div>)", ShowTotals(record));
  } else if (summary.kind == FolderSummary::Kind::kCampaign) {
    totals = Html(
        R"(<p class="note">This campaign has kept no record of its coverage, throughput, passes and rules. Resume it to start one.</p>)");
  }
  totals += ShowFindingsTable(summary);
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
              PageTitle(summary.kind), Headline(summary), StyleSheet(), summary.folder.native(),
              summary.failed() ? "bad" : "good", totals, links, sections)
      .markup();
}

}  // namespace shrike::fuzz
