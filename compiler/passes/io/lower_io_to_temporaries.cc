// The code works on a function variable in place of each input and output. Inputs are copied at the start. Outputs are
// copied before each exit, or in a geometry shader before each emit. Only the parts that the code names are copied.
//
// What is not the invocation's alone stays: the outputs of tessellation control, and the inputs of a primitive's
// vertices. So do interpolations, which read the neighbours' inputs, and variables whose bytes have a second name.
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/common/growth.h"
#include "compiler/passes/io/io.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Mode;
using ir::Op;
using ir::Value;
using ir::VarId;

// Lowers the inputs, or the outputs.
class TemporaryLowering {
 public:
  TemporaryLowering(ir::Shader& shader, Mode mode)
      : shader_(shader), mode_(mode), body_(shader[shader.entry].body), disjoint_(shader.types) {}

  bool Run() {
    const std::vector<InstrId> instrs = AllInstrs(shader_);
    FindBoundaries(instrs);
    for (const InstrId id : instrs) {
      const bool lowered = shader_[id].op == Op::kLoad || shader_[id].op == Op::kStore;
      if (lowered && mode_ == Mode::kOutput && shader_[id].attrs.mode == mode_) return false;
      Classify(id);
    }
    bool changed = false;
    const GrowthLimit limit(shader_, "copying inputs and outputs");
    for (const auto& [var, usage] : variables_) {
      if (!usage.scattered || usage.is_volatile || HasSecondName(var)) continue;
      Lower(var, usage, limit);
      changed = true;
    }
    return changed;
  }

 private:
  // Members and elements, from the variable down.
  using Path = std::vector<uint32_t>;

  struct Usage {
    // Instructions, and which of their sources.
    std::vector<std::pair<InstrId, uint32_t>> accesses;
    std::set<Path> copied;
    // Some access is not such a copy as this pass makes.
    bool scattered = false;
    bool is_volatile = false;
  };

  void FindBoundaries(const std::vector<InstrId>& instrs) {
    const auto mark_copies = [&](InstrId id, InstrId ir::Instr::* link) {
      for (; id; id = shader_[id].*link) {
        const ir::Instr& instr = shader_[id];
        if (instr.op == Op::kDeclReg) continue;
        if (instr.op != Op::kCopyDeref && instr.op != Op::kConst && instr.kind() != ir::OpKind::kDeref) break;
        at_boundary_[id] = true;
      }
    };
    if (mode_ == Mode::kInput) return mark_copies(shader_[FirstBlock(shader_, body_)].first_instr, &ir::Instr::next);
    const bool emits = shader_.info.stage == Stage::kGeometry;
    for (const InstrId id : instrs) {
      if (shader_[id].op != (emits ? Op::kEmitVertex : Op::kReturn)) continue;
      exits_.push_back(Before(shader_, id));
      mark_copies(shader_[id].previous, &ir::Instr::previous);
    }
    if (const ir::NodeId last = LastBlock(shader_, body_); !emits && !JumpOf(shader_, last)) {
      exits_.push_back({last, {}});
      mark_copies(shader_[last].last_instr, &ir::Instr::previous);
    }
  }

  void Classify(InstrId id) {
    const Op op = shader_[id].op;
    if (op != Op::kLoadDeref && op != Op::kStoreDeref && op != Op::kCopyDeref) return;
    for (uint32_t position = 0; position < (op == Op::kCopyDeref ? 2 : 1); ++position) {
      const ir::Pointee pointee = PointeeOf(shader_, shader_.operand(id, position));
      if (pointee.mode != mode_) continue;
      const std::vector<DerefStep> steps = DerefSteps(shader_, shader_.operand(id, position));
      Path path;
      for (const DerefStep step : steps) {
        const std::optional<uint32_t> child = KnownChild(shader_, step);
        if (!child) break;
        path.push_back(*child);
      }
      Usage& usage = variables_[pointee.var];
      const bool is_copied = mode_ == Mode::kInput || (op != Op::kLoadDeref && position == 0);
      usage.scattered |= !is_copied || !at_boundary_[id] || path.size() < steps.size() ||
                         !IsLocal(PointeeOf(shader_, shader_.operand(id, 1 - position)).mode);
      usage.is_volatile |= IsVolatile(shader_[id].attrs.access);
      usage.accesses.emplace_back(id, position);
      if (is_copied) usage.copied.insert(std::move(path));
    }
  }

  bool HasSecondName(VarId var) {
    if (!disjoint_.contains(shader_[var].type)) return true;
    if (mode_ == Mode::kInput) return false;
    const auto end = [&](VarId id) { return shader_[id].offset + shader_[shader_[id].type].size; };
    for (const auto& [other, usage] : variables_) {
      if (other != var && shader_[other].offset < end(var) && shader_[var].offset < end(other)) return true;
    }
    return false;
  }

  void Lower(VarId var, const Usage& usage, const GrowthLimit& limit) {
    ir::Builder builder(shader_, StartOf(shader_, FirstBlock(shader_, body_)));
    const VarId temporary = builder.AddLocal(shader_[var].type, shader_[var].name);
    for (const auto& [access, position] : usage.accesses) {
      // Unlike an input, the temporary is not read-only.
      shader_[access].attrs.access = ir::Access::kPlain;
      builder.cursor = Before(shader_, access);
      const std::vector<DerefStep> steps = DerefSteps(shader_, shader_.operand(access, position));
      ReplaceDerefSource(shader_, access, position, RepeatSteps(builder, builder.DerefVar(temporary), steps));
    }
    if (mode_ == Mode::kInput) {
      builder.cursor = StartOf(shader_, FirstBlock(shader_, body_));
      CopyParts(builder, temporary, var, usage.copied);
    }
    for (const ir::Cursor exit : exits_) {
      builder.cursor = exit;
      CopyParts(builder, var, temporary, usage.copied);
      limit.Check();
    }
  }

  static void CopyParts(ir::Builder& builder, VarId to, VarId from, const std::set<Path>& paths) {
    const Path* last = nullptr;
    for (const Path& path : paths) {
      // The parts of a part come right after it.
      if (last != nullptr && std::ranges::mismatch(*last, path).in1 == last->end()) continue;
      last = &path;
      const auto part_of = [&](VarId var) {
        Value deref = builder.DerefVar(var);
        for (const uint32_t child : path) deref = builder.DerefChild(deref, child);
        return deref;
      };
      builder.Emit(Op::kCopyDeref, ir::kNoResult, {part_of(to), part_of(from)});
    }
  }

  ir::Shader& shader_;
  Mode mode_;
  ir::NodeId body_;
  DisjointTypes disjoint_;
  std::vector<ir::Cursor> exits_;
  // The copies, with their derefs, that open the shader or lead up to an exit.
  ir::IdMap<InstrId, bool> at_boundary_;
  std::map<VarId, Usage> variables_;
};

}  // namespace

bool LowerIoToTemporaries(PassContext& context) {
  const bool inputs = context.options[0] != 0 && TemporaryLowering(context.shader, Mode::kInput).Run();
  const bool outputs = context.options[1] != 0 && TemporaryLowering(context.shader, Mode::kOutput).Run();
  return inputs || outputs;
}

}  // namespace shrike::passes
