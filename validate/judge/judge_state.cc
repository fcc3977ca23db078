// The comparison across a pass that moves device state. Both shaders get a tracked run: the one before the pass on the
// device that applies the state, the one after it on the mapped case.
#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/ir/text.h"
#include "oracle/ir/track.h"
#include "runtime/state/access.h"
#include "runtime/state/device.h"
#include "validate/judge/judge.h"

namespace shrike::validate {
namespace {

// Whether the lowered shader computes its inputs, with rounding that its whole course may depend on.
bool ChangesInputs(StateKind kind) { return kind == StateKind::kVertexFormats || kind == StateKind::kTextures; }

struct TrackedLaunch {
  const Case& launch;
  const oracle::FirstRun& run;

  oracle::Value At(MemoryId memory, uint32_t offset, unsigned width = 32) const {
    const std::optional<oracle::TrackedBytes>& tracked = run.envelope.memory(memory);
    return tracked ? tracked->Load(offset, width)
                   : oracle::Value::Exact(LoadBits(run.nominal[memory], offset, width / 8), width);
  }
  bool Stored(MemoryId memory, uint32_t offset) const {
    const std::optional<oracle::TrackedBytes>& tracked = run.envelope.memory(memory);
    return tracked && tracked->stored(offset);
  }
};

class Crossing {
 public:
  Crossing(const Case& given, StateKind kind, TrackedLaunch before, TrackedLaunch after)
      : given_(given), kind_(kind), before_(before), after_(after) {}

  std::optional<std::string> FindMismatch() const {
    return ChangesInputs(kind_) ? MeetLoweredEnvelope() : KeepOldEnvelope();
  }

 private:
  // Those that both launches have, and that a shader can write.
  std::vector<MemoryId> ResultMemories() const {
    std::vector<MemoryId> memories;
    for (MemoryId memory = 0; memory < given_.contents.size(); ++memory) {
      const auto is = [&](const std::optional<RecordTable>& table) { return table && table->memory == memory; };
      if (!is(given_.inputs) && !is(given_.vertex_inputs)) memories.push_back(memory);
    }
    return memories;
  }

  // Whatever is known of the old results must be among those that the lowered shader may give.
  std::optional<std::string> MeetLoweredEnvelope() const {
    Contents wanted = after_.run.nominal;
    for (const MemoryId memory : ResultMemories()) {
      const Bytes& old_bytes = before_.run.nominal[memory];
      if (old_bytes == wanted[memory]) continue;
      for (const uint32_t size : {1, 2, 4, 8}) {
        for (uint32_t offset = 0; offset + size <= old_bytes.size(); offset += size) {
          const oracle::Value value = before_.At(memory, offset, 8 * size);
          if (!value.unknown()) StoreBits(wanted[memory], offset, size, value.bits);
        }
      }
    }
    const std::optional<oracle::Mismatch> mismatch = after_.run.envelope.Check(after_.launch, wanted);
    if (!mismatch) return std::nullopt;
    return fmt::format("{}: the device gives {}, the lowered shader {}", mismatch->place, mismatch->actual,
                       mismatch->allowed);
  }

  bool Meets(const state::DeviceWord& word, uint32_t bits) const {
    const oracle::Value lowered = after_.At(word.memory, word.offset);
    if (lowered.undefined) return false;
    if (word.tolerance == 0) return lowered.Admits(bits);
    if (!lowered.unknown() && !std::isfinite(lowered.AsFloat())) return false;
    const oracle::Interval bounds = lowered.FloatBounds();
    const double number = state::WordAsFloat(bits);
    return bounds.low <= number + word.tolerance && number - word.tolerance <= bounds.high;
  }

