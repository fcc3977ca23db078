// A lane whose branch is undecided takes both arms if they only compute, so that the selects after them give hulls.
// Otherwise it is lost.
#include "oracle/ir/tracked.h"

#include <algorithm>

#include "oracle/ir/system_value.h"
#include "oracle/ir/tracked_alu.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

// An IR barrier orders all memory.
constexpr MemoryClasses kAllClasses = (1 << kMemoryClassCount) - 1;

// By Reduction.
constexpr std::array kReductions = {Op::kIadd, Op::kImul, Op::kImin, Op::kUmin, Op::kImax, Op::kUmax, Op::kIand,
                                    Op::kIor,  Op::kIxor, Op::kFadd, Op::kFmul, Op::kFmin, Op::kFmax};

}  // namespace

TrackedSubgroup::TrackedSubgroup(const Program& decoded, uint32_t row_size, std::vector<bool>& ran)
    : Walker(decoded, &ran), row_size_(row_size), registers_(decoded.widths.size() * row_size), spare_row_(row_size) {
  for (const Constant& constant : decoded.constants) {
    std::ranges::fill(RowOf(constant.result), Value::Exact(constant.bits, decoded.widths[constant.result]));
  }
}

void TrackedSubgroup::Start(Subgroup& subgroup) {
  subgroup_ = &subgroup;
  Restart(subgroup.launched());
  for (const Constant& constant : program().constants) {
    if (!constant.undefined) continue;
    for (Value& value : RowOf(constant.result)) value = subgroup.Undefined(value.width);
  }
  InitializeVariables();
}

void TrackedSubgroup::Resume() {
  if (Walk() == Stop::kBarrier) subgroup_->WorkgroupBarrier(active(), kAllClasses, position());
}

Value TrackedSubgroup::Shown(const Step& step, Register source, uint32_t lane) {
  const Value& value = At(source, lane);
  return step.opacity == Opacity::kExposed ? Value::Undefined(value.bits, value.width) : value;
}

Walker::Split TrackedSubgroup::Branch(const Segment& segment) {
  LaneMask taken = 0;
  LaneMask undecided = 0;
  for (const uint32_t lane : EachLane(active())) {
    if (At(segment.condition, lane).bits != 0) taken |= LaneBit(lane);
    if (!At(segment.condition, lane).exact()) undecided |= LaneBit(lane);
  }
  if (segment.work == Work::kArithmetic) return {taken | undecided, (active() & ~taken) | undecided};
  subgroup_->Lose(undecided, "undecided branch");
  return {taken, active() & ~taken};
}

void TrackedSubgroup::Execute(const Segment& segment) {
  for (uint32_t index = segment.first_step; index < segment.end_step; ++index) {
    const Step& step = program().steps[index];
    if (ir::Info(step.op).kind == ir::OpKind::kAlu) {
      Compute(step);
    } else if (!ActTogether(step)) {
      for (const uint32_t lane : EachLane(active())) Act(step, lane);
    }
  }
}

void TrackedSubgroup::Compute(const Step& step) {
  const FloatContext context = ContextOf(step, subgroup_->options().precision);
  const auto [a, b, c, d] = step.sources;
  for (const uint32_t lane : EachLane(active())) {
    At(step.result, lane) =
        TrackAlu(step, context, program().widths[step.result], At(a, lane), At(b, lane), At(c, lane), At(d, lane));
  }
}

void TrackedSubgroup::Reduce(const Step& step, Op reduction, uint32_t cluster) {
  for (const uint32_t lane : EachLane(active())) spare_row_[lane] = Shown(step, step.sources[0], lane);
  const Scan scan = step.op == Op::kInclusiveScan   ? Scan::kInclusive
                    : step.op == Op::kExclusiveScan ? Scan::kExclusive
                                                    : Scan::kReduce;
  oracle::Reduce(tangle(), ContextOf(step, subgroup_->options().precision),
                 static_cast<Reduction>(std::ranges::find(kReductions, reduction) - kReductions.begin()), scan,
                 cluster == 0 ? subgroup_->size() : cluster, spare_row_, RowOf(step.result));
}

