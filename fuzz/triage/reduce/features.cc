#include "fuzz/triage/reduce/features.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "fuzz/triage/reduce/spirv_edit.h"
#include "runtime/source/spirv.h"
#include "validate/ir/validator.h"
#include "validate/isolate/blame.h"

namespace shrike::fuzz {
namespace {

using enum spv::Op;

// Nearly every program has these.
constexpr auto kCommonplace = std::to_array<std::string_view>(
    {"OpCapability", "OpExtension",   "OpExtInstImport",  "OpMemoryModel",   "OpEntryPoint",
     "OpName",       "OpMemberName",  "OpSource",         "OpFunction",      "OpFunctionEnd",
     "OpLabel",      "OpBranch",      "OpSelectionMerge", "OpReturn",        "OpVariable",
     "OpLoad",       "OpStore",       "OpAccessChain",    "Block",           "BufferBlock",
     "Binding",      "DescriptorSet", "Offset",           "ArrayStride",     "Location",
     "BuiltIn",      "Flat",          "LocalSize",        "OriginUpperLeft", "const",
     "deref_var",    "deref_member",  "deref_array",      "load_deref",      "store_deref",
     "load",         "store",         "descriptor",       "system_value"});

// A reduced program keeps these to bring a value to where it is compared.
constexpr auto kMoves = std::to_array<std::string_view>({"OpCopyObject",
                                                         "OpBitcast",
                                                         "OpUConvert",
                                                         "OpSConvert",
                                                         "OpFConvert",
                                                         "OpConvertUToF",
                                                         "OpConvertSToF",
                                                         "OpConvertFToU",
                                                         "OpConvertFToS",
                                                         "OpCompositeExtract",
                                                         "OpCompositeConstruct",
                                                         "OpCompositeInsert",
                                                         "OpVectorShuffle",
                                                         "OpSelect",
                                                         "PushConstant",
                                                         "WorkgroupVariable",
                                                         "mov",
                                                         "vec2",
                                                         "vec3",
                                                         "vec4",
                                                         "u2u",
                                                         "i2i",
                                                         "f2f",
                                                         "b2i",
                                                         "u2f",
                                                         "i2f",
                                                         "f2u",
                                                         "f2i",
                                                         "bcsel"});

// `op` of a and b is `on_result` of `instead` of `on_first` of a and `on_second` of b. OpNop stands for no change.
struct Synonym {
  spv::Op op;
  spv::Op instead;
  bool swaps = false;
  spv::Op on_first = OpNop;
  spv::Op on_second = OpNop;
  spv::Op on_result = OpNop;
};

// For what loops and addresses are made of, without which a program would compare nothing.
constexpr auto kSynonyms = std::to_array<Synonym>({
    {.op = OpIAdd, .instead = OpISub, .on_second = OpSNegate},
    {.op = OpIAdd, .instead = OpISub, .on_first = OpNot, .on_result = OpNot},
    {.op = OpISub, .instead = OpIAdd, .on_second = OpSNegate},
    {.op = OpISub, .instead = OpIAdd, .on_first = OpNot, .on_result = OpNot},
    {.op = OpFAdd, .instead = OpFSub, .on_second = OpFNegate},
    {.op = OpFSub, .instead = OpFAdd, .on_second = OpFNegate},
    {OpBitwiseAnd, OpBitwiseOr, false, OpNot, OpNot, OpNot},
    {OpBitwiseOr, OpBitwiseAnd, false, OpNot, OpNot, OpNot},
    {OpLogicalAnd, OpLogicalOr, false, OpLogicalNot, OpLogicalNot, OpLogicalNot},
    {OpLogicalOr, OpLogicalAnd, false, OpLogicalNot, OpLogicalNot, OpLogicalNot},
    {.op = OpIEqual, .instead = OpINotEqual, .on_result = OpLogicalNot},
    {.op = OpINotEqual, .instead = OpIEqual, .on_result = OpLogicalNot},
    {OpULessThan, OpUGreaterThan, true},
    {OpUGreaterThan, OpULessThan, true},
    {OpULessThanEqual, OpUGreaterThanEqual, true},
    {OpUGreaterThanEqual, OpULessThanEqual, true},
    {OpSLessThan, OpSGreaterThan, true},
    {OpSGreaterThan, OpSLessThan, true},
    {OpSLessThanEqual, OpSGreaterThanEqual, true},
    {OpSGreaterThanEqual, OpSLessThanEqual, true},
    // These differ only where the sum carries, and so keep indices apart.
    {OpIAdd, OpBitwiseXor},
    {OpBitwiseXor, OpIAdd},
    {OpBitwiseXor, OpISub},
});

std::string FeatureOf(const EditableInstr& instr) {
  if (instr.op == OpExtInst) return fmt::format("OpExtInst {}", instr.operands[1]);
  if (instr.op == OpVariable && instr.operands[0] == std::to_underlying(spv::StorageClass::PushConstant))
    return "PushConstant";
  if (instr.op == OpVariable && instr.operands[0] == std::to_underlying(spv::StorageClass::Workgroup))
    return instr.operands.size() > 1 ? "WorkgroupInitializer" : "WorkgroupVariable";
  if (instr.op == OpTypeFloat && instr.operands.size() > 1)
    return FPEncodingToString(static_cast<spv::FPEncoding>(instr.operands[1]));
  if (instr.op == OpExecutionMode || instr.op == OpExecutionModeId)
    return ExecutionModeToString(static_cast<spv::ExecutionMode>(instr.operands[1]));
  if (instr.op == OpDecorate || instr.op == OpMemberDecorate)
    return DecorationToString(static_cast<spv::Decoration>(instr.operands[instr.op == OpDecorate ? 1 : 2]));
  return OpToString(instr.op);
}

std::vector<EditableInstr> InstrsOf(std::span<const uint32_t> words) {
  return EditableModule::Parse(words).value_or(EditableModule()).instrs;
}

// Appends what takes the instruction's place.
void WriteSynonym(const Synonym& synonym, const EditableInstr& instr, SpirvEdit& edit,
                  std::vector<EditableInstr>& out) {
  const auto apply = [&](spv::Op op, uint32_t type, uint32_t value) {
    return op == OpNop ? value : out.emplace_back(EditableInstr{op, type, edit.NewId(), {value}, {0}}).result;
  };
  const uint32_t a = instr.operands[synonym.swaps ? 1 : 0];
  const uint32_t b = instr.operands[synonym.swaps ? 0 : 1];
  std::vector operands = {apply(synonym.on_first, edit.TypeOf(a), a), apply(synonym.on_second, edit.TypeOf(b), b)};
  const uint32_t inner =
      out.emplace_back(EditableInstr{synonym.instead, instr.type, edit.NewId(), operands, {0, 1}}).result;
  edit.Rename(instr.result, apply(synonym.on_result, instr.type, inner));
}

void Remove(SpirvEdit& edit, const std::string& feature, const Features& avoided) {
  const auto* synonym = std::ranges::find_if(kSynonyms, [&](const Synonym& row) {
    return OpToString(row.op) == feature &&
           std::ranges::none_of(std::array{row.instead, row.on_first, row.on_second, row.on_result},
                                [&](spv::Op op) { return avoided.contains(OpToString(op)); });
  });
  for (SpirvEdit::Block* block : edit.Blocks()) {
    for (EditableInstr& instr : std::exchange(block->instrs, {})) {
      const bool computes =
          edit.IsData(instr.type) && instr.op != OpPhi && instr.op != OpLoad && instr.op != OpFunctionCall;
      if (!computes || FeatureOf(instr) != feature || !edit.Take()) {
        block->instrs.push_back(std::move(instr));
      } else if (synonym != kSynonyms.end()) {
        WriteSynonym(*synonym, instr, edit, block->instrs);
      } else {
        const auto alike = std::ranges::find(instr.id_positions, instr.type,
                                             [&](uint32_t position) { return edit.TypeOf(instr.operands[position]); });
        edit.Erase(instr, alike == instr.id_positions.end() ? 0 : instr.operands[*alike]);
      }
    }
  }
  edit.Finish();
}

void Remove(ir::Shader& shader, const std::string& feature, const Features& avoided) {
  for (const ir::InstrId id : AllInstrs(shader)) {
    if (shader[id].kind() != ir::OpKind::kAlu || shader[id].info().name != feature) continue;
    ir::Builder b = ir::Builder::Replacing(shader, id);
    const ir::Operand first = OperandOf(shader, id, 0);
    if (shader[id].op == ir::Op::kIadd && !avoided.contains("isub") && !avoided.contains("inot")) {
      shader.Replace(id, b.Inot(b.Isub(b.Inot(first), OperandOf(shader, id, 1))));
    } else if (shader[id].op == ir::Op::kIsub && !avoided.contains("iadd") && !avoided.contains("inot")) {
      shader.Replace(id, b.Inot(b.Iadd(b.Inot(first), OperandOf(shader, id, 1))));
    } else {
      shader.Replace(id, b.shape(first) == shader.shape(id) ? b.Materialize(first) : b.Const(shader.shape(id), {}));
    }
  }
}

}  // namespace

Features FeaturesOf(const validate::Program& program) {
  Features features;
  if (const auto* module = std::get_if<SpirvProgram>(&program)) {
    std::set<uint32_t> arrays;
    for (const EditableInstr& instr : InstrsOf(module->words)) {
      features.insert(FeatureOf(instr));
      if (instr.op != OpTypeArray && instr.op != OpTypeRuntimeArray) continue;
      if (arrays.contains(instr.operands[0])) features.emplace("ArrayOfArrays");
      arrays.insert(instr.result);
    }
    return features;
  }
  const auto& shader = std::get<ir::Shader>(program);
  for (const ir::InstrId instr : AllInstrs(shader)) features.emplace(shader[instr].info().name);
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const ir::NodeId node : Constructs(shader, shader[function].body))
      features.emplace(shader[node].kind == ir::NodeKind::kLoop ? "loop" : "if");
  }
  return features;
}

