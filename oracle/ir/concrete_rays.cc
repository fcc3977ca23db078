// The ops on rays. The machine serves them on tracked values, which here are exact unless they are undefined.
#include "oracle/ir/concrete.h"

namespace shrike::oracle::flat {

class ConcreteSubgroup::Port final : public RayPort {
 public:
  Port(ConcreteSubgroup& subgroup, uint32_t lane)
      : subgroup_(subgroup),
        state_(subgroup.state_),
        lane_(lane),
        log_(state_.OfRecord(state_.launch.calls, subgroup.Invocation(lane))) {}

  uint32_t invocation() const override { return subgroup_.Invocation(lane_); }
  uint32_t log_bytes() const override { return log_.size; }
  Value LoadLog(uint32_t offset) override { return WordOf(log_, offset); }
  Value LoadInput(uint32_t offset) override {
    return WordOf(state_.OfRecord(state_.launch.inputs, invocation()), offset);
  }

  void StoreLog(uint32_t offset, const Value& value) override {
    log_.Put(offset, value.bits, value.width / 8, !value.unknown());
  }

  std::optional<ByteSpan> SceneAt(uint64_t address) override {
    const Window scene = state_.OfAddress(address).Part(address & UINT32_MAX, UINT32_MAX);
    if (scene.size == 0) return std::nullopt;
    state_.assumed_constant[*scene.memory] = 1;
    return ByteSpan(scene.data, scene.size);
  }

  void Lose(std::string_view cause) override { subgroup_.Lose(LaneBit(lane_), cause); }

 private:
  static Value WordOf(const Window& record, uint32_t offset) {
    const bool undefined = record.Holds(offset, 4) && LoadBits({record.undefined, record.size}, offset, 4) != 0;
    return (undefined ? Value::Undefined : Value::Exact)(record.Word(offset), 32);
  }

  ConcreteSubgroup& subgroup_;
  ConcreteLaunch& state_;
  const uint32_t lane_;
  const Window log_;
};

void ConcreteSubgroup::Serve(const Request& request) {
  std::vector<Value> operands(request.operands.size());
  std::vector<Value> results(request.results.size());
  for (const uint32_t lane : EachLane(active())) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const Register source = request.operands[i];
      operands[i] = (HasLane(undefined_[source], lane) ? Value::Undefined : Value::Exact)(Read(source, lane),
                                                                                          program().widths[source]);
    }
    for (size_t i = 0; i < results.size(); ++i) results[i] = Value::Exact(0, program().widths[request.results[i]]);
    Port port(*this, lane);
    ServeRayRequest(request.what, port, operands, results);
    for (size_t i = 0; i < results.size(); ++i) {
      LaneMask& undefined = undefined_[request.results[i]];
      Write(request.results[i], lane, results[i].bits);
      undefined = results[i].unknown() ? undefined | LaneBit(lane) : undefined & ~LaneBit(lane);
    }
  }
}

}  // namespace shrike::oracle::flat
