// Tells bugs of one family apart, by the features of a program that each needs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "fuzz/triage/diagnose.h"
#include "fuzz/triage/reduce/features.h"

namespace shrike::fuzz {

// The trigger of a reduced input. It is empty if the input has nothing that sets it apart.
Features TriggerOf(const Reduction& result, const Workbench& bench);

// How an input that is not reduced stands to the known triggers of its family.
struct Likeness {
  enum class Kind : uint8_t {
    // It fails with none of them.
    kNew,
    // Its fault goes away without one.
    kRepeat,
    // It has one that cannot be taken out, so only a reduction can tell.
    kUnsure,
  };

  Kind kind = Kind::kNew;
  // The position of that trigger.
  size_t trigger = 0;
};

// Unless it is a repeat, the input loses all the triggers that it can, so that a reduction cannot slip to a known bug.
Likeness Compare(Diagnosis& found, std::span<const Features> triggers);

}  // namespace shrike::fuzz
