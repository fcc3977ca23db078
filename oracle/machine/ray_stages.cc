// What a subgroup gives the requests of its lanes that trace rays.
#include "oracle/machine/subgroup.h"

namespace shrike::oracle {

class Subgroup::Port final : public RayPort {
 public:
  Port(Subgroup& subgroup, uint32_t lane) : subgroup_(subgroup), lane_(lane), log_(subgroup.CallLog(lane)) {}

  uint32_t invocation() const override { return subgroup_.Invocation(lane_); }
  uint32_t log_bytes() const override { return log_.size; }
  Value LoadLog(uint32_t offset) override { return Word(log_, offset); }
  void StoreLog(uint32_t offset, const Value& value) override { subgroup_.StoreOwn(log_, offset, value); }
  Value LoadInput(uint32_t offset) override { return Word(subgroup_.Inputs(lane_), offset); }

  std::optional<ByteSpan> SceneAt(uint64_t address) override {
    const Region memory = subgroup_.memory().OfAddress(address);
    const uint32_t offset = address & UINT32_MAX;
    if (offset >= memory.size) return std::nullopt;
    if (subgroup_.memory().IsContested(memory.memory)) Lose("undecided scene");
    return subgroup_.Nominal(memory).subspan(offset);
  }

  void Lose(std::string_view cause) override { subgroup_.Lose(LaneBit(lane_), cause); }

 private:
  Value Word(const Region& record, uint32_t offset) const {
    if (!record.Holds(offset, 4)) return Value::Exact(0, 32);
    return subgroup_.state_.memory.bytes(record.memory).Load(record.offset + offset, 32);
  }

  Subgroup& subgroup_;
  const uint32_t lane_;
  const Region log_;
};

void Subgroup::Serve(uint32_t lane, const RayRequest& request, Values operands, std::span<Value> results) {
  Port port(*this, lane);
  ServeRayRequest(request, port, operands, results);
}

void Subgroup::JudgeHit(LaneMask lanes, HitVerdict verdict) {
  for (const uint32_t lane : EachLane(lanes))
    StoreOwn(Outputs(lane), slot::kHitVerdict, Value::Exact(std::to_underlying(verdict), 32));
}

}  // namespace shrike::oracle
