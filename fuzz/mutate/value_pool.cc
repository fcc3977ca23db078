#include "fuzz/mutate/value_pool.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using ir::Operand;
using ir::Shape;
using ir::Value;

constexpr size_t kMaxInheritedValues = 48;

bool IsFloat(const ir::Shader& shader, Value value) {
  const ir::Instr& instr = shader[value];
  if (instr.op == Op::kLoadDeref)
    return shader[PointeeOf(shader, shader.operand(value, 0)).type].scalar == ir::ScalarKind::kFloat;
  return instr.info().result.is_float() || instr.kind() == ir::OpKind::kTexture;
}

}  // namespace

uint64_t EdgeInteger(Random& random, uint32_t bits) {
  const uint64_t power = uint64_t{1} << random.Below(bits);
  const uint64_t sign = uint64_t{1} << (bits - 1);
  const uint64_t small = random.Below(10);
  return ir::BitMask(bits) &
         random.Pick<uint64_t>({0, 1, small, small, 0 - small, power, power - 1, power + 1, 0 - power, sign, sign - 1,
                                UINT64_MAX, bits - 1, bits, random.Next()});
}

uint64_t EdgeFloat(Random& random, uint32_t bits) {
  if (random.OneIn(24))
    return ir::EncodeFloat(random.Pick<double>({-0.0, INFINITY, -INFINITY, NAN, 0.1, 1e-39, 6e4, 3e9}), bits);
  return ir::EncodeFloat(random.Pick<double>({0, 1, -1, 2, 0.5, random.Between(-32, 32) / 4.0}), bits);
}

bool IsOpaque(const ir::Shader& shader, Value value) {
  const Op op = shader[value].op;
  return op == Op::kDescriptor || op == Op::kDerefAddress || op == Op::kBufferAddress ||
         (op == Op::kLoadDeref && PointeeOf(shader, shader.operand(value, 0)).mode == ir::Mode::kImage);
}

void ValuePool::AddDominating() {
  const ir::Shader& shader = b_.shader;
  const analysis::Dominance dominance(shader);
  ir::NodeId block = BlockOf(shader, b_.cursor);
  Value value = b_.cursor.before ? shader[b_.cursor.before].previous : shader[block].last_instr;
  while (values_.size() < kMaxInheritedValues) {
    if (value) {
      if (shader.shape(value).bits != 0 && shader[value].num_srcs + (shader[value].op == Op::kSystemValue) > 0 &&
          !IsOpaque(shader, value)) {
        values_.push_back(value);
      }
      value = shader[value].previous;
      continue;
    }
    block = dominance.immediate_dominator(block);
    if (!block) break;
    value = shader[block].last_instr;
  }
  std::ranges::reverse(values_);
}

Value ValuePool::Add(Value value) { return values_.emplace_back(value); }

Value ValuePool::Pick(uint32_t bits, bool floating) {
  Value picked;
  for (const Value value : std::views::reverse(values_)) {
    if (b_.shader.shape(value).bits != bits || IsFloat(b_.shader, value) != floating) continue;
    picked = value;
    if (random_.OneIn(3)) break;
  }
  return picked;
}

Operand ValuePool::Swizzled(Value value, uint32_t components) {
  const uint32_t available = b_.shader.shape(value).components;
  if (available == components && !random_.OneIn(3)) return value;
  ir::Swizzle swizzle;
  for (uint8_t& component : swizzle) component = random_.Below(available);
  return {value, swizzle, components};
}

Value ValuePool::Constant(Shape shape, bool floating) {
  ir::Constant constant;
  for (uint64_t& component : constant)
    component = floating ? EdgeFloat(random_, shape.bits) : EdgeInteger(random_, shape.bits);
  if (random_.OneIn(2)) constant.fill(constant[0]);
  return b_.Const(shape, constant);
}

Operand ValuePool::Integer(Shape shape) {
  if (random_.OneIn(shape.bits == 1 ? 24 : 4)) return Constant(shape, false);
  if (const Value value = Pick(shape.bits, false); value && !random_.OneIn(shape.bits == 32 ? 16 : 3)) {
    return Swizzled(value, shape.components);
  }
  if (const Value real = Pick(32, true); real && shape.bits != 1 && random_.OneIn(4)) {
    return Add(b_.Convert(Op::kF2i, Swizzled(real, shape.components), shape.bits));
  }
  const Value source = Pick(32, false);
  if (!source) return Constant(shape, false);
  const Operand word = Swizzled(source, shape.components);
  if (shape.bits == 1)
    return Add(random_.OneIn(2) ? b_.Ieq(b_.Iand(word, b_.Int(1 + random_.Below(7))), b_.Int(0))
                                : b_.Ult(word, Integer({32, shape.components})));
  if (shape.bits == 64 && random_.OneIn(2)) return Add(b_.Pack64(word, Integer({32, shape.components})));
  return Add(b_.Convert(random_.Pick({Op::kI2i, Op::kU2u}), word, shape.bits));
}

Operand ValuePool::Float(Shape shape) {
  if (random_.OneIn(4)) return Constant(shape, true);
  if (const Value value = Pick(shape.bits, true); value && !random_.OneIn(4)) return Swizzled(value, shape.components);
  if (random_.OneIn(16)) return Integer(shape);
  const Operand word = Integer({32, shape.components});
  const Value small = b_.Convert(Op::kI2f, b_.Ishr(word, b_.Int(27)), shape.bits);
  const Value positive = b_.Convert(Op::kU2f, b_.Iand(word, b_.Int(31)), shape.bits);
  return Add(b_.Fmul(random_.Pick({small, positive}), b_.Float(random_.Pick({1.0, 0.25, -0.5}), shape.bits)));
}

Value ValuePool::Index(uint32_t limit) {
  const Operand word = Integer({32, 1});
  return b_.Iand(word, b_.Int(limit - 1));
}

}  // namespace shrike::fuzz
