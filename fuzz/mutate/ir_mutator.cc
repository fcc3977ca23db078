#include "fuzz/mutate/ir_mutator.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "compiler/analysis/repair_ssa.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/generate/generator.h"
#include "fuzz/generate/value_pool.h"
#include "fuzz/mutate/skeleton.h"
#include "fuzz/mutate/splice.h"

namespace shrike::fuzz {
namespace {

using ir::Builder;
using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::OpKind;
using ir::Shader;
using ir::SrcId;
using ir::Value;

// At this many instructions, half of all mutations delete.
constexpr uint32_t kBalancedSize = 500;

// A mutation gets a random instruction, and returns false if it does not apply there.
class IrMutator {
 public:
  using Mutation = bool (IrMutator::*)(InstrId instr);

  IrMutator(Shader& shader, Random& random, const Shader* donor = nullptr)
      : shader_(shader),
        random_(random),
        donor_(donor),
        instrs_(AllInstrsAndConditions(shader)),
        knowledge_(InferAll(shader)),
        skeleton_(FindSkeleton(shader)) {}

  size_t size() const { return instrs_.size(); }

  bool Try(Mutation mutation) {
    const uint32_t first_new = shader_.instr_limit();
    for (int place = 0; place < 24 && !instrs_.empty(); ++place) {
      if (!(this->*mutation)(random_.Pick(instrs_))) continue;
      RepairSsa(shader_, analysis::Dominance(shader_));
      // Where a path now misses a definition, zero is as good an index or count as any.
      for (const InstrId instr : AllInstrs(shader_)) {
        if (instr.index >= first_new && shader_[instr].op == Op::kUndef) shader_[instr].op = Op::kConst;
      }
      return true;
    }
    return false;
  }

  // Feeds a source from new code, a donor's code or another value, mostly together with its old value.
  bool Insert(InstrId instr) {
    const SrcId src = DataSrc(instr);
    if (!src) return false;
    const Value old = shader_[src].value;
    const ir::Shape shape = shader_.shape(old);
    const Sort sort = SortOf(src);
    Builder b(shader_, BeforeUse(shader_, src));
    Value value;
    if (sort == Sort::kBits) {
      value = donor_ != nullptr ? Reshape(b, Graft(b, *donor_, random_), shape)
                                : GenerateCode(b, random_, random_.Pick({0, 0, 1, 1, 2, 4}), shape);
      if (!random_.OneIn(4)) value = b.Ixor(value, old);
    } else if (donor_ == nullptr && (sort != Sort::kLoose || TakesFloat(src))) {
      ValuePool pool(b, random_);
      pool.AddDominating();
      value = b.Materialize(pool.Computed(sort, shape));
      b.exact = sort == Sort::kStrict;
      if (!random_.OneIn(4)) value = b.Alu(random_.Pick({Op::kFadd, Op::kFsub, Op::kFmul, Op::kFmax}), {{value, old}});
    } else {
      return false;
    }
    shader_.SetValue(src, value);
    return true;
  }

  bool ChangeOp(InstrId instr) {
    if (shader_[instr].kind() != OpKind::kAlu || skeleton_[instr]) return false;
    const Op old = shader_[instr].op;
    const uint32_t bits = shader_.shape(shader_.operand(instr, old == Op::kBcsel)).bits;
    shader_[instr].op = SiblingOp(random_, old, bits);
    if (!KnownAsWell(instr)) shader_[instr].op = old;
    return shader_[instr].op != old;
  }

  // An edge value, or one beside the constant that is there.
  bool UseConstant(InstrId instr) {
    const SrcId src = DataSrc(instr);
    if (!src || (SortOf(src) == Sort::kLoose && !TakesFloat(src))) return false;
    const ir::Instr& old = shader_[shader_[src].value];
    Builder b(shader_, BeforeUse(shader_, src));
    ir::Constant constant = old.constant;
    constant[random_.Below(old.shape.components)] += random_.Pick({1, -1});
    const bool nudges = old.op == Op::kConst && SortOf(src) == Sort::kBits && random_.OneIn(2);
    shader_.SetValue(src,
                     nudges ? b.Const(old.shape, constant) : ValuePool(b, random_).Constant(SortOf(src), old.shape));
    return true;
  }

