// A shader decoded for interpretation: scalar steps on registers, in straight segments.
//
// A register holds one component for every lane. Decoding removes vectors, moves, phis and derefs, so that both
// interpreters see only arithmetic, accesses at byte offsets, and operations across lanes. Functions do not recurse,
// so each has its own registers and its own bytes of local memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/shader.h"
#include "oracle/machine/rays.h"
#include "runtime/base/error.h"

namespace shrike::oracle::flat {

// A 64-bit register takes two numbers. Register 0 is a 32-bit zero, and stands for an absent source.
using Register = uint32_t;
using Components = std::array<Register, ir::kMaxComponents>;

// Descriptor handles and shared addresses are opaque: other engines have other numbers for them. A step that lets such
// a number show treats its operands as undefined.
enum class Opacity : uint8_t { kNone, kTrusted, kExposed };

// An ALU op, a lowered access, an intrinsic or a texture op, on scalars. kUndef forgets the local bytes of its access.
struct Step {
  ir::Op op = ir::Op::kMov;
  // The op's N.
  uint8_t width = 32;
  // Inactive lanes must keep what they have in `result`.
  bool masked = false;
  bool exact = false;
  bool relaxed = false;
  bool approximate = false;
  Opacity opacity = Opacity::kNone;
  Register result = 0;
  Components sources = {};
  // An index in Program::accesses, Program::textures, Program::requests or Program::attributes.
  uint32_t detail = 0;
};

// The sources of a load, a store or an atomic.
enum AccessSource : uint8_t { kOffset, kSelector, kData, kComparand };

// Function and private variables, call data and ray queries lie in kScratch memory, and shared variables in kShared,
// after the lowered bytes.
struct Access {
  ir::Mode mode = ir::Mode::kScratch;
  ir::Access order = ir::Access::kPlain;
  ir::AtomicOp atomic = ir::AtomicOp::kAdd;
  // An input comes from the record of invocation (own & quad_keep) | quad_set, within the quad.
  uint8_t quad_keep = 3;
  uint8_t quad_set = 0;
  // Added to the offset.
  uint32_t base = 0;
  // Scratch and shared memory: the end of what may be reached.
  uint32_t limit = 0;
  // Not zero where an index on the way was out of range.
  Register stray = 0;
  // A lowered access to a record, at a computed offset: it must meet one of Program::stage_scalars.
  bool needs_variable = false;
  // Atomics. One whose result is unused may commute with others.
  bool result_used = true;
};

// Projected, and with the gradients of an implicit LOD.
struct Texture {
  ir::Attributes attributes;
  std::array<Components, ir::kNumTexSrcs> sources = {};
  // 0 for an absent source.
  std::array<uint8_t, ir::kNumTexSrcs> counts = {};
  // In consecutive registers.
  uint8_t results = 0;
  bool result_used = true;
};

// An op on rays. It writes active lanes only.
struct Request {
  RayRequest what;
  std::vector<Register> operands = {};
  std::vector<Register> results = {};
};

// What lanes do after a segment's steps.
enum class Exit : uint8_t { kIf, kEndArm, kLoop, kContinue, kBreak, kCall, kReturn, kBarrier, kTerminate };

// The most that an if's arms do. Short of kEffects, its phis are selects after it.
enum class Work : uint8_t { kArithmetic, kLoads, kEffects };

struct Segment {
  uint32_t first_step = 0;
  uint32_t end_step = 0;
  Exit exit = Exit::kReturn;
  Work work = Work::kEffects;
  Register condition = 0;
  // The else-arm, or the callee's first segment. A then-arm or a loop's body is the next segment.
  uint32_t target = 0;
  // Where lanes meet again after the if, loop or call.
  uint32_t after = 0;
  // The number of the block that it starts, if control flow can reach that.
  std::optional<uint32_t> block;
};

struct Constant {
  Register result = 0;
  uint64_t bits = 0;
  bool undefined = false;
};

// One scalar of a variable.
struct Declared {
  ir::Mode mode = ir::Mode::kOutput;
  uint32_t offset = 0;
  uint8_t bytes = 4;
  bool initialized = false;
  uint64_t bits = 0;
};

struct Program {
  // By register.
  std::vector<uint8_t> widths;
  std::vector<Constant> constants;
  std::vector<Step> steps;
  // The entry point starts at segment 0.
  std::vector<Segment> segments;
  uint32_t block_count = 0;

  std::vector<Access> accesses;
  std::vector<Texture> textures;
  std::vector<Request> requests;
  std::vector<ir::Attributes> attributes;

  // All outputs, and the shared variables that have an initializer.
  std::vector<Declared> declared;
  // All inputs and outputs, if some access needs them.
  std::vector<Declared> stage_scalars;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  uint32_t local_bytes = 0;
  uint32_t shared_bytes = 0;
  Bytes constant_data;
  bool has_barriers = false;
  // Whether an invocation may write anything but its own locals and records.
  bool writes_shared_state = false;
};

// The address of byte 0 of shared memory, and the handle of a descriptor: numbers that no program makes up.
inline constexpr uint64_t kSharedAddress = uint64_t{0xd1ce5eed} << 32;
constexpr uint32_t HandleOf(uint32_t descriptor) { return 0x9e3779b1 + descriptor; }
constexpr uint32_t DescriptorOf(uint64_t handle) { return static_cast<uint32_t>(handle) - HandleOf(0); }

// Sets the opacity of steps. Decode does this.
void MarkExposures(Program& program);

// The steps that only a traced program has. The first follows an instruction, with its index as the detail and its
// result as the sources. The second follows a store or an atomic, of which it is a copy.
inline constexpr ir::Op kTraceResult = ir::Op::kCondition;
inline constexpr ir::Op kTraceWrite = ir::Op::kPhi;
// Like kTraceResult, for an instruction that is claimed to be uniform.
inline constexpr ir::Op kCheckUniform = ir::Op::kBreak;

// The shader must be valid. Fails only if it is too large to interpret.
Result<Program> Decode(const ir::Shader& shader, bool traced = false, std::span<const ir::InstrId> uniform = {});

}  // namespace shrike::oracle::flat
