// Values leave an if or a loop through variables, which the passes turn into phis. Each variable is given a value
// where it is made, and is in scope until the end of that list.
#include "fuzz/mutate/generator.h"

#include <vector>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/mutate/value_pool.h"

namespace shrike::fuzz {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Operand;
using ir::Shape;
using ir::Value;

constexpr Shape kWord(32, 1);
constexpr uint32_t kMaxDepth = 4;
constexpr uint32_t kArrayLength = 4;

class Generator {
 public:
  Generator(ir::Builder& builder, Random& random, uint32_t depth = 0)
      : b_(builder), random_(random), pool_(builder, random), depth_(depth) {}

  ValuePool& pool() { return pool_; }

  void Statements(uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) Statement();
  }

  // Folds what the variables hold into one value, so that little of the code is dead.
  Value Digest(Shape shape) {
    Value digest = b_.Materialize(pool_.Integer(shape));
    for (uint32_t i = 0; i < 2 && !places_.empty(); ++i) digest = b_.Ixor(digest, Reshape(b_.LoadDeref(Leaf()), shape));
    return digest;
  }

  void DeclareVariable() {
    ir::TypeTable& types = b_.shader.types;
    ir::TypeId type = types.Holding(random_.OneIn(2) ? kWord : AnyShape());
    if (random_.OneIn(4)) type = types.Array(type, kArrayLength);
    if (random_.OneIn(6)) type = types.Struct({{0, types.Holding({32, 2})}, {8, type}});
    const ir::VarId var = random_.OneIn(6) ? b_.shader.variables.Add({.type = type}) : b_.AddLocal(type);
    const Value place = b_.DerefVar(var);
    Fill(place);
    places_.push_back(place);
  }

 private:
  void Statement() {
    const uint32_t choice = random_.Below(depth_ < kMaxDepth ? 40 : 33);
    if (choice < 16) return Alu();
    if (choice < 18 || places_.empty()) return DeclareVariable();
    if (choice < 25) return Update();
    if (choice < 27) return void(pool_.Add(b_.LoadDeref(Leaf())));
    if (choice < 28) return Copy();
    if (choice < 30) return Subgroup();
    if (choice < 33) return Exit();
    if (choice < 37) return If();
    if (choice < 39) return Loop();
    Call();
  }

  uint32_t AnySize(uint32_t allowed) {
    if ((allowed & 32) != 0 && !random_.OneIn(3)) return 32;
    while (true) {
      if (const uint32_t bits = 1u << random_.Below(7); (allowed & bits) != 0) return bits;
    }
  }

  uint32_t AnyCount() { return random_.OneIn(3) ? random_.Between(2, 4) : 1; }
  Shape AnyShape() { return {AnySize(ir::Info(Op::kMov).result.sizes), AnyCount()}; }

  Value Reshape(Value value, Shape shape) {
    const Shape from = b_.shape(value);
    ir::Swizzle swizzle;
    for (uint8_t& component : swizzle) component = random_.Below(from.components);
    const Operand operand(value, swizzle, shape.components);
    if (shape.bits == 1) return b_.Ine(operand, b_.IntLike(value, 0));
    return b_.Convert(from.bits == 1 ? Op::kB2i : Op::kU2u, operand, shape.bits);
  }

  void Alu() {
    const ir::OpInfo* info = nullptr;
    do {
      info = &ir::AllOps()[random_.Below(ir::AllOps().size())];
    } while (info->kind != ir::OpKind::kAlu || (info->is(ir::op_property::kApproximate) && !random_.OneIn(4)));
    const uint32_t components = AnyCount();
    uint32_t shared_size = 0;
    std::vector<Operand> operands;
    for (const ir::OperandType& type : std::span(info->srcs).first(info->num_srcs)) {
      if (type.has_shared_size() && shared_size == 0) shared_size = AnySize(type.sizes);
      const Shape shape(type.has_shared_size() ? shared_size : type.fixed_size(),
                        type.components != 0 ? type.components : components);
      operands.push_back(type.is_float() ? pool_.Float(shape) : pool_.Integer(shape));
    }
    b_.exact = random_.OneIn(4);
    pool_.Add(b_.Alu(info->op, operands, AnySize(info->result.sizes)));
    b_.exact = false;
  }

