// The state of RunIr.
//
// A register is a row of 32-bit lanes (two rows for 64 bits) and a mask of the lanes in which it is undefined. Each
// byte of memory has a shadow byte that says the same. A lane that branches on an undefined value, or writes to an
// undefined place, is lost: it runs on, but all that it could write ends up undefined.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/ir/alu.h"
#include "oracle/ir/program.h"
#include "oracle/ir/run.h"
#include "oracle/ir/trace.h"
#include "oracle/ir/walker.h"
#include "runtime/base/random.h"
#include "runtime/image/layout.h"

namespace shrike::oracle::flat {

// Bytes and their shadow. The default one is empty.
struct Window {
  uint8_t* data = nullptr;
  uint8_t* undefined = nullptr;
  uint32_t size = 0;
  // Of the case, if the bytes lie in a buffer or an image.
  std::optional<MemoryId> memory = std::nullopt;

  bool Holds(uint64_t offset, uint64_t bytes) const { return offset <= size && bytes <= size - offset; }
  // As much of those bytes as there is.
  Window Part(uint64_t offset, uint64_t bytes) const;
  void Undefine() const;
  // A word outside the window reads as 0, and ignores writes.
  uint32_t Word(uint32_t offset) const;
  void Put(uint32_t offset, uint64_t bits, uint32_t bytes = 4, bool defined = true) const;
};

// What the subgroups of a launch share.
struct ConcreteLaunch {
  ConcreteLaunch(const Program& decoded, const Case& launched, const IrRunOptions& run_options, IrRun& outcome);

  Window OfMemory(MemoryId memory);
  Window OfRecord(const std::optional<RecordTable>& table, uint64_t index);
  Window OfHandle(uint32_t handle);
  Window OfAddress(uint64_t address);
  Window Shared() { return {shared.data(), shared_undefined.data(), program.shared_bytes}; }
  const Descriptor* DescriptorAt(uint32_t handle) const;

  uint32_t Garbage() { return options.garbage_seed == 0 ? 0 : static_cast<uint32_t>(garbage.Next()); }
  // Both keep the first. Causes and checks are literals.
  void NoteCause(std::string_view cause);
  void NoteFault(Fault::Kind kind, std::string_view check, uint32_t invocation);

  const Program& program;
  const Case& launch;
  const IrRunOptions& options;
  IrRun& run;
  // If the program is traced.
  const IrTracer* tracer = nullptr;
  Random garbage;
  // By step. Null for a step that has none.
  std::vector<Kernel> kernels;
  Bytes shared;
  Bytes shared_undefined;
  Bytes constants;
  Bytes constants_undefined;
  // By memory: whether it was written, and whether a load took it to be read-only.
  std::vector<uint8_t> written;
  std::vector<uint8_t> assumed_constant;
  // Whether any byte of the outcome may differ in another run.
  bool all_lost = false;
};

// A workgroup, a tessellation control patch, or else one subgroup.
struct Group {
  uint32_t first_invocation = 0;
  uint32_t invocations = 0;
};

// It is used again for later subgroups of the launch.
class ConcreteSubgroup : public Walker {
 public:
  ConcreteSubgroup(ConcreteLaunch& state, uint32_t row_size);

  void Start(const Group& group, uint32_t index);
  void Finish();
  // After a stop at a barrier: which one, or nothing if some lanes are elsewhere.
  std::optional<uint32_t> WholeBarrier() const;

 private:
  class Port;

  // One scalar in memory. The halves of a 64-bit one are `next` bytes apart.
  struct Cell {
    uint8_t* data = nullptr;
    uint8_t* undefined = nullptr;
    uint32_t next = 4;

    uint64_t Load(unsigned width) const;
    bool IsUndefined(unsigned width) const;
    void Store(uint64_t bits, unsigned width, bool is_undefined) const;
  };

