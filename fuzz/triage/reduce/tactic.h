// The ways to make an input smaller. A tactic walks over the sites at which it could edit the input, and edits those
// that its attempt takes. It need not keep the input's meaning, nor even its validity.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "fuzz/triage/reduce/reduce.h"

namespace shrike::fuzz {

// A run of sites, and how many the tactic has offered. It holds no pointers, so that it can lie in shared memory.
struct SiteWindow {
  uint64_t first = 0;
  uint64_t size = 0;
  uint64_t offered = 0;
};

struct Attempt {
  // A copy of the smallest input so far.
  Reducible input;
  const validate::Finding& finding;
  const ReduceOptions& options;
  SiteWindow& window;

  // Offers the next site, and says whether to edit it.
  bool Take() const { return window.offered++ - window.first < window.size; }
  bool took_any() const { return window.offered > window.first; }
  validate::Job& job() { return std::get<validate::Job>(input); }
};

struct Tactic {
  enum class Pace : uint8_t {
    kHalving,  // All sites at once, then each half, and so on down to each site.
    kSingly,   // Each site alone.
    kOpening,  // Likewise, but in the first round it stops at a success, which need not be smaller.
  };
  std::function<void(Attempt&)> edit;
  Pace pace = Pace::kHalving;
};

using Tactics = std::vector<Tactic>;

// For a job: its subjects and its language; its cases and their invocations; its IR; its SPIR-V; its data.
Tactics SubjectTactics();
Tactics LaunchTactics();
Tactics IrTactics();
Tactics SpirvTactics();
Tactics DataTactics();
// For bytes.
Tactics ByteTactics();

// What reduction lowers, most pressing first. Since each step must lower it, reduction ends.
using ReductionCost = std::array<uint64_t, 12>;
ReductionCost CostOf(const Reducible& input);

}  // namespace shrike::fuzz
