#include "compiler/spirv/writer/write.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/spirv/writer/functions.h"
#include "compiler/spirv/writer/modes.h"

namespace shrike::spirv {
namespace {

using ir::InstrId;
using ir::Op;

// An instruction has at most 65,535 words.
constexpr uint32_t kMaxInitializerScalars = 65'000;

bool HasRegisters(const ir::Shader& shader) { return !Holds(passes::Property::kNoRegisters, shader); }
bool HasCopies(const ir::Shader& shader) { return !Holds(passes::Property::kNoCopies, shader); }
// SPIR-V has them only on variables that are declared as floats, which many of ours cannot be. An image
// of floats is the reverse: it has no compare-exchange.
bool HasFloatAtomics(const ir::Shader& shader) { return !Holds(passes::Property::kNoFloatAtomics, shader); }

bool HasAwkwardInitializers(const ir::Shader& shader) {
  return std::ranges::any_of(shader.variables.ids(), [&](ir::VarId var) {
    const ir::Variable& variable = shader[var];
    return !variable.initializer.empty() &&
           (!IsLocal(variable.mode) || shader[variable.type].scalars > kMaxInitializerScalars);
  });
}

// SPIR-V gives these variables no layout, so their parts cannot share bytes.
bool HasOverlappingParts(const ir::Shader& shader) {
  passes::DisjointTypes disjoint(shader.types);
  return std::ranges::any_of(AllInstrs(shader), [&](InstrId instr) {
    if (shader[instr].op != Op::kDerefVar) return false;
    const ir::Variable& variable = shader[shader[instr].attrs.var];
    return (IsLocal(variable.mode) || (variable.mode == ir::Mode::kShared && !variable.aliased)) &&
           !disjoint.contains(variable.type);
  });
}

// Whether the binding of some handle cannot be told without following it through a call or a variable.
bool HasHiddenHandles(const ir::Shader& shader) {
  const writer::Origins origins(shader);
  const auto hides = [&](InstrId instr, uint32_t position) {
    return shader.operand(instr, position) && !origins.OfHandle(shader.operand(instr, position));
  };
  return std::ranges::any_of(AllInstrs(shader), [&](InstrId instr) {
    if (shader[instr].op == Op::kTraceRay || shader[instr].op == Op::kQueryStart)
      return shader.shape(shader.operand(instr, 1)).bits == 32 && hides(instr, 1);
    return shader[instr].kind() == ir::OpKind::kTexture &&
           (hides(instr, ir::kTexImage) || hides(instr, ir::kTexSampler));
  });
}

// A pointer argument must be a whole variable, and only function and private ones are sure to have kept their types.
bool HasAwkwardCalls(const ir::Shader& shader) {
  if (Holds(passes::Property::kNoCalls, shader)) return false;
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const ir::Param& param : shader[function].params) {
      if (param.shape == ir::kPointer && !IsLocal(param.mode)) return true;
    }
  }
  for (const InstrId instr : AllInstrs(shader)) {
    if (writer::TakesBufferAddress(shader, instr)) return true;
    for (uint32_t i = 0; shader[instr].op == Op::kCall && i < shader[instr].num_srcs; ++i) {
      const Op argument = shader[shader.operand(instr, i)].op;
      if (argument == Op::kDerefMember || argument == Op::kDerefArray) return true;
    }
  }
  return HasHiddenHandles(shader);
}

struct Obstacle {
  bool (*is_in)(const ir::Shader& shader);
  std::string_view what;
  std::string_view remedy;
};

constexpr auto kObstacles = std::to_array<Obstacle>({
    {HasRegisters, "a register", "lower_regs_to_ssa"},
    {HasAwkwardInitializers, "an initializer that SPIR-V cannot hold", "lower_variable_initializers"},
    {HasAwkwardCalls, "a call that may pass a handle, an address or a part of a variable", "inline_functions"},
    {HasFloatAtomics, "an atomic on floats", "lower_float_atomics:images=0"},
    {HasCopies, "copy_deref", "lower_var_copies"},
    {HasOverlappingParts, "a variable whose parts overlap", "lower_explicit_io"},
    {HasHiddenHandles, "a handle that does not come from one binding", "lower_vars_to_ssa"},
});

}  // namespace

std::string_view FindMissingFeature(const ir::Shader& shader) {
  const auto is_heap = [&](ir::VarId var) {
    return shader[var].set == kDeviceSet && shader[var].binding != device_binding::kShaderRecord;
  };
  if (std::ranges::any_of(shader.variables.ids(), is_heap)) return "descriptor heaps";
  const auto is_half_atomic = [&](ir::InstrId id) {
    return shader[id].info().has(ir::Attribute::kAtomic) && shader[id].shape.bits == 16;
  };
  return std::ranges::any_of(AllInstrs(shader), is_half_atomic) ? "16-bit atomics" : "";
}

void PrepareForWriting(const ir::Shader& shader, const passes::ApplyStep& apply) {
  for (const Obstacle& obstacle : kObstacles) {
    if (obstacle.is_in(shader)) passes::ApplySteps(obstacle.remedy, shader, apply);
  }
}

Result<SpirvProgram> Write(const ir::Shader& shader) {
  Result<SpirvProgram> program = Guard([&] {
    if (const std::string_view missing = FindMissingFeature(shader); !missing.empty()) Unsupported("{}", missing);
    for (const Obstacle& obstacle : kObstacles) {
      if (obstacle.is_in(shader)) Unsupported("{}", obstacle.what);
    }
    writer::Context context(shader);
    writer::InstructionWriter instructions(context);
    const writer::Id entry = WriteFunctions(context, instructions);
    const spv::ExecutionModel model =
        DeclareModes(shader.info, instructions.records(), instructions.has_interlock(), context.module, entry);
    instructions.Finish(entry);
    std::string name = shader.info.name.substr(0, shader.info.name.find('\0'));
    if (name.empty()) name = "main";
    return SpirvProgram{
        .words = context.module.Finish(model, entry, name), .entry_point = name, .stage = shader.info.stage};
  });
  if (!program) program.error().message.insert(0, "cannot be written as SPIR-V: ");
  return program;
}

}  // namespace shrike::spirv
