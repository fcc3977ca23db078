#include "fuzz/triage/report/chart.h"

#include <algorithm>
#include <cmath>

namespace shrike::fuzz {
namespace {

// In the units of the view box.
constexpr double kChartWidth = 440;
constexpr double kChartHeight = 150;
constexpr double kPlotLeft = 42;
constexpr double kPlotRight = kChartWidth - 22;
constexpr double kPlotTop = 8;
constexpr double kPlotBottom = kChartHeight - 22;

// 1, 2 or 5 times a power of ten, which cuts the range into `parts` at most.
double TickStep(double range, int parts) {
  const double power = std::pow(10, std::floor(std::log10(range / parts)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * parts >= range) return factor * power;
  }
  return 10 * power;
}

std::string Abbreviated(double value) {
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  return value >= 1e3 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}

std::pair<double, std::string_view> UnitOfTime(double seconds) {
  if (seconds >= 4 * 86400) return {86400, "d"};
  if (seconds >= 4 * 3600) return {3600, "h"};
  if (seconds >= 4 * 60) return {60, "min"};
  return {1, "s"};
}

}  // namespace

Html TimeChart(std::string_view title, std::string_view summary, std::span<const ChartPoint> points, double seconds) {
  seconds = std::max({seconds, points.back().seconds, 0.001});
  const double highest = std::max(std::ranges::max(points, {}, &ChartPoint::value).value, 1.0);
  const double value_step = TickStep(highest, 4);
  const double value_ticks = std::ceil(highest / value_step);
  const auto x = [&](double time) { return std::lerp(kPlotLeft, kPlotRight, time / seconds); };
  const auto y = [&](double value) { return std::lerp(kPlotBottom, kPlotTop, value / (value_ticks * value_step)); };

  Html axes;
  for (int tick = 0; tick <= value_ticks; ++tick) {
    axes += Html(R"(<path d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
                 kPlotLeft, y(tick * value_step), kPlotRight, kPlotLeft - 6, Abbreviated(tick * value_step));
  }
  const auto [unit, unit_name] = UnitOfTime(seconds);
  const double time_step = TickStep(seconds / unit, 7);
  for (int tick = 0; tick * time_step * unit <= seconds; ++tick) {
    axes += Html(R"(<path d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{1}" dy="17" text-anchor="middle">{2:g} {3}</text>)",
                 x(tick * time_step * unit), kPlotBottom, tick * time_step, unit_name);
  }
  Html line;
  for (const ChartPoint& point : points) line += Html("{:.1f},{:.1f} ", x(point.seconds), y(point.value));
  return Html(R"(<figure class="chart"><figcaption><b>{0}</b> {1}</figcaption>)"
              R"(<svg viewBox="0 0 {2} {3}" role="img" aria-label="{0}: {1}"><g>{4}</g>)"
              R"(<polygon points="{6:.1f},{8} {5}{7:.1f},{8}"/><polyline points="{5}"/></svg></figure>)"
              "\n",
              title, summary, kChartWidth, kChartHeight, axes, line, x(points.front().seconds),
              x(points.back().seconds), kPlotBottom);
}

}  // namespace shrike::fuzz
