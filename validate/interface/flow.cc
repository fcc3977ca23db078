#include "validate/interface/flow.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "runtime/device/opcodes.h"
#include "validate/interface/variation.h"

namespace shrike::validate::interface {
namespace {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

// Whether the id at this position passes into the result.
bool MovesOperand(Op op, size_t position) {
  switch (op) {
    using enum Op;
    case OpCopyObject:
    case OpCopyLogical:
    case OpBitcast:
    case OpPhi:
    case OpCompositeConstruct:
    case OpCompositeExtract:
    case OpCompositeInsert:
    case OpVectorShuffle:
    case OpTranspose:
    case OpSampledImage:
    case OpImage:
    case OpFunctionCall:
    case OpReturnValue:
    case OpVariable:
      return true;
    case OpLoad:
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpImageTexelPointer:
    case OpVectorExtractDynamic:
      return position == 0;
    case OpVectorInsertDynamic:
      return position < 2;
    case OpStore:
    case OpCopyMemory:
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
    case OpUntypedImageTexelPointerEXT:
      return position == 1;
    case OpSelect:
      return position > 0;
    default:
      return false;
  }
}

// Whether another shader sees what is stored there.
bool IsPassedOn(StorageClass storage) {
  using enum StorageClass;
  return storage == IncomingRayPayloadKHR || storage == IncomingCallableDataKHR || storage == TaskPayloadWorkgroupEXT ||
         storage == HitAttributeKHR;
}

bool DecidesMuch(Op op) {
  return op == Op::OpBranchConditional || op == Op::OpSwitch || op == Op::OpSetMeshOutputsEXT ||
         op == Op::OpEmitMeshTasksEXT || ClassOf(op) == OpClass::kRay;
}

// Bits 0 to 15 stand for locations, bit 16 for the built-ins, and the others for bindings.
Sinks SinksOfVariable(const Module& module, const Instruction& variable) {
  constexpr Sinks kLocations = 0xffff;
  constexpr Sinks kBuiltIns = 0x10000;
  if (const std::optional<uint32_t> binding = module.Find(variable.result, Decoration::Binding)) {
    const uint32_t set = module.Find(variable.result, Decoration::DescriptorSet).value_or(0);
    return Sinks{1} << (17 + (*binding + 11 * set) % 47);
  }
  if (IsPassedOn(variable.As<StorageClass>(0))) return kLocations;
  if (variable.As<StorageClass>(0) != StorageClass::Output) return 0;
  const Instruction& type = module.Pointee(variable);
  if (module.Has(variable.result, Decoration::BuiltIn) ||
      module.Has(module.WithoutArrays(type).result, Decoration::BuiltIn, 0)) {
    return kBuiltIns;
  }
  const Instruction& scalar = type.op == Op::OpTypeVector ? module[type.operands[0]] : type;
  const bool is_small = (scalar.op == Op::OpTypeFloat || scalar.op == Op::OpTypeInt) && scalar.operands[0] <= 32;
  return is_small ? Sinks{1} << module.Find(variable.result, Decoration::Location).value_or(0) % 16 : kLocations;
}

std::optional<uint32_t> MemberAt(const Module& module, const Instruction* type, std::span<const Id> indices) {
  for (const Id index : indices) {
    if (type->op == Op::OpTypeStruct) return module.ValueOf(index);
    if (type->op != Op::OpTypeArray && type->op != Op::OpTypeRuntimeArray) break;
    type = &module[type->operands[0]];
  }
  return std::nullopt;
}

// The way from a pointer to the place of an access, which grows as the pointer is followed back to its variable.
struct Path {
  std::vector<Id> indices;
  // The type that the indices walk, if an untyped access chain names one.
  const Instruction* type = nullptr;
  // Whether the pointer takes another type on the way, after which it may reach any part of its block.
  bool is_retyped = false;

  void Prepend(const Module& module, const Instruction& chain) {
    const Op op = AsTyped(chain.op);
    if (op != Op::OpAccessChain && op != Op::OpInBoundsAccessChain && op != Op::OpPtrAccessChain) return;
    const bool is_untyped = op != chain.op;
    is_retyped |= type != nullptr || (is_untyped && op == Op::OpPtrAccessChain);
    if (is_retyped) indices.clear();
    type = is_untyped ? &module[chain.ids[0]] : nullptr;
    indices.insert(indices.begin(), chain.ids.begin() + 1 + is_untyped + (op == Op::OpPtrAccessChain), chain.ids.end());
  }