  bool ChangeSwizzle(InstrId instr) {
    const SrcId src = shader_[instr].kind() == OpKind::kAlu ? DataSrc(instr) : SrcId{};
    const uint32_t components = src ? shader_.shape(shader_[src].value).components : 1;
    if (components == 1) return false;
    for (uint8_t& component : shader_[src].swizzle) component = random_.Below(components);
    return true;
  }

  bool SwapOperands(InstrId instr) {
    const ir::OpInfo& info = shader_[instr].info();
    const uint32_t first = info.op == Op::kBcsel;
    if (info.kind != OpKind::kAlu || skeleton_[instr] || info.num_srcs < 2 ||
        info.srcs[first].sizes != info.srcs[first + 1].sizes)
      return false;
    const ir::Src a = shader_.src(instr, first);
    const ir::Src b = shader_.src(instr, first + 1);
    shader_.SetSrc(instr, first, b.value, b.swizzle);
    shader_.SetSrc(instr, first + 1, a.value, a.swizzle);
    return true;
  }

  bool ToggleExact(InstrId instr) {
    if (shader_[instr].kind() != OpKind::kAlu || !shader_[instr].info().result.is_float()) return false;
    bool& exact = shader_[instr].attrs.exact;
    exact = !exact;
    if (KnownAsWell(instr)) return true;
    exact = !exact;
    return false;
  }

  // Makes phis depend on each other, which is where copies must be parallel, or makes one nearly trivial.
  bool CrossPhis(InstrId instr) {
    if (shader_[instr].op != Op::kPhi || shader_[instr].num_srcs < 2 || skeleton_[instr]) return false;
    const NodeId block = shader_[instr].block;
    const Value other = random_.Pick(Phis(shader_, block));
    if (shader_.shape(other) != shader_.shape(instr) || knowledge_[other].sort != knowledge_[instr].sort) return false;
    const std::vector<NodeId> edges = Predecessors(shader_, block);
    const NodeId edge = edges[1 + random_.Below(edges.size() - 1)];
    const bool heads_loop = !shader_[block].previous;
    const Value own = heads_loop ? instr : shader_.PhiValue(instr, edge);
    shader_.SetSrc(instr, shader_.PhiPosition(instr, edge), heads_loop ? other : shader_.PhiValue(other, edge));
    if (!skeleton_[other] && random_.OneIn(2)) shader_.SetSrc(other, shader_.PhiPosition(other, edge), own);
    return true;
  }

  // Repeats an access, or changes its order with the next ones.
  bool MoveAccess(InstrId instr) {
    const Op op = shader_[instr].op;
    if ((!IsStore(instr) && op != Op::kCopyDeref && op != Op::kLoadDeref && op != Op::kLoad) || skeleton_[instr])
      return false;
    const bool loads = shader_.has_uses(instr);
    InstrId place = shader_[instr].next;
    for (int steps = random_.Between(1, 16); steps > 0 && place && CanPass(place, instr); --steps)
      place = shader_[place].next;
    const ir::Cursor cursor = {shader_[instr].block, place};
    if (loads) {
      shader_.Place(instr, cursor);
      return true;
    }
    ir::CloneMap map;
    CopyInstr(shader_, instr, cursor, map);
    return true;
  }

