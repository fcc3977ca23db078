// Questions about single instructions.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/shader.h"

namespace shrike::ir {

// How many components an ALU instruction reads through the swizzle of one source.
inline uint32_t ComponentsRead(const Instr& alu, uint32_t position) {
  const uint32_t fixed = alu.info().srcs[position].components;
  return fixed != 0 ? fixed : alu.shape.components;
}

// One component of a value that is a const instruction.
inline std::optional<uint64_t> AsConstant(const Shader& shader, Value value, uint32_t component = 0) {
  if (shader[value].op != Op::kConst) return std::nullopt;
  return shader[value].constant[component];
}

constexpr int64_t SignExtend(uint64_t value, uint32_t bits) {
  return bits == 0 ? 0 : static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// What a lowered access moves: the data of a store, or the result of any other.
inline Shape AccessedShape(const Shader& shader, InstrId access) {
  return shader.shape(shader[access].op == Op::kStore ? shader.operand(access, 2) : access);
}

// Whether the instruction computes a LOD from the coordinates of its quad.
bool HasImplicitLod(const Shader& shader, InstrId instr);

// What a deref points at. Derefs do not store this, so changing a variable's mode changes theirs.
struct Pointee {
  Mode mode = Mode::kFunction;
  TypeId type;
  // The deref_var, deref_param or deref_cast that the chain starts from, and its variable if it has one.
  Value root;
  VarId var;
};

Pointee PointeeOf(const Shader& shader, Value deref);

// The op's properties, refined by the instruction's mode and access.
bool IsRemovable(const Shader& shader, InstrId instr);
bool IsReorderable(const Shader& shader, InstrId instr);
// Whether it may run where the program would not have run it.
bool IsSpeculatable(const Shader& shader, InstrId instr);

}  // namespace shrike::ir
