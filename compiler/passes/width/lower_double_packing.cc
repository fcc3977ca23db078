// For hardware that moves only 32-bit words. Whatever merely carries 64 bits (a phi, a move, a select, a constant, a
// read from another lane, a load or a store) carries the two halves instead. A 64-bit value is then packed only for
// arithmetic, an address, a register, an access that must not tear, or a stage variable, which keeps its type. An
// unpack of a pack is never built, and opt_dce erases the packs that this leaves unused.
#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/width/width.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::Operand;
using ir::Value;

// Half 0 is the low one.
Operand HalfOf(ir::Builder& builder, Operand wide, uint32_t half) {
  if (builder.shader[wide.value].op == Op::kPack64) return SourceOf(builder.shader, wide, half);
  return half == 0 ? builder.Unpack64Low(wide) : builder.Unpack64High(wide);
}

// The same instruction on one half of each 64-bit source. A phi gets its sources later.
Value BuildHalfMove(ir::Builder& builder, InstrId id, uint32_t half) {
  ir::Shader& shader = builder.shader;
  const ir::Instr& instr = shader[id];
  const ir::Shape shape(32, instr.shape.components);
  if (instr.op == Op::kPhi) {
    const Value phi = shader.Create(Op::kPhi, shape, 0);
    shader.Place(phi, Before(shader, id));
    return phi;
  }
  if (instr.op == Op::kConst) {
    ir::Constant words = instr.constant;
    for (uint64_t& word : words) word >>= 32 * half;
    return builder.Const(shape, words);
  }
  std::vector<Operand> operands(instr.num_srcs);
  for (uint32_t i = 0; i < instr.num_srcs; ++i) {
    const Operand operand = OperandOf(shader, id, i);
    operands[i] = builder.shape(operand).bits == 64 ? HalfOf(builder, operand, half) : operand;
  }
  return instr.kind() == ir::OpKind::kAlu ? builder.Alu(instr.op, operands) : builder.Emit(instr.op, shape, operands);
}

// Each new access moves up to two components as four words. Returns what a load gives.
Value BuildWordAccesses(ir::Builder& builder, InstrId id) {
  const ir::Shader& shader = builder.shader;
  const bool loads = shader[id].op == Op::kLoad;
  const Value data = loads ? id : shader.operand(id, 2);
  const uint32_t count = shader.shape(data).components;
  std::array<Operand, 2> stored;
  for (uint32_t half = 0; !loads && half < 2; ++half) stored[half] = HalfOf(builder, data, half);
  std::array<std::vector<Operand>, 2> loaded;
  ir::Attributes attrs = shader[id].attrs;
  for (uint32_t first = 0; first < count; first += 2, attrs.base += 16) {
    const uint32_t words = 2 * std::min(count - first, 2U);
    if (loads) {
      const Value load = builder.Emit(Op::kLoad, {32, words}, {shader.operand(id, 0), shader.operand(id, 1)}, attrs);
      for (uint32_t i = 0; i < words; ++i) loaded[i % 2].push_back(Channel(load, i));
    } else {
      std::vector<Operand> parts(words);
      for (uint32_t i = 0; i < words; ++i) parts[i] = Channel(stored[i % 2], first + i / 2);
      builder.Emit(Op::kStore, ir::kNoResult, {shader.operand(id, 0), shader.operand(id, 1), builder.Vec(parts)},
                   attrs);
    }
  }
  if (!loads) return {};
  const Value low = builder.Vec(loaded[0]);
  return builder.Pack64(low, builder.Vec(loaded[1]));
}

}  // namespace

bool IsWideMove(const ir::Shader& shader, InstrId id) {
  using enum Op;
  const ir::Instr& instr = shader[id];
  const Op op = instr.op;
  if (AccessedShape(shader, id).bits != 64) return false;
  if (op == kLoad || op == kStore) return !IsVolatile(instr.attrs.access) && !IsStageIo(instr.attrs.mode);
  return op == kConst || op == kUndef || op == kPhi || IsMove(op) || op == kBcsel || op == kShuffle || op == kReadFirst;
}

bool LowerDoublePacking(PassContext& context) {
  ir::Shader& shader = context.shader;
  std::vector<InstrId> moves = AllInstrs(shader);
  std::erase_if(moves, [&](InstrId instr) { return !IsWideMove(shader, instr); });
  // Each old phi, and the pack of its halves.
  std::vector<std::array<Value, 2>> phis;
  for (const InstrId id : moves) {
    ir::Builder builder = ir::Builder::Replacing(shader, id);
    Value packed;
    if (shader[id].op == Op::kLoad || shader[id].op == Op::kStore) {
      packed = BuildWordAccesses(builder, id);
    } else {
      const Value low = BuildHalfMove(builder, id, 0);
      packed = builder.Pack64(low, BuildHalfMove(builder, id, 1));
    }
    shader.ReplaceUses(id, packed);
    if (shader[id].op == Op::kPhi) {
      phis.push_back({id, packed});
    } else {
      shader.Erase(id);
    }
  }
  for (const auto [phi, packed] : phis) {
    for (uint32_t half = 0; half < 2; ++half) {
      for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) {
        const ir::Src& src = shader.src(phi, i);
        ir::Builder builder(shader, EndOf(shader, src.predecessor));
        const Value words = builder.Materialize(HalfOf(builder, src.value, half));
        shader.AddPhiSrc(shader.operand(packed, half), src.predecessor, words);
      }
    }
    shader.Erase(phi);
  }
  return !moves.empty();
}

}  // namespace shrike::passes
