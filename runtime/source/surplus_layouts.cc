#include "runtime/source/surplus_layouts.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "runtime/source/instructions.h"

namespace shrike {
namespace {

std::set<uint32_t> FindLaidOutTypes(std::span<const SpirvInstruction> instructions) {
  using enum spv::Op;
  using spv::StorageClass;
  std::set<uint32_t> types;
  for (const auto& [op, operands] : instructions) {
    if (op == OpDecorate && operands[1] == std::to_underlying(spv::Decoration::Block)) types.insert(operands[0]);
    if (op != OpTypePointer) continue;
    const StorageClass storage{operands[1]};
    if (storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
        storage == StorageClass::PhysicalStorageBuffer)
      types.insert(operands[2]);
  }
  for (const auto& [op, operands] : std::views::reverse(instructions)) {
    if ((op != OpTypeStruct && op != OpTypeArray && op != OpTypeRuntimeArray) || !types.contains(operands[0])) continue;
    types.insert(operands.begin() + 1, op == OpTypeStruct ? operands.end() : operands.begin() + 2);
  }
  return types;
}

}  // namespace

bool IsSurplusLayout(std::string_view complaint, std::span<const uint32_t> words) {
  const auto allows_layouts = [](const SpirvInstruction& instruction) {
    return instruction.op == spv::Op::OpCapability &&
           instruction.operands[0] == std::to_underlying(spv::Capability::WorkgroupMemoryExplicitLayoutKHR);
  };
  return complaint.contains("the Workgroup storage class has an explicit layout") &&
         std::ranges::any_of(SplitInstructions(words), allows_layouts);
}

StrippedModule StripSurplusLayouts(std::span<const uint32_t> words) {
  using enum spv::Decoration;
  const auto instructions = SplitInstructions(words);
  const std::set<uint32_t> laid_out = FindLaidOutTypes(instructions);
  std::set<uint32_t> pointers;
  for (const auto& [op, operands] : instructions) {
    if (op == spv::Op::OpTypePointer) pointers.insert(operands[0]);
  }
  std::vector<uint32_t> kept(words.begin(), words.begin() + kSpirvHeaderWords);
  std::vector<size_t> old_numbers = {0};
  for (size_t i = 0; i < instructions.size(); ++i) {
    const auto& [op, operands] = instructions[i];
    const bool decorates = op == spv::Op::OpDecorate || op == spv::Op::OpMemberDecorate;
    const spv::Decoration what = decorates ? spv::Decoration{operands[op == spv::Op::OpDecorate ? 1 : 2]} : Max;
    const bool is_layout = (what == ArrayStride && !pointers.contains(operands[0])) ||
                           (op == spv::Op::OpMemberDecorate &&
                            (what == Offset || what == MatrixStride || what == RowMajor || what == ColMajor));
    if (is_layout && !laid_out.contains(operands[0])) continue;
    kept.insert(kept.end(), operands.data() - 1, operands.data() + operands.size());
    old_numbers.push_back(i + 1);
  }
  return {std::move(kept), std::move(old_numbers)};
}

}  // namespace shrike
