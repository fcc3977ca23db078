#include "tests/compiler/backend/random_program.h"

#include <array>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "runtime/base/random.h"
#include "tests/compiler/backend/differential.h"
#include "tests/support/ir_text.h"

namespace shrike::backend {
namespace {

using ir::Op;
using ir::Value;

// A whole subgroup and a partial one.
constexpr uint32_t kInvocations = 45;
constexpr uint32_t kMaxDepth = 4;

class Generator {
 public:
  Generator(ir::Shader& shader, uint64_t seed)
      : b_(shader, EndOf(shader, FirstBlock(shader, shader[shader.entry].body))), random_(seed) {}

  void Generate(uint32_t variables) {
    const Value buffer = b_.Emit(Op::kDescriptor, {32, 1}, {b_.Int(0)});
    const Value row = b_.Imul(b_.LoadSystemValue(ir::SystemValue::kLocalInvocationId), b_.Int(4 * variables));
    for (uint32_t i = 0; i < variables; ++i) {
      words_.push_back(b_.AddLocal(b_.shader.types.Holding({32, 1})));
      booleans_.push_back(b_.AddLocal(b_.shader.types.Holding({1, 1})));
      const Value word = b_.Emit(Op::kLoad, {32, 1}, {row, buffer}, {.base = 4 * i, .mode = ir::Mode::kStorage});
      b_.StoreVar(words_.back(), word);
      b_.StoreVar(booleans_.back(), b_.Ilt(word, b_.Int(0)));
    }
    for (ir::VarId& uniform : uniforms_) {
      uniform = b_.AddLocal(b_.shader.types.Holding({32, 1}));
      b_.StoreVar(uniform, b_.Emit(Op::kReadFirst, {32, 1}, {Word()}));
    }
    Statements(12, 0, false);
    for (const ir::VarId uniform : uniforms_) b_.StoreVar(words_[0], b_.Iadd(Word(), b_.LoadVar(uniform)));
    for (uint32_t i = 0; i < variables; ++i) {
      const Value result = b_.Iadd(b_.LoadVar(words_[i]), b_.Convert(Op::kB2i, b_.LoadVar(booleans_[i]), 32));
      b_.Emit(Op::kStore, ir::kNoResult, {row, buffer, result}, {.base = 4 * i, .mode = ir::Mode::kStorage});
    }
  }

 private:
  Value Word() { return b_.LoadVar(random_.Pick(words_)); }
  Value Boolean() { return b_.LoadVar(random_.Pick(booleans_)); }
  // Until it is written in divergent control flow.
  Value Uniform() { return b_.LoadVar(random_.Pick(uniforms_)); }

  Value NewBoolean() {
    switch (random_.Below(8)) {
      case 0:
        return Boolean();
      case 1:
        return b_.Inot(Boolean());
      case 2:
        return b_.Emit(random_.Pick({Op::kVoteAny, Op::kVoteAll, Op::kReadFirst}), {1, 1}, {Boolean()});
      case 3:
      case 4:
        return b_.Ilt(Uniform(), b_.Int(random_.Next()));
      default:
        return b_.Ult(b_.Imul(Word(), b_.Int(0x9e3779b1)), b_.Int(random_.Next()));
    }
  }

  Value NewWord() {
    switch (random_.Below(10)) {
      case 0:
        return Word();
      case 1:
        return b_.Bcsel(Boolean(), Word(), b_.Int(random_.Next()));
      case 2:
        return b_.Mov(ir::Channel(b_.Emit(Op::kBallot, {32, 4}, {Boolean()}), 0));
      case 3:
        return b_.Emit(Op::kReadFirst, {32, 1}, {Word()});
      case 4: {
        const Op op = random_.Pick({Op::kReduce, Op::kInclusiveScan, Op::kExclusiveScan});
        const uint8_t cluster = op == Op::kReduce ? random_.Pick({0, 1, 4, 16}) : 0;
        return b_.Emit(op, {32, 1}, {Word()},
                       {.reduction = random_.Pick({Op::kIadd, Op::kImax, Op::kIxor}), .cluster = cluster});
      }
      case 5:
        return Uniform();
      default:
        return b_.Iadd(b_.Imul(Word(), b_.Int(3)), Word());
    }
  }

  void If(uint32_t depth, bool in_loop) {
    const ir::NodeId node = b_.PushIf(NewBoolean());
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      if (arm == ir::kElse) b_.PushElse(node);
      Statements(random_.Below(3), depth + 1, in_loop);
      if (in_loop && random_.OneIn(4)) b_.Jump(random_.Pick({Op::kBreak, Op::kContinue}));
    }
    b_.Pop(node);
  }

  // Lanes go round up to three times.
  void Loop(uint32_t depth) {
    const ir::VarId left = b_.AddLocal(b_.shader.types.Holding({32, 1}));
    b_.StoreVar(left, b_.Iand(random_.OneIn(2) ? Uniform() : Word(), b_.Int(3)));
    const ir::NodeId loop = b_.PushLoop();
    Statements(random_.Below(3), depth + 1, false);
    const Value count = b_.LoadVar(left);
    b_.StoreVar(left, b_.Isub(count, b_.Int(1)));
    const ir::NodeId done = b_.PushIf(b_.Ieq(count, b_.Int(0)));
    b_.Jump(Op::kBreak);
    b_.Pop(done);
    Statements(random_.Below(4), depth + 1, true);
    b_.Pop(loop);
  }

  void Statements(uint32_t count, uint32_t depth, bool in_loop) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t choice = random_.Below(depth < kMaxDepth ? 8 : 5);
      if (choice < 3 && random_.OneIn(4)) {
        b_.StoreVar(random_.Pick(uniforms_), b_.Imul(Uniform(), b_.Int(random_.Next() | 1)));
      } else if (choice < 3) {
        b_.StoreVar(random_.Pick(words_), NewWord());
      } else if (choice < 5) {
        b_.StoreVar(random_.Pick(booleans_), NewBoolean());
      } else if (choice < 7) {
        If(depth, in_loop);
      } else {
        Loop(depth);
      }
    }
  }

  ir::Builder b_;
  Random random_;
  std::vector<ir::VarId> words_;
  std::vector<ir::VarId> booleans_;
  std::array<ir::VarId, 4> uniforms_;
};

}  // namespace

RandomProgram MakeRandomProgram(uint64_t seed, uint32_t variables) {
  ir::Shader shader = testing::ParseMain("", fmt::format("shader workgroup_size=({}, 1, 1)", kInvocations));
  Generator(shader, seed).Generate(variables);
  Random random(seed);
  Bytes words(size_t{4} * variables * kInvocations);
  for (uint8_t& byte : words) byte = random.Next();
  return {std::move(shader), WithBuffer(std::move(words))};
}

}  // namespace shrike::backend
