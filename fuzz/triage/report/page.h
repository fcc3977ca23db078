// The report: one HTML page, without scripts and without anything to fetch. docs/report.md describes it.
#pragma once

#include <string>

#include "fuzz/triage/report/dossier.h"

namespace shrike::fuzz {

std::string WritePage(const Dossier& dossier);

}  // namespace shrike::fuzz
