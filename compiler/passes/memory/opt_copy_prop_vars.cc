// Walks each function forwards with what is known of memory: the value of some scalars, and which variables are still
// copies of other places. A load of known scalars goes away, as does a store that changes nothing, and a read of a
// copy reads the original. A loop starts without the facts that it might spoil. Where the arms of an if leave different
// values, a phi is made once a load wants it.
#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/alias.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/memory/facts.h"
#include "compiler/passes/memory/memory.h"
#include "compiler/passes/property.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::Value;

class MemoryForwarder {
 public:
  explicit MemoryForwarder(PassContext& context)
      : shader_(context.shader), tracks_values_(context.options[0] != 0), aliases_(shader_), disjoint_(shader_.types) {}

  bool Run() {
    for (const ir::FunctionId function : shader_.functions.ids()) Walk(shader_[function].body, 0, {});
    return changed_;
  }

 private:
  // How many phis deep one load may be replaced.
  static constexpr uint32_t kMaxPhiDepth = 4;

  // A scalar, or a phi of two others that is yet to be made.
  struct Content {
    Scalar scalar;
    NodeId if_node = {};
    std::array<uint32_t, 2> arms = {};
    uint32_t depth = 0;
  };

  struct ValueFact {
    MemoryPlace place;
    uint32_t bits = 0;
    // In contents_.
    uint32_t content = 0;

    // Whether both speak of one scalar.
    bool operator==(const ValueFact& other) const { return IsSamePlace(place, other.place) && bits == other.bits; }
  };

  struct CopyFact {
    InstrId copy;
    ir::TypeId type;
    MemoryPlace to;
    MemoryPlace from;

    bool operator==(const CopyFact& other) const { return copy == other.copy; }
  };

  struct Facts {
    std::vector<ValueFact> values;
    std::vector<CopyFact> copies;
  };
  // Nothing where control does not arrive.
  using Flow = std::optional<Facts>;

  Flow Walk(NodeId parent, uint32_t arm, Facts facts) {
    for (const NodeId node : Children(shader_, parent, arm)) {
      Flow after;
      if (shader_[node].kind == ir::NodeKind::kBlock) {
        for (const InstrId instr : Instrs(shader_, node)) Visit(instr, facts);
        const InstrId jump = JumpOf(shader_, node);
        if (!jump) continue;
        if (shader_[jump].op == Op::kBreak) at_breaks_ = Meet(std::move(at_breaks_), std::move(facts), {});
      } else if (shader_[node].kind == ir::NodeKind::kIf) {
        Flow after_then = Walk(node, ir::kThen, facts);
        after = Meet(std::move(after_then), Walk(node, ir::kElse, std::move(facts)), node);
      } else {
        Forget(aliases_.EffectsOfLoop(node).writes, facts);
        Flow outer = std::exchange(at_breaks_, {});
        Walk(node, 0, std::move(facts));
        after = std::exchange(at_breaks_, std::move(outer));
      }
      if (!after) return std::nullopt;
      facts = *std::move(after);
    }
    return facts;
  }

  // What holds on both paths, which may be the arms of `if_node`.
  Flow Meet(Flow first, Flow second, NodeId if_node) {
    if (!first || !second) return first ? std::move(first) : std::move(second);
    Facts both;
    size_t hint = 0;
    for (const CopyFact& fact : first->copies) {
      if (FindFact(second->copies, fact, hint) != nullptr) both.copies.push_back(fact);
    }
    for (ValueFact fact : first->values) {
      const ValueFact* other = FindFact(second->values, fact, hint);
      if (other == nullptr) continue;
      const Content a = contents_[fact.content];
      const Content b = contents_[other->content];
      if (fact.content != other->content && (!a.scalar.value || a.scalar != b.scalar)) {
        const uint32_t depth = std::max(a.depth, b.depth) + 1;
        if (!if_node || depth > kMaxPhiDepth) continue;
        fact.content = AddContent({{}, if_node, {fact.content, other->content}, depth});
      }
      both.values.push_back(fact);
    }
    return both;
  }

  static void Forget(const MemorySet& writes, Facts& facts) {
    if (writes.empty()) return;
    std::erase_if(facts.values, [&](const ValueFact& fact) { return writes.MayTouch(fact.place); });
    std::erase_if(facts.copies,
                  [&](const CopyFact& fact) { return writes.MayTouch(fact.to) || writes.MayTouch(fact.from); });
  }

  void Visit(InstrId id, Facts& facts) {
    const ir::Instr& instr = shader_[id];
    if (instr.info().is(ir::op_property::kPure)) return;
    const bool plain = instr.attrs.access == ir::Access::kPlain;
    if (plain && (instr.op == Op::kLoadDeref || instr.op == Op::kCopyDeref)) {
      while (ReadOriginal(id, facts)) changed_ = true;
    }
    const std::optional<PlainAccess> access = plain && tracks_values_ ? aliases_.AsPlainAccess(id) : std::nullopt;
    if (access && access->data) return VisitStore(id, *access, facts);
    // opt_cse merges the loads of read-only memory.
    if (access && !IsReadOnly(access->mode)) return VisitLoad(id, *access, facts);
    Forget(aliases_.EffectsOf(id).writes, facts);
    if (plain && instr.op == Op::kCopyDeref) NoteCopy(id, facts);
  }

