// One pass measures the types and collects two graphs, of blocks and of functions. A walk over each then measures the
// nesting of control flow, and the depth and size of the calls.
//
// Sizes are lower bounds: strides are ignored, and an array of a specialized length counts as one element. The front
// end and the oracle measure exactly, once the module is known to be valid.
#include "runtime/source/module_limits.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/base/limits.h"
#include "runtime/source/instructions.h"

namespace shrike {
namespace {

using enum spv::Op;

constexpr size_t kIdBoundWord = 3;

// Keeps a size small enough to multiply, and past every limit if it was.
uint64_t Saturated(uint64_t size) { return std::min<uint64_t>(size, uint64_t{1} << 31); }

class ModuleGauge {
 public:
  size_t place() const { return place_; }

  void Check(std::span<const uint32_t> words) {
    CheckLimit("the module's size in bytes", words.size_bytes(), kMaxModuleBytes);
    CheckLimit("the id bound", words[kIdBoundWord], kMaxIdBound);
    ids_.resize(words[kIdBoundWord] + 1);
    module_bytes_ = words.size_bytes();
    for (std::span<const uint32_t> rest = words.subspan(kSpirvHeaderWords); !rest.empty();) {
      const size_t length = rest[0] >> spv::WordCountShift;
      if (length == 0 || length > rest.size()) return;
      CheckLimit("the number of instructions", ++place_, kMaxInstructions);
      Read({static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1)});
      rest = rest.subspan(length);
    }
    for (const uint32_t label : labels_) CheckNestingFrom(label);
    for (const uint32_t id : function_order_) MeasureCalls(functions_.at(id), 0);
  }

 private:
  // Of a type, a variable or another value.
  struct IdFacts {
    uint32_t bytes = 0;
    // A type's.
    uint32_t parts = 0;
    uint8_t depth = 0;
    uint8_t indirections = 0;
    // An array's element, a pointer's pointee, or a value's type.
    uint32_t type = 0;
    // A plain constant's value, or the most bytes that a variable may have.
    uint32_t number = 0;
    spv::Op op = OpNop;
    uint32_t decorations = 0;
  };
  struct Block {
    size_t place = 0;
    std::optional<uint32_t> merge;
    std::vector<uint32_t> successors;
    std::optional<uint32_t> depth;
  };
  struct Function {
    // The place and callee of each call.
    std::vector<std::pair<size_t, uint32_t>> calls;
    uint64_t size = 0;
    // What its calls add to that, and how deep they go.
    uint64_t inlined = 0;
    uint32_t depth = 0;
    bool visited = false;
  };

  // Ids past the bound share an entry.
  IdFacts& Facts(uint32_t id) { return ids_[std::min<size_t>(id, ids_.size() - 1)]; }

  uint32_t Operand(size_t index) const { return index < operands_.size() ? operands_[index] : 0; }

  void Read(const SpirvInstruction& instruction) {
    operands_ = instruction.operands;
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.op, &has_result, &has_type);
    if (has_result) Facts(Operand(has_type ? 1 : 0)).op = instruction.op;
    if (has_type) Facts(Operand(1)).type = Operand(0);
    ReadType(instruction.op);
    ReadDeclaration(instruction.op);
    ReadCode(instruction.op);
  }

  void ReadType(spv::Op op) {
    IdFacts& type = Facts(Operand(0));
    const auto contain = [&](uint32_t id, uint64_t count) {
      const IdFacts part = Facts(id);
      type.bytes = Saturated(type.bytes + part.bytes * count);
      type.parts += part.parts + 1;
      type.depth = std::max<int>(type.depth, op == OpTypePointer ? 0 : part.depth + 1);
      type.indirections = std::max<int>(type.indirections, part.indirections + (op == OpTypePointer ? 1 : 0));
      type.type = id;
      CheckLimit("the nesting of a type", std::max(type.depth, type.indirections), kMaxTypeDepth);
      CheckLimit("the number of parts in a type", type.parts, kMaxTypeParts);
    };
    if (op == OpTypeBool) type.bytes = 4;
    if (op == OpTypeInt || op == OpTypeFloat) type.bytes = Operand(1) / 8;
    if (op == OpTypeVector || op == OpTypeMatrix) contain(Operand(1), Operand(2));
    if (op == OpTypeArray) contain(Operand(1), Facts(Operand(2)).op == OpConstant ? Facts(Operand(2)).number : 1);
    if (op == OpTypeRuntimeArray) contain(Operand(1), 0);
    // The validator does not look through a pointer that was declared forward.
    if (op == OpTypeForwardPointer) type.number = 1;
    if (op == OpTypePointer && type.number == 0) contain(Operand(2), 0);
    for (size_t i = 1; op == OpTypeStruct && i < operands_.size(); ++i) contain(Operand(i), 1);
  }

