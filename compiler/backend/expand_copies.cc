// Turns parallel copies into moves: first those whose destination nobody still reads, then each cycle, through a
// temporary register.
//
// A vector slot is a word of each lane's scratch. The first scalar slots are the lanes of one vector register, and the
// rest are words of lane 0's scratch; neither depends on exec. No move changes scc. The scalar temporaries are m0,
// vcc_hi, and vcc, which is allocated only if there are no scalar slots.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "compiler/backend/stages.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;

constexpr uint32_t kLaneSlots = abi::kWaveSize;
constexpr uint32_t kMaxScratchOffset = (1 << 11) - 1;

constexpr Operand kScalarTransfer = Physical(File::kScalar, isa::kVcc);
constexpr Operand kScratchAddress = Physical(File::kScalar, isa::kVccHi);
constexpr Operand kScalarCycle = Physical(File::kScalar, isa::kM0);

// Equal for operands in the same place.
uint64_t PlaceKey(const Operand& operand) {
  return uint64_t{operand.place.index} << 2 | operand.place.spilled << 1 | (operand.file == File::kVector);
}

class Expander {
 public:
  explicit Expander(Program& program) : program_(program) {
    abi::Kernel& kernel = program.kernel;
    const uint64_t own_bytes = (uint64_t{kernel.scratch_bytes} + 3) / 4 * 4;
    const uint64_t slots = uint64_t{program.vector_slots} + std::max(program.scalar_slots, kLaneSlots) - kLaneSlots;
    if (own_bytes + 4 * slots > abi::kMaxScratchBytes) {
      Unsupported("{} bytes of scratch memory; the limit is {}", own_bytes + 4 * slots, abi::kMaxScratchBytes);
    }
    spill_start_ = own_bytes;
    kernel.spill_bytes = 4 * slots;
    kernel.scratch_bytes = spill_start_ + kernel.spill_bytes;
  }

  void Expand(Block& block) {
    instrs_.reserve(block.instrs.size());
    for (Instr& instr : block.instrs) {
      if (instr.is_copy()) ExpandCopy(instr);
      if (instr.pseudo == Pseudo::kNone) instrs_.push_back(std::move(instr));
    }
    block.instrs = std::exchange(instrs_, {});
  }

 private:
  void ExpandCopy(const Instr& copy) {
    struct Pending {
      Operand dst;
      Operand src;
      uint32_t readers = 0;
      bool done = false;
    };
    // By destination.
    std::map<uint64_t, Pending> moves;
    for (size_t i = 0; i < copy.defs.size(); ++i) {
      const bool in_place = copy.srcs[i].is_register() && PlaceKey(copy.srcs[i]) == PlaceKey(copy.defs[i]);
      if (!in_place) moves[PlaceKey(copy.defs[i])] = {copy.defs[i], copy.srcs[i]};
      if (in_place && copy.srcs[i].is_virtual()) program_.registers[copy.srcs[i].id].renamed = true;
    }
    const auto overwriter = [&](const Operand& src) {
      const auto found = src.is_register() ? moves.find(PlaceKey(src)) : moves.end();
      return found == moves.end() ? nullptr : &found->second;
    };
    for (const auto& [key, move] : moves) {
      if (Pending* blocked = overwriter(move.src)) ++blocked->readers;
    }

    // Makes a move if it is free to go, and then those that waited only for it.
    const auto drain = [&](Pending* move) {
      while (move != nullptr && !move->done && move->readers == 0) {
        Move(move->dst, move->src);
        move->done = true;
        move = overwriter(move->src);
        if (move != nullptr) --move->readers;
      }
    };
    for (auto& [key, move] : moves) drain(&move);
    for (auto& [key, move] : moves) {
      if (move.done) continue;
      const Operand saved = move.src.file == File::kScalar ? kScalarCycle : Temporary(cycle_);
      Move(saved, move.src);
      Pending* unblocked = overwriter(std::exchange(move.src, saved));
      --unblocked->readers;
      drain(unblocked);
    }
  }

  void Move(const Operand& dst, Operand src) {
    if (src.is_scalar() && src.place.spilled) {
      const bool direct = dst.is_scalar() && !dst.place.spilled;
      ReloadScalar(direct ? dst : kScalarTransfer, src.place.index);
      if (direct) return;
      src = kScalarTransfer;
    }
    if (dst.file == File::kScalar) {
      SHRIKE_CHECK(!src.is_vector());
      return dst.place.spilled ? SpillScalar(dst.place.index, src) : Emit(kSMovB32, {dst}, {src});
    }
    if (!dst.place.spilled) {
      return src.place.spilled ? AccessScratch(src.place.index, dst, {}) : Emit(kVMovB32, {dst}, {src});
    }
    if (!src.is_vector() || src.place.spilled) {
      Move(Temporary(transfer_), src);
      src = transfer_;
    }
    AccessScratch(dst.place.index, {}, src);
  }

  void SpillScalar(uint32_t slot, const Operand& src) {
    if (slot < kLaneSlots) return Emit(kVWritelaneB32, {Temporary(lanes_)}, {src, Constant(slot)});
    Emit(kVWritelaneB32, {Temporary(transfer_)}, {src, Constant(0)});
    AccessScalarSlot(slot, {}, transfer_);
  }

  void ReloadScalar(const Operand& dst, uint32_t slot) {
    if (slot < kLaneSlots) return Emit(kVReadlaneB32, {dst}, {Temporary(lanes_), Constant(slot)});
    AccessScalarSlot(slot, Temporary(transfer_), {});
    Emit(kVReadlaneB32, {dst}, {transfer_, Constant(0)});
  }

  void AccessScalarSlot(uint32_t slot, const Operand& loaded, const Operand& stored) {
    Emit(kSMovB32, {kScalarTransfer}, {kExec});
    Emit(kSMovB32, {kExec}, {Constant(1)});
    AccessScratch(program_.vector_slots + slot - kLaneSlots, loaded, stored);
    Emit(kSMovB32, {kExec}, {kScalarTransfer});
  }

  // One of `loaded` and `stored` is present.
  void AccessScratch(uint32_t word, const Operand& loaded, const Operand& stored) {
    const uint32_t offset = spill_start_ + 4 * word;
    const bool far = offset > kMaxScratchOffset;
    if (far) Emit(kSMovB32, {kScratchAddress}, {Constant(offset)});
    Emit(loaded.present() ? kScratchLoadDword : kScratchStoreDword, {loaded},
         {{}, stored, far ? kScratchAddress : Operand{}});
    if (!far) instrs_.back().immediate = static_cast<int32_t>(offset);
  }

  const Operand& Temporary(Operand& temporary) {
    if (!temporary.present()) temporary = Physical(File::kVector, program_.kernel.vgprs++);
    return temporary;
  }

  void Emit(isa::Opcode opcode, std::vector<Operand> defs, std::vector<Operand> srcs) {
    instrs_.push_back({.opcode = opcode, .defs = std::move(defs), .srcs = std::move(srcs)});
  }

  Program& program_;
  uint32_t spill_start_ = 0;
  std::vector<Instr> instrs_;
  // The kExpansionVgprs, each absent until it is needed.
  Operand cycle_;
  Operand transfer_;
  Operand lanes_;
};

}  // namespace

void ExpandCopies(Program& program) {
  Expander expander(program);
  for (Block& block : program.blocks) expander.Expand(block);
  program.expanded = true;
}

}  // namespace shrike::backend
