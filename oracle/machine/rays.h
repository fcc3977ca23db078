// What the device does for an invocation that traces rays. It is no part of a program's arithmetic, so every
// interpreter asks the same code, and gives it only a way to its own memory. docs/rays.md has the model.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "oracle/value/value.h"
#include "runtime/base/bytes.h"
#include "runtime/device/ray.h"

namespace shrike::oracle {

// A ray is its origin, tmin, direction and tmax.
inline constexpr uint32_t kRayFloats = 8;

struct RayRequest {
  // Each with its operands, and after the colon its results. A scene is a 64-bit address.
  enum class Kind : uint8_t {
    kTrace,         // scene, flags, cull mask, record offset, record stride, miss index, ray, data: data
    kCall,          // index, data: data
    kReport,        // distance, kind, attributes: whether the hit is accepted
    kTmax,          // : the end of the ray's interval now
    kStart,         // scene, flags, cull mask, ray: state
    kProceed,       // state: state, whether there is a candidate
    kCommit,        // state, and for a box the distance: state
    kStop,          // state: state
    kAskCandidate,  // state: words of the value
    kAskCommitted,  // state: words of the value
  };

  Kind kind = Kind::kTrace;
  RayValue value = {};
  uint32_t first_component = 0;
  // What each scalar of the data is.
  std::vector<RayValueTraits::Scalar> data = {};
};

// One invocation's view of its launch. Words that are missing read as zero.
class RayPort {
 public:
  virtual ~RayPort() = default;

  virtual uint32_t invocation() const = 0;
  // Its record of Case::calls.
  virtual uint32_t log_bytes() const = 0;
  virtual Value LoadLog(uint32_t offset) = 0;
  virtual void StoreLog(uint32_t offset, const Value& value) = 0;
  virtual Value LoadInput(uint32_t offset) = 0;
  virtual std::optional<ByteSpan> SceneAt(uint64_t address) = 0;
  // The invocation has done what Vulkan leaves undefined. The cause is a literal.
  virtual void Lose(std::string_view cause) = 0;
};

// The results come in with their widths.
void ServeRayRequest(const RayRequest& request, RayPort& port, Values operands, std::span<Value> results);

// The rest is what ray_calls.cc and ray_query.cc share.

void ServeRayQuery(const RayRequest& request, RayPort& port, Values operands, std::span<Value> results);
// Whether the nominal values keep Vulkan's rules.
bool IsValidRay(const Value& flags, Values ray);
// As FloatBounds, but an exact infinity is itself.
Interval BoundsOfFloat(const Value& number);
// A Boolean. Both ends are included.
Value IsBetween(const Value& low, const Value& number, const Value& high);

}  // namespace shrike::oracle
