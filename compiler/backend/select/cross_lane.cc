// Subgroup operations and derivatives. A lane that reads a sleeping lane gets zero, never what that lane's register
// holds. Reductions and scans have been lowered to shuffles.
#include <algorithm>
#include <utility>

#include "compiler/backend/select/selector.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using ir::Op;

// The first source as words that may be moved whole: the garbage above a narrow component may be poison.
Words MovableWords(Selector& selector, ir::InstrId instr) {
  const ir::Value value = selector.shader.operand(instr, 0);
  const uint32_t bits = selector.shader.shape(value).bits;
  Words words = selector.ReadData(value);
  for (Operand& word : words) {
    if (word.is_vector() && (bits == 8 || bits == 16)) {
      word = selector.out.Vector(kVAndB32, word, Constant(ir::BitMask(bits)));
    }
  }
  return words;
}

Words SelectReadFirst(Selector& selector, ir::InstrId instr) {
  Words words = MovableWords(selector, instr);
  for (Operand& word : words) {
    if (word.is_vector()) word = selector.out.Vector(kVReadfirstlaneB32, word);
  }
  return words;
}

Words SelectShuffle(Selector& selector, ir::InstrId instr) {
  Emitter& out = selector.out;
  // The result counts as uniform too, so a lane that names a sleeping one must get the same as the others.
  if (selector.uniformity.uniform(selector.shader[instr].src_id(0))) {
    return selector.ReadData(selector.shader.operand(instr, 0));
  }
  const Operand address = out.Vector(kVLshlrevB32, Constant(2), selector.SourceWord(instr, 1));
  Words words = MovableWords(selector, instr);
  for (Operand& word : words) {
    if (!word.is_vector()) continue;
    const Operand source = std::exchange(word, out.NewRegister(File::kVector));
    out.Emit(kDsBpermuteB32, {word}, {address, source});
  }
  return words;
}

// The value in the quad's lanes that `minuend` names, less that in the lanes that `subtrahend` names.
Words SelectDerivative(Selector& selector, ir::InstrId instr, uint16_t minuend, uint16_t subtrahend) {
  Emitter& out = selector.out;
  const uint32_t bits = selector.shader.shape(instr).bits;
  Words source = MovableWords(selector, instr);
  for (Operand& word : source) word = out.InVgpr(word);
  const auto permute = [&](uint32_t first, uint16_t control) {
    Words component;
    for (uint32_t i = 0; i < WordsPerComponent(bits); ++i) {
      component.push_back(out.Vector(kVMovB32, source[first + i]));
      out.last().dpp = control;
    }
    return selector.Whole(component);
  };
  Words result;
  for (uint32_t first = 0; first < source.size(); first += WordsPerComponent(bits)) {
    const Operand far = permute(first, minuend);
    const Operand near = permute(first, subtrahend);
    std::ranges::copy(Split(SubtractFloats(out, bits, far, near)), std::back_inserter(result));
  }
  return result;
}

}  // namespace

void SelectCrossLane(Selector& selector, ir::InstrId instr) {
  Emitter& out = selector.out;
  constexpr auto kQuad = isa::Dpp::QuadPermute;
  switch (selector.shader[instr].op) {
    case Op::kBallot: {
      const Operand lanes = out.Scalar(kSAndB32, kExec, selector.SourceWord(instr, 0));
      return selector.Define(instr, {lanes, Constant(0), Constant(0), Constant(0)});
    }
    case Op::kVoteAny:
      out.TestAny(selector.SourceWord(instr, 0));
      return selector.Define(instr, {out.Scalar(kSCselectB32, kAllLanes, Constant(0))});
    case Op::kVoteAll:
      out.Assign(kNull, kSAndn2B32, kExec, selector.SourceWord(instr, 0));
      return selector.Define(instr, {out.Scalar(kSCselectB32, Constant(0), kAllLanes)});
    case Op::kReadFirst:
      return selector.DefineFromData(instr, SelectReadFirst(selector, instr));
    case Op::kShuffle:
      return selector.DefineFromData(instr, SelectShuffle(selector, instr));
    case Op::kDdxFine:
      return selector.Define(instr, SelectDerivative(selector, instr, kQuad(1, 1, 3, 3), kQuad(0, 0, 2, 2)));
    case Op::kDdyFine:
      return selector.Define(instr, SelectDerivative(selector, instr, kQuad(2, 3, 2, 3), kQuad(0, 1, 0, 1)));
    case Op::kDdxCoarse:
      return selector.Define(instr, SelectDerivative(selector, instr, kQuad(1, 1, 1, 1), kQuad(0, 0, 0, 0)));
    case Op::kDdyCoarse:
      return selector.Define(instr, SelectDerivative(selector, instr, kQuad(2, 2, 2, 2), kQuad(0, 0, 0, 0)));
    default:
      RejectUnlowered(selector.shader, instr);
  }
}

}  // namespace shrike::backend
