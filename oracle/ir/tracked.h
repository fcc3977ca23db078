// TrackIr's state for one subgroup: a tracked value for each register and lane. oracle/machine does the rest.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/ir/program.h"
#include "oracle/ir/walker.h"
#include "oracle/machine/cross_lane.h"
#include "oracle/machine/launch.h"

namespace shrike::oracle::flat {

class TrackedSubgroup : public Executor, private Walker {
 public:
  TrackedSubgroup(const Program& decoded, uint32_t row_size, std::vector<bool>& ran);

  void Start(Subgroup& subgroup) override;
  void Resume() override;

 private:
  Row RowOf(Register source) { return Row(registers_).subspan(size_t{source} * row_size_, row_size_); }
  Value& At(Register source, uint32_t lane) { return registers_[size_t{source} * row_size_ + lane]; }
  // An operand that the step computes with or stores.
  Value Shown(const Step& step, Register source, uint32_t lane);
  Tangle tangle() const { return {subgroup_->size(), active(), subgroup_->lost()}; }

  // Control flow, arithmetic, stages and operations across lanes (tracked.cc).
  void Execute(const Segment& segment) override;
  Split Branch(const Segment& segment) override;
  bool SpendFuel() override { return subgroup_->SpendFuel(); }
  void Compute(const Step& step);
  // False if the step is one that each lane takes on its own.
  bool ActTogether(const Step& step);
  void Reduce(const Step& step, ir::Op reduction, uint32_t cluster);
  Value Query(const Step& step, uint32_t lane);
  void Act(const Step& step, uint32_t lane);
  void Serve(const Request& request, uint32_t lane);

  // Memory and images (tracked_memory.cc).
  void InitializeVariables();
  // The index in Case::descriptors.
  Value DescriptorAt(Register handle, uint32_t lane);
  Region RegionOf(const Access& access, uint64_t selector, uint32_t lane) const;
  Address AddressOf(const Step& step, uint32_t lane);
  void AccessMemory(const Step& step, uint32_t lane);
  Value QueryBuffer(const Step& step, uint32_t lane);
  void RunTexture(const Step& step, uint32_t lane);

  uint32_t row_size_;
  std::vector<Value> registers_;
  std::vector<Value> spare_row_;
  Subgroup* subgroup_ = nullptr;
};

}  // namespace shrike::oracle::flat
