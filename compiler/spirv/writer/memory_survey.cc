#include "compiler/spirv/writer/memory_survey.h"

#include <algorithm>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using ir::InstrId;
using ir::Mode;
using ir::Op;
using ir::Value;
using ir::VarId;

constexpr uint32_t kSharedAlignment = 8;
constexpr uint64_t kMaxSharedBytes = 1 << 28;

void SurveyAccess(const ir::Shader& shader, InstrId id, MemorySurvey& survey) {
  const ir::Instr& instr = shader[id];
  const bool is_lowered = instr.info().has(ir::Attribute::kMode);
  const ir::Pointee pointee =
      is_lowered ? ir::Pointee{.mode = instr.attrs.mode} : PointeeOf(shader, shader.operand(id, 0));
  const bool is_store = instr.shape == ir::kNoResult;
  const uint32_t bits = 8 * ir::MemoryBytes(shader.shape(is_store ? shader.operand(id, instr.num_srcs - 1) : id).bits);
  const bool is_atomic = instr.info().has(ir::Attribute::kAtomic) || instr.attrs.access == ir::Access::kAtomic;
  if (is_atomic && pointee.var && pointee.mode != Mode::kPayload &&
      shader[pointee.type].scalar == ir::ScalarKind::kFloat)
    survey.is_flat[pointee.var] = true;
  if (pointee.mode == Mode::kScratch) survey.narrow_scratch_stores |= is_store && bits < 32;
  if (pointee.mode == Mode::kShared) {
    survey.flat_shared |= is_lowered || survey.is_flat.Get(pointee.var);
    survey.shared_views |= bits < 32 || (bits == 64 && is_atomic);
  }
  if (pointee.mode == Mode::kPush) {
    survey.flat_push |= is_lowered || (survey.used_push && survey.used_push != pointee.var);
    survey.used_push = pointee.var;
  }
}

// Puts the shared variables after the bytes of lowered accesses, with those that are aliased last.
void LayOutShared(const ir::Shader& shader, MemorySurvey& survey) {
  const auto aligned = [](uint64_t bytes) {
    return (bytes + kSharedAlignment - 1) / kSharedAlignment * kSharedAlignment;
  };
  uint64_t next = shader.info.shared_bytes;
  uint64_t end = next;
  for (const bool aliased : {false, true}) {
    for (const VarId var : shader.variables.ids()) {
      if (shader[var].mode != Mode::kShared || shader[var].aliased != aliased) continue;
      survey.flat_shared |= aliased;
      survey.shared_offsets[var] = aligned(next);
      end = std::max(end, aligned(next) + shader[shader[var].type].size);
      if (!aliased) next = end;
    }
  }
  if (end > kMaxSharedBytes) Unsupported("more than the limit of {} MiB of shared memory", kMaxSharedBytes >> 20);
  survey.shared_bytes = end;
}

}  // namespace

MemorySurvey SurveyMemory(const Context& context) {
  const ir::Shader& shader = context.shader;
  MemorySurvey survey{.made_up = FindMadeUpAddresses(shader)};
  std::vector<Binding>& addressed = survey.addressed;
  for (const InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (TakesBufferAddress(shader, id)) {
      const Value source = shader.operand(id, 0);
      const Binding binding = instr.op == Op::kBufferAddress ? context.OriginOf(source).binding
                                                             : BindingOf(shader[PointeeOf(shader, source).var]);
      if (std::ranges::count(addressed, binding) == 0) addressed.push_back(binding);
    }
    if (instr.op == Op::kDerefCast) survey.flat_shared |= instr.attrs.mode == Mode::kShared;
    if (instr.op == Op::kDerefAddress)
      survey.flat_shared |= PointeeOf(shader, shader.operand(id, 0)).mode == Mode::kShared;
    if (instr.kind() == ir::OpKind::kIntrinsic &&
        (instr.info().has(ir::Attribute::kAccess) || instr.info().has(ir::Attribute::kAtomic))) {
      SurveyAccess(shader, id, survey);
    }
  }
  LayOutShared(shader, survey);
  return survey;
}

}  // namespace shrike::spirv::writer
