// Ray queries.
//
// A query's state is a few values, which the interpreter keeps as it keeps any variable. Each operation works out
// again where the ray meets the scene. The nominal run takes the primitives in order, but a device may take any. So
// once the shader is to be shown a candidate and the ray meets anything else too, all that follows is unknown. Among
// opaque triangles alone the closest is known, unless the first is to end the search.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "oracle/machine/rays.h"
#include "oracle/machine/scene.h"

namespace shrike::oracle {
namespace {

// The values of the state.
enum QueryWord : uint8_t {
  kSceneLow,
  kSceneHigh,
  kQueryFlags,
  kQueryMask,
  kQueryRay,
  // 0 at the start, then 1 + the index of the candidate, and at last kFinished. kStopping may be added.
  kProgress = kQueryRay + kRayFloats,
  kCommittedType,
  kCommittedIndex,
  kCommittedDistance,
};
static_assert(kCommittedDistance + 1 == kRayQueryWords);

constexpr uint32_t kFinished = kMaxScenePrimitives + 1;
// The next step ends the traversal.
constexpr uint32_t kStopping = 0x100;

// As SPIR-V numbers them.
enum CommittedType : uint8_t { kNoHit, kTriangleHit, kGeneratedHit };

constexpr std::string_view kMisusedQuery = "misused ray query";

Value QueryWordOf(uint32_t bits) { return Value::Exact(bits, 32); }
Value KnownIf(bool known, const Value& value) { return known ? value : Forget(value); }

class Query {
 public:
  Query(RayPort& port, Values state) : port_(port) {
    std::ranges::copy(state.first(kRayQueryWords), state_.begin());
    const auto is_exact = [](const Value& value) { return value.exact(); };
    const auto is_unknown = [](const Value& value) { return value.unknown(); };
    ray_is_exact_ = std::ranges::all_of(ray(), is_exact);
    const std::optional<ByteSpan> bytes = port.SceneAt(state_[kSceneLow].bits | state_[kSceneHigh].bits << 32);
    if (!bytes) port.Lose(state_[kProgress].undefined ? kMisusedQuery : "out of bounds");
    scene_ = ReadScene(bytes.value_or(ByteSpan()));
    is_known_ = bytes && std::ranges::all_of(state.first(kQueryRay), is_exact) &&
                std::ranges::none_of(ray(), is_unknown) && state_[kProgress].exact();
    for (const ScenePrimitive& primitive : scene_) {
      nominal_.push_back(Filtered(primitive, Meet(primitive, BoundsOfRay(/*nominal=*/true))));
      bounded_.push_back(ray_is_exact_ ? nominal_.back() : Filtered(primitive, Meet(primitive, BoundsOfRay(false))));
    }
  }

  Values state() const { return state_; }

  Value Proceed() {
    if (progress() == kFinished) port_.Lose(kMisusedQuery);
    const bool was_stopping = is_stopping();
    bool has_candidate = false;
    for (uint32_t index = progress(); index < scene_.size() && !is_stopping() && !has_candidate; ++index) {
      if (nominal_[index].hits != Truth::kYes) continue;
      if (scene_[index].is_box == 0 && nominal_[index].distance.low > Limit().AsFloat()) continue;
      has_candidate = IsCandidate(index);
      has_candidate ? void(state_[kProgress] = QueryWordOf(index + 1)) : CommitTriangle(index);
    }
    if (!has_candidate) state_[kProgress] = QueryWordOf(kFinished);
    const bool is_ordered = is_known_ && (was_stopping || HasOneOrder());
    if (!is_ordered) ForgetFrom(kProgress);
    if (is_ordered && !was_stopping && !HasOneClosest()) ForgetFrom(kCommittedIndex);
    return KnownIf(is_ordered, Value::Bool(has_candidate));
  }

  void Stop() {
    if (!HasCandidate()) port_.Lose(kMisusedQuery);
    state_[kProgress] = KnownIf(is_known_, QueryWordOf(progress() | kStopping));
  }

  // `distance` is given exactly for a box.
  void Commit(const Value* distance) {
    if (!HasCandidate() || (scene_[progress() - 1].is_box != 0) != (distance != nullptr))
      return port_.Lose(kMisusedQuery);
    if (distance == nullptr) {
      CommitTriangle(progress() - 1);
    } else {
      if (IsBetween(ray()[3], *distance, Limit()).bits == 0) port_.Lose(kMisusedQuery);
      CommitHit(kGeneratedHit, progress() - 1, *distance);
    }
    if (!is_known_) ForgetFrom(kProgress);
  }

