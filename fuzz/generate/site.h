// The generator's state at one place in a function, and the statements that it can make there.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/ir/builder.h"
#include "fuzz/generate/value_pool.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

struct Site;

inline constexpr uint32_t kIntegerSizes = 8 | 16 | 32 | 64;
inline constexpr uint32_t kFloatSizes = 16 | 32 | 64;

// Makes a few instructions. Returns false if it cannot be made here.
using Statement = bool (*)(Site& site);

// One program's subset of the features (Groce et al., "Swarm testing").
struct Swarm {
  // With repeats, for weight.
  std::vector<Statement> statements;
  std::vector<ir::Op> alu_ops;
  // Bit sizes, or-ed together.
  uint32_t sizes = 32;
  // If not 0, the size that most values have, and the number of components of most vectors.
  uint32_t usual_size = 0;
  uint32_t usual_components = 0;
  // Of expressions: a bit for each idiom of a table that the program has, how many nodes out of four are single ops
  // instead, and how many leaves out of eight are uniform.
  uint64_t idioms = UINT64_MAX;
  uint32_t single_ops = 0;
  uint32_t uniforms = 0;
  // Whether it has floats that round, and NaNs. Other compilers may round either way, so what depends on them is lost.
  bool strict_floats = false;
  // Whether even a rule that needs another size is left out.
  bool only_words = false;
  // Out of four: how many values are vectors, and how many cells are kept in phis rather than in variables.
  uint32_t vectors = 0;
  uint32_t phis = 0;
  // Whether buffers are reached by address. The oracle then takes none of them for read-only.
  bool addresses = false;
  bool themed = false;
  // Whether it has what few drivers and tools take, such as barycentrics and sparse images.
  bool extensions = false;
  // Of each invocation of a compute shader.
  uint32_t result_bytes = 96;
  // No statement starts once the shader has had this many instructions.
  uint32_t instr_limit = 0;
};

// A scalar or vector that statements assign to: a variable at `place`, or else whichever `value` it has here.
struct Cell {
  ir::Shape shape;
  Sort sort = Sort::kBits;
  ir::Value value = {};
  ir::Value place = {};
  // Only its owner writes it.
  bool reserved = false;
};

// One whose results in memory are the same in any order, and any one on integers.
inline ir::AtomicOp CommutingAtomic(Random& random) {
  using enum ir::AtomicOp;
  return random.Pick({kAdd, kImin, kUmin, kImax, kUmax, kAnd, kOr, kXor});
}
inline ir::AtomicOp AnyIntegerAtomic(Random& random) {
  using enum ir::AtomicOp;
  return random.OneIn(5) ? random.Pick({kExchange, kCompareExchange}) : CommutingAtomic(random);
}

// Memory that is defined, and that no other invocation writes.
struct Region {
  ir::Value root;
  bool writable = false;
  // Of the floats in it.
  Sort floats = Sort::kBits;
  // Whether it ends with its scope, unseen unless it is read.
  bool transient = false;
  // The same memory of another invocation, which may be read between barriers.
  ir::Value neighbour = {};
  // Whether two of its scalars share bytes, so that no copy may write it.
  bool overlaps = false;
};

// As a region, for lowered accesses: kWindowBytes from `start` on.
struct Window {
  ir::Mode mode = ir::Mode::kScratch;
  ir::Value start;
  ir::Value selector = {};
};
inline constexpr uint32_t kWindowBytes = 32;

// A way into a block, with the value of each cell.
struct Edge {
  ir::NodeId from;
  std::vector<Cell> cells;
};

struct LoopExits {
  std::vector<Edge> breaks;
  std::vector<Edge> continues;
  // What comes before each continue. Without it, there may be none.
  std::function<void()> step;
};