  uint32_t* Row(Register source) { return &registers_[size_t{source} * row_size_]; }
  uint64_t Read(Register source, uint32_t lane) const;
  void Write(Register result, uint32_t lane, uint64_t bits);
  // The lanes whose element is not 0.
  LaneMask MaskOf(const uint32_t* row) const;
  // For each lane, all ones if it is active.
  const uint32_t* ActiveRow();
  void BlendRow(uint32_t* to, const uint32_t* from);
  void SetUndefined(Register result, LaneMask lanes);
  // The lanes in which a source is undefined, as the step sees it.
  LaneMask UndefinedIn(const Step& step, Register source) const;
  void Lose(LaneMask lanes, std::string_view cause);
  uint32_t Invocation(uint32_t lane) const { return group_.first_invocation + first_local_ + lane; }

  // Control flow and arithmetic (concrete.cc).
  void Execute(const Segment& segment) override;
  Split Branch(const Segment& segment) override;
  bool SpendFuel() override;
  void Compute(const Step& step, Kernel kernel);
  LaneMask UndefinedResults(const Step& step, LaneMask undefined_sources);
  void RunIntrinsic(const Step& step);
  void TraceResult(const Step& step);
  void CheckUniform(const Step& step);

  // Memory (concrete_memory.cc).
  Window WindowOf(const Access& access, uint32_t selector, uint32_t lane);
  LaneMask UndefinedAddresses(const Step& step, const Access& access) const;
  // Calls `visit(lane, cell)` for the lanes whose access is in bounds, and returns the others.
  template <typename Visit>
  LaneMask ForEachCell(const Step& step, LaneMask lanes, const Visit& visit);
  std::optional<size_t> WholeLocalRow(const Step& step) const;
  void Load(const Step& step);
  void StoreOrAtomic(const Step& step);
  void TraceWrite(const Step& step);
  void ForgetLocals(uint32_t first, uint32_t end);
  // Returns whether the old value, which goes to the step's result, was undefined.
  bool Combine(const Step& step, uint32_t lane, const Cell& cell, ir::AtomicOp op, Register data, Register comparand);
  // Accounts for accesses at undefined places and out of bounds.
  void NoteStrays(LaneMask undefined, LaneMask outside, bool writes, bool local);
  void QueryDescriptor(const Step& step);

  // Built-ins, stages and operations across lanes (concrete_stage.cc, concrete_rays.cc, concrete_lanes.cc).
  Window Outputs(uint32_t lane) { return state_.OfRecord(state_.launch.outputs, Invocation(lane)); }
  Window Emitted(uint32_t lane, uint32_t vertex);
  // A workgroup counts as one.
  uint32_t Primitive(uint32_t lane) const;
  void StartGroupOutputs();
  void StartOutputs();
  void UndefineOutputs(uint32_t lane);
  void ActOnStage(const Step& step, uint32_t lane);
  void EmitVertex(uint32_t lane, uint32_t stream);
  void Serve(const Request& request);
  void Differentiate(const Step& step);
  void Vote(const Step& step);
  void Shuffle(const Step& step);
  void Reduce(const Step& step);

  // Images (concrete_image.cc).
  struct Texel {
    image::Texel values = {};
    bool undefined = false;
  };
  void RunTexture(const Step& step);
  std::optional<Texel> Sample(const Step& step, const ImageState& image, const Window& bytes, uint32_t lane);
  std::optional<Texel> AccessTexel(const Step& step, const ImageState& image, const Window& bytes, uint32_t lane);
  Texel QueryImage(const Step& step, const ImageState& image, uint32_t lane);

  ConcreteLaunch& state_;
  uint32_t row_size_;
  std::vector<uint32_t> registers_;
  std::vector<LaneMask> undefined_;
  // A row for each word.
  std::vector<uint32_t> locals_;
  std::vector<uint32_t> locals_undefined_;
  std::array<uint32_t, kMaxSubgroupSize> spare_row_ = {};
  std::array<uint32_t, kMaxSubgroupSize> active_row_ = {};
  LaneMask active_row_lanes_ = 0;

  Group group_;
  uint32_t first_local_ = 0;
  LaneMask launched_ = 0;
  LaneMask helpers_ = 0;
  LaneMask lost_ = 0;
};

}  // namespace shrike::oracle::flat