  Value Ask(RayValue value, bool committed, uint32_t component) {
    switch (value) {
      case RayValue::kTmin:
        return ray()[3];
      case RayValue::kFlags:
        return state_[kQueryFlags];
      case RayValue::kWorldOrigin:
        return ray()[component];
      case RayValue::kWorldDirection:
        return ray()[4 + component];
      default:
        break;
    }
    if (committed && value == RayValue::kType) return state_[kCommittedType];
    const uint64_t index = committed ? state_[kCommittedIndex].bits : progress() - 1;
    if (index >= scene_.size() || (committed && state_[kCommittedType].bits == kNoHit)) return Misuse();
    if (committed && value == RayValue::kDistance) return state_[kCommittedDistance];
    return KnownIf(is_known_ && (!committed || state_[kCommittedIndex].exact()), AskOfHit(value, index, component));
  }

 private:
  Values ray() const { return state().subspan(kQueryRay, kRayFloats); }
  uint32_t progress() const { return state_[kProgress].bits & ~kStopping; }
  bool is_stopping() const { return (state_[kProgress].bits & kStopping) != 0; }
  bool Has(uint32_t flag) const { return (state_[kQueryFlags].bits & flag) != 0; }
  bool HasCandidate() const { return progress() >= 1 && progress() <= scene_.size(); }
  Value Limit() const { return state_[kCommittedType].bits == kNoHit ? ray()[7] : state_[kCommittedDistance]; }

  RayBounds BoundsOfRay(bool nominal) const {
    const auto at = [&](size_t index) {
      return BoundsOfFloat(nominal ? QueryWordOf(ray()[index].bits) : ray()[index]);
    };
    return {{at(0), at(1), at(2)}, at(3), {at(4), at(5), at(6)}, at(7)};
  }

  bool IsOpaque(const ScenePrimitive& primitive) const {
    return Has(ray_flag::kOpaque) || (primitive.is_opaque != 0 && !Has(ray_flag::kNotOpaque));
  }
  bool IsCandidate(size_t index) const { return scene_[index].is_box != 0 || !IsOpaque(scene_[index]); }

  Meeting Filtered(const ScenePrimitive& primitive, Meeting meeting) const {
    using namespace ray_flag;  // NOLINT(google-build-using-namespace)
    const bool is_box = primitive.is_box != 0;
    const bool faces_away =
        !is_box && meeting.hits == Truth::kYes && Has(meeting.is_front_face ? kCullFront : kCullBack);
    if (faces_away || (primitive.mask & state_[kQueryMask].bits & 0xff) == 0 ||
        Has(is_box ? kSkipBoxes : kSkipTriangles) || Has(IsOpaque(primitive) ? kCullOpaque : kCullNotOpaque)) {
      meeting.hits = Truth::kNo;
    }
    return meeting;
  }

  // Whether the shader sees the same candidates in every order of traversal.
  bool HasOneOrder() const {
    uint32_t hits = 0;
    bool has_candidate = false;
    for (size_t index = 0; index < scene_.size(); ++index) {
      if (bounded_[index].hits == Truth::kMaybe) return false;
      hits += bounded_[index].hits == Truth::kYes ? 1 : 0;
      has_candidate |= bounded_[index].hits == Truth::kYes && IsCandidate(index);
    }
    return hits <= 1 || !has_candidate;
  }

  // Whether every order commits the same hit.
  bool HasOneClosest() const {
    const uint64_t closest = state_[kCommittedIndex].bits;
    for (size_t index = 0; index < scene_.size() && closest < scene_.size(); ++index) {
      if (index == closest || bounded_[index].hits == Truth::kNo || state_[kCommittedType].bits == kNoHit) continue;
      const bool is_farther =
          static_cast<float>(bounded_[index].distance.low) > static_cast<float>(bounded_[closest].distance.high);
      if (!is_farther || Has(ray_flag::kEndsAtFirstHit)) return false;
    }
    return true;
  }

  Value FloatWithin(Interval nominal, Interval bounds) const {
    const Value value = Value::Float(nominal.low, 32);
    if (ray_is_exact_) return value;
    return Value::BoundedFloat(value.bits, 32, {static_cast<float>(bounds.low), static_cast<float>(bounds.high)});
  }

