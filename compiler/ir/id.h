// Handles: 32-bit names for the nodes of one shader, and tables keyed by them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace shrike::ir {

// Handles change when a shader is swept or stored, so nothing that a pass emits may depend on their values or order.
template <typename Tag>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  explicit operator bool() const { return index != kNone; }
  auto operator<=>(const Id&) const = default;
};

struct Instr;
struct Src;
struct Node;
struct Type;
struct Variable;
struct Function;

using InstrId = Id<Instr>;
// An instruction defines at most one value, so its handle names that value too.
using Value = InstrId;
using SrcId = Id<Src>;
// A block, an if, a loop or a function's body.
using NodeId = Id<Node>;
using TypeId = Id<Type>;
using VarId = Id<Variable>;
using FunctionId = Id<Function>;

// A dense table that grows on demand. Keys never written read as T{}.
template <typename Key, typename T>
class IdMap {
 public:
  T& operator[](Key key) {
    if (key.index >= slots_.size()) slots_.resize(size_t{key.index} + 1 + slots_.size() / 2);
    return slots_[key.index].value;
  }
  const T& operator[](Key key) const { return key.index < slots_.size() ? slots_[key.index].value : absent_; }
  const T& Get(Key key) const { return (*this)[key]; }

 private:
  // Wrapped, so that a map of bool has real references.
  struct Slot {
    T value{};
  };
  std::vector<Slot> slots_;
  T absent_{};
};

}  // namespace shrike::ir
