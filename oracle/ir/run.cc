// Groups run one after another, and the subgroups of each in turn, from barrier to barrier.
#include "oracle/ir/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "oracle/ir/concrete.h"
#include "oracle/machine/launch_shape.h"
#include "oracle/value/value.h"

namespace shrike::oracle {
namespace {

using flat::ConcreteLaunch;
using flat::ConcreteSubgroup;
using Stop = flat::Walker::Stop;

// Of the registers and local memory of the subgroups that run at once.
constexpr uint64_t kMaxStateBytes = 1 << 30;

class Scheduler {
 public:
  explicit Scheduler(ConcreteLaunch& state) : state_(state), launch_(state.launch) {}

  // Abandons the enclosing Guard if the launch is too large.
  void Run() {
    MakeSubgroups();
    for (uint32_t first = 0; first < invocations_; first += group_size_) {
      if (RunGroup({first, std::min(group_size_, invocations_ - first)})) continue;
      state_.run.fault = {Fault::Kind::kHang, "out of fuel",
                          fmt::format("still running after {} loop iterations and calls", state_.run.fuel_used)};
      return LoseAll("out of fuel");
    }
    for (size_t memory = 0; memory < state_.written.size(); ++memory) {
      if (state_.written[memory] != 0 && state_.assumed_constant[memory] != 0) LoseAll("read-only memory written");
    }
  }

 private:
  void MakeSubgroups() {
    const uint32_t subgroup_size = launch_.subgroup_size;
    const flat::Program& program = state_.program;
    const auto shape = ShapeOf(launch_, program.workgroup_size);
    if (!shape) Unsupported("{}", shape.error());
    invocations_ = shape->invocations;
    group_size_ = shape->group_size;
    const uint32_t lanes = std::min({subgroup_size, group_size_, std::max(invocations_, 1U)});
    const uint32_t row_size = (lanes + flat::kLanesPerChunk - 1) / flat::kLanesPerChunk * flat::kLanesPerChunk;
    // Subgroups that never meet can take turns in one set of registers.
    const bool together = program.has_barriers || launch_.stage == Stage::kTessControl;
    const uint32_t residents = together ? (group_size_ + subgroup_size - 1) / subgroup_size : 1;
    if ((4 * program.widths.size() + 2 * uint64_t{program.local_bytes}) * row_size * residents > kMaxStateBytes) {
      Unsupported("more than the limit of {} bytes of registers and variables", kMaxStateBytes);
    }
    for (uint32_t index = 0; index < residents; ++index)
      subgroups_.push_back(std::make_unique<ConcreteSubgroup>(state_, row_size));
  }

  // False if the fuel ran out.
  bool RunGroup(const flat::Group& group) {
    const uint32_t seed = state_.Garbage();
    for (uint32_t index = 0; index < state_.shared.size(); ++index) state_.shared[index] = seed * (2 * index + 1) >> 24;
    state_.Shared().Undefine();
    const size_t count = (group.invocations + launch_.subgroup_size - 1) / launch_.subgroup_size;
    for (size_t first = 0; first < count; first += subgroups_.size()) {
      const auto members = std::span(subgroups_).first(std::min(subgroups_.size(), count - first));
      for (size_t index = 0; index < members.size(); ++index) members[index]->Start(group, first + index);
      if (!RunTogether(members)) return false;
      for (const auto& member : members) member->Finish();
    }
    return true;
  }

  bool RunTogether(std::span<std::unique_ptr<ConcreteSubgroup>> members) {
    for (bool waiting = true; waiting;) {
      waiting = false;
      bool uniform = true;
      for (const auto& member : members) {
        const Stop stop = member->Walk();
        if (stop == Stop::kOutOfFuel) return false;
        waiting = waiting || stop == Stop::kBarrier;
        uniform = uniform && member->WholeBarrier() && member->WholeBarrier() == members.front()->WholeBarrier();
      }
      if (waiting && !uniform) LoseAll("divergent barrier");
    }
    return true;
  }

  void LoseAll(std::string_view cause) {
    state_.NoteCause(cause);
    state_.all_lost = true;
  }

  ConcreteLaunch& state_;
  const Case& launch_;
  uint32_t invocations_ = 0;
  uint32_t group_size_ = 0;
  std::vector<std::unique_ptr<ConcreteSubgroup>> subgroups_;
};

std::string DescribeWord(ByteSpan bytes, size_t offset) {
  return Value::Exact(LoadBits(bytes, offset, std::min<size_t>(4, bytes.size() - offset)), 32).Describe();
}

IrRun RunConcretely(const ir::Shader& shader, const Case& launch, const IrRunOptions& options, const IrTracer* tracer) {
  IrRun run = {.contents = launch.contents};
  for (const Bytes& bytes : launch.contents) run.undefined.emplace_back(bytes.size());
  const Result<bool> all_lost = Guard([&] {
    const flat::Program program = Unwrap(flat::Decode(shader, tracer != nullptr, options.uniform));
    ConcreteLaunch state(program, launch, options, run);
    state.tracer = tracer;
    Scheduler(state).Run();
    return state.all_lost;
  });
  if (!all_lost) {
    run.too_large = true;
    run.cause = "too large to interpret";
    run.fault = {Fault::Kind::kIllegal, std::string(run.cause), all_lost.error().message};
  }
  if (all_lost.value_or(true)) {
    for (Bytes& bytes : run.undefined) std::ranges::fill(bytes, 0xff);
  }
  return run;
}

}  // namespace

IrRun RunIr(const ir::Shader& shader, const Case& launch, const IrRunOptions& options) {
  return RunConcretely(shader, launch, options, nullptr);
}

IrRun TraceIr(const ir::Shader& shader, const Case& launch, const IrRunOptions& options, const IrTracer& tracer) {
  return RunConcretely(shader, launch, options, &tracer);
}

std::optional<Mismatch> CompareExactly(const Case& launch, const IrRun& baseline, const Contents& later) {
  SHRIKE_CHECK(later.size() == baseline.contents.size());
  for (MemoryId memory = 0; memory < later.size(); ++memory) {
    const Bytes& expected = baseline.contents[memory];
    const Bytes& actual = later[memory];
    SHRIKE_CHECK(actual.size() == expected.size());
    if (actual == expected) continue;
    for (uint32_t offset = 0; offset < actual.size(); ++offset) {
      if (actual[offset] == expected[offset] || baseline.undefined[memory][offset] != 0) continue;
      const uint32_t word = offset & ~3U;
      return Mismatch{memory, word, launch.DescribePlace(memory, word), DescribeWord(expected, word),
                      DescribeWord(actual, word)};
    }
  }
  return std::nullopt;
}

}  // namespace shrike::oracle