  // Puts a few instructions into an if, or into a loop of one or two trips.
  bool Wrap(InstrId instr) {
    const bool in_if = random_.OneIn(2);
    InstrId end = instr;
    const auto fits = [&](InstrId next) {
      const bool needed = skeleton_[next] || shader_[next].info().is(ir::op_property::kConvergent) ||
                          (!IsRemovable(shader_, next) && !IsSpareStore(next));
      return IsMovable(next) && !(in_if && needed);
    };
    InstrId last = instr;
    while (end && fits(end) && (end == instr || !random_.OneIn(8))) last = std::exchange(end, shader_[end].next);
    if (end == instr) return false;
    for (InstrId inside = instr; inside != end; inside = shader_[inside].next) Initialize(inside);
    Builder b(shader_, Before(shader_, instr));
    const Value never = b.Bool(false);
    const NodeId construct = in_if ? b.PushIf(NewCondition(b)) : b.PushLoop();
    b.cursor = MoveRange(shader_, {Before(shader_, instr), After(shader_, last)}, b.cursor);
    if (in_if) return true;
    if (!EnclosingLoop(shader_, shader_[construct].previous) && random_.OneIn(2)) {
      const Value done = shader_.Create(Op::kPhi, {1, 1}, 0);
      const NodeId exit = b.PushIf(done);
      b.Jump(Op::kBreak);
      b.Pop(exit);
      shader_.AddPhiSrc(done, shader_[construct].previous, never);
      shader_.AddPhiSrc(done, LastBlock(shader_, construct), b.Bool(true));
      shader_.Place(done, StartOf(shader_, FirstBlock(shader_, construct)));
    } else {
      b.Jump(Op::kBreak);
    }
    return true;
  }

  bool InsertExit(InstrId instr) {
    const NodeId loop = EnclosingLoop(shader_, shader_[instr].block);
    const bool in_entry = shader_[EnclosingBody(shader_, shader_[instr].block)].function == shader_.entry;
    if (!IsMovable(instr) || (!loop && in_entry && !random_.OneIn(32))) return false;
    if (std::ranges::any_of(instrs_, [&](InstrId other) { return shader_[other].op == Op::kBarrier; })) return false;
    const Op op = !loop || random_.OneIn(in_entry ? 24 : 4) ? Op::kReturn
                  : HasCounted(loop, instr)                 ? random_.Pick({Op::kBreak, Op::kContinue, Op::kContinue})
                                                            : Op::kBreak;
    Builder b(shader_, Before(shader_, instr));
    b.PushIf(NewCondition(b));
    const InstrId jump = InsertJump(shader_, b.cursor, op);
    // As some other edge has it, as far as that dominates this one.
    for (const auto& [phi, undef] : DescribeExit(shader_, jump).phi_values) {
      const std::vector<NodeId> edges = Predecessors(shader_, shader_[phi].block);
      const NodeId other = op == Op::kContinue ? edges.back() : edges.front();
      shader_.SetSrc(phi, shader_.PhiPosition(phi, shader_[jump].block), shader_.PhiValue(phi, other));
    }
    return true;
  }

  bool SwapBranches(InstrId instr) {
    if (shader_[instr].op != Op::kCondition) return false;
    SwapArms(shader_, shader_[instr].block);
    const SrcId src = shader_[instr].src_id(0);
    if (skeleton_[instr] || random_.OneIn(2))
      shader_.SetValue(src, Builder(shader_, BeforeUse(shader_, src)).Inot(shader_[src].value));
    return true;
  }

  // Erases a store or a call, or lets a source stand in for a result.
  bool RemoveInstr(InstrId instr) {
    if (!IsMovable(instr) || skeleton_[instr]) return false;
    if (shader_.has_uses(instr)) {
      const SrcId src = DataSrc(instr);
      const Value source = src ? shader_[src].value : Value{};
      if (!src || shader_.shape(source) != shader_.shape(instr) || knowledge_[source].sort != knowledge_[instr].sort)
        return false;
      shader_.ReplaceUses(instr, source);
    } else if (!IsSpareStore(instr) && shader_[instr].op != Op::kCall) {
      return false;
    }
    Initialize(instr);
    shader_.Erase(instr);
    return RemoveDeadCode();
  }

  // Erases the if or loop around the instruction, or leaves one arm of the if.
  bool RemoveConstruct(InstrId instr) {
    const NodeId block = shader_[instr].block;
    const NodeId construct = shader_[instr].op == Op::kCondition ? block : shader_[block].parent;
    if (shader_[construct].kind == ir::NodeKind::kBody) return false;
    const bool is_if = shader_[construct].kind == ir::NodeKind::kIf;
    if (is_if && skeleton_[shader_[construct].condition]) return false;
    const uint32_t arm = random_.Below(2);
    const bool keeps_arm = is_if && !JumpOf(shader_, LastBlock(shader_, construct, arm));
    const std::vector<InstrId> inside = AllInstrs(shader_, construct);
    const auto shows = [&](InstrId other) { return IsOutput(other); };
    if (std::ranges::count_if(inside, shows) == std::ranges::count_if(instrs_, shows)) return false;
    for (const InstrId other : inside) Initialize(other);
    if (keeps_arm) {
      InlineArm(shader_, construct, arm);
    } else {
      EraseRange(shader_, ConstructRange(shader_, construct));
    }
    return RemoveDeadCode();
  }