  void NoteCopy(InstrId copy, Facts& facts) {
    const ir::Pointee to = PointeeOf(shader_, shader_.operand(copy, 0));
    if (!IsLocal(to.mode) || !disjoint_.contains(to.type) || shader_[to.type].size == 0) return;
    const CopyFact fact = {copy, to.type, aliases_.PlaceOfDeref(shader_.operand(copy, 0)),
                           aliases_.PlaceOfDeref(shader_.operand(copy, 1))};
    if (!MayOverlap(fact.to, fact.from)) AddFact(facts.copies, fact);
  }

  // Turns a load or a copy that reads part of an earlier copy to that one's source.
  bool ReadOriginal(InstrId id, const Facts& facts) {
    if (facts.copies.empty()) return false;
    const uint32_t position = shader_[id].num_srcs - 1;
    const Value deref = shader_.operand(id, position);
    const std::vector<DerefStep> steps = DerefSteps(shader_, deref);
    for (size_t length = 0; length <= steps.size(); ++length) {
      const Value whole = length < steps.size() ? shader_.operand(steps[length].deref, 0) : deref;
      const MemoryPlace place = aliases_.PlaceOfDeref(whole);
      for (const CopyFact& fact : facts.copies) {
        if (!IsSamePlace(fact.to, place) || fact.type != PointeeOf(shader_, whole).type) continue;
        // The two sides of a copy may not overlap in part.
        if (position == 1 && MayOverlap(aliases_.PlaceOfDeref(shader_.operand(id, 0)), fact.from)) continue;
        ir::Builder builder = ir::Builder::Replacing(shader_, id);
        const Value original = RepeatSteps(builder, shader_.operand(fact.copy, 1), std::span(steps).subspan(length));
        ReplaceDerefSource(shader_, id, position, original);
        return true;
      }
    }
    return false;
  }

  static std::optional<uint32_t> Lookup(const PlainAccess& access, uint32_t component, const Facts& facts) {
    size_t hint = 0;
    const ValueFact* fact = FindFact(facts.values, {access.component(component), access.shape.bits}, hint);
    return fact != nullptr ? std::optional(fact->content) : std::nullopt;
  }

  void Note(const PlainAccess& access, uint32_t component, Value value, Facts& facts) {
    const uint32_t content = AddContent({Resolve(shader_, value, component)});
    AddFact(facts.values, {access.component(component), access.shape.bits, content});
  }

  void VisitLoad(InstrId load, const PlainAccess& access, Facts& facts) {
    std::vector<uint32_t> known;
    for (uint32_t i = 0; i < access.shape.components; ++i) {
      if (const std::optional<uint32_t> content = Lookup(access, i, facts)) {
        known.push_back(*content);
      } else {
        Note(access, i, load, facts);
      }
    }
    if (known.size() < access.shape.components) return;
    std::vector<ir::Operand> parts(known.size());
    std::ranges::transform(known, parts.begin(), [&](uint32_t content) { return Realize(content); });
    bool whole = shader_.shape(parts[0].value) == access.shape;
    for (uint32_t i = 0; i < parts.size(); ++i) whole &= parts[i].value == parts[0].value && parts[i].swizzle[0] == i;
    shader_.ReplaceUses(load, whole ? parts[0].value : ir::Builder::Replacing(shader_, load).Vec(parts));
    EraseWithDerefs(shader_, load);
    changed_ = true;
  }

  void VisitStore(InstrId store, const PlainAccess& access, Facts& facts) {
    // A Boolean that was loaded from any word but 0 is stored as 1.
    bool redundant = access.shape.bits != 1;
    for (uint32_t i = 0; redundant && i < access.shape.components; ++i) {
      const std::optional<uint32_t> content = Lookup(access, i, facts);
      redundant = content && contents_[*content].scalar == Resolve(shader_, access.data, i);
    }
    if (redundant) {
      EraseWithDerefs(shader_, store);
      changed_ = true;
      return;
    }
    Forget(aliases_.EffectsOf(store).writes, facts);
    // The stores of a helper invocation do nothing there.
    if (shader_.info.stage == Stage::kFragment && access.place.memory == ir::Mode::kGlobal) return;
    for (uint32_t i = 0; i < access.shape.components; ++i) Note(access, i, access.data, facts);
  }

  uint32_t AddContent(const Content& content) {
    contents_.push_back(content);
    return contents_.size() - 1;
  }

  ir::Operand Realize(uint32_t index) {
    Content& content = contents_[index];
    if (!content.scalar.value) {
      ir::Builder builder(shader_, {});
      std::array<Value, 2> sources;
      for (const uint32_t arm : {ir::kThen, ir::kElse}) {
        builder.cursor = EndOf(shader_, LastBlock(shader_, content.if_node, arm));
        sources[arm] = builder.Materialize(Realize(content.arms[arm]));
      }
      content = {{builder.IfPhi(content.if_node, sources[0], sources[1])}};
    }
    return ir::Channel(content.scalar.value, content.scalar.component);
  }

  ir::Shader& shader_;
  bool tracks_values_;
  AliasAnalysis aliases_;
  DisjointTypes disjoint_;
  std::vector<Content> contents_;
  // Of the innermost loop, so far.
  Flow at_breaks_;
  bool changed_ = false;
};

}  // namespace

bool OptCopyPropVars(PassContext& context) {
  const bool tracks_values = context.options[0] != 0;
  return (tracks_values || !Holds(Property::kNoCopies, context.shader)) && MemoryForwarder(context).Run();
}

}  // namespace shrike::passes
