// Alias analysis: which bytes an access means, and which an instruction or a loop may read and write.
//
// It works on bytes and not on paths, because members, elements and variables may overlap. A place is an object, a sum
// of dynamic indices and a constant offset. Derefs and lowered accesses are treated alike.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/passes/common/linear_offset.h"

namespace shrike::passes {

struct MemoryPlace {
  // Global mode stands for buffers and images too: any two of those may overlap.
  ir::Mode memory = ir::Mode::kFunction;
  // The object is a variable, a record or the aliased shared variables. Two such objects are apart.
  bool named = false;
  // No value takes part in the address, so it is the same in each iteration of a loop.
  bool fixed = true;
  // Equal numbers stand for the same object, and for the same dynamic indices. Without any, `indices` is 0.
  uint32_t object = 0;
  uint32_t indices = 0;
  int64_t offset = 0;
  // Up to the end of the last scalar, gaps included.
  int64_t size = 0;
  // The indices add a multiple of `period`, and at most `reach`.
  int64_t period = 0;
  int64_t reach = 0;
};

inline bool IsSamePlace(const MemoryPlace& a, const MemoryPlace& b) {
  return a.offset == b.offset && a.object == b.object && a.indices == b.indices && a.size == b.size;
}
bool MayOverlap(const MemoryPlace& a, const MemoryPlace& b);

// A load or a store, through a deref or lowered, that is neither volatile nor atomic.
struct PlainAccess {
  ir::Mode mode = ir::Mode::kFunction;
  MemoryPlace place;
  ir::Shape shape;
  uint32_t stride = 0;
  // None for a load.
  ir::Value data;

  MemoryPlace component(uint32_t index) const;
};

// Some places, and some memories as a whole.
class MemorySet {
 public:
  bool empty() const { return memories_ == 0 && places_.empty(); }
  bool MayTouch(const MemoryPlace& place) const;

  // `memories` has a bit for each mode.
  void AddMemories(uint32_t memories) { memories_ |= memories; }
  void Add(const MemoryPlace& place);
  void Add(const MemorySet& other);

 private:
  uint32_t memories_ = 0;
  std::vector<MemoryPlace> places_;
};

// What code reads or lets others see, and what may be different after it. So a barrier does both to all memory that
// invocations share, and a demote reads the buffers, which later stores no longer change.
struct MemoryEffects {
  MemorySet reads;
  MemorySet writes;
};

class AliasAnalysis {
 public:
  explicit AliasAnalysis(const ir::Shader& shader) : shader_(shader), offsets_(shader) {}

  MemoryPlace PlaceOfVariable(ir::VarId var, ir::Value selector = {});
  MemoryPlace PlaceOfDeref(ir::Value deref);
  std::optional<PlainAccess> AsPlainAccess(ir::InstrId id);

  MemoryEffects EffectsOf(ir::InstrId id);
  // Of all iterations, as the loop was when it or one around it was first asked about.
  const MemoryEffects& EffectsOfLoop(ir::NodeId loop);

 private:
  enum class Name : uint8_t { kVariable, kMemory, kParameter, kAddress, kLowered, kIndex };

  uint32_t Intern(Name kind, uint64_t a, uint64_t b = 0, uint64_t c = 0, uint64_t d = 0);
  uint64_t KeyOf(ir::Value word, MemoryPlace& place) const;
  MemoryPlace PlaceOfAccess(ir::InstrId id);
  void Gather(ir::NodeId parent, MemoryEffects& effects);

  const ir::Shader& shader_;
  LinearOffsets offsets_;
  std::map<std::array<uint64_t, 5>, uint32_t> names_;
  std::map<ir::NodeId, MemoryEffects> loops_;
};

}  // namespace shrike::passes
