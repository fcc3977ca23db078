// Traces, calls of callable shaders, and reported hits.
//
// No other shader runs. The call goes into the invocation's log, where its arguments are results like any other. What
// it gives back is drawn from a seed, which is made of the integer arguments, the invocation's number and the number of
// calls before. Floats stay out of the seed: two correct runs may round them differently, and would then go their own
// ways.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "oracle/machine/rays.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"
#include "runtime/base/random.h"
#include "runtime/device/stage.h"

namespace shrike::oracle {
namespace {

using Scalar = RayValueTraits::Scalar;

// The bits that count of a trace's cull mask, record offset, record stride and miss index.
constexpr std::array<uint32_t, 4> kTraceMasks = {0xff, 0xf, 0xf, 0xffff};
constexpr uint32_t kMaxHitKind = 127;

class LoggedCall {
 public:
  LoggedCall(RayPort& port, call_log::Kind kind)
      : port_(port), number_(port.LoadLog(call_log::kCount)), known_(number_.exact()) {
    const uint32_t bytes = call_log::EntryBytes(port.log_bytes());
    if (number_.bits < call_log::kEntries) {
      start_ = next_ = call_log::kHeaderBytes + number_.bits * bytes;
      end_ = start_ + bytes;
    }
    port.StoreLog(call_log::kCount, IAdd(number_, Value::Exact(1, 32)));
    Mix(port.invocation());
    Mix(number_.bits);
    AddKey(Value::Exact(std::to_underlying(kind), 32));
  }

  // An argument that the reply depends on.
  void AddKey(const Value& key) {
    known_ &= key.exact();
    Mix(key.bits);
    Add(key);
  }

  void Add(const Value& value) {
    if (value.width == 64) {
      std::array<Value, 2> halves;
      Bitcast({&value, 1}, 32, halves);
      if (value.plain() || value.unknown()) {
        for (const Value& half : halves) Add(half);
      } else {
        // A bounded double cannot be cut in two.
        Put(value, 8);
      }
    } else {
      Put(value.width == 1 ? Select(value, Value::Exact(1, 32), Value::Exact(0, 32), Reading::kInteger) : value, 4);
    }
  }

  void AddData(Values data) {
    if (end_ != 0) next_ = start_ + call_log::kData;
    for (const Value& value : data) Add(value);
  }

  void LeaveRestUndefined() {
    while (next_ + 4 <= end_) Put(Value::Arbitrary(0, 32), 4);
  }

  // Small, and for a float dyadic and not negative, so that most shaders can go on with it.
  Value Reply(Scalar scalar, unsigned width) {
    const Value value = scalar == Scalar::kFloat ? Value::Float(NextFloat(), width)
                                                 : Value::Exact(random_.Below(scalar == Scalar::kBool ? 2 : 4), width);
    return known_ ? value : Forget(value);
  }

 private:
  // Shaders test what comes back for 0 and 1, often in several components at once. So some replies have only those.
  double NextFloat() {
    if (!reply_style_) reply_style_ = random_.Below(8);
    return *reply_style_ < 2 ? *reply_style_ : random_.Between(1, 32) / 16.0;
  }

  void Mix(uint64_t bits) { random_ = Random(random_.Next() ^ bits); }

  void Put(const Value& value, uint32_t bytes) {
    if (next_ + bytes > end_) {
      if (end_ != 0) port_.Lose("out of bounds");
      return;
    }
    port_.StoreLog(next_, value);
    next_ += bytes;
  }

