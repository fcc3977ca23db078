// Lays the blocks out and encodes them. A branch is short if it would reach even were all others long, so one pass
// decides them all. A long one computes its target in vcc and scc, which hold nothing between blocks.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/backend/hardware.h"
#include "compiler/backend/stages.h"
#include "compiler/isa/encoder.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;

constexpr int64_t kShortBranchBytes = 4;
constexpr int64_t kLongBranchBytes = 24;
constexpr int64_t kShortReach = 4 * INT16_MAX;

struct EncodedBlock {
  // Without the branch.
  Bytes code;
  const Instr* branch = nullptr;
  int64_t branch_bytes = 0;
};

// Where each block starts, and then the end.
std::vector<int64_t> FindOffsets(const std::vector<EncodedBlock>& blocks) {
  std::vector<int64_t> offsets = {0};
  for (const EncodedBlock& block : blocks)
    offsets.push_back(offsets.back() + std::ssize(block.code) + block.branch_bytes);
  return offsets;
}

// `distance` counts bytes from the end of the branch.
std::vector<isa::Instruction> LongBranch(isa::Opcode opcode, int64_t distance) {
  const isa::Operand low = isa::Sgpr(isa::kVcc);
  const isa::Operand high = isa::Sgpr(isa::kVccHi);
  const auto from_pc = static_cast<uint64_t>(distance + kLongBranchBytes - 8);
  return {
      opcode == kSBranch ? isa::Instruction{.opcode = kSNop}
                         : isa::Instruction{.opcode = OppositeBranch(opcode), .immediate = (kLongBranchBytes - 4) / 4},
      {.opcode = kSGetpcB64, .dst = low},
      {.opcode = kSAddU32, .dst = low, .src = {low, isa::Constant(from_pc & UINT32_MAX)}},
      {.opcode = kSAddcU32, .dst = high, .src = {high, isa::Constant(from_pc >> 32)}},
      {.opcode = kSSetpcB64, .src = {low}},
  };
}

}  // namespace

void Encode(Program& program) {
  const auto encode = [&](const isa::Instruction& instruction, Bytes& code) {
    isa::Encode(instruction, code);
    ++program.instructions;
  };
  std::vector<EncodedBlock> blocks(program.blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (const Instr& instr : program.blocks[i].instrs) {
      if (instr.target) {
        blocks[i].branch = &instr;
        blocks[i].branch_bytes = kLongBranchBytes;
      } else {
        encode(ToHardware(instr), blocks[i].code);
      }
    }
  }

  std::vector<int64_t> offsets = FindOffsets(blocks);
  const auto distance = [&](size_t block) { return offsets[*blocks[block].branch->target] - offsets[block + 1]; };
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].branch == nullptr || std::abs(distance(i)) > kShortReach) continue;
    blocks[i].branch_bytes = distance(i) == 0 ? 0 : kShortBranchBytes;
  }
  offsets = FindOffsets(blocks);

  Bytes& code = program.kernel.code;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const EncodedBlock& block = blocks[i];
    code.insert(code.end(), block.code.begin(), block.code.end());
    if (block.branch_bytes == kShortBranchBytes) {
      encode({.opcode = block.branch->opcode, .immediate = static_cast<int32_t>(distance(i) / 4)}, code);
    } else if (block.branch_bytes == kLongBranchBytes) {
      for (const isa::Instruction& part : LongBranch(block.branch->opcode, distance(i))) encode(part, code);
    }
    SHRIKE_CHECK(std::ssize(code) == offsets[i + 1]);
  }
}

}  // namespace shrike::backend
