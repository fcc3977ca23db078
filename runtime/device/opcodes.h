// Plain facts about SPIR-V's opcodes, from its grammar. No code tests an opcode's number against a range: extensions
// put their instructions far from their relatives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <spirv/unified1/spirv.hpp11>

namespace shrike {

enum class OpClass : uint8_t {
  kOther,
  // These come before the types in a module.
  kModeSetting,  // From capabilities to execution modes, and strings.
  kRemark,       // Names and sources, which mean nothing.
  kAnnotation,
  kType,
  // Arithmetic, conversion, bit, relational or logical: the result depends on the operands' values alone.
  kComputation,
  kDerivative,
  // It filters an image, or asks how it would.
  kSample,
  kAtomic,
  kSubgroup,
  kSubgroupReduction,
  kTerminator,
  // It calls a shader of a ray tracing pipeline, or changes a ray query.
  kRay,
};

OpClass ClassOf(spv::Op op);
inline bool IsAtomic(spv::Op op) { return ClassOf(op) == OpClass::kAtomic; }
inline bool IsTerminator(spv::Op op) { return ClassOf(op) == OpClass::kTerminator; }
inline bool IsSubgroupOperation(spv::Op op) {
  return ClassOf(op) == OpClass::kSubgroup || ClassOf(op) == OpClass::kSubgroupReduction;
}
// Whether an instruction that has a result may do more than give it. An extended instruction depends on its operands.
inline bool HasSideEffect(spv::Op op) {
  return op == spv::Op::OpFunctionCall || IsAtomic(op) || ClassOf(op) == OpClass::kRay;
}
// Whether the first operand of a subgroup operation is its scope.
bool HasScope(spv::Op op);

// Whether the instruction reads or writes through its first operand, a pointer. An update of memory counts as a write.
enum class PointerUse : uint8_t { kNone, kReads, kWrites };
PointerUse PointerUseOf(spv::Op op);

// Between the image instructions that also give a residency code, and those that do not. Others stay as they are.
spv::Op WithoutResidency(spv::Op op);
std::optional<spv::Op> WithResidency(spv::Op op);

// For an instruction on untyped pointers whose first operand is a type: the one that takes its other operands.
spv::Op AsTyped(spv::Op op);

// These give an index among the operands after the result, if the instruction may have such a mask.
std::optional<size_t> ImageOperandsAt(spv::Op op);
std::optional<size_t> MemoryOperandsAt(spv::Op op);

}  // namespace shrike