Features ChangedFeatures(std::span<const uint32_t> before, std::span<const uint32_t> after) {
  const auto words_of = [](const EditableInstr& instr) {
    std::vector<uint32_t> words;
    instr.AppendTo(words);
    return words;
  };
  const auto used_in = [](const std::vector<EditableInstr>& instrs) {
    std::set<uint32_t> used;
    for (const EditableInstr& instr : instrs) {
      for (const uint32_t position : instr.id_positions) used.insert(instr.operands[position]);
    }
    return used;
  };
  const std::vector<EditableInstr> old_instrs = InstrsOf(before);
  const std::vector<EditableInstr> new_instrs = InstrsOf(after);
  const std::set<uint32_t> was_used = used_in(old_instrs);
  const std::set<uint32_t> is_used = used_in(new_instrs);
  std::multiset<std::vector<uint32_t>> kept;
  for (const EditableInstr& instr : new_instrs) kept.insert(words_of(instr));
  Features features;
  for (const EditableInstr& instr : old_instrs) {
    const bool folded = was_used.contains(instr.result) && !is_used.contains(instr.result);
    if (!kept.extract(words_of(instr)) || folded) features.insert(FeatureOf(instr));
  }
  return features;
}

Features Telling(Features features, bool moves) {
  std::erase_if(features, [&](const std::string& feature) {
    return feature.starts_with("OpType") || feature.starts_with("OpConstant") ||
           std::ranges::count(kCommonplace, feature) != 0 || (!moves && std::ranges::count(kMoves, feature) != 0);
  });
  return features;
}

