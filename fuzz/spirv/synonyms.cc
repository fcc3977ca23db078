// Other ways to say the same value or declaration. None does float arithmetic, so even the bits stay.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "fuzz/spirv/generate.h"
#include "fuzz/spirv/mutations.h"
#include "fuzz/spirv/values.h"
#include "runtime/device/opcodes.h"

namespace shrike::fuzz::edit {
namespace {

Id IntegerSynonym(Values& values, Id value) {
  Code& code = values.code;
  const Id type = values.editor.TypeOf(value);
  const Id other = values.Make(type);
  const auto twice = [&](spv::Op op) { return code.Emit(op, type, {code.Emit(op, type, {value})}); };
  if (values.random.OneIn(2)) return twice(values.random.Pick({OpNot, OpSNegate}));
  if (values.random.OneIn(2)) return code.Binary(OpISub, code.Binary(OpIAdd, other, value), other);
  return code.Binary(OpBitwiseXor, other, code.Binary(OpBitwiseXor, value, other));
}

Id SynonymOf(Values& values, Id value) {
  Editor& editor = values.editor;
  Code& code = values.code;
  const Id type = editor.TypeOf(value);
  const uint32_t count = editor.Count(type);
  const uint32_t choice = values.random.Below(7);
  if (editor.Is(value, OpConstant) && choice < 4) {
    const Ids& words = editor.Global(value).operands;
    return editor.Specialized(type, choice, words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0));
  }
  if (choice == 0) return code.Emit(OpCopyObject, type, {value});
  if (choice == 1 && (count == 0 || editor.HasVersion(4)))
    return code.Emit(OpSelect, type, {values.Opaque(false), values.Constant(type), value});
  if (choice < 4) {
    const Id variable = choice == 3 ? editor.AddVariable(spv::StorageClass::Private, type) : code.Local(type);
    code.Do(OpStore, {variable, value});
    return code.Load(variable);
  }
  if (choice < 6 && count != 0) {
    Ids parts;
    for (uint32_t i = 0; i < count; ++i) parts.push_back(code.Extract(value, i));
    return code.Emit(OpCompositeConstruct, type, parts);
  }
  if (choice < 6 && editor.Is(type, OpTypeInt)) return IntegerSynonym(values, value);
  const Id holder = editor.Intern(OpTypeStruct, 0, {editor.Int(), type});
  return code.Extract(code.Emit(OpCompositeConstruct, holder, {values.Word(), value}), 1);
}

void Rename(Instr& instr, const std::map<Id, Id>& names) {
  for (const uint32_t position : instr.id_positions) {
    if (const auto name = names.find(instr.operands[position]); name != names.end())
      instr.operands[position] = name->second;
  }
}

bool IsRemovable(const Editor& editor, const Instr& instr) {
  // GLSL.std.450 writes through pointers, and other sets give void.
  const auto is_pointer = [&](uint32_t position) {
    const Id type = editor.TypeOf(instr.operands[position]);
    return editor.Is(type, OpTypePointer) || editor.Is(type, OpTypeUntypedPointerKHR);
  };
  const bool writes = instr.op == OpExtInst && std::ranges::any_of(instr.id_positions, is_pointer);
  return instr.result != 0 && !HasSideEffect(instr.op) && !writes && !editor.Is(instr.type, OpTypeVoid);
}

}  // namespace

bool UseSynonym(Editor& editor, const Site& site, Random& random) {
  const Instr& instr = site.instr();
  if (instr.id_positions.empty() || !site.CanCut()) return false;
  const uint32_t position = random.Pick(instr.id_positions);
  const Id value = instr.operands[position];
  if (!editor.IsData(editor.TypeOf(value)) || (instr.op == OpFunctionCall && position == 0)) return false;
  // Other instructions may insist on a constant.
  if (editor.IsGlobal(value) && ClassOf(instr.op) != OpClass::kComputation) return false;
  Insertion insertion(editor, site, random);
  insertion.code.rest[0].operands[position] = SynonymOf(insertion.values, value);
  insertion.code.Close();
  return true;
}

