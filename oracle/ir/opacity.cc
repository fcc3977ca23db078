// Finds the registers that may hold a descriptor's handle or a shared address, and the steps that use one as a number.
#include <algorithm>
#include <span>

#include "oracle/ir/program.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

// The sources that a step passes on as they are, or as an address moved by some bytes.
std::span<const Register> Carried(const Step& step) {
  const std::span sources(step.sources);
  if (step.op == Op::kMov || step.op == Op::kShuffle || step.op == Op::kReadFirst) return sources.first(1);
  if (step.op == Op::kBcsel) return sources.subspan(1, 2);
  return sources.first(step.op == Op::kIadd && step.width == 64 ? 2 : 0);
}

// The sources that a step computes with or stores. As an offset or a lane, an opaque number is out of range anyway.
std::span<const Register> Shown(const Step& step) {
  if (step.op == Op::kLoad || step.op == Op::kStore || step.op == Op::kAtomic) {
    return std::span(step.sources).subspan(kData);
  }
  const bool takes_handle = step.op == Op::kBufferSize || step.op == Op::kBufferAddress;
  if (takes_handle || step.opacity == Opacity::kTrusted || !Carried(step).empty()) return {};
  return step.sources;
}

}  // namespace

void MarkExposures(Program& program) {
  std::vector<uint8_t> opaque(program.widths.size());
  const auto any_opaque = [&](std::span<const Register> sources) {
    return std::ranges::any_of(sources, [&](Register source) { return opaque[source] != 0; });
  };
  for (const Constant& constant : program.constants) opaque[constant.result] = constant.bits == kSharedAddress;
  // Only a move into a phi or a parameter can reach a step that comes earlier.
  for (bool again = true; again;) {
    again = false;
    for (Step& step : program.steps) {
      if (step.op == Op::kDescriptor || (opaque[step.result] == 0 && any_opaque(Carried(step)))) {
        opaque[step.result] = 1;
        again = again || step.op == Op::kMov;
      }
      const bool exposed =
          ir::Info(step.op).kind == ir::OpKind::kTexture
              ? std::ranges::any_of(std::span(program.textures[step.detail].sources).subspan(ir::kTexCoord), any_opaque)
              : any_opaque(Shown(step));
      if (exposed) step.opacity = Opacity::kExposed;
    }
  }
}

}  // namespace shrike::oracle::flat
