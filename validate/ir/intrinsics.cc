// The rules that an op's row cannot state: for derefs, memory accesses, registers, calls and the ops of one stage.
#include <bit>

#include "compiler/ir/atomics.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::FunctionId;
using ir::InstrId;
using ir::Mode;
using ir::Op;
using ir::Pointee;
using Kind = ir::Type::Kind;

constexpr uint32_t kMaxStreams = 4;

bool HasAddresses(Mode mode) { return mode == Mode::kStorage || mode == Mode::kGlobal || mode == Mode::kShared; }

class InstrChecker {
 public:
  InstrChecker(const ir::Shader& shader, FunctionId function, InstrId id, ErrorList& errors)
      : shader_(shader), function_(function), id_(id), instr_(shader[id]), attrs_(instr_.attrs), errors_(errors) {}

  // Returns false if the deref's pointee cannot be worked out.
  bool CheckDeref() {
    switch (instr_.op) {
      case Op::kDerefVar:
        if (!Require(shader_.variables.alive(attrs_.var), "the variable does not exist")) return false;
        Require(!shader_[attrs_.var].function || shader_[attrs_.var].function == function_,
                "the variable belongs to another function");
        CheckSelector(shader_[attrs_.var].mode, 0);
        return true;
      case Op::kDerefParam:
        return CheckParam();
      case Op::kDerefCast:
        Require((attrs_.mode == Mode::kGlobal || attrs_.mode == Mode::kShared) && StageHasMode(stage(), attrs_.mode),
                "only global and shared memory have addresses");
        return Require(shader_.types.alive(attrs_.type), "the type does not exist");
      case Op::kDerefMember:
        return Require(attrs_.index < TypeAt(0).members.size(), "the parent has no such member");
      default:
        return Require(static_cast<bool>(TypeAt(0).element), "the parent must be an array or a vector");
    }
  }

  void CheckOther() {
    CheckDerefAccess();
    CheckLoweredAccess();
    CheckStage();
    if (instr_.info().is(ir::op_property::kOnRays)) CheckRays();
    if (instr_.op == Op::kLoadParam) CheckParam();
    if (instr_.op == Op::kCall) CheckCall();
    if (instr_.op == Op::kDeclReg) CheckRegister();
    if (instr_.op == Op::kLoadReg || instr_.op == Op::kStoreReg) CheckRegisterAccess();
    if (instr_.info().has(ir::Attribute::kReduction)) CheckReduction();
  }

 private:
  bool Require(bool holds, fmt::format_string<> rule) { return errors_.Require(holds, id_, rule); }
  Stage stage() const { return shader_.info.stage; }
  Pointee At(uint32_t position) const { return PointeeOf(shader_, shader_.operand(id_, position)); }
  const ir::Type& TypeAt(uint32_t position) const { return shader_[At(position).type]; }

  void CheckSelector(Mode mode, uint32_t position) {
    Require(HasSelector(mode) == static_cast<bool>(shader_.operand(id_, position)),
            "there must be a selector exactly if the mode has one");
  }

  bool CheckParam() {
    const std::vector<ir::Param>& params = shader_[function_].params;
    return Require(attrs_.index < params.size() && params[attrs_.index].shape == instr_.shape,
                   "the function has no such parameter");
  }

  void CheckLeaf(ir::Shape shape) {
    Require(At(0).mode != Mode::kRayQuery, "a ray query has no value");
    const ir::Type& type = TypeAt(0);
    Require(type.is_leaf() && type.shape() == shape, "the value must have the shape of the deref's type");
  }

  void CheckWritable(Mode mode) {
    const bool is_given = IsReadOnly(mode) || (mode == Mode::kPayload && stage() == Stage::kMesh);
    Require(!is_given && attrs_.access != ir::Access::kReadOnly, "this memory is read-only");
  }

  void CheckAtomic(Mode mode, uint32_t comparand) {
    Require(HasAddresses(mode) || (mode == Mode::kPayload && stage() == Stage::kTask), "this memory has no atomics");
    Require(instr_.shape.bits != 16 ||
                (HasAddresses(mode) && (IsFloatAtomic(attrs_.atomic) || !Info(attrs_.atomic).arithmetic)),
            "there is no such atomic of 16 bits");
    Require((attrs_.atomic == ir::AtomicOp::kCompareExchange) == static_cast<bool>(shader_.operand(id_, comparand)),
            "there must be a comparand exactly for compare_exchange");
  }

