// The report: one HTML page, without scripts and without anything to fetch. docs/report.md describes it.
#pragma once

#include <string>

#include "fuzz/triage/report/summary.h"

namespace shrike::fuzz {

std::string WritePage(const FolderSummary& summary);

}  // namespace shrike::fuzz
