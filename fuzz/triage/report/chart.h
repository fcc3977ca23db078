// Charts over time, as inline SVG.
#pragma once

#include <span>
#include <string_view>

#include "fuzz/triage/report/html.h"

namespace shrike::fuzz {

struct ChartPoint {
  double seconds = 0;
  double value = 0;
};

// A line over the area under it. Both axes start at 0, and time ends at `seconds`. There must be a point.
Html TimeChart(std::string_view title, std::string_view summary, std::span<const ChartPoint> points, double seconds);

}  // namespace shrike::fuzz