  void CheckDerefAccess() {
    switch (instr_.op) {
      case Op::kLoadDeref:
        return CheckLeaf(instr_.shape);
      case Op::kStoreDeref:
        CheckLeaf(shader_.shape(shader_.operand(id_, 1)));
        return CheckWritable(At(0).mode);
      case Op::kCopyDeref:
        Require(HaveSameStructure(shader_.types, At(0).type, At(1).type), "the two types must have the same structure");
        Require(At(0).mode != Mode::kRayQuery && At(1).mode != Mode::kRayQuery, "a ray query has no value");
        return CheckWritable(At(0).mode);
      case Op::kAtomicDeref:
        CheckLeaf(instr_.shape);
        return CheckAtomic(At(0).mode, 2);
      case Op::kInterpolateDeref:
        Require(At(0).mode == Mode::kInput, "only inputs are interpolated");
        return CheckLeaf(instr_.shape);
      case Op::kDerefAddress:
        Require(HasAddresses(At(0).mode) || At(0).mode == Mode::kUniform, "this memory has no addresses");
        return;
      case Op::kArrayLength:
        Require(TypeAt(0).kind == Kind::kArray && TypeAt(0).length == 0 && HasDescriptor(At(0).mode),
                "the deref must be a runtime array in a buffer");
        return;
      default:
        return;
    }
  }

  void CheckLoweredAccess() {
    if (instr_.op != Op::kLoad && instr_.op != Op::kStore && instr_.op != Op::kAtomic) return;
    const Mode mode = attrs_.mode;
    Require(StageHasMode(stage(), mode) && !IsLocal(mode) && !KeepsDerefs(mode) && mode != Mode::kImage,
            "this memory has no offsets here");
    Require(shader_.shape(shader_.operand(id_, 0)).bits == (mode == Mode::kGlobal ? 64 : 32),
            "an address has 64 bits, and an offset 32");
    CheckSelector(mode, 1);
    if (instr_.op == Op::kStore) CheckWritable(mode);
    if (instr_.op == Op::kAtomic) CheckAtomic(mode, 3);
  }

  // The type of a register or of each of its elements. Null if no register can have this type.
  const ir::Type* RegisterElement(ir::TypeId id) const {
    if (!shader_.types.alive(id)) return nullptr;
    const ir::Type& type = shader_[id];
    const ir::Type& leaf = type.kind == Kind::kArray ? shader_[type.element] : type;
    const bool apart = (leaf.kind != Kind::kVector || leaf.stride >= shader_[leaf.element].size) &&
                       (type.kind != Kind::kArray || type.stride >= leaf.size);
    return leaf.is_leaf() && apart && !type.unsized && type.size <= ir::kMaxVariableBytes ? &leaf : nullptr;
  }

  void CheckRegister() {
    Require(instr_.block == FirstBlock(shader_, shader_[shader_.entry].body),
            "a register is declared in the entry point's first block");
    Require(RegisterElement(attrs_.type) != nullptr,
            "a register holds a scalar, a vector or an array of those, without overlap, as large as a variable may be");
    for (const ir::SrcId use : Uses(shader_, id_)) {
      const ir::Instr& user = shader_[shader_[use].user];
      Require((user.op == Op::kLoadReg || user.op == Op::kStoreReg) && use == user.src_id(0),
              "only the first source of a load_reg or a store_reg can be a register");
    }
  }

  void CheckRegisterAccess() {
    const ir::Instr& declaration = shader_[shader_.operand(id_, 0)];
    if (!errors_.Require(declaration.op == Op::kDeclReg, {id_, 0}, "this source must be a register")) return;
    const ir::Type* element = RegisterElement(declaration.attrs.type);
    if (element == nullptr) return;
    const ir::Shape shape = shader_.shape(instr_.op == Op::kLoadReg ? id_ : shader_.operand(id_, 2));
    Require(shape == element->shape(), "the value must have the register's shape");
    Require(attrs_.keep >> shape.components == 0, "the register has no such component to keep");
    const ir::Type& type = shader_[declaration.attrs.type];
    Require(shader_.operand(id_, 1) ? !type.is_leaf() : attrs_.base < (type.is_leaf() ? 1 : type.length),
            "the register has no such element");
  }

  void RequireStage(StageSet stages) { Require(stages.contains(stage()), "this stage has no such op"); }

  void CheckRays() {
    if (instr_.num_srcs == 0 || !shader_.operand(id_, 0)) return;
    if (instr_.op == Op::kTraceRay || instr_.op == Op::kCallShader || instr_.op == Op::kReportHit) {
      Require(At(0).mode == Mode::kCallData && shader_[shader_.operand(id_, 0)].op == Op::kDerefVar,
              "a call passes a whole variable of call data");
      return;
    }
    Require(At(0).mode == Mode::kRayQuery && TypeAt(0).is_leaf(), "the deref must be one ray query");
    if (!instr_.info().has(ir::Attribute::kQuery)) return;
    const RayValueTraits& value = TraitsOf(attrs_.query);
    Require(instr_.shape.components == value.components && attrs_.index < value.vectors, "the value has another shape");
    Require(instr_.op == Op::kQueryCandidate || value.of == RayValueTraits::Of::kEitherHit,
            "a committed hit has no such value");
  }