// The interface of a shader that is being generated.
struct Ports {
  // The derefs of a block that nothing writes, and of its array of words.
  ir::Value data;
  ir::Value words;
  // The deref of the array that uniform words come from: `words`, or push constants.
  ir::Value uniform_words;
  // Compute: the invocation's number in the launch. Tessellation control, task and mesh: in the patch or workgroup.
  ir::Value invocation;
  // The deref of the invocation's results, if they are not outputs. In a compute shader, their type grows until the
  // shader is closed.
  ir::Value record;
  std::vector<ir::Member> results;
  // Other stages: where the digest goes.
  ir::Value digest_output;
  // Geometry: the deref of the number of vertices emitted.
  ir::Value emitted;
  ir::VarId scene;
  // The most calls of other shaders that an invocation makes.
  uint32_t calls = 0;
  uint32_t bindings = 0;
  uint32_t input_locations = 0;
  uint32_t output_locations = 0;
};

struct Site {
  Site(ir::Builder& builder, Random& choices, const Swarm& features)
      : b(builder),
        shader(builder.shader),
        random(choices),
        swarm(features),
        pool(builder, choices, features.strict_floats) {}

  ir::Builder& b;
  ir::Shader& shader;
  Random& random;
  const Swarm& swarm;
  // Only in the entry function of a generated shader.
  Ports* ports = nullptr;

  // What is in scope. The first cell is the digest, a word into which everything else is folded.
  ValuePool pool;
  std::vector<Cell> cells;
  std::vector<Region> regions;
  std::vector<Window> windows;

  // The loop that a break or continue may leave.
  LoopExits* loop = nullptr;
  bool may_return = false;
  uint32_t depth = 0;
  // How often an invocation may come here.
  uint32_t repeats = 1;
  // Whether the branches around this place are uniform, and whether some invocation may have ended before it.
  bool uniform = false;
  bool left = false;

  Stage stage() const { return shader.info.stage; }
  bool converged() const { return uniform && !left; }
  // One of the `allowed` sizes: of the swarm's, if they have one in common.
  uint32_t AnySize(uint32_t allowed = kIntegerSizes);
  uint32_t AnyCount();
};

// scope.cc
void Statements(Site& site, uint32_t count);
// Statements whose values, cells and variables end with them. What they leave unused is observed.
void Scope(Site& site, uint32_t count);
// Observes what is unused among the pool's values from `first` on, and the cells and regions from those positions on.
void ObserveFrom(Site& site, size_t first, size_t first_cell, size_t first_region);
// Makes the digest depend on a value that is not loose, and on the order of such calls.
void MixIntoDigest(Site& site, ir::Value value);
// Statements that start from uniform values alone, which a machine keeps in scalar registers.
bool UniformCode(Site& site);
// Adds a cell, and returns its position.
size_t AddCell(Site& site, Cell cell, ir::Operand first_value);
ir::Value ReadCell(Site& site, size_t cell);
void WriteCell(Site& site, size_t cell, ir::Operand value);
bool DeclareCell(Site& site);
bool AssignCell(Site& site);
bool RotateCells(Site& site);

// arithmetic.cc
bool IntegerAlu(Site& site);
bool DyadicAlu(Site& site);
bool StrictAlu(Site& site);
bool LooseAlu(Site& site);
bool RepeatExpression(Site& site);
bool UnusedUndef(Site& site);

// expression.cc
bool IntegerExpression(Site& site);
bool FloatExpression(Site& site);
bool PairOfOps(Site& site);

// integer_idioms.cc
bool ScaleByConstant(Site& site);

// pressure.cc
bool RegisterPressure(Site& site);

// rule_instance.cc
bool RuleInstance(Site& site);

// control_flow.cc
bool Branch(Site& site);
bool ChooseConstant(Site& site);
bool EarlyExit(Site& site);
bool SingleTripLoop(Site& site);
bool CallFunction(Site& site);

// loops.cc
bool CountedLoop(Site& site);
bool EffectNest(Site& site);
bool WaterfallLoop(Site& site);

