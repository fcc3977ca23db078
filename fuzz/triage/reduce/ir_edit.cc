#include "fuzz/triage/reduce/ir_edit.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "compiler/ir/clone.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "oracle/ir/trace.h"

namespace shrike::fuzz {

IrEdit::IrEdit(Attempt& edited)
    : attempt(edited),
      shader(std::get<ir::Shader>(edited.job().program)),
      instrs(AllInstrs(shader)),
      old_limit_(shader.instr_limit()) {
  const ir::IdMap<ir::InstrId, bool> live = FindLive({});
  for (const ir::InstrId instr : instrs) {
    if (!live[instr]) kept_.push_back(instr);
  }
}

bool IrEdit::IsData(ir::InstrId instr) const {
  if (!shader.alive(instr) || shader[instr].shape.bits == 0) return false;
  const ir::Op op = shader[instr].op;
  if (op == ir::Op::kLoadDeref) return PointeeOf(shader, shader.operand(instr, 0)).mode != ir::Mode::kImage;
  return op != ir::Op::kDescriptor && op != ir::Op::kDeclReg;
}

std::vector<ir::NodeId> IrEdit::Constructs(ir::NodeKind kind) const {
  std::vector<ir::NodeId> found;
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const ir::NodeId node : ir::Constructs(shader, shader[function].body)) {
      if (shader[node].kind == kind) found.push_back(node);
    }
  }
  return found;
}

const ObservedValue& IrEdit::Observe(ir::Value value, std::optional<uint32_t> invocation) {
  if (!observed_) {
    observed_.emplace();
    const auto ran = [&](uint32_t runner, ir::InstrId instr, const ir::Constant* result) {
      if (result == nullptr || invocation.value_or(runner) != runner) return;
      ObservedValue& seen = (*observed_)[instr];
      seen = {seen.defined ? seen.first : *result, *result, true};
    };
    const std::vector<Case>& cases = attempt.job().cases;
    if (!cases.empty()) oracle::TraceIr(shader, cases.front(), {.fuel = attempt.options.fuel}, {ran});
  }
  return observed_->Get(value);
}

ir::Value IrEdit::Constant(ir::InstrId near, ir::Shape shape, const ir::Constant& components) {
  const ir::NodeId first = FirstBlock(shader, EnclosingBody(shader, shader[near].block));
  return ir::Builder(shader, StartOf(shader, first)).Const(shape, components);
}

void IrEdit::ReplaceByConstant(ir::Value value, const ir::Constant& components) {
  shader.Replace(value, Constant(value, shader.shape(value), components));
}

ir::VarId IrEdit::AddBuffer(ir::TypeId type, const Bytes& contents) {
  std::vector<Case>& cases = attempt.job().cases;
  uint32_t binding = 0;
  const auto is_taken = [&] {
    const auto holds = [&](ir::VarId var) {
      return HasDescriptor(shader[var].mode) && shader[var].set == 0 && shader[var].binding == binding;
    };
    return std::ranges::any_of(shader.variables.ids(), holds) || std::ranges::any_of(cases, [&](const Case& launch) {
             return launch.FindDescriptor(0, binding, 0).has_value();
           });
  };
  while (is_taken()) ++binding;
  for (Case& launch : cases) {
    const auto later = std::ranges::find_if(
        launch.descriptors, [&](const Descriptor& other) { return other.set != 0 || other.binding > binding; });
    launch.descriptors.insert(
        later,
        {.binding = binding, .memory = launch.AddMemory(contents), .size = static_cast<uint32_t>(contents.size())});
  }
  return shader.variables.Add({.mode = ir::Mode::kStorage, .type = type, .binding = binding});
}

ir::IdMap<ir::InstrId, bool> IrEdit::FindLive(std::vector<ir::InstrId> roots) const {
  for (const ir::InstrId instr : AllInstrsAndConditions(shader)) {
    if (shader[instr].op == ir::Op::kCondition || !IsRemovable(shader, instr)) roots.push_back(instr);
  }
  ir::IdMap<ir::InstrId, bool> live;
  while (!roots.empty()) {
    const ir::InstrId instr = roots.back();
    roots.pop_back();
    if (!shader.alive(instr) || std::exchange(live[instr], true)) continue;
    for (uint32_t position = 0; position < shader[instr].num_srcs; ++position)
      roots.push_back(shader.operand(instr, position));
  }
  return live;
}

void IrEdit::Finish() {
  if (!attempt.took_any()) return;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    if (instr.index >= old_limit_ && shader[instr].op == ir::Op::kUndef) shader[instr].op = ir::Op::kConst;
  }
  MergeEqualConstants(shader, old_limit_);
  const ir::IdMap<ir::InstrId, bool> live = FindLive(kept_);
  std::vector<ir::InstrId> dead = AllInstrs(shader);
  std::erase_if(dead, [&](ir::InstrId instr) { return live[instr]; });
  for (const ir::InstrId instr : dead) {
    for (uint32_t position = 0; position < shader[instr].num_srcs; ++position)
      shader.SetValue(shader[instr].src_id(position), {});
  }
  for (const ir::InstrId instr : dead) shader.Erase(instr);
  if (attempt.finding.step != validate::step::kSweep) Sweep(shader);
}

void MergeEqualConstants(ir::Shader& shader, uint32_t first) {
  for (const ir::FunctionId function : shader.functions.ids()) {
    const ir::NodeId body = shader[function].body;
    std::map<std::tuple<uint8_t, uint8_t, ir::Constant>, ir::Value> known;
    for (const ir::InstrId instr : AllInstrs(shader, body)) {
      const ir::Instr& constant = shader[instr];
      if (constant.op != ir::Op::kConst) continue;
      ir::Value& earlier = known[{constant.shape.bits, constant.shape.components, constant.constant}];
      if (!earlier) {
        earlier = instr;
      } else if (std::max(earlier.index, instr.index) >= first) {
        const ir::NodeId top = FirstBlock(shader, body);
        if (shader[earlier].block != top) shader.Place(earlier, StartOf(shader, top));
        shader.Replace(instr, earlier);
      }
    }
  }
}

}  // namespace shrike::fuzz
