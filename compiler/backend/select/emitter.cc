#include "compiler/backend/select/emitter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

// The immediates of s_round_mode.
constexpr int32_t kAllNearestEven = 0;
constexpr int32_t kAllTowardZero = 0xf;

// What one vector instruction may read from outside the vector registers.
class ConstantBus {
 public:
  explicit ConstantBus(const isa::OpcodeInfo& info) : room_(info.Has(isa::kOneScalar) ? 1 : 2) {}

  // Whether the source can stay where it is.
  bool Take(const Operand& source, isa::Type type) {
    if (source.is_vector() || (source.is_constant() && IsInlineConstant(source.bits, type))) return true;
    if (room_ == 0 || (source.is_constant() && has_literal_)) return false;
    --room_;
    has_literal_ |= source.is_constant();
    return true;
  }

 private:
  uint32_t room_;
  bool has_literal_ = false;
};

}  // namespace

Words Split(const Operand& tuple) {
  Words words;
  for (uint32_t word = 0; word < tuple.size; ++word) words.push_back(tuple.Word(word));
  return words;
}

Emitter::Emitter() {
  Start(NewLabel());
  Emit({.pseudo = Pseudo::kLaunch});
}

Operand Emitter::NewRegister(File file, uint32_t size) {
  const auto id = static_cast<uint32_t>(program_.registers.size());
  program_.registers.push_back({file, static_cast<uint8_t>(size)});
  return {.kind = Operand::Kind::kVirtual, .file = file, .size = static_cast<uint8_t>(size), .id = id};
}

Operand Emitter::Launch(File file, uint32_t index, uint32_t size) {
  std::vector<Operand>& defs = program_.blocks.front().instrs.front().defs;
  for (const Operand& def : defs) {
    if (def.file == file && def.place.index == index) return def;
  }
  defs.push_back(NewRegister(file, size));
  defs.back().place.index = index;
  return defs.back();
}

Operand Emitter::WholeWave(uint32_t index) {
  program_.whole_wave_vgprs = std::max(program_.whole_wave_vgprs, index + 1);
  return {.kind = Operand::Kind::kWholeWave, .file = File::kVector, .id = index};
}

Instr& Emitter::Emit(Instr instr) { return program_.blocks.back().instrs.emplace_back(std::move(instr)); }

Instr& Emitter::Emit(Opcode opcode, std::vector<Operand> defs, std::vector<Operand> srcs, int32_t immediate) {
  return Emit({.opcode = opcode, .defs = std::move(defs), .srcs = std::move(srcs), .immediate = immediate});
}

Operand Emitter::Vector(Opcode opcode, Operand a, Operand b, Operand c) {
  const isa::OpcodeInfo& info = Info(opcode);
  // The one-word encodings want a vector register in second place.
  if (info.Has(isa::kCommutative) && a.is_vector() && !b.is_vector()) std::swap(a, b);
  std::vector<Operand> srcs = {a, b, c};
  while (!srcs.back().present()) srcs.pop_back();

  // A mask is the last source, and has nowhere to go but the bus.
  ConstantBus bus(info);
  for (size_t i = srcs.size(); i-- > 0;) {
    if (info.src[i] == isa::Type::kMask) srcs[i] = InSgpr(srcs[i]);
    if (!bus.Take(srcs[i], info.src[i])) srcs[i] = InVgpr(srcs[i]);
  }
  const bool scalar = info.dst == isa::Type::kMask || info.Has(isa::kScalarDst);
  const Operand dst = NewRegister(scalar ? File::kScalar : File::kVector, SizeInRegisters(info.dst));
  Emit(opcode, {dst}, std::move(srcs));
  if (info.Has(isa::kCarryOut)) last().defs.push_back(kNull);
  return dst;
}

Operand Emitter::Scalar(Opcode opcode, Operand a, Operand b) {
  const Operand dst = NewRegister(File::kScalar);
  Assign(dst, opcode, a, b);
  return dst;
}

void Emitter::Assign(Operand dst, Opcode opcode, Operand a, Operand b) { Emit(opcode, {dst}, {a, b}); }

Operand Emitter::InVgpr(Operand word) {
  if (word.is_vector()) return word;
  Operand copy = NewRegister(File::kVector);
  const bool neg = std::exchange(word.neg, false);
  Emit(Opcode::kVMovB32, {copy}, {word});
  copy.neg = neg;
  return copy;
}

Operand Emitter::InSgpr(Operand word) {
  SHRIKE_CHECK(!word.is_vector());
  return word.is_scalar() ? word : Scalar(Opcode::kSMovB32, word);
}

Operand Emitter::Tuple(std::span<const Operand> words) {
  Operand tuple = words.front();
  bool in_place = tuple.is_vector();
  for (uint32_t i = 1; i < words.size(); ++i) in_place &= words[i] == tuple.Word(i);
  if (!in_place) return Collect(words);
  tuple.size = words.size();
  return tuple;
}

Operand Emitter::Collect(std::span<const Operand> words, File file) {
  const Operand tuple = NewRegister(file, words.size());
  Emit({.pseudo = Pseudo::kCopy, .defs = Split(tuple), .srcs = {words.begin(), words.end()}});
  return tuple;
}

void Emitter::BeginTowardZero() {
  std::vector<Instr>& instrs = program_.blocks.back().instrs;
  if (!instrs.empty() && instrs.back().is(Opcode::kSRoundMode)) {
    instrs.pop_back();
  } else {
    Emit(Opcode::kSRoundMode, {}, {}, kAllTowardZero);
  }
}

void Emitter::EndTowardZero() { Emit(Opcode::kSRoundMode, {}, {}, kAllNearestEven); }

Emitter::Label Emitter::NewLabel() {
  label_blocks_.push_back(UINT32_MAX);
  return static_cast<Label>(label_blocks_.size() - 1);
}

void Emitter::Start(Label label) {
  label_blocks_[std::to_underlying(label)] = program_.blocks.size();
  program_.blocks.emplace_back();
}

void Emitter::AddLaneEdge(Label label) { program_.blocks.back().lane_successors.push_back(std::to_underlying(label)); }

void Emitter::Continue(Label label) {
  AddLaneEdge(label);
  Start(label);
}

void Emitter::Branch(Opcode opcode, Label target) { Emit({.opcode = opcode, .target = std::to_underlying(target)}); }

Program Emitter::Finish() && {
  const auto resolve = [&](uint32_t& label) {
    label = label_blocks_[label];
    SHRIKE_CHECK(label < program_.blocks.size(), "a label has no block");
  };
  for (Block& block : program_.blocks) {
    std::ranges::for_each(block.lane_successors, resolve);
    if (!block.instrs.empty() && block.instrs.back().target) resolve(*block.instrs.back().target);
  }
  return std::move(program_);
}

}  // namespace shrike::backend
