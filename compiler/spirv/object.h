// What a SPIR-V id with a type stands for: an SSA value, a constant, a tree of them, or a pointer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/spirv/type.h"

namespace shrike::spirv {

// How one SPIR-V variable lies in the IR: in one variable, in one for each member, or nowhere.
struct Variable {
  // How many of the type's outer arrays an access chain passes before it has a deref. If `selects`, the first one's
  // index picks a descriptor or a vertex. The others are arrays of a struct that is split, and part of each member.
  uint32_t outer_arrays = 0;
  bool selects = false;

  ir::VarId var;
  // A built-in that is computed at each load.
  std::optional<spv::BuiltIn> computed;
  // A stage input or output of struct type. Built-ins, locations and interpolation may differ from member to member.
  std::vector<Variable> members;
};

// A pointer takes the most abstract of these forms that it can, and is lowered only as far as each use needs.
struct Pointer {
  const Type* pointee = nullptr;
  spv::StorageClass storage = {};
  bool is_volatile = false;

  // A variable, and the indices of the outer arrays passed so far. For a computed vector, the component.
  const Variable* variable = nullptr;
  std::vector<ir::Value> indices;
  // In place of a variable, the binding of a heap. `indices` then has the descriptor, unless that is the first.
  std::optional<uint32_t> heap;

  ir::Value deref;

  // A pointer chosen at run time.
  ir::Value address;

  // A texel: the type of its image, and the texture sources that name it.
  const Type* image = nullptr;
  ir::Value handle;
  ir::Value coordinate;
  ir::Value sample;
};

// Objects never change, so they share their parts.
struct Object {
  enum class Kind : uint8_t {
    kValue,
    kConstant,   // Made anew at each use. For a composite type, all zeros.
    kUndefined,  // Of any type.
    kComposite,
    kPointer,
  };
  Kind kind = Kind::kUndefined;
  const Type* type = nullptr;
  ir::Value value;
  ir::Constant constant = {};
  std::vector<const Object*> parts;
  const Pointer* pointer = nullptr;
};

}  // namespace shrike::spirv
