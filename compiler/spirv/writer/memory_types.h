// The SPIR-V types of variables, with and without an explicit layout.
#pragma once

#include <cstdint>

#include "compiler/ir/type.h"
#include "compiler/spirv/writer/module.h"
#include "runtime/base/bytes.h"

namespace shrike::spirv::writer {

// A scalar or vector as it lies where other stages or the host can see it: a Boolean is a word there.
Form VisibleForm(const ir::Type& leaf);

class MemoryTypes {
 public:
  MemoryTypes(const ir::TypeTable& types, Module& module) : types_(types), module_(module) {}

  // Without a layout, and a constant of that type.
  Id Logical(ir::TypeId type);
  Id Constant(ir::TypeId type, ByteSpan bytes);

  // Whether decorations can give this type's layout to a block.
  bool FitsBlock(ir::TypeId type);
  // A struct's members, or any other type as the only member.
  Id Block(ir::TypeId type);
  // A block that is one array of unsigned integers. Length 0 gives a runtime array.
  Id BlockOfIntegers(uint32_t bits, uint32_t length);

  // The bit sizes in memory of the type's scalars, or-ed together.
  uint32_t ScalarSizes(ir::TypeId type);
  // Requires what it takes to keep scalars of these sizes in a storage class.
  void RequireAccess(spv::StorageClass storage, uint32_t sizes);

 private:
  struct Known {
    Id logical = 0;
    Id laid_out = 0;
    uint32_t sizes = 0;
    std::optional<bool> fits;
  };

  bool IsRowMajor(const ir::Type& type) const;
  bool Fits(ir::TypeId id);
  bool MembersFit(const ir::Type& type);
  bool IsAligned(uint32_t offset, ir::TypeId type);
  Id LaidOut(ir::TypeId id);
  Id Struct(const std::vector<ir::Member>& members);

  const ir::TypeTable& types_;
  Module& module_;
  ir::IdMap<ir::TypeId, Known> known_;
};

}  // namespace shrike::spirv::writer
