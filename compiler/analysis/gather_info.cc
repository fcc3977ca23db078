#include "compiler/analysis/gather_info.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::InstrId;
using ir::Mode;
using ir::Op;

// Somewhere in memory, as far as it is known.
struct Target {
  Mode mode = Mode::kFunction;
  ir::VarId var = {};
  std::optional<std::pair<uint32_t, uint32_t>> descriptor = {};
  // The first byte and the end, in a record of stage inputs or outputs.
  std::pair<uint64_t, uint64_t> bytes = {0, UINT64_MAX};

  auto operator<=>(const Target&) const = default;
};

class Gatherer {
 public:
  explicit Gatherer(const ir::Shader& shader) : shader_(shader) {}

  ShaderUsage Run() {
    for (const InstrId id : AllInstrs(shader_)) {
      ++usage_.instructions;
      if (shader_[id].kind() == ir::OpKind::kAlu) NoteSizes(id);
      NoteFeatures(id);
      NoteAccesses(id);
    }
    for (const ir::VarId var : shader_.variables.ids()) {
      if (!shader_[var].initializer.empty()) writes_.insert({shader_[var].mode, var});
    }
    usage_.read = VariablesOf(reads_, usage_.modes_read);
    usage_.written = VariablesOf(writes_, usage_.modes_written);
    return usage_;
  }

 private:
  void NoteSizes(InstrId id) {
    const ir::Instr& instr = shader_[id];
    if (IsMove(instr.op) || instr.op == Op::kBcsel) return;
    const auto note = [&](ir::OperandType type, uint32_t bits) {
      if (bits > 1) (type.is_float() ? usage_.float_bits : usage_.integer_bits).insert(bits);
    };
    note(instr.info().result, instr.shape.bits);
    for (uint32_t i = 0; i < instr.num_srcs; ++i)
      note(instr.info().srcs[i], shader_.shape(shader_.operand(id, i)).bits);
  }

  void NoteFeatures(InstrId id) {
    using enum Op;
    const Op op = shader_[id].op;
    if (op == kSystemValue) usage_.system_values.insert(shader_[id].attrs.value);
    usage_.atomics |= shader_[id].info().has(ir::Attribute::kAtomic);
    usage_.barriers |= op == kBarrier;
    usage_.discards |= op == kTerminate || op == kDemote;
    usage_.prints |= op == kPrint;
    if (!shader_[id].info().is(ir::op_property::kConvergent | ir::op_property::kRemovable) ||
        IsReorderable(shader_, id))
      return;
    const bool in_quad = op == kDdxFine || op == kDdyFine || op == kDdxCoarse || op == kDdyCoarse ||
                         shader_[id].kind() == ir::OpKind::kTexture;
    (in_quad ? usage_.derivatives : usage_.subgroup_ops) = true;
  }

  void NoteAccesses(InstrId id) {
    const ir::Instr& instr = shader_[id];
    const bool writes = instr.info().is(ir::op_property::kWritesMemory);
    const bool reads = !writes || instr.info().is(ir::op_property::kReadsMemory);
    if (instr.kind() == ir::OpKind::kTexture) {
      Note(OfHandle(Mode::kImage, shader_.operand(id, ir::kTexImage)), reads, writes);
      if (const ir::Value sampler = shader_.operand(id, ir::kTexSampler))
        reads_.insert(OfHandle(Mode::kImage, sampler));
    } else if (instr.op == Op::kLoad || instr.op == Op::kStore || instr.op == Op::kAtomic ||
               instr.op == Op::kInterpolate) {
      Note(OfLowered(id), reads, writes);
    } else if (instr.op == Op::kBufferAddress) {
      Note(OfHandle(Mode::kStorage, shader_.operand(id, 0)), true, true);
    } else if (instr.op == Op::kCopyDeref) {
      writes_.insert(OfDeref(shader_.operand(id, 0)));
      reads_.insert(OfDeref(shader_.operand(id, 1)));
    } else if (instr.kind() != ir::OpKind::kDeref && instr.op != Op::kArrayLength) {
      // Anything may happen to what is passed to a function, or has its address taken.
      const bool escapes = instr.op == Op::kCall || instr.op == Op::kDerefAddress;
      for (uint32_t i = 0; i < instr.num_srcs; ++i) {
        const ir::Value source = shader_.operand(id, i);
        if (!source || shader_.shape(source) != ir::kPointer) continue;
        const Target target = OfDeref(source);
        // The calls account for parameters, and the texture instructions for handles.
        const bool is_param = shader_[PointeeOf(shader_, source).root].op == Op::kDerefParam;
        if (!is_param && target.mode != Mode::kImage)
          Note(target, reads, writes || (escapes && !IsReadOnly(target.mode)));
      }
    }
  }

  void Note(const Target& target, bool reads, bool writes) {
    if (reads) reads_.insert(target);
    if (writes) writes_.insert(target);
  }

  Target OfDeref(ir::Value deref) const {
    const ir::Pointee pointee = PointeeOf(shader_, deref);
    return {pointee.mode, pointee.var};
  }

  Target OfHandle(Mode mode, ir::Value handle) const {
    const ir::Instr& instr = shader_[handle];
    if (instr.op == Op::kDescriptor) return {mode, {}, {{instr.attrs.set, instr.attrs.binding}}};
    const Target loaded = instr.op == Op::kLoadDeref ? OfDeref(shader_.operand(handle, 0)) : Target{};
    return loaded.mode == mode ? loaded : Target{mode};
  }

  Target OfLowered(InstrId id) const {
    const ir::Instr& instr = shader_[id];
    const Mode mode = instr.op == Op::kInterpolate ? Mode::kInput : instr.attrs.mode;
    if (HasDescriptor(mode)) return OfHandle(mode, shader_.operand(id, 1));
    const std::optional<uint64_t> offset = AsConstant(shader_, shader_.operand(id, 0));
    if (!offset || !IsStageIo(mode)) return {mode};
    const ir::Shape shape = AccessedShape(shader_, id);
    const uint64_t first = static_cast<uint32_t>(*offset + instr.attrs.base);
    return {mode, {}, {}, {first, first + shape.components * shape.bits / 8}};
  }

  bool MayTouch(const Target& target, const ir::Variable& variable) const {
    if (variable.mode != target.mode) return false;
    if (target.descriptor) return target.descriptor == std::pair(variable.set, variable.binding);
    return target.bytes.first <= uint64_t{variable.offset} + std::max(shader_[variable.type].size, 1U) - 1 &&
           variable.offset < target.bytes.second;
  }

  std::vector<ir::VarId> VariablesOf(const std::set<Target>& targets, std::set<Mode>& modes) const {
    ir::IdMap<ir::VarId, bool> named;
    std::vector<Target> unnamed;
    for (const Target& target : targets) {
      modes.insert(target.mode);
      if (target.var) {
        named[target.var] = true;
      } else {
        unnamed.push_back(target);
      }
    }
    std::vector<ir::VarId> found;
    for (const ir::VarId var : shader_.variables.ids()) {
      const auto touches = [&](const Target& target) { return MayTouch(target, shader_[var]); };
      if (IsInterface(shader_[var].mode) && (named[var] || std::ranges::any_of(unnamed, touches))) found.push_back(var);
    }
    return found;
  }

  const ir::Shader& shader_;
  ShaderUsage usage_;
  std::set<Target> reads_;
  std::set<Target> writes_;
};

}  // namespace

ShaderUsage GatherInfo(const ir::Shader& shader) { return Gatherer(shader).Run(); }

}  // namespace shrike::analysis