  RayPort& port_;
  const Value number_;
  bool known_;
  Random random_{0};
  std::optional<uint32_t> reply_style_;
  // Of the call's entry. All are 0 if it has none.
  uint32_t start_ = 0;
  uint32_t next_ = 0;
  uint32_t end_ = 0;
};

void PassData(LoggedCall& call, const RayRequest& request, Values data, std::span<Value> results) {
  call.AddData(data);
  for (size_t i = 0; i < results.size(); ++i) results[i] = call.Reply(request.data[i], results[i].width);
}

void TraceRay(const RayRequest& request, RayPort& port, Values operands, std::span<Value> results) {
  const Values ray = operands.subspan(2 + kTraceMasks.size(), kRayFloats);
  if (!IsValidRay(operands[1], ray)) port.Lose("invalid ray");
  LoggedCall call(port, call_log::Kind::kTrace);
  call.AddKey(operands[0]);
  call.AddKey(operands[1]);
  for (size_t i = 0; i < kTraceMasks.size(); ++i)
    call.AddKey(BitwiseAnd(operands[2 + i], Value::Exact(kTraceMasks[i], 32)));
  for (const Value& number : ray) call.Add(number);
  PassData(call, request, operands.last(results.size()), results);
}

Value CurrentTmax(RayPort& port) {
  const Value has_hit = INotEqual(port.LoadLog(call_log::kHasHit), Value::Exact(0, 32));
  return Select(has_hit, port.LoadLog(call_log::kHitDistance), port.LoadInput(slot::kRayTmax), Reading::kFloat);
}

// A hit inside the ray's interval is accepted or ignored as an any-hit shader might.
Value ReportHit(RayPort& port, Values operands) {
  const Value& distance = operands[0];
  if (operands[1].bits > kMaxHitKind) port.Lose("invalid hit kind");
  LoggedCall call(port, call_log::Kind::kReport);
  call.Add(distance);
  call.AddKey(operands[1]);
  call.AddData(operands.subspan(2));
  // A compiler may drop attributes that are never written.
  call.LeaveRestUndefined();
  const Value wanted = INotEqual(call.Reply(Scalar::kInteger, 32), Value::Exact(0, 32));
  const Value accepted = BitwiseAnd(wanted, IsBetween(port.LoadInput(slot::kRayTmin), distance, CurrentTmax(port)));
  for (const auto& [offset, value] :
       {std::pair(call_log::kHasHit, Value::Exact(1, 32)), std::pair(call_log::kHitDistance, distance)}) {
    const Value now = accepted.bits != 0 ? value : port.LoadLog(offset);
    port.StoreLog(offset, accepted.exact() ? now : Forget(now));
  }
  return accepted;
}

}  // namespace

Interval BoundsOfFloat(const Value& number) {
  return number.exact() ? Interval{number.AsFloat(), number.AsFloat()} : number.FloatBounds();
}

Value IsBetween(const Value& low, const Value& number, const Value& high) {
  const bool inside = low.AsFloat() <= number.AsFloat() && number.AsFloat() <= high.AsFloat();
  const Interval a = BoundsOfFloat(low);
  const Interval x = BoundsOfFloat(number);
  const Interval b = BoundsOfFloat(high);
  const bool all_exact = low.exact() && number.exact() && high.exact();
  const bool decided = !low.unknown() && !number.unknown() && !high.unknown() &&
                       (inside ? a.high <= x.low && x.high <= b.low : x.high < a.low || b.high < x.low);
  return all_exact || decided ? Value::Bool(inside) : Value::Unknown(inside ? 1 : 0, 1);
}

bool IsValidRay(const Value& flags, Values ray) {
  using namespace ray_flag;  // NOLINT(google-build-using-namespace)
  for (const uint32_t exclusive : {kSkipTriangles | kSkipBoxes, kSkipTriangles | kCullBack | kCullFront,
                                   kOpaque | kNotOpaque | kCullOpaque | kCullNotOpaque}) {
    if (std::popcount(flags.bits & exclusive) > 1) return false;
  }
  const auto is_finite = [](const Value& number) { return std::isfinite(number.AsFloat()); };
  return std::ranges::all_of(ray.first(3), is_finite) && std::ranges::all_of(ray.subspan(4, 3), is_finite) &&
         ray[3].AsFloat() >= 0 && ray[3].AsFloat() <= ray[7].AsFloat();
}

void ServeRayRequest(const RayRequest& request, RayPort& port, Values operands, std::span<Value> results) {
  using enum RayRequest::Kind;
  const bool is_logged = request.kind == kTrace || request.kind == kCall || request.kind == kReport;
  if (is_logged && port.log_bytes() < call_log::RecordBytes(0)) {
    for (Value& result : results) result = Value::Undefined(0, result.width);
    return port.Lose("out of bounds");
  }
  switch (request.kind) {
    case kTrace:
      return TraceRay(request, port, operands, results);
    case kCall: {
      LoggedCall call(port, call_log::Kind::kCallable);
      call.AddKey(operands[0]);
      return PassData(call, request, operands.subspan(1), results);
    }
    case kReport:
      results[0] = ReportHit(port, operands);
      return;
    case kTmax:
      results[0] = CurrentTmax(port);
      return;
    default:
      return ServeRayQuery(request, port, operands, results);
  }
}

}  // namespace shrike::oracle
