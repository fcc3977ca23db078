#include "oracle/spirv/reach.h"

#include <algorithm>
#include <map>

#include "runtime/device/opcodes.h"
#include "runtime/device/ray.h"

namespace shrike::oracle {
namespace {

using enum spv::Op;

std::map<Id, FunctionBody> AllFunctions(std::span<const Instruction> instructions) {
  std::map<Id, FunctionBody> functions;
  const Instruction* start = nullptr;
  for (const Instruction& instruction : instructions) {
    if (instruction.op == OpFunction) start = &instruction;
    if (instruction.op != OpFunctionEnd || start == nullptr) continue;
    functions[start->result] = {start->result, {start, &instruction}};
    start = nullptr;
  }
  return functions;
}

// The operands that may be pointers, which leaves out every literal.
std::span<const uint32_t> PointerOperands(const SpirvModule& module, const Instruction& instruction) {
  const auto first = [&](size_t count) {
    return instruction.operands.first(std::min(count, instruction.operands.size()));
  };
  switch (instruction.op) {
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpArrayLength:
    case OpImageTexelPointer:
    case OpBufferPointerEXT:
    case OpBitcast:
      return first(1);
    case OpEmitMeshTasksEXT:
      return instruction.From(3);
    case OpStore:
    case OpCopyMemory:
    case OpCompositeInsert:
      return first(2);
    case OpVariable:
      return instruction.From(1);
    case OpExtInst:
      return module.SetOf(instruction[0]) == InstructionSet::kGlsl ? instruction.From(2) : first(0);
    case OpFunctionCall:
    case OpReturnValue:
    case OpSelect:
    case OpPhi:
    case OpCopyObject:
    case OpCompositeConstruct:
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff:
      return instruction.operands;
    default:
      if (ClassOf(instruction.op) == OpClass::kRay) return instruction.operands;
      if (AsTyped(instruction.op) != instruction.op) return first(2);
      return first(PointerUseOf(instruction.op) == PointerUse::kNone && FindRayValue(instruction.op) == nullptr ? 0
                                                                                                                : 1);
  }
}

}  // namespace

std::vector<FunctionBody> ReachableFunctions(std::span<const Instruction> instructions, Id entry_point) {
  const std::map<Id, FunctionBody> all = AllFunctions(instructions);
  std::vector<FunctionBody> order;
  std::map<Id, bool> finished;
  // Each with the instructions that are still to be searched for calls.
  std::vector<FunctionBody> path;
  const auto enter = [&](Id id) {
    if (!all.contains(id)) Reject("%{} is not a function", id);
    const auto [state, is_new] = finished.emplace(id, false);
    if (is_new) return path.push_back(all.at(id));
    if (!state->second) Reject("function %{} is recursive", id);
  };
  for (enter(entry_point); !path.empty();) {
    std::span<const Instruction>& rest = path.back().instructions;
    const auto call = std::ranges::find(rest, OpFunctionCall, &Instruction::op);
    if (call != rest.end()) {
      rest = {call + 1, rest.end()};
      enter((*call)[0]);
      continue;
    }
    finished[path.back().id] = true;
    order.push_back(all.at(path.back().id));
    path.pop_back();
  }
  return order;
}

std::set<Id> PossiblePointers(const SpirvModule& module, std::span<const FunctionBody> functions) {
  std::set<Id> ids;
  for (const FunctionBody& function : functions) {
    for (const Instruction& instruction : function.instructions) {
      for (const Id id : PointerOperands(module, instruction)) ids.insert(id);
    }
  }
  return ids;
}

}  // namespace shrike::oracle