  const ir::Type& TypeOf(Value place) const { return b_.shader[PointeeOf(b_.shader, place).type]; }

  void Fill(Value place) {
    const ir::Type& type = TypeOf(place);
    if (type.is_leaf()) return b_.StoreDeref(place, pool_.Integer(type.shape()));
    for (uint32_t i = 0; i < type.num_children(); ++i) Fill(b_.DerefChild(place, i));
  }

  // A scalar or a vector in some variable.
  Value Leaf() {
    Value place = random_.Pick(places_);
    while (TypeOf(place).num_children() > 0 && (!TypeOf(place).is_leaf() || random_.OneIn(4))) {
      const ir::Type& type = TypeOf(place);
      const bool dynamic = type.element && random_.OneIn(2);
      place = dynamic ? b_.DerefArray(place, pool_.Index(std::bit_floor(type.length)))
                      : b_.DerefChild(place, random_.Below(type.num_children()));
    }
    return place;
  }

  void Update() {
    const Value place = Leaf();
    const Shape shape = TypeOf(place).shape();
    Operand value = pool_.Integer(shape);
    if (!random_.OneIn(3))
      value = b_.Alu(shape.bits == 1 || random_.OneIn(2) ? Op::kIxor : Op::kIadd, {{b_.LoadDeref(place), value}});
    b_.StoreDeref(place, value);
  }

  void Copy() {
    const Value source = random_.Pick(places_);
    const Value copy = b_.DerefVar(b_.AddLocal(PointeeOf(b_.shader, source).type));
    b_.Emit(Op::kCopyDeref, ir::kNoResult, {copy, source});
    places_.push_back(copy);
  }

  void Subgroup() {
    const Op op = random_.Pick({Op::kBallot, Op::kVoteAny, Op::kVoteAll, Op::kReadFirst, Op::kShuffle, Op::kReduce,
                                Op::kInclusiveScan, Op::kExclusiveScan});
    if (op == Op::kBallot || op == Op::kVoteAny || op == Op::kVoteAll) {
      pool_.Add(b_.Emit(op, op == Op::kBallot ? Shape(32, 4) : Shape(1, 1), {pool_.Condition()}));
      return;
    }
    const Shape shape = AnyShape();
    std::vector<Operand> operands = {pool_.Integer(shape)};
    ir::Attributes attrs;
    if (op == Op::kShuffle) {
      const Value lane = b_.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
      operands.emplace_back(b_.Emit(Op::kInclusiveScan, kWord, {lane}, {.reduction = Op::kUmin}));
    } else if (op != Op::kReadFirst) {
      attrs.reduction = shape.bits == 1 || random_.OneIn(3)
                            ? random_.Pick({Op::kIand, Op::kIor, Op::kIxor})
                            : random_.Pick({Op::kIadd, Op::kImul, Op::kImin, Op::kUmax});
      if (op == Op::kReduce) attrs.cluster = random_.Pick({0, 0, 1, 2, 8, 32});
    }
    pool_.Add(b_.Emit(op, shape, operands, attrs));
  }

  // Statements whose values and variables end with them.
  void Scope(uint32_t count) {
    const size_t values = pool_.size();
    const size_t places = places_.size();
    ++depth_;
    Statements(count);
    --depth_;
    pool_.Shrink(values);
    places_.resize(places);
  }

  void Exit() {
    if (loops_ == 0 && !may_return_) return Update();
    const NodeId if_node = b_.PushIf(pool_.Condition());
    if (random_.OneIn(4)) b_.PushElse(if_node);
    Scope(random_.Below(2));
    b_.Jump(loops_ == 0 || (may_return_ && random_.OneIn(4)) ? Op::kReturn : random_.Pick({Op::kBreak, Op::kContinue}));
    b_.Pop(if_node);
  }

  void If() {
    const NodeId if_node = b_.PushIf(pool_.Condition());
    Scope(random_.Between(1, 4));
    b_.PushElse(if_node);
    Scope(random_.Below(4));
    b_.Pop(if_node);
  }

