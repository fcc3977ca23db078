// Instruction selection: one walk over the entry point, whose ifs and loops are the machine's own.
#include "compiler/backend/vec4/selector.h"

#include <algorithm>

#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::vec4 {
namespace {

using ir::Op;

// True is ~0, and an undef is zero.
Source LiteralOf(const ir::Instr& instr) {
  Source source = {.file = File::kLiteral, .index = instr.shape.components, .swizzle = {}};
  for (uint32_t i = 0; i < source.index; ++i) {
    const uint32_t bits = instr.op == Op::kConst ? instr.constant[i] : 0;
    source.literal[i] = instr.shape.bits == 1 ? -bits : bits;
    source.swizzle[i] = i;
  }
  return source;
}

void SelectInstr(Selector& selector, ir::InstrId id) {
  const ir::Instr& instr = selector.shader[id];
  if (selector.folding.into_destination(id) || instr.op == Op::kDeclReg) return;
  if (instr.op == Op::kConst || instr.op == Op::kUndef) {
    selector.places[id] = LiteralOf(instr);
  } else if (instr.op == Op::kBreak || instr.op == Op::kContinue) {
    selector.Emit({instr.op == Op::kBreak ? Opcode::kBreak : Opcode::kContinue});
  } else if (instr.kind() == ir::OpKind::kAlu) {
    SelectAlu(selector, id);
  } else {
    SelectIntrinsic(selector, id);
  }
}

void SelectList(Selector& selector, ir::NodeId parent, uint32_t arm = 0) {
  const ir::Shader& shader = selector.shader;
  std::vector<Instruction>& code = selector.program.code;
  for (const ir::NodeId node : Children(shader, parent, arm)) {
    if (shader[node].kind == ir::NodeKind::kBlock) {
      for (const ir::InstrId instr : Instrs(shader, node)) SelectInstr(selector, instr);
    } else if (shader[node].kind == ir::NodeKind::kLoop) {
      selector.Emit({Opcode::kLoop});
      SelectList(selector, node);
      selector.Emit({Opcode::kEndLoop});
    } else {
      selector.Emit({Opcode::kIf, {}, {selector.Read(shader[node].condition, 0)}});
      SelectList(selector, node, ir::kThen);
      selector.Emit({Opcode::kElse});
      SelectList(selector, node, ir::kElse);
      if (code.back().opcode == Opcode::kElse) code.pop_back();
      selector.Emit({Opcode::kEndIf});
    }
  }
}

// Numbers the registers, arrays first, and the bindings.
void Declare(Selector& selector) {
  const ir::Shader& shader = selector.shader;
  Program& program = selector.program;
  std::vector<ir::Value> singles;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (instr.op == Op::kDescriptor) program.bindings.push_back({instr.attrs.set, instr.attrs.binding});
    if (instr.op != Op::kDeclReg) continue;
    if (const ir::Type& type = shader[instr.attrs.type]; type.is_leaf()) {
      singles.push_back(id);
    } else {
      selector.places[id].index = program.first_virtual;
      program.first_virtual += type.length;
      if (program.first_virtual > kMaxRegisters) Unsupported("arrays of more than {} registers", kMaxRegisters);
    }
  }
  for (const ir::Value reg : singles) {
    selector.places[reg].index =
        selector.NewRegister(selector.folding.is_written_once(reg) ? Lifetime::kTemporary : Lifetime::kVariable);
  }
  std::ranges::sort(program.bindings);
  program.bindings.erase(std::ranges::unique(program.bindings).begin(), program.bindings.end());
}

}  // namespace

uint32_t Selector::NewRegister(Lifetime lifetime) {
  program.lifetimes.push_back(lifetime);
  return program.first_virtual + program.lifetimes.size() - 1;
}

Source Selector::Read(ir::InstrId instr, uint32_t position) const {
  const ir::Src& src = shader.src(instr, position);
  if (!src.value) return Literal(0);
  const Source& place = places[src.value];
  if (shader[instr].kind() != ir::OpKind::kAlu) return place;
  Source source = place;
  for (uint32_t i = 0; i < shader.shape(instr).components; ++i) source.swizzle[i] = place.swizzle[src.swizzle[i]];
  return source;
}

uint32_t Selector::RegisterOf(ir::InstrId access) const {
  return places[shader.operand(access, 0)].index + (shader.operand(access, 1) ? 0 : shader[access].attrs.base);
}

Destination Selector::StoredBy(ir::InstrId store) const {
  const uint8_t mask = MaskOf(shader.shape(shader.operand(store, 2))) & ~shader[store].attrs.keep;
  return {RegisterOf(store), mask};
}

Destination Selector::Define(ir::Value value) {
  bool saturate = false;
  for (ir::InstrId next; (next = shader[value].next) && folding.into_destination(next); value = next) {
    if (shader[next].op == Op::kStoreReg) {
      const Destination stored = StoredBy(next);
      return {stored.index, stored.mask, saturate};
    }
    saturate = true;
  }
  places[value] = {.index = NewRegister(Lifetime::kTemporary)};
  return {places[value].index, MaskOf(shader.shape(value)), saturate};
}

void Selector::Emit(const Instruction& instruction) {
  if (instruction.dst.mask != 0 || instruction.info().result == Kind::kNone) program.code.push_back(instruction);
}

Source Selector::Temporary(Opcode opcode, uint8_t mask, const std::array<Source, 4>& srcs) {
  const uint32_t index = NewRegister(Lifetime::kTemporary);
  Emit({opcode, {index, mask}, srcs});
  return {.index = index};
}

void RejectUnlowered(const ir::Instr& instr) { Reject("the vec4 back end needs {} to be lowered", instr.info().name); }

Program SelectInstructions(const ir::Shader& shader) {
  Selector selector(shader);
  Declare(selector);
  SelectList(selector, shader[shader.entry].body);
  return std::move(selector.program);
}

}  // namespace shrike::vec4
