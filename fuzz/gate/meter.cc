#include "fuzz/gate/meter.h"

#include <ranges>

namespace shrike::fuzz {

constexpr double kSecondsBetweenSamples = 0.2;
constexpr const char* kGateTarget = "gate";

GateMeter::GateMeter(GateReport& report, GateObserver observer) : report_(report), observer_(std::move(observer)) {
  report_.record.targets[kGateTarget].AddSample(0, 0);
}

void GateMeter::Count(const validate::Report& input) {
  counters_->CountInput(input);
  ++progress_.tried;
  if (Elapsed() < report_.record.seconds + kSecondsBetweenSamples && progress_.tried > 1) return;
  TakeSample();
  progress_.seconds = report_.record.seconds;
  progress_.findings = report_.others.size();
  for (const GateVerdict& verdict : report_.verdicts) progress_.findings += verdict.findings.size();
  if (observer_) observer_(progress_);
}

void GateMeter::TakeSample() {
  Record& record = report_.record;
  record.seconds = Elapsed();
  record.Absorb(kGateTarget, *counters_);
  uint64_t fired = 0;
  for (const PassRecord& pass : std::views::values(record.passes)) fired += 1 + pass.rules.size();
  record.targets[kGateTarget].AddSample(record.seconds, fired);
}

double GateMeter::Elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace shrike::fuzz
