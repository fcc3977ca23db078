// The state of one subgroup in the reference interpreter: registers, calls, and which lanes are where.
//
// Lanes wait at blocks, and the earliest block in structured order always runs next, with all the lanes that wait
// there. So a merge block runs only once its construct is empty, which is maximal reconvergence without a stack.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "oracle/machine/cross_lane.h"
#include "oracle/machine/launch.h"
#include "oracle/reference/extent.h"
#include "oracle/reference/float_modes.h"
#include "oracle/reference/observer.h"
#include "oracle/reference/program.h"
#include "oracle/value/context.h"

namespace shrike::oracle::reference {

// A way into a block, with what its phis receive.
struct Edge {
  uint32_t target = 0;
  Registers phis;
  Registers sources;
};

class Interpreter final : public Executor {
 public:
  // It marks the blocks that run in `ran`, by their numbers. The observer may be null.
  Interpreter(const Program& program, const Case& launch, std::vector<bool>& ran, Observer* observer);

  void Start(Subgroup& subgroup) override;
  void Resume() override;

  // What steps use.
  const Program& program() const { return program_; }
  Subgroup& subgroup() { return *subgroup_; }
  Observer* observer() const { return observer_; }
  Values registers() const { return registers_; }
  uint32_t width() const { return width_; }
  LaneMask active() const { return active_; }
  // The active lanes, of which there is at least one.
  std::span<const uint8_t> lanes() const { return lanes_; }
  Row row(Register index) { return {&registers_[size_t{index} * width_], width_}; }
  Value& at(Register index, uint32_t lane) { return registers_[size_t{index} * width_ + lane]; }
  void Copy(Register to, Register from);
  // One lane's values. They last until the next call.
  Values Gather(const Registers& registers, uint32_t lane);
  void Scatter(const Registers& registers, uint32_t lane, Values values);
  // An instruction's context, with the run's options.
  FloatContext Complete(const InstructionContext& instruction) const;
  // Gives an arbitrary value the run's garbage.
  Value Garble(const Value& value) { return value.arbitrary ? subgroup_->Undefined(value.width, value.bits) : value; }

  // For derivatives, and for subgroup operations, where other compilers may converge less than ours.
  Tangle QuadTangle() const;
  Tangle SubgroupTangle() const;
  // Whether all the lanes that a derivative in this one needs are active.
  bool HasDerivativeGroup(uint32_t lane);

  // For a pointer that is not to an own variable. `one_region` is true if only its offset can vary.
  Address Resolve(uint32_t lane, const Value& pointer, bool one_region, bool is_buffer = true);
  // The index in Case::descriptors that a pointer to an image or sampler stands for.
  Value DescriptorOf(const Value& pointer) const;
  // Whether another variable that the program uses reaches the memory of Program::variables[variable].
  bool SharesMemory(uint32_t variable) const { return descriptors_[variable].shared; }
  // Accounts for an index into registers. Returns whether it is `inside`.
  bool AdmitIndex(uint32_t lane, const Value& index, bool inside, bool writes);

  // Control flow. Lanes that take no edge at the end of a block return.
  void Take(const Edge& edge, LaneMask lanes);
  void Call(uint32_t function);
  void StopLanes();
  // For a workgroup barrier.
  void Pause() { paused_ = true; }
  // A workgroup barrier is in uniform control flow, or else the workgroup is lost.
  void Converge() { converged_ = true; }
  // The current block's branch could go another way in these lanes.
  void Doubt(LaneMask lanes);
  // Until that block, which lanes run together is up to the compiler.
  void LoosenUntil(uint32_t block);

 private:
  struct Waiting {
    uint32_t block = 0;
    LaneMask lanes = 0;
  };

  struct OpenDoubt {
    const Extent* extent = nullptr;
    LaneMask lanes = 0;
  };

  struct Frame {
    const Function* function = nullptr;
    uint32_t block = 0;
    std::span<const Step> rest;
    LaneMask active = 0;
    // Latest block first.
    std::vector<Waiting> waiting;
    std::vector<OpenDoubt> doubts;
    uint32_t loose_until = 0;
    // The merge blocks of the constructs that were entered in uniform control flow.
    std::vector<uint32_t> uniform_merges;
  };

  struct DescriptorRange {
    uint32_t first = 0;
    uint32_t count = 0;
    bool shared = false;
  };

  void SetActive(LaneMask lanes);
  void Enter(const Function& function, LaneMask lanes);
  void Advance();
  void StartBlock(Frame& frame);
  void FollowConvergence(Frame& frame, bool by_back_edge);
  void FindSharedMemories(const Case& launch);
  void CloseDoubts(Frame& frame, uint32_t join);
  uint64_t DescriptorIndex(uint64_t pointer) const;

  const Program& program_;
  std::vector<bool>& ran_;
  Observer* observer_;
  uint32_t width_;
  std::vector<Value> registers_;
  std::vector<Value> gathered_;
  // For each of the program's variables.
  std::vector<DescriptorRange> descriptors_;
  std::map<const Block*, Extent> extents_;

  Subgroup* subgroup_ = nullptr;
  std::vector<Frame> frames_;
  LaneMask active_ = 0;
  std::vector<uint8_t> lanes_;
  LaneMask stopped_ = 0;
  // The lanes between an undecided branch and its join.
  LaneMask in_doubt_ = 0;
  // Whether Vulkan promises that the subgroup's lanes run together here. Kept only for a device that needs it.
  bool converged_ = true;
  bool paused_ = false;
};

}  // namespace shrike::oracle::reference
