// Looking at and erasing chains of derefs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/shader.h"

namespace shrike::passes {

// One link of a chain: a deref_member or deref_array, and the type that it picks from.
struct DerefStep {
  ir::Value deref;
  const ir::Type* parent = nullptr;
};

// The links from the root of a chain, which is not among them, to `deref`.
std::vector<DerefStep> DerefSteps(const ir::Shader& shader, ir::Value deref);

// The member, element or component that a step picks, if that is a constant in range.
std::optional<uint32_t> KnownChild(const ir::Shader& shader, DerefStep step);

// Builds the same steps from another deref, whose type has the same structure.
ir::Value RepeatSteps(ir::Builder& builder, ir::Value start, std::span<const DerefStep> steps);

// Makes a source that is a deref another one, and erases the derefs that only it used.
void ReplaceDerefSource(ir::Shader& shader, ir::InstrId instr, uint32_t position, ir::Value deref);

// Erases an instruction without uses, and the derefs that only it used.
void EraseWithDerefs(ir::Shader& shader, ir::InstrId instr);

// The access that the writing half of a copy_deref makes.
inline ir::Access StoreAccess(ir::Access copy) { return copy == ir::Access::kReadOnly ? ir::Access::kPlain : copy; }

}  // namespace shrike::passes