  void ReadDeclaration(spv::Op op) {
    switch (op) {
      case OpEntryPoint:
        return CheckLimit("the module's size times its entry points", ++entry_points_ * module_bytes_,
                          kMaxProgramBytes);
      case OpExecutionMode:
        if (Operand(1) != std::to_underlying(spv::ExecutionMode::LocalSize)) return;
        return CheckLimit("the number of invocations in a workgroup",
                          Saturated(uint64_t{Operand(2)} * Operand(3)) * Operand(4), kMaxWorkgroupInvocations);
      case OpDecorate:
        ++Facts(Operand(0)).decorations;
        return;
      case OpGroupDecorate:
      case OpGroupMemberDecorate:
        grouped_decorations_ +=
            uint64_t{Facts(Operand(0)).decorations} * (operands_.size() / (op == OpGroupDecorate ? 1 : 2));
        return CheckLimit("the number of decorations", grouped_decorations_, kMaxDecorations);
      case OpConstant:
        Facts(Operand(1)).number = Operand(2);
        return;
      case OpVariable:
        return MeasureVariable(Facts(Operand(1)), static_cast<spv::StorageClass>(Operand(2)));
      case OpLoad:
      case OpAccessChain:
      case OpInBoundsAccessChain:
        return CheckUse(Facts(Operand(2)));
      case OpStore:
        return CheckUse(Facts(Operand(0)));
      default:
        return;
    }
  }

  void MeasureVariable(IdFacts& variable, spv::StorageClass storage) {
    using spv::StorageClass;
    const IdFacts& pointee = Facts(Facts(variable.type).type);
    const bool is_buffer = storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer;
    const bool is_own =
        storage == StorageClass::Function || storage == StorageClass::Private || storage == StorageClass::Workgroup;
    // An array of buffers is one of descriptors.
    variable.bytes = is_buffer && pointee.op == OpTypeArray ? Facts(pointee.type).bytes : pointee.bytes;
    variable.number = is_own ? kMaxVariableBytes : kMaxTypeBytes;
  }

  // A variable that is never used may have any size.
  static void CheckUse(const IdFacts& variable) {
    if (variable.op == OpVariable && variable.bytes > variable.number)
      Unsupported("a variable or buffer is larger than the limit of {} bytes", variable.number);
  }

  void ReadCode(spv::Op op) {
    if (op == OpFunction) {
      function_ = &functions_[Operand(1)];
      function_order_.push_back(Operand(1));
    } else if (op == OpLabel) {
      block_ = &blocks_[Operand(0)];
      block_->place = place_;
      labels_.push_back(Operand(0));
      CheckLimit("the number of blocks", labels_.size(), kMaxBlocks);
    }
    if (function_ == nullptr || block_ == nullptr) return;
    if (op != OpLine && op != OpNoLine) ++function_->size;
    if (op == OpFunctionCall) function_->calls.emplace_back(place_, Operand(2));
    if (op == OpSelectionMerge || op == OpLoopMerge) block_->merge = Operand(0);
    std::vector<uint32_t>& successors = block_->successors;
    if (op == OpBranch) successors.push_back(Operand(0));
    if (op == OpBranchConditional) successors.insert(successors.end(), {Operand(1), Operand(2)});
    if (op == OpLoopMerge) successors.push_back(Operand(1));
    if (op != OpSwitch) return;
    const size_t step = Facts(Facts(Operand(0)).type).bytes == 8 ? 3 : 2;
    for (size_t i = 1; i < operands_.size(); i += step) successors.push_back(Operand(i));
  }

  // A header comes before its merge block on every path, so a block's depth is that of the first edge to reach it.
  void CheckNestingFrom(uint32_t root) {
    std::vector<const Block*> pending;
    const auto reach = [&](uint32_t label, uint32_t depth) {
      const auto found = blocks_.find(label);
      if (found == blocks_.end() || found->second.depth) return;
      place_ = found->second.place;
      if (depth > kMaxNesting) Unsupported("control flow is nested past the limit of {}", kMaxNesting);
      found->second.depth = depth;
      pending.push_back(&found->second);
    };
    for (reach(root, 0); !pending.empty();) {
      const Block& block = *pending.back();
      pending.pop_back();
      if (block.merge) reach(*block.merge, *block.depth);
      for (const uint32_t successor : block.successors) reach(successor, *block.depth + (block.merge ? 1 : 0));
    }
  }

  // `callers` is the number of calls that lead here. Recursion is cut short, and left to the validator.
  void MeasureCalls(Function& function, uint32_t callers) {
    if (std::exchange(function.visited, true)) return;
    for (const auto& [place, id] : function.calls) {
      const auto found = functions_.find(id);
      if (found == functions_.end() || &found->second == &function) continue;
      Function& callee = found->second;
      if (callers < kMaxCallDepth) MeasureCalls(callee, callers + 1);
      place_ = place;
      function.depth = std::max(function.depth, callee.depth + 1);
      function.inlined += callee.size + callee.inlined;
      if (callers + function.depth > kMaxCallDepth)
        Unsupported("calls are nested deeper than the limit of {}", kMaxCallDepth);
      if (function.inlined > kMaxNewInstructions)
        Unsupported("inlining takes more than the limit of {} instructions", kMaxNewInstructions);
    }
  }

  size_t place_ = 0;
  std::span<const uint32_t> operands_;
  uint64_t module_bytes_ = 0;
  uint64_t entry_points_ = 0;
  uint64_t grouped_decorations_ = 0;
  std::vector<IdFacts> ids_;
  std::unordered_map<uint32_t, Block> blocks_;
  std::unordered_map<uint32_t, Function> functions_;
  std::vector<uint32_t> labels_;
  std::vector<uint32_t> function_order_;
  Block* block_ = nullptr;
  Function* function_ = nullptr;
};

}  // namespace

std::optional<Excess> FindExcess(std::span<const uint32_t> words) {
  ModuleGauge gauge;
  Result<void> checked = Guard([&] { gauge.Check(words); });
  if (checked) return std::nullopt;
  return Excess{gauge.place(), std::move(checked.error().message)};
}

}  // namespace shrike
