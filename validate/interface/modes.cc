// Execution modes, but for the float controls, which are in float_controls.cc.
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "runtime/device/opcodes.h"
#include "validate/interface/rules.h"
#include "validate/interface/workgroup_size.h"

namespace shrike::validate::interface {
namespace {

using spv::ExecutionMode;

Change CompareWorkgroupSizes(const Module& before, const Module& after, const InterfaceOptions& options) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const Dimension was = WorkgroupDimension(before, axis);
    const Dimension is = WorkgroupDimension(after, axis);
    if (was.size && is.size && was.size != is.size) {
      return InterfaceChange{"workgroup size changed", fmt::format("the workgroup's size in {} was {}, and is {}",
                                                                   "xyz"[axis], *was.size, *is.size)};
    }
    // An expression may have been simplified, so that it names fewer constants.
    const bool simplified = !was.size && !is.spec_ids.empty() && std::ranges::includes(was.spec_ids, is.spec_ids);
    if (was.spec_ids == is.spec_ids || simplified || (options.freezes_constants && is.spec_ids.empty())) continue;
    return InterfaceChange{is.spec_ids.empty() ? "workgroup size frozen" : "SpecId changed",
                           fmt::format("the workgroup's size in {} followed the SpecIds {}, and now follows {}",
                                       "xyz"[axis], was.spec_ids, is.spec_ids)};
  }
  return std::nullopt;
}

bool WritesBuiltIn(Side& side, spv::BuiltIn built_in) {
  return std::ranges::any_of(side.declarations(), [&](const Instruction& variable) {
    return variable.op == spv::Op::OpVariable && variable.As<spv::StorageClass>(0) == spv::StorageClass::Output &&
           side.Find(variable.result, spv::Decoration::BuiltIn) == std::to_underlying(built_in) &&
           side.flow().Uses(variable);
  });
}

// Whether the shader does something by which the tests' place before or after it would show.
bool ShowsOrderOfTests(Side& side) {
  using enum spv::BuiltIn;
  const auto discards = [](const Step& step) {
    const spv::Op op = step.instruction->op;
    return op == spv::Op::OpKill || op == spv::Op::OpTerminateInvocation || op == spv::Op::OpDemoteToHelperInvocation;
  };
  const auto writes_resource = [&](const Access& access) {
    return access.writes && (access.strays || std::ranges::any_of(access.places, [&](const Place& place) {
                               return side.Has(place.variable->result, spv::Decoration::Binding);
                             }));
  };
  return std::ranges::any_of(side.flow().steps(), discards) ||
         std::ranges::any_of(side.flow().accesses(), writes_resource) || WritesBuiltIn(side, FragDepth) ||
         WritesBuiltIn(side, SampleMask) || WritesBuiltIn(side, FragStencilRefEXT);
}

// Whether the shader has a branch that may part a subgroup, and an operation that would notice.
bool NeedsReconvergence(Side& side) {
  const Flow& flow = side.flow();
  const auto parts = [&](const Step& step) {
    const Instruction& branch = *step.instruction;
    return (branch.op == spv::Op::OpBranchConditional || branch.op == spv::Op::OpSwitch) && flow.Varies(branch.ids[0]);
  };
  const auto notices = [&](const Step& step) {
    const Instruction& instruction = *step.instruction;
    return flow.IsLive(instruction) &&
           (instruction.InFamily("OpGroupNonUniform") || instruction.InFamily("OpSubgroup")) &&
           !instruction.InFamily("OpGroupNonUniformBallotBit") && !instruction.InFamily("OpGroupNonUniformBallotFind");
  };
  return std::ranges::any_of(flow.steps(), parts) && std::ranges::any_of(flow.steps(), notices);
}

bool TakesDerivative(spv::Op op) {
  return ClassOf(op) == OpClass::kDerivative || op == spv::Op::OpImageQueryLod ||
         std::string_view(spv::OpToString(op)).ends_with("ImplicitLod");
}

bool HasLiveInstruction(Side& side, bool (*matches)(spv::Op)) {
  return std::ranges::any_of(side.flow().steps(), [&](const Step& step) {
    return matches(step.instruction->op) && side.flow().IsLive(*step.instruction);
  });
}

enum class Direction : uint8_t { kLost, kAdded };

// Whether `after` may differ so from `before`. A mode that is not named here must stay as it is.
bool MayDiffer(ExecutionMode mode, Direction direction, Side& before, Side& after) {
  switch (mode) {
    using enum ExecutionMode;
    // These have rules of their own.
    case LocalSize:
    case LocalSizeId:
    case Xfb:
    case DepthReplacing:
    case StencilRefReplacingEXT:
    case DenormPreserve:
    case DenormFlushToZero:
    case SignedZeroInfNanPreserve:
    case RoundingModeRTE:
    case RoundingModeRTZ:
    case FPFastMathDefault:
      return true;
    case EarlyFragmentTests:
      return !ShowsOrderOfTests(after);
    // These are promises that the shader makes.
    case DepthGreater:
    case DepthLess:
    case DepthUnchanged:
      return direction == Direction::kLost || before.FindMode(DepthUnchanged) != nullptr ||
             !WritesBuiltIn(after, spv::BuiltIn::FragDepth);
    // These are promises that the shader is given.
    case SubgroupUniformControlFlowKHR:
    case MaximallyReconvergesKHR:
      return direction == Direction::kAdded || after.FindMode(MaximallyReconvergesKHR) != nullptr ||
             !NeedsReconvergence(after);
    case QuadDerivativesKHR:
      return direction == Direction::kAdded || !HasLiveInstruction(after, TakesDerivative);
    case RequireFullQuadsKHR:
      return direction == Direction::kAdded || !HasLiveInstruction(after, IsSubgroupOperation);
    // One invocation is the default.
    case Invocations:
      return (direction == Direction::kLost ? before : after).FindMode(mode)->operands[0] == 1;
    default:
      return false;
  }
}

}  // namespace

Change CompareModes(Side& before, Side& after, const InterfaceOptions& options) {
  if (TraitsOf(before.program().stage).has_workgroups) {
    if (Change change = CompareWorkgroupSizes(before, after, options)) return change;
  }

  for (const Direction direction : {Direction::kLost, Direction::kAdded}) {
    const bool lost = direction == Direction::kLost;
    for (const Mode& mode : (lost ? before : after).modes()) {
      const char* name = spv::ExecutionModeToString(mode.mode);
      const Mode* twin = (lost ? after : before).FindMode(mode.mode);
      if (twin == nullptr && !MayDiffer(mode.mode, direction, before, after)) {
        return InterfaceChange{fmt::format("{} {}", name, lost ? "lost" : "added"),
                               fmt::format("the execution mode {} is {}", name, lost ? "gone" : "new")};
      }
      // A geometry shader's OutputVertices is only a bound, and a run shows if it has become too low.
      const bool is_count = mode.mode == ExecutionMode::Invocations ||
                            mode.mode == ExecutionMode::OutputPrimitivesEXT ||
                            (mode.mode == ExecutionMode::OutputVertices && before.program().stage != Stage::kGeometry);
      if (twin != nullptr && is_count && mode.operands[0] != twin->operands[0]) {
        return InterfaceChange{fmt::format("{} changed", name),
                               fmt::format("{} was {}, and is {}", name, mode.operands[0], twin->operands[0])};
      }
    }
  }
  return std::nullopt;
}

}  // namespace shrike::validate::interface