  void Loop() {
    const Value limit = random_.OneIn(2) ? pool_.Index(4) : b_.Int(random_.Below(4));
    const ir::VarId counter = b_.AddLocal(b_.shader.types.Holding(kWord));
    b_.StoreVar(counter, b_.Int(0));
    const NodeId loop = b_.PushLoop();
    // What is made before the first exit may be used after the loop, where lanes see it from different iterations.
    const Value count = pool_.Add(b_.LoadVar(counter));
    b_.StoreVar(counter, b_.Iadd(count, b_.Int(1)));
    if (random_.OneIn(2)) Alu();
    const NodeId test = b_.PushIf(b_.Uge(count, limit));
    b_.Jump(Op::kBreak);
    b_.Pop(test);
    ++loops_;
    Scope(random_.Between(2, 6));
    --loops_;
    b_.Pop(loop);
  }

  void Call() {
    const Value place = random_.Pick(places_);
    const ir::Pointee pointee = PointeeOf(b_.shader, place);
    const ir::FunctionId callee =
        AddFunction(b_.shader, "", {{.shape = kWord}, {ir::kPointer, pointee.mode, pointee.type}});
    b_.Emit(Op::kCall, ir::kNoResult, {pool_.Integer(kWord), place}, {.callee = callee});

    ir::Builder builder(b_.shader, {FirstBlock(b_.shader, b_.shader[callee].body), {}});
    Generator body(builder, random_, depth_ + 1);
    body.may_return_ = true;
    body.pool_.Add(builder.Emit(Op::kLoadParam, kWord, {}));
    body.places_.push_back(builder.Emit(Op::kDerefParam, ir::kPointer, {}, {.index = 1}));
    body.Statements(random_.Between(2, 6));
  }

  ir::Builder& b_;
  Random& random_;
  ValuePool pool_;
  uint32_t depth_;
  // Derefs of the variables in scope.
  std::vector<Value> places_;
  // The generated loops around the cursor.
  uint32_t loops_ = 0;
  bool may_return_ = false;
};

Value DeclareBuffer(ir::Builder& b, const char* name, uint32_t binding, uint32_t words) {
  ir::TypeTable& types = b.shader.types;
  const ir::TypeId type = types.Struct({{0, types.Array(types.Holding(kWord), words)}});
  const ir::VarId var =
      b.shader.variables.Add({.name = name, .mode = ir::Mode::kStorage, .type = type, .binding = binding});
  return b.DerefMember(b.DerefVar(var, b.Int(0)), 0);
}

}  // namespace

Value GenerateCode(ir::Builder& builder, Random& random, uint32_t size, Shape shape) {
  Generator generator(builder, random, 1);
  generator.pool().AddDominating();
  generator.Statements(size);
  return generator.Digest(shape);
}

ir::Shader GenerateShader(Random& random) {
  constexpr uint32_t kInputWords = 16;
  const uint32_t invocations = random.Pick({4, 9, 32, 40});
  const uint32_t results = random.Between(1, 4);
  ir::Shader shader;
  shader.info.workgroup_size = {invocations, 1, 1};
  shader.entry = AddFunction(shader, "main");
  ir::Builder b(shader, {FirstBlock(shader, shader[shader.entry].body), {}});
  const Value input = DeclareBuffer(b, "input", 0, kInputWords);
  const Value output = DeclareBuffer(b, "output", 1, 0);

  Generator generator(b, random);
  const Value id = generator.pool().Add(b.LoadSystemValue(ir::SystemValue::kGlobalInvocationId));
  for (uint32_t i = 0; i < 3; ++i)
    generator.pool().Add(b.LoadDeref(b.DerefArray(input, generator.pool().Index(kInputWords))));
  generator.DeclareVariable();
  for (uint32_t i = 0; i < results; ++i) {
    generator.Statements(random.Between(2, 8));
    const Value result = generator.Digest(kWord);
    b.StoreDeref(b.DerefArray(output, b.Iadd(b.Imul(id, b.Int(results)), b.Int(i))), result);
  }
  return shader;
}

}  // namespace shrike::fuzz