  Place From(const Module& module, const Instruction& variable) && {
    if (type == nullptr) type = &module.Pointee(variable);
    const std::optional<uint32_t> member = is_retyped ? std::nullopt : MemberAt(module, type, indices);
    return {&variable, type, std::move(indices), member};
  }
};

// Whether a pointer or handle that this instruction gives comes from its operands, and not from memory or an integer.
bool KeepsOrigin(const Module& module, const Instruction& instruction) {
  if (instruction.op == Op::OpLoad) {
    return module.TypeOf(instruction.ids[0]).As<StorageClass>(0) == StorageClass::UniformConstant;
  }
  return instruction.op == Op::OpFunctionParameter || instruction.op == Op::OpFunction ||
         (IsMove(instruction) && instruction.op != Op::OpBitcast);
}

}  // namespace

bool IsMove(const Instruction& instruction) {
  return MovesOperand(instruction.op, 0) || MovesOperand(instruction.op, 1);
}

Flow::Flow(const Module& module, ConstantBranches branches)
    : module_(module), reach_(FindReach(module, branches)), nodes_(module.instructions().size()) {
  for (const Instruction& declaration : module.declarations()) {
    if (declaration.result != 0) LinkOperands(declaration);
  }
  for (const Step& step : steps()) LinkControl(step);
  for (const Step& step : steps()) AddAccesses(step);
  LinkMemory();
  SpreadSinks();
  SpreadVariation();
}

void Flow::Link(const Instruction& from, const Instruction& to, bool moves) {
  node(to).inputs.push_back({static_cast<uint32_t>(module_.IndexOf(from)), moves});
  node(from).users.push_back({static_cast<uint32_t>(module_.IndexOf(to)), moves});
}

void Flow::LinkOperands(const Instruction& instruction) {
  // A value depends on its type, since the length of an array may be a specialization constant.
  if (instruction.type != 0) Link(module_[instruction.type], instruction, false);
  for (size_t i = 0; i < instruction.ids.size(); ++i) {
    const Instruction& operand = module_[instruction.ids[i]];
    if (operand.op != Op::OpLabel) Link(operand, instruction, MovesOperand(instruction.op, i));
  }
}

void Flow::LinkControl(const Step& step) {
  const Instruction& instruction = *step.instruction;
  if (instruction.op == Op::OpFunctionCall) {
    const Instruction* parameter = &module_[instruction.ids[0]];
    Link(*parameter, instruction, true);
    for (const Id argument : instruction.ids.subspan(1)) {
      do ++parameter;
      while (parameter->op != Op::OpFunctionParameter);
      Link(module_[argument], *parameter, true);
    }
    return;
  }
  LinkOperands(instruction);
  if (instruction.op == Op::OpReturnValue) {
    Link(instruction, module_[step.block->function], true);
    LinkChoices(step.block->selection, instruction, {});
  }
  for (size_t i = 1; instruction.op == Op::OpPhi && i < instruction.ids.size(); i += 2) {
    const auto found = reach_.blocks.find(instruction.ids[i]);
    if (found == reach_.blocks.end()) continue;
    const Block& source = found->second;
    LinkChoices(source.is_selection_header ? &source : source.selection, instruction, {&step.block, 1});
  }
}

// A value that is set inside a selection and read outside it depends on the selection's condition.
void Flow::LinkChoices(const Block* header, const Instruction& to, std::span<const Block* const> readers) {
  const auto is_inside = [&](const Block* reader) { return reader->IsIn(*header); };
  for (; header != nullptr && (readers.empty() || !std::ranges::all_of(readers, is_inside));
       header = header->selection) {
    Link(*header->terminator, to, false);
  }
}

void Flow::AddAccesses(const Step& step) {
  const Instruction& instruction = *step.instruction;
  const std::span<const Id> ids = instruction.ids;
  if (instruction.op == Op::OpLoad) {
    // Loading a handle does not yet touch what it stands for.
    if (module_.TypeOf(ids[0]).As<StorageClass>(0) != StorageClass::UniformConstant) AddAccess(step, ids[0], false);
  } else if (const PointerUse use = PointerUseOf(instruction.op); use != PointerUse::kNone) {
    AddAccess(step, ids[0], use == PointerUse::kWrites);
    if (instruction.op == Op::OpCopyMemory) AddAccess(step, ids[1], false);
  } else if (instruction.InFamily("OpImage")) {
    if (IsMove(instruction) || instruction.InFamily("OpImageQuery")) return;
    if (instruction.op != Op::OpImageSparseTexelsResident) AddAccess(step, ids[0], instruction.op == Op::OpImageWrite);
  } else if (instruction.op == Op::OpExtInst && module_[instruction.type].op != Op::OpTypeVoid) {
    for (const Id operand : ids) {
      if (module_.TypeOf(operand).op != Op::OpTypePointer) continue;
      AddAccess(step, operand, module_.TypeOf(operand).As<StorageClass>(0) != StorageClass::Input);
    }
  }
}

// Follows the operand back to its variables.
void Flow::AddAccess(const Step& step, Id operand, bool writes) {
  Access& access = accesses_.emplace_back(step.instruction, step.block, operand, writes);
  std::vector<std::pair<const Instruction*, Path>> pending = {{&module_[operand], {}}};
  std::set<const Instruction*> seen;
  while (!pending.empty()) {
    auto [source, path] = std::move(pending.back());
    pending.pop_back();
    if (source->op == Op::OpVariable) {
      access.places.push_back(std::move(path).From(module_, *source));
      continue;
    }
    if (!seen.insert(source).second) continue;
    if (!KeepsOrigin(module_, *source)) {
      access.strays = true;
      continue;
    }
    path.Prepend(module_, *source);
    for (const Edge& edge : node(*source).inputs) {
      if (edge.moves) pending.emplace_back(&module_.instructions()[edge.node], path);
    }
  }
}

void Flow::LinkMemory() {
  std::map<const Instruction*, std::vector<const Block*>> readers;
  for (const Access& access : accesses_) {
    for (const Place& place : access.places) {
      std::vector<const Block*>& blocks = readers[place.variable];
      if (!access.writes && (blocks.empty() || blocks.back() != access.block)) blocks.push_back(access.block);
    }
  }
  for (const Access& access : accesses_) {
    if (!access.writes) continue;
    if (access.strays) node(*access.instruction).sinks = kAllSinks;
    for (const Place& place : access.places) {
      node(*access.instruction).sinks |= SinksOfVariable(module_, *place.variable);
      Link(*access.instruction, *place.variable, true);
      if (IsPrivateMemory(*place.variable)) {
        LinkChoices(access.block->selection, *access.instruction, readers[place.variable]);
      }
    }
  }
}

void Flow::SpreadSinks() {
  for (const Step& step : steps()) {
    const Instruction& instruction = *step.instruction;
    if (DecidesMuch(instruction.op)) node(instruction).sinks = kAllSinks;
  }
  for (const Instruction& declaration : module_.declarations()) {
    if (declaration.op == Op::OpVariable && InitializerOf(declaration)) {
      node(declaration).sinks |= SinksOfVariable(module_, declaration);
    }
  }
  std::vector<uint32_t> pending;
  for (uint32_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].sinks != 0) pending.push_back(i);
  }
  while (!pending.empty()) {
    const Node& user = nodes_[pending.back()];
    pending.pop_back();
    for (const Edge& edge : user.inputs) {
      Sinks& sinks = nodes_[edge.node].sinks;
      if ((user.sinks & ~sinks) != 0) pending.push_back(edge.node);
      sinks |= user.sinks;
    }
  }
}