std::optional<validate::Job> Without(const validate::Job& job, const std::string& feature, const Features& avoided) {
  const validate::Finding none;
  const ReduceOptions options;
  SiteWindow everywhere = {.size = UINT64_MAX};
  Attempt attempt = {job, none, options, everywhere};
  validate::Program& program = attempt.job().program;
  attempt.job().original.reset();
  bool valid = false;
  validate::Succeeds([&] {
    if (auto* shader = std::get_if<ir::Shader>(&program)) {
      Remove(*shader, feature, avoided);
      valid = !validate::ValidateIr(*shader);
    } else {
      SpirvEdit edit(attempt);
      Remove(edit, feature, avoided);
      valid = attempt.took_any() && ValidateSpirv(edit.program.words);
    }
  });
  if (!valid || FeaturesOf(program).contains(feature)) return std::nullopt;
  return std::move(attempt.job());
}

std::vector<size_t> BreakTriggers(validate::Job& job, std::span<const Features> triggers) {
  Features avoided;
  for (const Features& trigger : triggers) avoided.insert(trigger.begin(), trigger.end());
  std::vector<size_t> unbroken;
  Features present = FeaturesOf(job.program);
  for (size_t index = 0; index < triggers.size(); ++index) {
    if (!std::ranges::includes(present, triggers[index])) continue;
    std::optional<validate::Job> without;
    for (auto feature = triggers[index].begin(); !without && feature != triggers[index].end(); ++feature)
      without = Without(job, *feature, avoided);
    if (!without) {
      unbroken.push_back(index);
      continue;
    }
    job = *std::move(without);
    present = FeaturesOf(job.program);
  }
  return unbroken;
}

}  // namespace shrike::fuzz
