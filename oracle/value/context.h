// What, beside its operands, decides the bounds of a floating-point operation.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "oracle/value/bits.h"

namespace shrike::oracle {

// Whose promises a run is held to: those of docs/precision.md for our compiler, or Vulkan's alone.
enum class Precision : uint8_t { kOurs, kVulkan };

// The execution modes of SPV_KHR_float_controls, for one width.
struct FloatControls {
  bool preserve_denormals = false;
  bool flush_denormals = false;
  // SignedZeroInfNanPreserve.
  bool preserve_specials = false;
  std::optional<Rounding> rounding;
};

struct FloatContext {
  Precision precision = Precision::kOurs;
  // For 16, 32 and 64 bits.
  std::array<FloatControls, 3> controls;
  // Infinities follow IEEE 754 even without the float controls, in the operations that docs/precision.md lists.
  bool keeps_infinities = false;
  // The instruction's decorations.
  bool no_contraction = false;
  bool relaxed = false;
  // FPRoundingMode, which conversions to floats obey.
  std::optional<Rounding> conversion_rounding;

  FloatControls& ControlsFor(unsigned width) { return controls[width / 32]; }
  const FloatControls& ControlsFor(unsigned width) const { return controls[width / 32]; }
};

}  // namespace shrike::oracle
