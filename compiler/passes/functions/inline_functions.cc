// Inlines from the entry point down, so each instruction is copied once, straight to its final place. The size and
// nesting of the result are worked out first, to refuse a call graph that explodes before any time is spent on it.
#include <algorithm>
#include <vector>

#include "compiler/ir/clone.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/growth.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/functions/functions.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::passes {
namespace {

using ir::FunctionId;
using ir::InstrId;
using ir::Op;
using ir::VarId;

// Each call gets its own copy of a variable up to this size, so that no phi carries it from one call to the next.
// Calls share the larger ones, which are likely to stay in scratch memory.
constexpr uint32_t kMaxCopiedVariableBytes = 256;

struct FunctionFacts {
  std::vector<InstrId> instrs;
  std::vector<InstrId> calls;
  std::vector<VarId> copied_variables;
  // With every call inlined. The size is 0 until all three are known.
  uint64_t size = 0;
  uint32_t height = 0;
  uint32_t call_depth = 0;
};

bool IsCopied(const ir::Shader& shader, VarId var) { return shader[shader[var].type].size <= kMaxCopiedVariableBytes; }

// Making one abandons the enclosing Guard if inlining would pass a limit.
class InliningPlan {
 public:
  explicit InliningPlan(const ir::Shader& shader) : shader_(shader), limit_(shader, "inlining") {
    Gather();
    MeasureAll();
  }

  const FunctionFacts& operator[](FunctionId function) { return facts_[function]; }

 private:
  FunctionId CalleeOf(InstrId call) const { return shader_[call].attrs.callee; }

  void Gather() {
    for (const FunctionId function : shader_.functions.ids()) {
      FunctionFacts& facts = facts_[function];
      facts.instrs = AllInstrs(shader_, shader_[function].body);
      std::ranges::copy_if(facts.instrs, std::back_inserter(facts.calls),
                           [&](InstrId instr) { return shader_[instr].op == Op::kCall; });
    }
    for (const VarId var : shader_.variables.ids()) {
      if (shader_[var].function && IsCopied(shader_, var))
        facts_[shader_[var].function].copied_variables.push_back(var);
    }
  }

  // Measures each function after its callees. The call graph may be too deep for recursion.
  void MeasureAll() {
    std::vector<FunctionId> pending = {shader_.entry};
    while (!pending.empty()) {
      const FunctionId function = pending.back();
      if (facts_[function].size != 0) {
        pending.pop_back();
        continue;
      }
      for (const InstrId call : facts_[function].calls) {
        if (facts_[CalleeOf(call)].size == 0) pending.push_back(CalleeOf(call));
      }
      if (pending.back() == function) Measure(function);
    }
  }

  void Measure(FunctionId function) {
    FunctionFacts& facts = facts_[function];
    const ir::NodeId body = shader_[function].body;
    facts.height = Height(shader_, body);
    uint64_t inlined = 0;
    for (const InstrId call : facts.calls) {
      const FunctionFacts& callee = facts_[CalleeOf(call)];
      inlined += callee.size;
      facts.call_depth = std::max(facts.call_depth, callee.call_depth + 1);
      facts.height = std::max(facts.height, Depth(shader_, shader_[call].block) + callee.height);
    }
    limit_.Check(inlined);
    if (facts.height > ir::kMaxNesting) {
      Unsupported("inlining nests control flow deeper than the limit of {}", ir::kMaxNesting);
    }
    facts.size = inlined + facts.instrs.size() + facts.copied_variables.size() + Blocks(shader_, body).size();
  }

  const ir::Shader& shader_;
  GrowthLimit limit_;
  ir::IdMap<FunctionId, FunctionFacts> facts_;
};

class Inliner {
 public:
  explicit Inliner(ir::Shader& shader) : shader_(shader), plan_(shader) {}

  void Run() {
    // The last call goes first, so that splitting its block has little to move.
    std::vector<InstrId> pending = plan_[shader_.entry].calls;
    while (!pending.empty()) {
      const InstrId call = pending.back();
      pending.pop_back();
      for (const InstrId inner : Inline(call).calls) pending.push_back(map_.Lookup(inner));
    }
    for (const VarId var : shader_.variables.ids()) {
      if (shader_[var].function && !IsCopied(shader_, var)) shader_[var].function = shader_.entry;
    }
    for (const FunctionId function : shader_.functions.ids()) {
      if (function != shader_.entry) EraseFunction(shader_, function);
    }
  }

 private:
  const FunctionFacts& Inline(InstrId call) {
    const FunctionId function = shader_[call].attrs.callee;
    const FunctionFacts& callee = plan_[function];
    for (const VarId var : callee.copied_variables) {
      ir::Variable copy = shader_[var];
      copy.function = shader_.entry;
      map_.variables[var] = shader_.variables.Add(std::move(copy));
    }
    CopyRange(shader_, ArmRange(shader_, shader_[function].body), Before(shader_, call), map_);
    for (const InstrId instr : callee.instrs) {
      if (shader_[instr].op != Op::kLoadParam && shader_[instr].op != Op::kDerefParam) continue;
      shader_.Replace(map_.Lookup(instr), shader_.operand(call, shader_[instr].attrs.index));
    }
    shader_.Erase(call);
    return callee;
  }

  ir::Shader& shader_;
  InliningPlan plan_;
  // One map serves all calls: a copy overwrites each entry before it reads it.
  ir::CloneMap map_;
};

}  // namespace

void CheckCallLimits(const ir::Shader& shader) {
  if (shader.functions.ids().size() == 1) return;
  CheckLimit("the depth of calls", InliningPlan(shader)[shader.entry].call_depth, kMaxCallDepth);
}

bool InlineFunctions(PassContext& context) {
  if (context.shader.functions.ids().size() == 1) return false;
  Inliner(context.shader).Run();
  return true;
}

}  // namespace shrike::passes
