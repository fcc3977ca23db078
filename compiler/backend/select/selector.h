// What the parts of instruction selection share: where each IR value is, and the masks and addresses in scope.
//
// A value is a list of words, one for each component or two if it has 64 bits. Each word is a constant or lies in a
// scalar or vector register, and any instruction can take any of these, so swizzles and packing cost nothing. The bits
// above an 8- or 16-bit component are garbage. A Boolean is a lane mask, whose bits for sleeping lanes are garbage.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "compiler/analysis/dominance.h"
#include "compiler/backend/select/emitter.h"
#include "compiler/backend/select/uniformity.h"
#include "compiler/ir/shader.h"

namespace shrike::backend {

inline constexpr Operand kAllLanes = Constant(UINT32_MAX);

constexpr uint32_t WordsPerComponent(uint32_t bits) { return bits == 64 ? 2 : 1; }

// For 1, 2, 4 or 8 words.
constexpr Opcode ScalarLoadOf(uint32_t words) {
  constexpr std::array kLoads = {Opcode::kSLoadDword, Opcode::kSLoadDwordx2, Opcode::kSLoadDwordx4,
                                 Opcode::kSLoadDwordx8};
  return kLoads.at(std::countr_zero(words));
}

// Whether other invocations must see an access at once.
constexpr bool IsCoherent(ir::Access access) {
  return access == ir::Access::kVolatile || access == ir::Access::kAtomic;
}

// Whether helpers store there too. It is their own memory, which they may read back.
inline bool HelpersWrite(ir::Mode mode) { return mode == ir::Mode::kScratch || IsStageOutput(mode); }

class Selector {
 public:
  explicit Selector(const ir::Shader& source);

  const ir::Shader& shader;
  const analysis::Dominance dominance;
  const Uniformity uniformity;
  Emitter out;
  std::vector<abi::Binding> bindings;

  // The IR block being translated.
  ir::NodeId block;
  // The index of the last block that the wave cannot reach, with a lane awake, but through this one and in the same
  // iteration as that lane.
  uint32_t scope_end = UINT32_MAX;
  // Whether each quad is wholly awake or wholly asleep here.
  bool whole_quads = false;
  // The lanes that are helpers now. Absent if there are none or nothing cares.
  Operand helpers;

  void Define(ir::Value value, Words words);
  // As Define, from the form that ReadData gives.
  void DefineFromData(ir::Value value, Words words);

  Words ReadComponent(ir::Value value, uint32_t component);
  Words Read(ir::Value value);
  // As Read, but a Boolean is 0 or 1 in each lane.
  Words ReadData(ir::Value value);
  // All of an instruction's source, or nothing if it is absent.
  Words Source(ir::InstrId instr, uint32_t position);
  // The first word of that, or an absent operand.
  Operand SourceWord(ir::InstrId instr, uint32_t position);
  // A component as one operand of a float instruction.
  Operand Whole(const Words& component);

  // Scalar pairs. They are computed once, and reused until ForgetAddresses.
  Operand WindowAddress(abi::Window window);
  Operand BufferAddress(uint32_t handle);
  size_t known_addresses() const { return addresses_.size(); }
  void ForgetAddresses(size_t keep) { addresses_.resize(keep); }

  // The offset of the invocation's own records in their windows.
  Operand RecordOffset();
  // `size` words of a descriptor: scalar, unless the handle is in a vector register.
  Operand LoadDescriptor(Operand handle, uint32_t field, uint32_t size);

  // Runs `emit` with the helpers asleep, which may leave no lane awake.
  void WithoutHelpers(const std::function<void()>& emit);
  // Gives the helpers some value for a result that they slept through.
  Words FillHelpers(Words words);

 private:
  // A scalar register holds one word for the whole wave, and is not written when the wave skips its arm. So a value
  // that is used after its scope, where lanes have different histories, is also kept in vector registers.
  struct Selected {
    Words words;
    // As ReadData gives them. Empty if there is no need.
    Words per_lane;
    // The index of the last block in which `words` may be read.
    uint32_t scope_end = 0;
  };
  struct KnownAddress {
    // A window's address, or a buffer's handle.
    uint64_t key = 0;
    Operand pair;
  };

  Operand FindAddress(uint64_t key) const;
  Operand MaskToData(Operand mask);
  Operand DataToMask(Operand data);

  ir::IdMap<ir::Value, Selected> values_;
  std::vector<KnownAddress> addresses_;
};

// The families of instructions.
void SelectControlFlow(Selector& selector);
void SelectAlu(Selector& selector, ir::InstrId instr);
void SelectMemoryAccess(Selector& selector, ir::InstrId instr);
void SelectTexture(Selector& selector, ir::InstrId instr);
void SelectCrossLane(Selector& selector, ir::InstrId instr);
// Any instruction but phis and those that change which lanes are awake.
void SelectInstr(Selector& selector, ir::InstrId instr);

// A load from, or a store to, the window's address + offset + base.
Operand LoadFromWindow(Selector& selector, abi::Window window, Operand offset, uint32_t base, uint32_t bits = 32);
void StoreToWindow(Selector& selector, abi::Window window, Operand offset, uint32_t base, Operand word);
// Records that the lanes that are awake are discarded.
void MarkDiscarded(Selector& selector);
// Has the first invocation of a workgroup store the source of a set_mesh_size or a launch_meshes.
void SelectGroupCounts(Selector& selector, ir::InstrId instr);

// One opcode for each float width.
struct FloatOpcodes {
  Opcode f16;
  Opcode f32;
  Opcode f64;

  constexpr Opcode For(uint32_t bits) const { return bits == 16 ? f16 : bits == 32 ? f32 : f64; }
};
inline constexpr FloatOpcodes kFloatFma = {Opcode::kVFmaF16, Opcode::kVFmaF32, Opcode::kVFmaF64};

Operand SubtractFloats(Emitter& out, uint32_t bits, Operand a, Operand b);

// Abandons compilation because Lower should have removed the instruction.
[[noreturn]] void RejectUnlowered(const ir::Shader& shader, ir::InstrId instr);

}  // namespace shrike::backend