  // The words that the device computes must meet the lowered envelope. All others must stay in the old one.
  std::optional<std::string> KeepOldEnvelope() const {
    Contents lowered = before_.run.nominal;
    for (const MemoryId memory : ResultMemories()) lowered[memory] = after_.run.nominal[memory];
    if (kind_ == StateKind::kSlotMap) {
      state::PlaceInSlots(given_, given_.state->slot_map, lowered, /*back=*/true);
      for (const std::optional<RecordTable>& table : {given_.inputs, given_.vertex_inputs}) {
        if (table) lowered[table->memory] = before_.run.nominal[table->memory];
      }
    }
    const auto excuse = [&](MemoryId memory, uint32_t offset) {
      StoreBits(lowered[memory], offset, 4, LoadBits(before_.run.nominal[memory], offset, 4));
    };
    const auto read = [&](MemoryId memory, uint32_t offset) -> std::optional<uint32_t> {
      const oracle::Value value = before_.At(memory, offset);
      const uint32_t slot = offset % given_.outputs.value().stride;
      const bool starts_defined =
          memory == given_.outputs.value().memory && slot >= slot::kFirstDeviceWord && slot < kBuiltInBytes;
      if (value.unknown() || (!starts_defined && !before_.Stored(memory, offset))) return std::nullopt;
      return value.bits;
    };
    for (const state::DeviceWord& word : state::AfterShader(given_, kind_, read)) {
      excuse(word.memory, word.offset);
      if (!word.bits || Meets(word, *word.bits)) continue;
      const std::string wanted =
          word.tolerance == 0 ? fmt::format("{:#x}", *word.bits)
                              : fmt::format("{:.9g} within {:.3g}", state::WordAsFloat(*word.bits), word.tolerance);
      return fmt::format("{}: the device gives {}, the lowered shader {}",
                         given_.DescribePlace(word.memory, word.offset), wanted,
                         after_.At(word.memory, word.offset).Describe());
    }
    // Outputs that these passes declare are undefined, where the undeclared bytes had to stay.
    for (const std::optional<RecordTable>& table : {given_.outputs, given_.emitted}) {
      if (!table || (kind_ != StateKind::kClipPlanes && kind_ != StateKind::kAttachments)) continue;
      for (uint32_t offset = 0; offset + 4 <= lowered[table->memory].size(); offset += 4) {
        if (after_.At(table->memory, offset).undefined && !before_.Stored(table->memory, offset))
          excuse(table->memory, offset);
      }
    }
    const std::optional<oracle::Mismatch> mismatch = before_.run.envelope.Check(before_.launch, lowered);
    return mismatch ? std::optional(mismatch->Describe()) : std::nullopt;
  }

  const Case& given_;
  StateKind kind_;
  TrackedLaunch before_;
  TrackedLaunch after_;
};

}  // namespace

SharedState Judge::state() const { return trials_.empty() ? SharedState() : trials_.front().given().state; }

Judge Judge::Across(const passes::Pass& pass, const ir::Shader& before, const ir::Shader& after) const {
  const StateKind kind = pass.moves.value();
  Judge next(rules_, seed_, blame_);
  next.size_ = std::max<uint64_t>(size_, after.instr_limit());
  for (const Trial& trial : trials_) {
    blame_.Enter(step::kOracle);
    Case mapped = state::MoveState(trial.given(), kind);
    Trial& moved = next.trials_.emplace_back(state::BeforeShader(mapped), trial.first, std::move(mapped));
    if (trial.hung()) continue;
    const oracle::RunOptions options = {.fuel = LaterFuel(trial)};
    const oracle::FirstRun old_run = oracle::TrackIr(before, trial.launch, options);
    // A pass may put a written binding and another in one array. Only the given memories have one number on both sides.
    std::set<MemoryId> spared = oracle::UnwrittenMemories(before, trial.launch);
    spared.erase(spared.lower_bound(trial.given().contents.size()), spared.end());
    moved.first = oracle::TrackIr(after, moved.launch, options, spared);
    const oracle::Envelope& envelope = moved.first.envelope;
    if (moved.first.fault && moved.first.fault->check == "too large to interpret")
      Unsupported("the shader is too large to interpret");
    blame_.Enter(pass.name);
    const bool rounding_steers = ChangesInputs(kind) && moved.first.imprecise;
    const bool excused = old_run.envelope.excuses_faults() || rounding_steers || moved.first.racing_stores_agree;
    if (!excused && !envelope.deterministic()) {
      blame_.Fail(moved.hung() ? FindingKind::kHang : FindingKind::kWrongResult, std::string(envelope.cause()),
                  fmt::format("only the lowered shader has undefined behaviour: {}", envelope.cause()), Print(after));
    }
    if (moved.hung()) continue;
    const Crossing crossing(trial.given(), kind, {trial.launch, old_run}, {moved.launch, moved.first});
    if (std::optional<std::string> mismatch = crossing.FindMismatch()) {
      blame_.Fail(FindingKind::kWrongResult, "device state", *std::move(mismatch), Print(after));
    }
  }
  return next;
}

}  // namespace shrike::validate