// Goes back through copies, and through variables and parameters that are set in only one place.
const Instruction& Flow::OriginOf(Id value) const {
  // A variable may be set from itself.
  constexpr int kMostCopies = 32;
  const Instruction* origin = &module_[value];
  for (int copies = 0; copies < kMostCopies; ++copies) {
    const Op op = origin->op;
    const bool is_copy = op == Op::OpCopyObject || op == Op::OpBitcast || op == Op::OpLoad || op == Op::OpStore ||
                         op == Op::OpFunctionParameter || (op == Op::OpVariable && IsPrivateMemory(*origin));
    const std::vector<Edge>& inputs = node(*origin).inputs;
    if (!is_copy || std::ranges::count(inputs, true, &Edge::moves) != 1) break;
    origin = &module_.instructions()[std::ranges::find(inputs, true, &Edge::moves)->node];
  }
  return *origin;
}

void Flow::SpreadVariation() {
  const Variation variation(module_, [&](Id value) -> const Instruction& { return OriginOf(value); });
  std::vector<std::optional<bool>> fixed;
  std::vector<uint32_t> pending;
  for (const Instruction& instruction : module_.instructions()) {
    node(instruction).varies = fixed.emplace_back(variation.Of(instruction)).value_or(false);
    if (node(instruction).varies) pending.push_back(module_.IndexOf(instruction));
  }
  while (!pending.empty()) {
    const Node& source = nodes_[pending.back()];
    pending.pop_back();
    for (const Edge& edge : source.users) {
      if (!fixed[edge.node] && !std::exchange(nodes_[edge.node].varies, true)) pending.push_back(edge.node);
    }
  }
}

bool Flow::Uses(const Instruction& variable, std::optional<uint32_t> member) const {
  if (!IsLive(variable)) return false;
  if (!member || InitializerOf(variable)) return true;
  return std::ranges::any_of(accesses_, [&](const Access& access) {
    return IsLive(*access.instruction) && std::ranges::any_of(access.places, [&](const Place& place) {
             return place.variable == &variable && place.member.value_or(*member) == *member;
           });
  });
}

size_t Flow::CountLiveUsers(const Instruction& instruction) const {
  return std::ranges::count_if(node(instruction).users, [&](const Edge& edge) { return nodes_[edge.node].sinks != 0; });
}

std::vector<bool> Flow::Carriers(std::span<const Instruction* const> sources) const {
  std::vector<bool> carries(nodes_.size());
  std::vector<uint32_t> pending;
  for (const Instruction* source : sources) {
    carries[pending.emplace_back(module_.IndexOf(*source))] = true;
  }
  while (!pending.empty()) {
    const Node& source = nodes_[pending.back()];
    pending.pop_back();
    for (const Edge& edge : source.users) {
      const Instruction& user = module_.instructions()[edge.node];
      // What one invocation stores in a buffer is more likely read by another than by itself.
      if (user.op == Op::OpVariable && !IsPrivateMemory(user)) continue;
      if ((!edge.moves && user.op != Op::OpFNegate) || carries[edge.node]) continue;
      carries[pending.emplace_back(edge.node)] = true;
    }
  }
  return carries;
}

}  // namespace shrike::validate::interface
