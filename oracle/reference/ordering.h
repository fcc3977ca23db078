// Which of a program's accesses Vulkan's memory model lets a barrier order.
//
// Only a non-private access is ordered at all. A write must also be made available, and a read see it made visible,
// by the access's own operands or by a barrier's semantics. The GLSL450 memory model has no such operands: there,
// workgroup memory and Coherent variables behave as if they had them all.
#pragma once

#include <cstdint>

#include "oracle/machine/subgroup.h"
#include "oracle/spirv/module.h"

namespace shrike::oracle::reference {

class MemoryModel {
 public:
  explicit MemoryModel(const SpirvModule& module);

  // `variable` is null where it is not evident. The masks are those of the instruction's memory or image operands.
  Ordering OfPointer(spv::StorageClass storage, const GlobalVariable* variable, uint32_t mask, bool writes) const;
  Ordering OfTexel(const GlobalVariable* variable, uint32_t mask, bool writes) const;

 private:
  Ordering Of(const GlobalVariable* variable, bool non_private, bool published, bool writes) const;
  bool IsCoherent(const GlobalVariable& variable) const;

  const SpirvModule& module_;
  bool vulkan_ = false;
  // Whether some barrier has the semantics.
  bool makes_available_ = false;
  bool makes_visible_ = false;
};

}  // namespace shrike::oracle::reference
