// Registers, branches and arithmetic.
#include "oracle/ir/concrete.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "oracle/value/bits.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

// A bit for each word of a chunk that is not 0.
uint8_t MaskOfChunk(const uint32_t* words) {
  using Words = uint32_t __attribute__((ext_vector_type(kLanesPerChunk)));
  using Bits = bool __attribute__((ext_vector_type(kLanesPerChunk)));
  Words chunk;
  std::memcpy(&chunk, words, sizeof(chunk));
  return std::bit_cast<uint8_t>(__builtin_convertvector(chunk != 0, Bits));
}

}  // namespace

ConcreteSubgroup::ConcreteSubgroup(ConcreteLaunch& state, uint32_t row_size)
    : Walker(state.program),
      state_(state),
      row_size_(row_size),
      registers_(program().widths.size() * row_size),
      undefined_(program().widths.size()),
      locals_(size_t{(program().local_bytes + 3) / 4} * row_size),
      locals_undefined_(locals_.size()) {
  for (const Constant& constant : program().constants) {
    const unsigned width = program().widths[constant.result];
    for (unsigned half = 0; 32 * half < width; ++half) {
      uint32_t* row = Row(constant.result + half);
      std::fill_n(row, row_size_, static_cast<uint32_t>(constant.bits >> 32 * half));
      if (constant.undefined) std::generate_n(row, row_size_, [&] { return state_.Garbage() & WidthMask(width); });
    }
    if (constant.undefined) undefined_[constant.result] = ~LaneMask{0};
  }
}

void ConcreteSubgroup::Start(const Group& group, uint32_t index) {
  group_ = group;
  first_local_ = index * state_.launch.subgroup_size;
  launched_ = LanesBelow(std::min(state_.launch.subgroup_size, group.invocations - first_local_));
  helpers_ = 0;
  lost_ = 0;
  Restart(launched_);
  ForgetLocals(0, program().local_bytes);
  StartOutputs();
}

std::optional<uint32_t> ConcreteSubgroup::WholeBarrier() const {
  return active() == launched_ ? std::optional(position()) : std::nullopt;
}

uint64_t ConcreteSubgroup::Read(Register source, uint32_t lane) const {
  const size_t index = size_t{source} * row_size_ + lane;
  return registers_[index] | (program().widths[source] == 64 ? uint64_t{registers_[index + row_size_]} << 32 : 0);
}

void ConcreteSubgroup::Write(Register result, uint32_t lane, uint64_t bits) {
  const unsigned width = program().widths[result];
  Row(result)[lane] = bits & WidthMask(width);
  if (width == 64) Row(result + 1)[lane] = bits >> 32;
}

LaneMask ConcreteSubgroup::MaskOf(const uint32_t* row) const {
  LaneMask mask = 0;
  for (uint32_t end = row_size_; end != 0; end -= kLanesPerChunk) {
    mask = mask << kLanesPerChunk | MaskOfChunk(row + end - kLanesPerChunk);
  }
  return mask;
}

const uint32_t* ConcreteSubgroup::ActiveRow() {
  for (const uint32_t lane : EachLane(active_row_lanes_ ^ active())) active_row_[lane] = ~active_row_[lane];
  active_row_lanes_ = active();
  return active_row_.data();
}

void ConcreteSubgroup::BlendRow(uint32_t* __restrict to, const uint32_t* __restrict from) {
  const uint32_t* __restrict select = ActiveRow();
  const size_t count = row_size_;
  for (size_t lane = 0; lane < count; ++lane) to[lane] ^= (to[lane] ^ from[lane]) & select[lane];
}

void ConcreteSubgroup::SetUndefined(Register result, LaneMask lanes) {
  undefined_[result] ^= (undefined_[result] ^ lanes) & active();
}

LaneMask ConcreteSubgroup::UndefinedIn(const Step& step, Register source) const {
  return step.opacity == Opacity::kExposed ? active() : undefined_[source] & active();
}

void ConcreteSubgroup::Lose(LaneMask lanes, std::string_view cause) {
  if (lanes == 0) return;
  state_.NoteCause(cause);
  // A lane that is not yet lost is a helper in every run if it is one here.
  const bool seen_by_others = program().writes_shared_state || TraitsOf(state_.launch.stage).shares_outputs;
  if (seen_by_others && (lanes & ~lost_ & ~helpers_) != 0) state_.all_lost = true;
  lost_ |= lanes;
}

bool ConcreteSubgroup::SpendFuel() {
  if (state_.run.fuel_used == state_.options.fuel) return false;
  ++state_.run.fuel_used;
  return true;
}

// Where the arms have no effects, the selects that stand for the phis become undefined, and nothing else.
Walker::Split ConcreteSubgroup::Branch(const Segment& segment) {
  if (const LaneMask undefined = undefined_[segment.condition] & active(); undefined != 0) {
    if (segment.work == Work::kEffects) Lose(undefined, "undefined branch");
    if (segment.work == Work::kLoads) state_.NoteCause("undefined branch");
  }
  const LaneMask taken = MaskOf(Row(segment.condition)) & active();
  return {taken, active() & ~taken};
}

