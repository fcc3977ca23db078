// The parts of the page. Each is empty if it has nothing to show.
#pragma once

#include "fuzz/triage/report/dossier.h"
#include "fuzz/triage/report/html.h"

namespace shrike::fuzz {

Html StyleSheet();

Html ShowFindings(const Dossier& dossier);

// The figures at the top.
Html ShowTotals(const Record& record);

Html ShowVerdicts(const Record& record);
Html ShowTimelines(const Record& record);
Html ShowOutcomes(const Record& record);
Html ShowPasses(const Record& record);

}  // namespace shrike::fuzz
