#include "compiler/backend/vec4/backend.h"

#include <algorithm>
#include <array>

#include "compiler/backend/vec4/program.h"
#include "compiler/ir/walk.h"
#include "compiler/isa/vec4/encoding.h"

namespace shrike::vec4 {
namespace {

// Packing and unpacking halves takes 16-bit values, but no arithmetic on them.
bool OnlyMovesOrConverts(ir::Op op) {
  using enum ir::Op;
  constexpr std::array kOps = {kConst, kUndef, kPhi, kMov, kBcsel, kLoadReg, kStoreReg, kF2f, kF2fRtz, kI2i, kU2u};
  return IsVec(op) || std::ranges::count(kOps, op) != 0;
}

void RequireWords(const ir::Shader& shader, ir::InstrId id) {
  const ir::Instr& instr = shader[id];
  const auto require = [&](ir::Value value) {
    const uint32_t bits = value ? shader.shape(value).bits : 0;
    if (bits == 8 || bits == 64 || (bits == 16 && !OnlyMovesOrConverts(instr.op)))
      Unsupported("vec4 has no {} of {} bits", instr.info().name, bits);
  };
  require(id);
  for (uint32_t i = 0; i < instr.num_srcs; ++i) require(shader.operand(id, i));
}

void RequireAtMost(uint32_t bytes, uint32_t limit, std::string_view memory) {
  if (bytes > limit) Unsupported("{} bytes of {} memory; the limit is {}", bytes, memory, limit);
}

}  // namespace

Result<void> CheckSupport(const ir::Shader& shader) {
  return Guard([&] {
    const Stage stage = shader.info.stage;
    if (stage != Stage::kVertex && stage != Stage::kFragment && stage != Stage::kCompute)
      Unsupported("vec4 has no {} stage", StageName(stage));
    for (const ir::VarId var : shader.variables.ids()) {
      const ir::Mode mode = shader[var].mode;
      if (mode == ir::Mode::kVertexInput || KeepsDerefs(mode)) Unsupported("vec4 has no {} variables", ModeName(mode));
    }
    RequireAtMost(shader.info.shared_bytes, abi::kMaxLdsBytes, "shared");
    RequireAtMost(shader.info.scratch_bytes, abi::kMaxScratchBytes, "scratch");
    for (const ir::InstrId id : AllInstrs(shader)) {
      if (shader[id].kind() == ir::OpKind::kTexture) Unsupported("vec4 has no images");
      const ir::Op op = shader[id].op;
      if (shader[id].info().is(ir::op_property::kOnRays) || op == ir::Op::kClock || op == ir::Op::kBeginInterlock ||
          op == ir::Op::kEndInterlock) {
        Unsupported("vec4 has no {}", shader[id].info().name);
      }
      RequireWords(shader, id);
    }
  });
}

void Lower(const ir::Shader& shader, const passes::ApplyStep& apply) {
  const auto run = [&](std::string_view steps) { passes::ApplySteps(steps, shader, apply); };
  run("lower_returns lower_locals_to_regs:max_bytes=256 lower_explicit_io add_const_offset_to_base");
  run("lower_system_values lower_float_atomics lower_subgroups lower_idiv");
  run("opt_copy_prop opt_constant_folding opt_cse opt_load_store_vectorize opt_copy_prop opt_dce");
  // An input is an operand, but a uniform costs a load.
  run("move_vec_src_uses_to_dest duplicate_intrinsics:uniforms=0 from_ssa lower_vec_to_movs opt_dce");
  run("lower_to_source_mods analyze_boolean_resolves");
}

Result<Output> Compile(const ir::Shader& shader) {
  return Guard([&] {
    Unwrap(CheckSupport(shader));
    Program program = SelectInstructions(shader);
    const uint32_t registers = AllocateRegisters(program);
    if (registers > kMaxRegisters) Unsupported("{} registers; the limit of vec4 is {}", registers, kMaxRegisters);
    const ir::ShaderInfo& info = shader.info;
    return Output{{.code = Encode(program.code),
                   .stage = info.stage,
                   .workgroup_size = info.workgroup_size,
                   .vgprs = registers,
                   .lds_bytes = info.shared_bytes,
                   .scratch_bytes = info.scratch_bytes,
                   .constant_data = info.constant_data,
                   .bindings = std::move(program.bindings)},
                  static_cast<uint32_t>(program.code.size())};
  });
}

}  // namespace shrike::vec4