void ConcreteSubgroup::Execute(const Segment& segment) {
  for (uint32_t index = segment.first_step; index < segment.end_step; ++index) {
    const Step& step = program().steps[index];
    if (step.op == Op::kMov) {
      BlendRow(Row(step.result), Row(step.sources[0]));
      if (step.width == 64) BlendRow(Row(step.result + 1), Row(step.sources[0] + 1));
      SetUndefined(step.result, undefined_[step.sources[0]]);
    } else if (IsAlu(step.op)) {
      Compute(step, state_.kernels[index]);
    } else {
      RunIntrinsic(step);
    }
  }
}

void ConcreteSubgroup::Compute(const Step& step, Kernel kernel) {
  const auto [a, b, c, d] = step.sources;
  const unsigned result_width = program().widths[step.result];
  if (kernel != nullptr) {
    uint32_t* result = step.masked ? spare_row_.data() : Row(step.result);
    kernel(result, Row(a), Row(b), Row(c), Row(d), row_size_, result_width == 1 ? 1 : UINT32_MAX);
    if (step.masked) BlendRow(Row(step.result), result);
  } else {
    for (const uint32_t lane : EachLane(active())) {
      Write(step.result, lane,
            Evaluate(step.op, step.width, result_width, {Read(a, lane), Read(b, lane), Read(c, lane), Read(d, lane)}));
    }
  }
  const LaneMask undefined = (undefined_[a] | undefined_[b] | undefined_[c] | undefined_[d]) & active();
  const bool ordinary = undefined == 0 && step.opacity != Opacity::kExposed && !state_.options.portable;
  SetUndefined(step.result, ordinary ? 0 : UndefinedResults(step, undefined));
}

LaneMask ConcreteSubgroup::UndefinedResults(const Step& step, LaneMask undefined_sources) {
  const auto [a, b, c, d] = step.sources;
  if (step.opacity == Opacity::kExposed || (step.approximate && state_.options.portable)) return active();
  if (step.op == Op::kBcsel) {
    const LaneMask chosen = MaskOf(Row(a));
    return undefined_[a] | (chosen & undefined_[b]) | (~chosen & undefined_[c]);
  }
  if (step.width == 1 && (step.op == Op::kIand || step.op == Op::kIor)) {
    const auto decides = [&](Register source) {
      return ~undefined_[source] & (step.op == Op::kIor ? MaskOf(Row(source)) : ~MaskOf(Row(source)));
    };
    return undefined_sources & ~decides(a) & ~decides(b);
  }
  if (state_.options.portable && ir::Info(step.op).result.is_float() && step.op != Op::kFneg && step.op != Op::kFabs) {
    const unsigned width = program().widths[step.result];
    const uint64_t nan = EncodeFloat(NAN, width);
    for (const uint32_t lane : EachLane(active())) {
      if (Read(step.result, lane) == nan) undefined_sources |= LaneBit(lane);
    }
  }
  return undefined_sources;
}

void ConcreteSubgroup::TraceResult(const Step& step) {
  LaneMask undefined = 0;
  for (const Register source : step.sources) undefined |= UndefinedIn(step, source);
  for (const uint32_t lane : EachLane(active())) {
    ir::Constant result;
    for (size_t index = 0; index < result.size(); ++index) result[index] = Read(step.sources[index], lane);
    state_.tracer->ran(Invocation(lane), {step.detail}, HasLane(undefined, lane) ? nullptr : &result);
  }
}

void ConcreteSubgroup::CheckUniform(const Step& step) {
  // After an undefined branch, lanes may be together that another run would part.
  if (state_.run.divergent || !state_.run.cause.empty()) return;
  for (const Register source : step.sources) {
    if (source == 0) continue;
    std::optional<uint64_t> first;
    for (const uint32_t lane : EachLane(active() & ~UndefinedIn(step, source))) {
      if (!first) first = Read(source, lane);
      if (*first != Read(source, lane)) state_.run.divergent = {step.detail};
    }
  }
}

// These write active lanes only, or else heed Step::masked.
void ConcreteSubgroup::RunIntrinsic(const Step& step) {
  switch (step.op) {
    case Op::kLoad:
      return Load(step);
    case Op::kStore:
    case Op::kAtomic:
      return StoreOrAtomic(step);
    case Op::kUndef:
      return ForgetLocals(program().accesses[step.detail].base, program().accesses[step.detail].limit);
    case Op::kDescriptor:
    case Op::kBufferSize:
    case Op::kBufferAddress:
      return QueryDescriptor(step);
    case Op::kDdxFine:
    case Op::kDdyFine:
    case Op::kDdxCoarse:
    case Op::kDdyCoarse:
      return Differentiate(step);
    case Op::kBallot:
    case Op::kVoteAny:
    case Op::kVoteAll:
      return Vote(step);
    case Op::kReadFirst:
    case Op::kShuffle:
      return Shuffle(step);
    case Op::kReduce:
    case Op::kInclusiveScan:
    case Op::kExclusiveScan:
      return Reduce(step);
    case Op::kBarrier:
    case Op::kBeginInterlock:
    case Op::kEndInterlock:
      return;
    case Op::kClock:
      return SetUndefined(step.result, active());
    case kTraceResult:
      return TraceResult(step);
    case kCheckUniform:
      return CheckUniform(step);
    case kTraceWrite:
      return TraceWrite(step);
    default:
      if (ir::Info(step.op).kind == ir::OpKind::kTexture) return RunTexture(step);
      if (ir::Info(step.op).is(ir::op_property::kOnRays)) return Serve(program().requests[step.detail]);
      for (const uint32_t lane : EachLane(active())) ActOnStage(step, lane);
  }
}

}  // namespace shrike::oracle::flat
