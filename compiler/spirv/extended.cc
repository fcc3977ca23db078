// OpExtInst: GLSL.std.450 goes to glsl.cc, debug printf is translated here, and other non-semantic sets are ignored.
#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include <algorithm>

#include "compiler/spirv/families.h"

namespace shrike::spirv {
namespace {

using ir::Op;
using ir::Operand;

void PrintWord(Context& context, Operand word) { context.builder.Emit(Op::kPrint, ir::kNoResult, {word}); }

void PrintScalar(Context& context, Operand scalar) {
  const Alu& alu = context.alu;
  if (alu.Bits(scalar) == 64) {
    PrintWord(context, alu.Unpack64Low(scalar));
    PrintWord(context, alu.Unpack64High(scalar));
  } else {
    PrintWord(context, alu.Convert(alu.Bits(scalar) == 1 ? Op::kB2i : Op::kU2u, scalar, 32));
  }
}

void Printf(Context& context, const Instruction& call) {
  const Id format = call[0];
  std::vector<ir::PrintFormat>& formats = context.shader.info.print_formats;
  const auto place = std::ranges::lower_bound(formats, format, {}, &ir::PrintFormat::id);
  if (place == formats.end() || place->id != format) {
    context.Spend(formats.end() - place);
    formats.insert(place, {format, context.module.StringOf(format)});
  }
  PrintWord(context, context.alu.Int(format));
  for (const Id argument : call.From(1)) {
    const ir::Value value = context.ValueOf(context.Get(argument));
    for (uint32_t i = 0; i < context.alu.Count(value); ++i) PrintScalar(context, context.alu.Component(value, i));
  }
}

}  // namespace

bool TranslateExtended(Context& context, const Instruction& instruction) {
  if (instruction.opcode != spv::Op::OpExtInst && instruction.opcode != spv::Op::OpExtInstWithForwardRefsKHR)
    return false;
  Instruction call = instruction;
  call.operands = instruction.From(2);
  const ExtendedSet set = context.module.SetOf(instruction[0]);
  if (set == ExtendedSet::kGlsl) TranslateGlsl(context, call, instruction[1]);
  if (set == ExtendedSet::kDebugPrintf && instruction[1] == NonSemanticDebugPrintfDebugPrintf) Printf(context, call);
  return true;
}

}  // namespace shrike::spirv
