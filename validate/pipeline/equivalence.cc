#include "validate/pipeline/equivalence.h"

#include "oracle/reference/reference.h"
#include "runtime/source/spirv.h"
#include "validate/pipeline/job_state.h"

namespace shrike::validate {

void CheckEquivalence(const SpirvProgram& original, const SpirvProgram& mutant, std::span<const Case> cases,
                      uint64_t fuel, uint64_t seed, Blame& blame) {
  blame.Enter(stage::kOracle);
  const auto fail = [&](const std::string& message) {
    blame.Fail(FindingKind::kWrongResult, "equivalence", "the module does not match its original: " + message,
               DisassembleSpirv(original.words) + DisassembleSpirv(mutant.words));
  };
  const oracle::ReferenceProgram before = Unwrap(oracle::ReferenceProgram::Load(original));
  const oracle::ReferenceProgram after = Unwrap(oracle::ReferenceProgram::Load(mutant));
  for (const Case& given : cases) {
    const Case launch = ApplyState(given);
    const oracle::FirstRun first = before.Run(launch, {.fuel = fuel});
    if (first.fault && first.fault->kind == Fault::Kind::kHang) continue;
    // The mutant may make calls that the original does not, in every subgroup.
    const bool excused = first.envelope.excuses_faults();
    const uint64_t ample = excused ? 4 * fuel : 1024 * first.fuel_used + 1'000'000;
    const oracle::FirstRun later = after.RunNominally(launch, {.fuel = ample, .garbage_seed = seed + 1});
    if (later.fault && excused) continue;
    if (later.fault) fail(later.fault->message);
    if (const auto mismatch = first.envelope.Check(launch, later.nominal)) fail(mismatch->Describe());
  }
}

}  // namespace shrike::validate