bool TrackedSubgroup::ActTogether(const Step& step) {
  const auto attributes = [&]() -> const ir::Attributes& { return program().attributes[step.detail]; };
  const auto broadcast = [&](const Value& value) {
    for (const uint32_t lane : EachLane(active())) At(step.result, lane) = value;
  };
  switch (step.op) {
    case Op::kBallot:
      broadcast(Ballot(tangle(), RowOf(step.sources[0]))[attributes().index]);
      return true;
    case Op::kReadFirst:
      broadcast(ReadFirstLane(tangle(), RowOf(step.sources[0])));
      return true;
    case Op::kVoteAny:
    case Op::kVoteAll:
      Reduce(step, step.op == Op::kVoteAny ? Op::kIor : Op::kIand, 0);
      return true;
    case Op::kReduce:
    case Op::kInclusiveScan:
    case Op::kExclusiveScan:
      Reduce(step, attributes().reduction, attributes().cluster);
      return true;
    case Op::kBarrier:
      if (attributes().scope == ir::Scope::kNone) subgroup_->Fence(kAllClasses);
      if (attributes().scope == ir::Scope::kSubgroup) subgroup_->SubgroupBarrier(active(), kAllClasses);
      return true;
    case Op::kBeginInterlock:
    case Op::kEndInterlock:
      return true;
    case Op::kClock:
      broadcast(Value::Unknown(0, 64));
      return true;
    case Op::kSetMeshSize:
    case Op::kLaunchMeshes: {
      std::array<Value, 3> counts;
      for (size_t i = 0; i < counts.size(); ++i) counts[i] = Shown(step, step.sources[i], FirstLane(active()));
      subgroup_->SetGroupCounts(active(), Values(counts).first(step.op == Op::kSetMeshSize ? 2 : 3));
      return true;
    }
    case Op::kIgnoreHit:
    case Op::kEndRay:
      subgroup_->JudgeHit(active(), step.op == Op::kEndRay ? HitVerdict::kEndsRay : HitVerdict::kIgnored);
      return true;
    case Op::kUnreachable:
      subgroup_->Fail(active(), Fault::Kind::kIllegal, "unreachable");
      return true;
    case Op::kTerminate:
    case Op::kDemote:
      subgroup_->Demote(active());
      return true;
    default:
      return false;
  }
}

void TrackedSubgroup::Act(const Step& step, uint32_t lane) {
  switch (step.op) {
    case Op::kLoad:
    case Op::kStore:
    case Op::kAtomic:
      return AccessMemory(step, lane);
    case Op::kUndef: {
      const Access& access = program().accesses[step.detail];
      return subgroup_->Forget(subgroup_->Private(lane), {access.base, access.limit - access.base});
    }
    case Op::kEmitVertex:
      return subgroup_->EmitVertex(lane, program().attributes[step.detail].index);
    case Op::kEndPrimitive:
      return subgroup_->EndPrimitive(lane, program().attributes[step.detail].index);
    case Op::kPrint:
      return subgroup_->AppendToLog(lane, Shown(step, step.sources[0], lane));
    default:
      if (ir::Info(step.op).kind == ir::OpKind::kTexture) return RunTexture(step, lane);
      if (ir::Info(step.op).is(ir::op_property::kOnRays)) return Serve(program().requests[step.detail], lane);
      const Value result = Query(step, lane);
      At(step.result, lane) = step.opacity == Opacity::kExposed ? Value::Undefined(result.bits, result.width) : result;
  }
}

void TrackedSubgroup::Serve(const Request& request, uint32_t lane) {
  std::vector<Value> operands;
  std::vector<Value> results;
  operands.reserve(request.operands.size());
  for (const Register source : request.operands) operands.push_back(At(source, lane));
  results.reserve(request.results.size());
  for (const Register result : request.results) results.push_back(Value::Exact(0, program().widths[result]));
  subgroup_->Serve(lane, request.what, operands, results);
  for (size_t i = 0; i < results.size(); ++i) At(request.results[i], lane) = results[i];
}

Value TrackedSubgroup::Query(const Step& step, uint32_t lane) {
  const Case& launch = subgroup_->launch();
  const Value& operand = At(step.sources[0], lane);
  switch (step.op) {
    case Op::kSystemValue:
      return Value::Exact(SystemValueOf(program().attributes[step.detail], launch, program().workgroup_size,
                                        subgroup_->Invocation(lane), lane),
                          32);
    case Op::kIsHelper:
      return Value::Bool(HasLane(subgroup_->helpers(), lane));
    case Op::kDescriptor: {
      const ir::Attributes& attributes = program().attributes[step.detail];
      const uint32_t handle =
          HandleOf(launch.FindDescriptor(attributes.set, attributes.binding, operand.bits).value_or(UINT32_MAX));
      return operand.exact() ? Value::Exact(handle, 32) : UnknownFrom(handle, 32, operand);
    }
    case Op::kBufferSize:
    case Op::kBufferAddress:
      return QueryBuffer(step, lane);
    case Op::kShuffle:
      return ReadLane(tangle(), RowOf(step.sources[0]), At(step.sources[1], lane));
    case Op::kDdxFine:
    case Op::kDdyFine:
    case Op::kDdxCoarse:
    case Op::kDdyCoarse:
      return Derivative(tangle(), ContextOf(step, subgroup_->options().precision), RowOf(step.sources[0]), lane,
                        step.op == Op::kDdxFine || step.op == Op::kDdxCoarse ? Axis::kX : Axis::kY,
                        step.op == Op::kDdxFine || step.op == Op::kDdyFine ? Grain::kFine : Grain::kCoarse);
    default:
      SHRIKE_FAIL("the interpreter lacks the op {}", ir::Info(step.op).name);
  }
}

}  // namespace shrike::oracle::flat
