// The test that shrike_pass makes: the gate, on the corpus that its arguments name.
#include <fmt/format.h>

#include <thread>

#include "fuzz/gate/gate.h"
#include "fuzz/gate/outside_pass.h"

int main(int argc, char** argv) {
  const shrike::passes::Pass* pass = &shrike::OutsidePass();
  const shrike::fuzz::GateReport report =
      shrike::fuzz::RunGate({shrike::fuzz::PassCandidate(std::string(pass->name))},
                            {.outside_pass = pass,
                             .corpus = {argv + 1, argv + argc},
                             .processes = std::max(std::thread::hardware_concurrency(), 1u)});
  const shrike::fuzz::GateVerdict& verdict = report.verdicts.front();
  for (const shrike::fuzz::GateFinding& found : report.others)
    fmt::print("not held against the pass: {}\n", found.finding.signature());
  for (const shrike::fuzz::GateFinding& found : verdict.findings) fmt::print("{}", Describe(found));
  fmt::print("{}: {}: {}\n", pass->name, verdict.accepted() ? "accepted" : "rejected", verdict.Describe());
  return verdict.accepted() ? 0 : 1;
}