// variables.cc
// The offset, rounded up to where the type may lie.
uint32_t AlignedFor(const Site& site, ir::TypeId type, uint32_t offset);
ir::TypeId AnyLeafType(Site& site, uint32_t sizes);
// Of at most kWindowBytes, and without Booleans.
ir::TypeId AnyMemoryType(Site& site);
// Stores to all of a new region, and brings it into scope.
void FillAndAdd(Site& site, const Region& region);
// A scalar or vector of the region, at constant indices.
Region FixedLeaf(Site& site, Region part, Random choices);
// Loads some scalar or vector of the region into the pool.
void LoadFrom(Site& site, Region region);
// Mixes some scalar or vector of a writable region into the digest, or overwrites it, or both.
void AccessRegion(Site& site, Region region);
// Brings a new local array into scope, and returns its deref.
ir::Value DeclareArray(Site& site, uint32_t length);
bool DeclareVariable(Site& site);
bool LoadLeaf(Site& site);
bool StoreLeaf(Site& site);
bool AccessRun(Site& site);
bool CopyPart(Site& site);
bool CopyAcrossLayouts(Site& site);
bool OwnAtomic(Site& site);
bool ChoosePointer(Site& site);

// buffers.cc
// Takes bytes from the end of a lowered memory, and returns their offset.
uint32_t AllocateBytes(uint32_t& end, uint32_t bytes);
ir::VarId AddResource(Site& site, ir::Variable variable);
// One element of a resource, as lowered code names it.
ir::Value HandleOf(Site& site, ir::VarId var, ir::Operand element);
// Brings a read-only block into scope. Returns the deref of its array of words.
ir::Value AddConstants(Site& site, ir::Mode mode);
bool DeclareConstants(Site& site);
bool HasRoomForBuffer(const Site& site);
// A new buffer with a record for each invocation. Returns the deref of this one's.
ir::Value AddRecordBuffer(Site& site, ir::TypeId record);
bool DeclareWorkBuffer(Site& site);
bool DeclareShared(Site& site);
bool DeclareWindow(Site& site);
bool LoweredAccesses(Site& site);
bool ContendedAtomic(Site& site);
bool ExchangeHalf(Site& site);

// exchange.cc
bool ExchangeInPhases(Site& site);

// lanes.cc
bool SubgroupOp(Site& site);
bool BallotArithmetic(Site& site);
bool ExchangeOverBarrier(Site& site);
bool QuadOp(Site& site);
bool Discard(Site& site);
bool ReadClock(Site& site);

// images.cc
bool SampleImage(Site& site);
bool FetchTexel(Site& site);
bool ReadAttachment(Site& site);
bool StorageImage(Site& site);
bool WideTexel(Site& site);

// rays.cc
struct Ray {
  ir::Value scene;
  ir::Value flags;
  // The origin and tmin, and the direction and tmax.
  ir::Value start;
  ir::Value end;
};
// It needs ports.
Ray AnyRay(Site& site);
bool QueryRay(Site& site);

// payloads.cc
// Declares what a task, mesh or ray tracing shader is given and gives. The pool must have values.
void OpenPayloads(Site& site);
// Ends such a shader, once the digest is stored.
void PassResultsOn(Site& site);
bool CallShader(Site& site);
bool ReportHit(Site& site);
bool EndAnyHit(Site& site);

// stages.cc
// Declares the interface of the shader's stage, and gives the pool its first values.
void OpenShader(Site& site);
// Whether this is the entry function of a compute shader, which the next two need.
bool HasInvocations(const Site& site);
uint32_t WorkgroupSize(const Site& site);
// The number of invocations in the workgroups before this one.
ir::Value FirstOfWorkgroup(Site& site);
// A word that is the same in all invocations. It needs ports.
ir::Value UniformWord(Site& site);
// It is made of such words. It needs ports.
ir::Operand UniformOperand(Site& site, Sort sort, ir::Shape shape);
// A word below `limit`, to index memory of this mode. Vulkan wants that of push constants to be uniform.
ir::Value IndexInto(Site& site, ir::Mode mode, uint32_t limit);
// One of the vectors of input words, chosen by any integer. It needs ports.
ir::Value LoadInputVector(Site& site, ir::Operand choice);
// A fragment's place, as two integers.
ir::Value OwnPixel(Site& site);
// Stores a value to an output of its own. Returns false if there is no room.
bool Output(Site& site, ir::Value value);
// What the entry function does before it ends.
void OutputDigest(Site& site);
void CloseShader(Site& site);
bool StageInput(Site& site);
bool StageOutput(Site& site);
bool EmitVertex(Site& site);
bool PrintWord(Site& site);

}  // namespace shrike::fuzz
