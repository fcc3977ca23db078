#include "compiler/backend/select/emitter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/backend/hardware.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

// The immediates of s_round_mode.
constexpr int32_t kAllNearestEven = 0;
constexpr int32_t kAllTowardZero = 0xf;

// The scalar instruction that does what a vector one does.
struct ScalarTwin {
  Opcode vector;
  Opcode scalar;
  // It takes the sources in the other order.
  bool reversed = false;
};

using enum isa::Opcode;

constexpr auto kScalarTwins = std::to_array<ScalarTwin>({
    {kVAddNcU32, kSAddI32},
    {kVSubNcU32, kSSubI32},
    {kVMulLoU32, kSMulI32},
    {kVMulHiI32, kSMulHiI32},
    {kVMulHiU32, kSMulHiU32},
    {kVMinI32, kSMinI32},
    {kVMaxI32, kSMaxI32},
    {kVMinU32, kSMinU32},
    {kVMaxU32, kSMaxU32},
    {kVAndB32, kSAndB32},
    {kVOrB32, kSOrB32},
    {kVXorB32, kSXorB32},
    {kVNotB32, kSNotB32},
    {kVBfrevB32, kSBrevB32},
    {kVFfblB32, kSFf1I32B32},
    {kVFfbhU32, kSFlbitI32B32},
    {kVFfbhI32, kSFlbitI32},
    {kVBfmB32, kSBfmB32},
    {kVLshlrevB32, kSLshlB32, true},
    {kVLshrrevB32, kSLshrB32, true},
    {kVAshrrevI32, kSAshrI32, true},
});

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

Operand Emitter::Integer(Opcode opcode, Operand a, Operand b, Operand c) {
  if (a.is_vector() || b.is_vector() || c.is_vector()) return Vector(opcode, a, b, c);
  if (const auto* twin = std::ranges::find(kScalarTwins, opcode, &ScalarTwin::vector); twin != kScalarTwins.end()) {
    return twin->reversed ? Scalar(twin->scalar, b, a) : Scalar(twin->scalar, a, b);
  }
  if (opcode == kVBcntU32B32 && b == Constant(0)) return Scalar(kSBcnt1I32B32, a);
  if ((opcode == kVBfeU32 || opcode == kVBfeI32) && b.is_constant() && c.is_constant()) {
    return Scalar(opcode == kVBfeU32 ? kSBfeU32 : kSBfeI32, a, Constant(b.bits % 32 | c.bits % 32 << 16));
  }
  if (opcode == kVBfiB32) {
    const Operand inserted = Scalar(kSAndB32, b, a);
    return Scalar(kSOrB32, inserted, Scalar(kSAndn2B32, c, a));
  }
  return Vector(opcode, a, b, c);
}

Operand Emitter::Scalar(Opcode opcode, Operand a, Operand b) {
  if (IsLiteral(a, isa::Type::kB32) && IsLiteral(b, isa::Type::kB32)) a = InSgpr(a);
  const Operand dst = NewRegister(File::kScalar);
  Assign(dst, opcode, a, b);
  return dst;
}

void Emitter::Assign(Operand dst, Opcode opcode, Operand a, Operand b) { Emit(opcode, {dst}, {a, b}); }

Operand Emitter::Accumulator(Operand first) {
  program_.registers[first.id].accumulator = true;
  return first;
}

void Emitter::TestAny(Operand mask) { Assign(kNull, kSAndB32, kExec, mask); }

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

void Emitter::Jump(Label target) {
  Branch(kSBranch, target);
  Start(NewLabel());
}

void Emitter::RepeatWhileAwake(const std::function<void()>& round) {
  const Operand entered = Scalar(kSMovB32, kExec);
  const Label top = NewLabel();
  Continue(top);
  round();
  Branch(kSCbranchExecnz, top);
  AddLaneEdge(top);
  Continue(NewLabel());
  Assign(kExec, kSMovB32, entered);
}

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
