// The gate's verdicts as text and as JUnit XML.
#include <algorithm>

#include "fuzz/gate/gate.h"

namespace shrike::fuzz {
namespace {

// Names from shaders may hold any bytes, and XML cannot: those outside printable ASCII become '?'.
std::string Escape(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      escaped += fmt::format("&#{};", int{c});
    } else {
      escaped += c == '\n' || (c >= ' ' && c < 0x7f) ? static_cast<char>(c) : '?';
    }
  }
  return escaped;
}

std::string DescribeAll(const std::vector<GateFinding>& findings) {
  std::string text;
  for (const GateFinding& found : findings) text += Describe(found);
  return text;
}

}  // namespace

std::string GateVerdict::Describe() const {
  if (!findings.empty()) return fmt::format("{}: {}", KindName(findings[0].finding.kind), findings[0].finding.message);
  if (pass == nullptr) {
    return fmt::format("of {} inputs, {} were compared and {} refused{}", inputs, changed, refused,
                       accepted() ? "" : ", which proves nothing");
  }
  const std::string counts = fmt::format("it changed {} conclusive inputs of {} tried", changed, inputs);
  return accepted() ? counts : fmt::format("{}, and under {} proves nothing", counts, kMinChangedInputs);
}

std::string Describe(const GateFinding& found) {
  const validate::Finding& finding = found.finding;
  return fmt::format("input: {}\nsignature: {}\n{}{}\n", found.input, finding.signature(), finding.detail,
                     finding.message);
}

std::string ToJunit(const GateReport& report) {
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"shrike gate\" tests=\"{}\" failures=\"{}\">\n",
      report.verdicts.size(), std::ranges::count(report.verdicts, false, &GateVerdict::accepted));
  for (const GateVerdict& verdict : report.verdicts) {
    xml += fmt::format(R"(  <testcase classname="gate" name="{}">)", Escape(verdict.name()));
    if (!verdict.accepted())
      xml += fmt::format(R"(<failure message="{}">{}</failure>)", Escape(verdict.Describe()),
                         Escape(DescribeAll(verdict.findings)));
    xml += "</testcase>\n";
  }
  return xml + fmt::format("  <system-out>{}</system-out>\n</testsuite>\n", Escape(DescribeAll(report.others)));
}

}  // namespace shrike::fuzz