  void CommitHit(CommittedType type, uint32_t index, const Value& distance) {
    state_[kCommittedType] = QueryWordOf(type);
    state_[kCommittedIndex] = QueryWordOf(index);
    state_[kCommittedDistance] = distance;
    if (Has(ray_flag::kEndsAtFirstHit)) state_[kProgress] = QueryWordOf(progress() | kStopping);
  }

  void CommitTriangle(uint32_t index) {
    CommitHit(kTriangleHit, index, FloatWithin(nominal_[index].distance, bounded_[index].distance));
  }

  void ForgetFrom(QueryWord first) {
    for (Value& value : std::span(state_).subspan(first)) value = Forget(value);
  }

  Value Misuse() {
    port_.Lose(kMisusedQuery);
    return Value::Undefined(0, 32);
  }

  Value AskOfHit(RayValue value, size_t index, uint32_t component) {
    const ScenePrimitive& primitive = scene_[index];
    const Meeting& nominal = nominal_[index];
    const Meeting& bounded = bounded_[index];
    const bool is_box = primitive.is_box != 0;
    const auto stored = [](float number) { return QueryWordOf(std::bit_cast<uint32_t>(number)); };
    switch (value) {
      case RayValue::kType:
        return QueryWordOf(is_box);
      case RayValue::kIsOpaqueBox:
        return QueryWordOf(is_box && IsOpaque(primitive));
      case RayValue::kDistance:
        return is_box ? Misuse() : FloatWithin(nominal.distance, bounded.distance);
      case RayValue::kCustomIndex:
        return QueryWordOf(primitive.custom_index);
      case RayValue::kInstance:
        return QueryWordOf(primitive.instance);
      case RayValue::kRecordOffset:
        return QueryWordOf(primitive.record_offset);
      case RayValue::kGeometry:
        return QueryWordOf(primitive.geometry);
      case RayValue::kPrimitive:
        return QueryWordOf(primitive.primitive);
      case RayValue::kBarycentrics:
        return is_box ? Misuse() : FloatWithin(nominal.barycentrics[component], bounded.barycentrics[component]);
      case RayValue::kIsFrontFace:
        return is_box ? Misuse() : QueryWordOf(nominal.is_front_face);
      case RayValue::kObjectOrigin:
        return FloatWithin(nominal.origin[component], bounded.origin[component]);
      case RayValue::kObjectDirection:
        return FloatWithin(nominal.direction[component], bounded.direction[component]);
      case RayValue::kObjectToWorld:
        return stored(primitive.object_to_world[component]);
      case RayValue::kWorldToObject:
        return stored(primitive.world_to_object[component]);
      default:
        return is_box ? Misuse() : stored(primitive.points[component]);
    }
  }

  RayPort& port_;
  std::array<Value, kRayQueryWords> state_;
  std::vector<ScenePrimitive> scene_;
  // For each primitive: where the nominal ray meets it, and where any ray within the bounds does.
  std::vector<Meeting> nominal_;
  std::vector<Meeting> bounded_;
  bool ray_is_exact_ = false;
  // Whether every run has the same scene, flags and mask, a ray within the bounds, and has come equally far.
  bool is_known_ = false;
};

void StartQuery(RayPort& port, Values operands, std::span<Value> state) {
  if (!IsValidRay(operands[1], operands.last(kRayFloats))) port.Lose("invalid ray");
  std::ranges::fill(state, QueryWordOf(0));
  Bitcast(operands.first(1), 32, state.first(2));
  std::ranges::copy(operands.subspan(1), state.begin() + kQueryFlags);
}

}  // namespace

void ServeRayQuery(const RayRequest& request, RayPort& port, Values operands, std::span<Value> results) {
  using enum RayRequest::Kind;
  if (request.kind == kStart) return StartQuery(port, operands, results);
  Query query(port, operands);
  if (request.kind == kAskCandidate || request.kind == kAskCommitted) {
    for (uint32_t i = 0; i < results.size(); ++i)
      results[i] = query.Ask(request.value, request.kind == kAskCommitted, request.first_component + i);
    return;
  }
  if (request.kind == kProceed) results.back() = query.Proceed();
  if (request.kind == kStop) query.Stop();
  if (request.kind == kCommit) query.Commit(operands.size() > kRayQueryWords ? &operands.back() : nullptr);
  std::ranges::copy(query.state(), results.begin());
}

}  // namespace shrike::oracle