// Moves a run of instructions into a new function. They keep their ids, and so their decorations.
bool Outline(Editor& editor, const Site& site, Random& random) {
  const size_t count = random.Between(1, 12);
  if (!site.CanCut() || !site.CanCut(count)) return false;
  const std::span<const Instr> run(&site.instr(), count);
  const auto defines = [](std::span<const Instr> code, Id id) {
    return std::ranges::count(code, id, &Instr::result) != 0;
  };
  std::map<Id, Id> inputs;
  std::map<Id, Id> outputs;
  for (const Block& block : site.function->blocks) {
    for (const Instr& instr : block.code) {
      const bool inside = &block == &site.block() && &instr >= run.data() && &instr < run.data() + count;
      for (const uint32_t position : instr.id_positions) {
        const Id id = instr.operands[position];
        const bool is_callee = instr.op == OpFunctionCall && position == 0;
        if (is_callee || editor.TypeOf(id) == 0 || editor.IsGlobal(id) || inside == defines(run, id)) continue;
        const std::vector<Instr>& entry = site.function->blocks[0].code;
        const auto local = std::ranges::find(entry, id, &Instr::result);
        const bool is_variable =
            local != entry.end() && local->op == OpVariable && editor.IsData(editor.Global(local->type).operands[1]);
        if (!is_variable && !editor.IsData(editor.TypeOf(id))) return false;
        (inside ? inputs : outputs)[id] = 0;
      }
    }
  }
  Ids arguments;
  Ids results;
  for (const auto& input : inputs) arguments.push_back(input.first);
  for (const auto& output : outputs) results.push_back(output.first);
  const auto types = [&](Ids ids) {
    for (Id& id : ids) id = editor.TypeOf(id);
    return ids;
  };
  const Id type = editor.Intern(results.empty() ? OpTypeVoid : OpTypeStruct, 0, types(results));
  Function& callee = editor.AddFunction(type, types(arguments));
  for (size_t i = 0; i < arguments.size(); ++i) inputs[arguments[i]] = callee.head[i + 1].result;
  Code inner(editor, {&callee});
  for (Instr instr : run) {
    Rename(instr, inputs);
    inner.Append(std::move(instr));
  }
  results.empty() ? inner.Do(OpReturn) : inner.Do(OpReturnValue, {inner.Emit(OpCompositeConstruct, type, results)});

  Code outer(editor, site);
  outer.rest.erase(outer.rest.begin(), outer.rest.begin() + count);
  arguments.insert(arguments.begin(), callee.head[0].result);
  const Id call = outer.Emit(OpFunctionCall, type, arguments);
  for (size_t i = 0; i < results.size(); ++i) outputs[results[i]] = outer.Extract(call, i);
  outer.Close();
  for (Block& block : outer.function.blocks) {
    for (Instr& instr : block.code) Rename(instr, outputs);
  }
  return true;
}

// It only narrows what the result may be.
bool ForbidContraction(Editor& editor, const Site& site, Random& random) {
  const Instr& instr = site.instr();
  if (editor.IsDecorated(instr.result) || !IsOneOf(instr.op, {OpFAdd, OpFSub, OpFMul, OpDot, OpVectorTimesScalar}))
    return false;
  ForbidRewrites(editor, instr.result, random);
  return true;
}

// Moves a decoration into a group of its own.
bool GroupDecoration(Editor& editor, const Site&, Random& random) {
  using enum spv::Decoration;
  if (editor.annotations.empty()) return false;
  const size_t index = random.Below(editor.annotations.size());
  const Instr old = editor.annotations[index];
  const size_t targets = old.op == OpMemberDecorate ? 2 : 1;
  if (!IsOneOf(old.op, {OpDecorate, OpMemberDecorate})) return false;
  const auto decoration = static_cast<spv::Decoration>(old.operands[targets]);
  if (std::ranges::count(std::initializer_list{NoContraction, RelaxedPrecision, ArrayStride, Offset, NonWritable},
                         decoration) == 0 ||
      std::ranges::count(editor.annotations, old.operands[0], &Instr::result) != 0) {
    return false;
  }
  const Id group = editor.NewId();
  Instr member = {OpDecorate, 0, 0, {group}};
  member.operands.insert(member.operands.end(), old.operands.begin() + targets, old.operands.end());
  Instr use = {targets == 2 ? OpGroupMemberDecorate : OpGroupDecorate, 0, 0, {group}};
  use.operands.insert(use.operands.end(), old.operands.begin(), old.operands.begin() + targets);
  editor.annotations[index] = use;
  editor.annotations.insert(editor.annotations.begin() + index, {member, {OpDecorationGroup, 0, group}});
  return true;
}

// Removes results that nothing needs. Any operand word counts as a use, since scopes are ids too.
bool RemoveUnused(Editor& editor, const Site&, Random&) {
  std::unordered_map<Id, const Instr*> unused;
  std::vector<const Instr*> pending;
  for (const Instr& instr : editor.globals) {
    const bool stays = instr.result == 0 || instr.op == OpVariable || editor.IsDecorated(instr.result);
    stays ? pending.push_back(&instr) : void(unused[instr.result] = &instr);
  }
  for (const Function& function : editor.functions) {
    for (const Instr& instr : function.head) pending.push_back(&instr);
    for (const Block& block : function.blocks) {
      for (const Instr& instr : block.code)
        IsRemovable(editor, instr) ? void(unused[instr.result] = &instr) : pending.push_back(&instr);
    }
  }
  const auto describes = [](const Instr& instr) { return IsOneOf(instr.op, {OpName, OpMemberName, OpDecorate}); };
  for (const auto* section : {&editor.preamble, &editor.annotations}) {
    for (const Instr& instr : *section) {
      if (!describes(instr)) pending.push_back(&instr);
    }
  }
  const auto use = [&](Id id) {
    if (const auto node = unused.extract(id)) pending.push_back(node.mapped());
  };
  while (!pending.empty()) {
    const Instr& instr = *pending.back();
    pending.pop_back();
    use(instr.type);
    for (const uint32_t word : instr.operands) use(word);
  }
  const auto is_unused = [&](const Instr& instr) {
    return unused.contains(describes(instr) ? instr.operands[0] : instr.result);
  };
  std::erase_if(editor.preamble, is_unused);
  std::erase_if(editor.annotations, is_unused);
  std::erase_if(editor.globals, is_unused);
  for (Function& function : editor.functions) {
    for (Block& block : function.blocks) std::erase_if(block.code, is_unused);
  }
  return true;
}

}  // namespace shrike::fuzz::edit
