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

// Makes a few instructions. Returns false if it cannot be made here.
using Statement = bool (*)(Site& site);

// One program's subset of the features (Groce et al., "Swarm testing").
struct Swarm {
  // With repeats, for weight.
  std::vector<Statement> statements;
  std::vector<ir::Op> alu_ops;
  // Bit sizes, or-ed together.
  uint32_t sizes = 32;
  // Whether even a rule that needs another size is left out.
  bool only_words = false;
  // Out of four: how many values are vectors, and how many cells are kept in phis rather than in variables.
  uint32_t vectors = 0;
  uint32_t phis = 0;
  // Whether buffers are reached by address. The oracle then takes none of them for read-only.
  bool addresses = false;
  bool themed = false;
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
  // The deref of an array of words that nothing writes.
  ir::Value words;
  // Compute: the invocation's number in the launch. Tessellation control: in the patch.
  ir::Value invocation;
  // Compute: the deref of the invocation's results, whose type grows until the shader is closed.
  ir::Value record;
  std::vector<ir::Member> results;
  // Other stages: where the digest goes.
  ir::Value digest_output;
  // Geometry: the deref of the number of vertices emitted.
  ir::Value emitted;
  uint32_t bindings = 0;
  uint32_t input_locations = 0;
  uint32_t output_locations = 0;
};

struct Site {
  Site(ir::Builder& builder, Random& choices, const Swarm& features)
      : b(builder), shader(builder.shader), random(choices), swarm(features), pool(builder, choices) {}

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
  uint32_t AnySize(uint32_t allowed = 8 | 16 | 32 | 64);
  uint32_t AnyCount() { return random.Below(4) < swarm.vectors ? random.Between(2, 4) : 1; }
};

// scope.cc
void Statements(Site& site, uint32_t count);
// Statements whose values, cells and variables end with them. What they leave unused is observed.
void Scope(Site& site, uint32_t count);
// Observes what is unused among the pool's values from `first` on, and the cells and regions from those positions on.
void ObserveFrom(Site& site, size_t first, size_t first_cell, size_t first_region);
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
bool ScaleByConstant(Site& site);
bool RepeatExpression(Site& site);
bool RegisterPressure(Site& site);
bool UnusedUndef(Site& site);

// rule_instance.cc
bool RuleInstance(Site& site);

// control_flow.cc
bool Branch(Site& site);
bool ChooseConstant(Site& site);
bool EarlyExit(Site& site);
bool CountedLoop(Site& site);
bool SingleTripLoop(Site& site);
bool CallFunction(Site& site);

// variables.cc
ir::TypeId AnyLeafType(Site& site, uint32_t sizes);
// Of at most kWindowBytes, and without Booleans.
ir::TypeId AnyMemoryType(Site& site);
// Stores to all of a new region, and brings it into scope.
void FillAndAdd(Site& site, const Region& region);
// Loads some scalar or vector of the region into the pool.
void LoadFrom(Site& site, Region region);
bool DeclareVariable(Site& site);
bool LoadLeaf(Site& site);
bool StoreLeaf(Site& site);
bool AccessRun(Site& site);
bool CopyPart(Site& site);
bool OwnAtomic(Site& site);
bool ChoosePointer(Site& site);

// buffers.cc
ir::VarId AddResource(Site& site, ir::Variable variable);
// One element of a resource, as lowered code names it.
ir::Value HandleOf(Site& site, ir::VarId var, ir::Operand element);
bool DeclareConstants(Site& site);
bool DeclareWorkBuffer(Site& site);
bool DeclareShared(Site& site);
bool DeclareWindow(Site& site);
bool LoweredAccesses(Site& site);
bool ContendedAtomic(Site& site);

// lanes.cc
bool SubgroupOp(Site& site);
bool ExchangeOverBarrier(Site& site);
bool QuadOp(Site& site);
bool Discard(Site& site);

// images.cc
bool SampleImage(Site& site);
bool FetchTexel(Site& site);
bool StorageImage(Site& site);

// stages.cc
// Declares the interface of the shader's stage, and gives the pool its first values.
void OpenShader(Site& site);
// A word that is the same in all invocations. It needs ports.
ir::Value UniformWord(Site& site);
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