  void CheckStage() {
    switch (instr_.op) {
      case Op::kTerminate:
      case Op::kDemote:
      case Op::kBeginInterlock:
      case Op::kEndInterlock:
      case Op::kIsHelper:
      case Op::kInterpolate:
      case Op::kInterpolateDeref:
      case Op::kDdxFine:
      case Op::kDdyFine:
      case Op::kDdxCoarse:
      case Op::kDdyCoarse:
        Require(stage() == Stage::kFragment, "only a fragment shader has this op");
        return;
      case Op::kEmitVertex:
      case Op::kEndPrimitive:
        Require(stage() == Stage::kGeometry && attrs_.index < kMaxStreams,
                "only a geometry shader has streams, up to four");
        return;
      case Op::kSetMeshSize:
        return RequireStage(Stage::kMesh);
      case Op::kLaunchMeshes:
        return RequireStage(Stage::kTask);
      case Op::kTraceRay:
        return RequireStage(kTracingStages);
      case Op::kCallShader:
        return RequireStage(kTracingStages | Stage::kCallable);
      case Op::kReportHit:
      case Op::kRayTmax:
        return RequireStage(Stage::kIntersection);
      case Op::kIgnoreHit:
      case Op::kEndRay:
        return RequireStage(Stage::kAnyHit);
      case Op::kClock:
        Require(attrs_.scope != ir::Scope::kWorkgroup, "a workgroup has no clock");
        return;
      case Op::kBarrier:
        Require(
            attrs_.scope != ir::Scope::kWorkgroup || TraitsOf(stage()).has_workgroups || stage() == Stage::kTessControl,
            "this stage has no workgroups");
        return;
      case Op::kSystemValue:
        Require(TraitsOf(stage()).has_workgroups || attrs_.value >= ir::SystemValue::kSubgroupInvocation,
                "only a shader with workgroups has this system value");
        Require(attrs_.index < (attrs_.value <= ir::SystemValue::kGlobalInvocationId ? 3 : 1),
                "the system value has no such component");
        return;
      default:
        return;
    }
  }

  void CheckCall() {
    if (!Require(shader_.functions.alive(attrs_.callee), "the callee does not exist")) return;
    const std::vector<ir::Param>& params = shader_[attrs_.callee].params;
    if (!Require(params.size() == instr_.num_srcs, "there must be one argument for each parameter")) return;
    for (uint32_t i = 0; i < params.size(); ++i) {
      const ir::Param& param = params[i];
      const bool fits = shader_.shape(shader_.operand(id_, i)) == param.shape &&
                        (param.shape != ir::kPointer || (At(i).mode == param.mode && At(i).type == param.type));
      errors_.Require(fits, {id_, i}, "the argument must have its parameter's shape, mode and type");
    }
  }

  void CheckReduction() {
    const Op op = attrs_.reduction;
    const bool combines = Info(op).is(ir::op_property::kAssociative) || op == Op::kFadd || op == Op::kFmul ||
                          op == Op::kFmin || op == Op::kFmax;
    Require(combines && (Info(op).result.sizes & instr_.shape.bits) != 0, "this op cannot combine these lanes");
    Require(std::popcount(attrs_.cluster) <= 1, "a cluster's size is a power of two");
  }

  const ir::Shader& shader_;
  FunctionId function_;
  InstrId id_;
  const ir::Instr& instr_;
  const ir::Attributes& attrs_;
  ErrorList& errors_;
};

// Peels off functions that nobody calls. What remains is called from a cycle.
void CheckNoRecursion(const ir::Shader& shader, const ir::IdMap<FunctionId, std::vector<FunctionId>>& callees,
                      ErrorList& errors) {
  const std::vector<FunctionId> functions = shader.functions.ids();
  ir::IdMap<FunctionId, uint32_t> callers;
  for (const FunctionId function : functions) {
    for (const FunctionId callee : callees[function]) ++callers[callee];
  }
  errors.Require(callers[shader.entry] == 0, {}, "nothing may call the entry function");
  std::vector<FunctionId> peeled;
  std::ranges::copy_if(functions, std::back_inserter(peeled),
                       [&](FunctionId function) { return callers[function] == 0; });
  for (size_t i = 0; i < peeled.size(); ++i) {
    for (const FunctionId callee : callees[peeled[i]]) {
      if (--callers[callee] == 0) peeled.push_back(callee);
    }
  }
  errors.Require(peeled.size() == functions.size(), {}, "functions may not recurse");
}

}  // namespace

void CheckIntrinsics(const ir::Shader& shader, const Outline& outline, ErrorList& errors) {
  ir::IdMap<FunctionId, std::vector<FunctionId>> callees;
  for (const auto& [id, block, instr] : outline.instrs) {
    const ir::OpKind kind = instr->kind();
    if (kind != ir::OpKind::kDeref && kind != ir::OpKind::kIntrinsic && kind != ir::OpKind::kCall) continue;
    const FunctionId function = outline.blocks[block].function;
    InstrChecker checker(shader, function, id, errors);
    if (kind != ir::OpKind::kDeref) {
      checker.CheckOther();
    } else if (!checker.CheckDeref()) {
      return;
    }
    if (kind == ir::OpKind::kCall) callees[function].push_back(instr->attrs.callee);
  }
  if (errors.empty()) CheckNoRecursion(shader, callees, errors);
}

}  // namespace shrike::validate
