// The parts of the page. Each is empty if it has nothing to show.
#pragma once

#include "fuzz/triage/report/html.h"
#include "fuzz/triage/report/summary.h"

namespace shrike::fuzz {

Html StyleSheet();

// A row for each finding, which links to its card.
Html ShowFindingsTable(const FolderSummary& summary);
Html ShowFindings(const FolderSummary& summary);

// The figures at the top.
Html ShowTotals(const Record& record);

Html ShowVerdicts(const Record& record);
Html ShowTimelines(const Record& record);
Html ShowOutcomes(const Record& record);
Html ShowPasses(const Record& record);

}  // namespace shrike::fuzz
