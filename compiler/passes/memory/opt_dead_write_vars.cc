// Walks each function backwards with the places that are dead: on every path they are overwritten, or their variable
// ends, before anything can read them. A store or a copy to dead places goes away.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/alias.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/memory/facts.h"
#include "compiler/passes/memory/memory.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;

class DeadWriteEraser {
 public:
  explicit DeadWriteEraser(ir::Shader& shader) : shader_(shader), aliases_(shader) {}

  bool Run() {
    ir::IdMap<ir::FunctionId, DeadPlaces> ending;
    for (const ir::VarId var : shader_.variables.ids()) {
      const ir::Variable& variable = shader_[var];
      if (!IsLocal(variable.mode)) continue;
      AddFact(ending[variable.function ? variable.function : shader_.entry],
              {aliases_.PlaceOfVariable(var), variable.type});
    }
    for (const ir::FunctionId function : shader_.functions.ids()) {
      at_return_ = std::move(ending[function]);
      Walk(shader_[function].body, 0, at_return_, {});
    }
    for (const InstrId write : dead_writes_) EraseWithDerefs(shader_, write);
    return !dead_writes_.empty();
  }

 private:
  // The scalars of a type, but not the gaps between them. Without a type, it is one scalar.
  struct DeadPlace {
    MemoryPlace place;
    ir::TypeId type = {};

    bool operator==(const DeadPlace& other) const { return IsSamePlace(place, other.place) && type == other.type; }
  };
  using DeadPlaces = std::vector<DeadPlace>;

  struct Targets {
    const DeadPlaces* at_break = nullptr;
    const DeadPlaces* at_continue = nullptr;
  };

  // From what is dead at the end of an arm to what is dead at its start.
  DeadPlaces Walk(NodeId parent, uint32_t arm, DeadPlaces dead, Targets loop) {
    for (NodeId node = LastBlock(shader_, parent, arm); node; node = shader_[node].previous) {
      if (shader_[node].kind == ir::NodeKind::kBlock) {
        for (const InstrId instr : InstrsReversed(shader_, node)) {
          const Op op = shader_[instr].op;
          if (shader_[instr].kind() != ir::OpKind::kJump) {
            Visit(instr, dead);
          } else {
            dead = op == Op::kReturn ? at_return_ : op == Op::kBreak ? *loop.at_break : *loop.at_continue;
          }
        }
      } else if (shader_[node].kind == ir::NodeKind::kIf) {
        const DeadPlaces in_else = Walk(node, ir::kElse, dead, loop);
        dead = Walk(node, ir::kThen, std::move(dead), loop);
        size_t hint = 0;
        std::erase_if(dead, [&](const DeadPlace& place) { return FindFact(in_else, place, hint) == nullptr; });
      } else {
        // An index may be another one in the last iteration.
        DeadPlaces throughout = dead;
        std::erase_if(throughout, [](const DeadPlace& place) { return !place.place.fixed; });
        Revive(aliases_.EffectsOfLoop(node).reads, throughout);
        dead = Walk(node, 0, throughout, {&dead, &throughout});
      }
    }
    return dead;
  }

  static void Revive(const MemorySet& reads, DeadPlaces& dead) {
    if (!reads.empty()) std::erase_if(dead, [&](const DeadPlace& place) { return reads.MayTouch(place.place); });
  }

  void Visit(InstrId id, DeadPlaces& dead) {
    const ir::Instr& instr = shader_[id];
    const bool writes = instr.op == Op::kStore || instr.op == Op::kStoreDeref || instr.op == Op::kCopyDeref;
    if (writes && !IsVolatile(instr.attrs.access)) {
      const DeadPlaces live = LiveParts(id, dead);
      if (live.empty()) return dead_writes_.push_back(id);
      for (const DeadPlace& part : live) AddFact(dead, part);
    }
    Revive(aliases_.EffectsOf(id).reads, dead);
  }

  // What a write changes that is not dead.
  DeadPlaces LiveParts(InstrId write, const DeadPlaces& dead) {
    const auto is_dead = [&](const DeadPlace& place) { return std::ranges::find(dead, place) != dead.end(); };
    const auto pointee = [&](ir::Value deref) -> DeadPlace {
      return {aliases_.PlaceOfDeref(deref), PointeeOf(shader_, deref).type};
    };
    const ir::Value target = shader_.operand(write, 0);
    if (shader_[write].op != Op::kStore) {
      if (is_dead(pointee(target))) return {};
      for (const DerefStep step : DerefSteps(shader_, target)) {
        // A type's size leaves out its runtime array.
        if (!step.parent->unsized && is_dead(pointee(shader_.operand(step.deref, 0)))) return {};
      }
    }
    const std::optional<PlainAccess> store = aliases_.AsPlainAccess(write);
    if (!store) return {pointee(target)};
    DeadPlaces live;
    for (uint32_t i = 0; i < store->shape.components; ++i) {
      if (!is_dead({store->component(i)})) live.push_back({store->component(i)});
    }
    return live;
  }

  ir::Shader& shader_;
  AliasAnalysis aliases_;
  DeadPlaces at_return_;
  std::vector<InstrId> dead_writes_;
};

}  // namespace

bool OptDeadWriteVars(PassContext& context) { return DeadWriteEraser(context.shader).Run(); }

}  // namespace shrike::passes
