// Gives each shared, private and function variable that is still in use some bytes after those already taken, then
// lowers every deref that can be. Only the interface's variables remain.
#include <algorithm>
#include <bit>
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/passes/common/lower_derefs.h"
#include "compiler/passes/memory/memory.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

using ir::Mode;
using ir::VarId;

constexpr uint32_t kMaxAlignment = 16;
constexpr uint32_t kMaxMemoryBytes = 1 << 20;

// Takes `size` bytes at the end of a memory, aligned for any scalar that fits in them.
uint32_t Allocate(uint32_t& memory_bytes, uint32_t size, Mode mode) {
  const uint64_t alignment = std::min(std::bit_ceil(size), kMaxAlignment);
  const uint64_t start = (memory_bytes + alignment - 1) / alignment * alignment;
  if (start + size > kMaxMemoryBytes) {
    Unsupported("the variables need more {} memory than the limit of {} KiB", ModeName(mode), kMaxMemoryBytes >> 10);
  }
  memory_bytes = static_cast<uint32_t>(start + size);
  return static_cast<uint32_t>(start);
}

VariableOffsets LayOut(ir::Shader& shader, const std::vector<VarId>& variables) {
  ir::IdMap<VarId, bool> used;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    if (shader[instr].op == ir::Op::kDerefVar) used[shader[instr].attrs.var] = true;
  }
  VariableOffsets offsets;
  std::vector<VarId> aliased;
  uint32_t aliased_size = 0;
  for (const VarId var : variables) {
    const uint32_t size = shader[shader[var].type].size;
    if (shader[var].aliased) {
      // An address in one of these reaches as far as the largest, even if nothing names that one.
      aliased_size = std::max(aliased_size, size);
      if (used[var]) aliased.push_back(var);
    } else if (used[var] && shader[var].mode == Mode::kShared) {
      offsets[var] = Allocate(shader.info.shared_bytes, size, Mode::kShared);
    } else if (used[var]) {
      offsets[var] = Allocate(shader.info.scratch_bytes, size, Mode::kScratch);
    }
  }
  if (!aliased.empty()) {
    const uint32_t start = Allocate(shader.info.shared_bytes, aliased_size, Mode::kShared);
    for (const VarId var : aliased) offsets[var] = start;
  }
  return offsets;
}

}  // namespace

bool LowerExplicitIo(PassContext& context) {
  ir::Shader& shader = context.shader;
  std::vector<VarId> variables = shader.variables.ids();
  std::erase_if(variables, [&](VarId var) { return IsInterface(shader[var].mode); });
  const bool lowered = LowerDerefs(shader, [](Mode mode) { return !KeepsDerefs(mode); }, LayOut(shader, variables));
  for (const VarId var : variables) shader.variables.Erase(var);
  return lowered || !variables.empty();
}

}  // namespace shrike::passes