 private:
  bool IsMovable(InstrId instr) const {
    const OpKind kind = shader_[instr].kind();
    return kind != OpKind::kPhi && kind != OpKind::kCondition && kind != OpKind::kJump &&
           shader_[instr].op != Op::kDeclReg;
  }
  bool IsStore(InstrId instr) const { return shader_[instr].op == Op::kStoreDeref || shader_[instr].op == Op::kStore; }
  ir::Mode StoredMode(InstrId store) const {
    return shader_[store].op == Op::kStore ? shader_[store].attrs.mode
                                           : PointeeOf(shader_, shader_.operand(store, 0)).mode;
  }
  bool IsOutput(InstrId instr) const { return IsStore(instr) && IsInterface(StoredMode(instr)); }

  // Whether the program is still defined without this store, after Initialize, and still has something to show.
  bool IsSpareStore(InstrId instr) const {
    if (!IsStore(instr)) return false;
    return IsLocal(StoredMode(instr)) ||
           (StoredMode(instr) == ir::Mode::kStorage &&
            std::ranges::count_if(instrs_, [&](InstrId other) { return IsOutput(other); }) > 3);
  }

  // For an instruction that may no longer run: the local variables that it writes start as zeros.
  void Initialize(InstrId instr) {
    for (uint32_t i = 0; i < shader_[instr].num_srcs && !IsRemovable(shader_, instr); ++i) {
      const Value source = shader_.operand(instr, i);
      const ir::VarId var =
          source && shader_.shape(source) == ir::kPointer ? PointeeOf(shader_, source).var : ir::VarId{};
      if (var && IsLocal(shader_[var].mode)) shader_[var].initializer.resize(shader_[shader_[var].type].size);
    }
  }

  // A source that is plain data, rather than a place, a handle or a lane.
  SrcId DataSrc(InstrId id) {
    const ir::Instr& instr = shader_[id];
    const bool computes = instr.kind() == OpKind::kAlu || instr.op == Op::kPhi || instr.op == Op::kCondition ||
                          instr.op == Op::kBallot || instr.info().has(ir::Attribute::kReduction);
    if (instr.num_srcs == 0 || (!computes && !IsStore(id) && instr.op != Op::kStoreReg)) return {};
    const uint32_t position = computes ? random_.Below(instr.num_srcs) : instr.num_srcs - 1;
    return skeleton_[id] && !IsMasked(shader_, id, position) ? SrcId{} : instr.src_id(position);
  }

  bool TakesFloat(SrcId src) const {
    const InstrId user = shader_[src].user;
    if (shader_[user].op == Op::kStoreDeref)
      return shader_[PointeeOf(shader_, shader_.operand(user, 0)).type].scalar == ir::ScalarKind::kFloat;
    return shader_[user].kind() == OpKind::kAlu &&
           shader_[user].info().srcs[src.index - shader_[user].first_src.index].is_float();
  }

  // What a new value for the source should be.
  Sort SortOf(SrcId src) const {
    const InstrId user = shader_[src].user;
    const Sort sort = knowledge_[shader_[src].value].sort;
    if (sort != Sort::kBits) return sort;
    if (TakesFloat(src)) return shader_[user].attrs.exact ? Sort::kStrict : Sort::kDyadic;
    const bool carries = shader_[user].op == Op::kPhi || shader_[user].op == Op::kBcsel ||
                         shader_[user].op == Op::kMov || IsVec(shader_[user].op);
    return carries && shader_.shape(shader_[src].value).bits >= 16 ? knowledge_[user].sort : sort;
  }

  bool KnownAsWell(InstrId instr) const {
    return knowledge_[instr].sort == Sort::kLoose || Infer(shader_, instr, knowledge_).sort == knowledge_[instr].sort;
  }

