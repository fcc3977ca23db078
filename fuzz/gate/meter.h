// Counts the inputs of a gate run, for its Record and for whoever watches it.
#pragma once

#include <chrono>
#include <cstdint>

#include "fuzz/gate/gate.h"
#include "fuzz/record/record.h"

namespace shrike::fuzz {

class GateMeter {
 public:
  // It fills in the record of `report`.
  GateMeter(GateReport& report, GateObserver observer);

  // For the children, which count the passes and rules that fire.
  Counters& counters() const { return *counters_; }
  void Expect(uint64_t more_inputs) { progress_.planned += more_inputs; }
  // After the input's findings are in the report.
  void Count(const validate::Report& input);
  // Brings the record up to date.
  void TakeSample();

 private:
  double Elapsed() const;

  GateReport& report_;
  GateObserver observer_;
  GateProgress progress_;
  validate::Shared<Counters> counters_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace shrike::fuzz
