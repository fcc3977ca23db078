// The concrete IR interpreter, which runs after every pass. It gives each op its one defined result, and knows which
// bytes of the outcome the IR leaves open.
//
// It does not look for races. Compare two runs to the bit only if the first, tracked run found none.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/ir/shader.h"
#include "oracle/envelope/envelope.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

struct IrRunOptions {
  // For the whole launch. A loop's back edge or a call costs 1 for each subgroup that takes it.
  uint64_t fuel = 100'000;
  // Gives undefined values their bits. With 0 they are zero.
  uint64_t garbage_seed = 0;
  // Results of approximate ops and computed NaNs count as undefined, though they keep their bits. What remains defined
  // is then the same in machine code.
  bool portable = false;
  // Values and conditions that are claimed to be the same in all lanes that compute them together.
  std::span<const ir::InstrId> uniform;
};

struct IrRun {
  Contents contents;
  // In the shape of `contents`: not 0 for each byte that another correct run may leave otherwise. That includes the
  // outputs of helpers and of discarded invocations.
  Contents undefined;
  // The first thing that the run did wrong. It goes on past anything but a hang.
  std::optional<Fault> fault;
  // Why another correct run may take another course, and even fault: "undefined branch", "out of bounds"... Else empty.
  std::string_view cause;
  // The first of IrRunOptions::uniform that was defined in two such lanes, and differed.
  ir::InstrId divergent;
  uint64_t fuel_used = 0;
  // The shader or the launch passes the interpreter's limits. Nothing ran, and `fault` says so too.
  bool too_large = false;
};

// The shader must be valid.
IrRun RunIr(const ir::Shader& shader, const Case& launch, const IrRunOptions& options = {});

// The first word of `later` that differs from the baseline in a byte that is defined there.
std::optional<Mismatch> CompareExactly(const Case& launch, const IrRun& baseline, const Contents& later);

}  // namespace shrike::oracle