  bool CanPass(InstrId other, InstrId moved) const {
    for (uint32_t i = 0; i < shader_[other].num_srcs; ++i) {
      if (shader_.operand(other, i) == moved) return false;
    }
    return IsMovable(other) && (IsRemovable(shader_, other) || IsStore(other));
  }

  // Whether the loop has tested and stepped its counter before `instr`, so that a continue there cannot make it
  // endless.
  bool HasCounted(NodeId loop, InstrId instr) const {
    bool after = false;
    for (const InstrId other : AllInstrs(shader_, loop)) {
      after |= other == instr;
      const bool counts = shader_[other].op == Op::kBreak || (skeleton_[other] && (IsStore(other) || FeedsPhi(other)));
      if (after && counts && EnclosingLoop(shader_, shader_[other].block) == loop) return false;
    }
    return true;
  }

  bool FeedsPhi(Value value) const {
    for (const SrcId use : Uses(shader_, value)) {
      if (shader_[shader_[use].user].op == Op::kPhi) return true;
    }
    return false;
  }

  Value NewCondition(Builder& b) { return GenerateCode(b, random_, 0, {1, 1}); }

  static Value Reshape(Builder& b, Value word, ir::Shape shape) {
    const ir::Operand repeated(word, {}, shape.components);
    return shape.bits == 1 ? b.Ilt(b.Imul(repeated, b.Int(0x9e3779b9)), b.Int(0))
                           : b.Convert(Op::kU2u, repeated, shape.bits);
  }

  // Also the functions and local variables that nothing names. Returns true.
  bool RemoveDeadCode() {
    ir::IdMap<ir::FunctionId, bool> called;
    ir::IdMap<ir::VarId, bool> named;
    const std::vector<InstrId> instrs = AllInstrs(shader_);
    for (size_t i = instrs.size(); i-- > 0;) {
      const ir::Instr& instr = shader_[instrs[i]];
      if (!instr.first_use && IsRemovable(shader_, instrs[i])) {
        shader_.Erase(instrs[i]);
      } else if (instr.op == Op::kCall) {
        called[instr.attrs.callee] = true;
      } else if (instr.op == Op::kDerefVar) {
        named[instr.attrs.var] = true;
      }
    }
    for (const ir::VarId var : shader_.variables.ids()) {
      if (!named[var] && IsLocal(shader_[var].mode)) shader_.variables.Erase(var);
    }
    for (const ir::FunctionId function : shader_.functions.ids()) {
      if (!called[function] && function != shader_.entry) EraseFunction(shader_, function);
    }
    return true;
  }

  Shader& shader_;
  Random& random_;
  const Shader* donor_;
  const std::vector<InstrId> instrs_;
  const Knowledge knowledge_;
  const Skeleton skeleton_;
};

constexpr auto kChanges = std::to_array<IrMutator::Mutation>(
    {&IrMutator::Insert, &IrMutator::Insert, &IrMutator::Insert, &IrMutator::Insert, &IrMutator::ChangeOp,
     &IrMutator::ChangeOp, &IrMutator::UseConstant, &IrMutator::UseConstant, &IrMutator::ChangeSwizzle,
     &IrMutator::SwapOperands, &IrMutator::ToggleExact, &IrMutator::CrossPhis, &IrMutator::CrossPhis,
     &IrMutator::MoveAccess, &IrMutator::Wrap, &IrMutator::InsertExit, &IrMutator::SwapBranches});

}  // namespace

void MutateIr(Shader& shader, Random& random) {
  IrMutator mutator(shader, random);
  for (int attempt = 0; attempt < 20; ++attempt) {
    const bool deletes = random.Below(mutator.size() + kBalancedSize) >= kBalancedSize;
    if (mutator.Try(deletes
                        ? random.Pick({&IrMutator::RemoveInstr, &IrMutator::RemoveInstr, &IrMutator::RemoveConstruct})
                        : random.Pick(kChanges))) {
      return;
    }
  }
}

void SpliceIr(Shader& shader, const Shader& donor, Random& random) {
  IrMutator(shader, random, &donor).Try(&IrMutator::Insert);
}

}  // namespace shrike::fuzz
