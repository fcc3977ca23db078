// The state of Decode. decode.cc follows control flow and values, and decode_memory.cc places and accesses.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/ir/shader.h"
#include "oracle/envelope/tracked_bytes.h"
#include "oracle/ir/program.h"

namespace shrike::oracle::flat {

// Where the scalars of a type lie, in the order of its members and elements.
std::vector<ByteRange> ListScalars(const ir::Shader& shader, ir::TypeId type);

class Decoder {
 public:
  Decoder(const ir::Shader& shader, bool traced, std::span<const ir::InstrId> uniform);
  Program Run() &&;

 private:
  // The address is offset + base, within the memory that the mode and the selector name.
  struct Pointer {
    ir::Mode mode = ir::Mode::kScratch;
    ir::TypeId type;
    Register selector = 0;
    Register offset = 0;
    Register stray = 0;
    uint32_t base = 0;
    bool needs_variable = false;
  };

  // The step that writes a register, and the innermost loop around it. Loop 0 is none.
  struct Origin {
    uint32_t step = 0;
    uint32_t loop = 0;
  };

  struct Callee {
    bool called = false;
    uint32_t first_segment = 0;
    // A value's components; a pointer's selector, offset and stray flag.
    std::vector<Components> params;
  };

  Register Allocate(unsigned width);
  Components Allocate(ir::Shape shape);
  Register Literal(uint64_t bits, unsigned width = 32);
  Register Undefined(unsigned width);
  Register Use(Register source);
  // Appends a step, with a new result of `result_width` bits unless that is 0.
  Register Emit(Step step, unsigned result_width);
  // An op whose result has the width of its first source, or else `result_width`.
  Register Compute(ir::Op op, Components sources, unsigned result_width = 0);
  void Move(Register to, Register from);
  uint32_t EndSegment(Exit exit);
  // Register 0 for a source that is absent.
  Register Operand(ir::InstrId instr, uint32_t position, uint32_t component = 0) const;

  void DecodeFunction(ir::FunctionId function);
  void DecodeList(ir::NodeId parent, uint32_t arm, Exit exit);
  void DecodeIf(ir::NodeId node);
  void DecodeLoop(ir::NodeId node);
  Work Classify(ir::NodeId if_node);
  void AllocatePhis(ir::NodeId block);
  void FeedPhis(ir::NodeId block);

  void DecodeInstr(ir::InstrId id);
  void Trace(ir::InstrId id);
  void DecodeAlu(ir::InstrId id);
  void DecodeCall(ir::InstrId id);
  void DecodeIntrinsic(ir::InstrId id);
  void DecodeTexture(ir::InstrId id);
  const std::vector<Components>& ParamsOf(ir::FunctionId function);

  void PlaceVariables();
  void StartVariable(ir::VarId id);
  void DeclareRegister(ir::InstrId id);
  void AccessRegister(ir::InstrId id);
  // False if the instruction is no deref or access.
  bool DecodeMemory(ir::InstrId id);
  Pointer PointAtVariable(ir::InstrId id);
  Pointer PointAtAddress(ir::InstrId id);
  Pointer PointAtElement(Pointer array, ir::Value index);
  Pointer PointAtPosition(Pointer array, Register position);
  Pointer LoweredPointer(ir::InstrId id);
  Pointer Child(Pointer parent, uint32_t index) const;
  Register OffsetOf(const Pointer& pointer);
  Register AddressOf(const Pointer& pointer);
  Register LengthOf(const Pointer& array);
  Access AccessAt(const Pointer& pointer, const ir::Attributes& attributes) const;
  Register EmitAccess(ir::Op op, const Pointer& pointer, const Access& access, unsigned width, Register data = 0,
                      Register comparand = 0);
  Register LoadScalar(const Pointer& pointer, const ir::Attributes& attributes, unsigned width);
  Register WordLeftAt(const Pointer& pointer, Register data);
  void StoreScalar(const Pointer& pointer, const ir::Attributes& attributes, Register data);
  Register Interpolate(const Pointer& pointer, ir::InstrId id);
  // The pointer to one component of what an access moves.
  Pointer ComponentOf(Pointer pointer, uint32_t component, unsigned width) const;

  void DecodeCopy(ir::InstrId id);
  // A Boolean: whether the two share a byte without being the same place.
  Register OverlapInPart(const Pointer& to, const Pointer& from);
  void CopyScalars(const Pointer& to, const Pointer& from, const ir::Attributes& attributes);

  void DecodeRayOp(ir::InstrId id);
  void ListLeaves(const Pointer& pointer, std::vector<Pointer>& leaves) const;
  std::vector<Pointer> StateOfQuery(Pointer query);

  const ir::Shader& shader_;
  bool traced_;
  ir::IdMap<ir::InstrId, bool> uniform_;
  Program program_;
  ir::FunctionId function_;
  // By instruction.
  std::vector<Components> values_;
  std::vector<Pointer> pointers_;
  // By register.
  std::vector<Origin> origins_;
  ir::IdMap<ir::VarId, uint32_t> variable_offsets_;
  // The offsets of the Booleans in each kind of record that has had a lowered store.
  std::map<ir::Mode, std::vector<uint32_t>> booleans_;
  ir::IdMap<ir::FunctionId, std::vector<ir::VarId>> locals_;
  ir::IdMap<ir::FunctionId, Callee> callees_;
  std::vector<ir::FunctionId> called_;
  ir::IdMap<ir::NodeId, std::optional<Work>> work_;
  // Whether control flow reaches this place, and a break of the innermost loop. The block that the next segment starts.
  bool reachable_ = true;
  bool breaks_ = false;
  std::optional<uint32_t> block_;
  std::vector<bool> loop_is_open_ = {true};
  uint32_t loop_ = 0;
  // Of FeedPhis, which keeps its room.
  std::vector<std::pair<Register, Register>> phi_moves_;
  // Indices in Program::constants, by a hash of the bits.
  std::array<uint32_t, 256> recent_constants_ = {};
};

}  // namespace shrike::oracle::flat
