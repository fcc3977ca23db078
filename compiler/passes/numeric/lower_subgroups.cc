// Reductions and scans by pointer jumping (Wyllie, 1979). Each lane links to the nearest active lane below it in its
// cluster. A step combines that lane's value with its own and takes over its link, which doubles the lanes that the
// value covers. Only active lanes are ever read, so this is right under any mask, and for any subgroup size.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/numeric/numeric.h"

namespace shrike::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;

// As many as a ballot has bits.
constexpr uint32_t kMaxLanes = 128;

uint64_t Identity(Op reduction, uint32_t bits) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (reduction) {
    case Op::kImul:
      return 1;
    case Op::kIand:
    case Op::kUmin:
      return ir::BitMask(bits);
    case Op::kImin:
      return ir::BitMask(bits - 1);
    case Op::kImax:
      return ~ir::BitMask(bits - 1);
    case Op::kFmul:
      return ir::EncodeFloat(1, bits);
    case Op::kFmin:
      return ir::EncodeFloat(kInfinity, bits);
    case Op::kFmax:
      return ir::EncodeFloat(-kInfinity, bits);
    default:
      return 0;
  }
}

// The highest lane of `ballot` that is below `limit`, or -1.
Value HighestBelow(Builder& b, Value ballot, Value limit) {
  const Value zero = b.Int(0);
  Value highest = b.UfindMsb(b.Ubfe(ir::Channel(ballot, 0), zero, limit));
  for (uint32_t word = 1; word < kMaxLanes / 32; ++word) {
    const Value first = b.Int(32 * word);
    const Value count = b.Imax(b.Isub(limit, first), zero);
    highest = b.Imax(highest, b.Ior(b.UfindMsb(b.Ubfe(ir::Channel(ballot, word), zero, count)), first));
  }
  return highest;
}

Value ExpandReduction(Builder& b, ir::InstrId id) {
  const Op op = b.shader[id].op;
  const ir::Attributes attrs = b.shader[id].attrs;
  const uint32_t cluster = attrs.cluster == 0 ? kMaxLanes : attrs.cluster;
  Value value = b.shader.operand(id, 0);
  if (cluster == 1) return value;
  const auto shuffle = [&](Value source, Value from) { return b.Emit(Op::kShuffle, b.shape(source), {source, from}); };

  const Value active = b.Emit(Op::kBallot, {32, 4}, {b.Bool(true)});
  const Value lane = b.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
  const Value cluster_start = b.Iand(lane, b.Int(~(cluster - 1)));
  const Value previous = HighestBelow(b, active, lane);
  Value link = previous;
  for (uint32_t covered = 1; covered < cluster; covered *= 2) {
    const Value linked = b.Ige(link, cluster_start);
    const Value source = b.Bcsel(linked, link, lane);
    const std::array<ir::Operand, 2> operands = {shuffle(value, source), value};
    value = b.Bcsel(linked, b.Alu(attrs.reduction, operands), value);
    if (2 * covered < cluster) link = shuffle(link, source);
  }
  if (op == Op::kInclusiveScan) return value;
  if (op == Op::kReduce) return shuffle(value, HighestBelow(b, active, b.Iadd(cluster_start, b.Int(cluster))));
  const Value has_previous = b.Ige(previous, cluster_start);
  const Value below = shuffle(value, b.Bcsel(has_previous, previous, lane));
  return b.Bcsel(has_previous, below, b.IntLike(value, Identity(attrs.reduction, b.shape(value).bits)));
}

}  // namespace

bool IsReduction(const ir::Shader& shader, ir::InstrId instr) {
  const Op op = shader[instr].op;
  return op == Op::kReduce || op == Op::kInclusiveScan || op == Op::kExclusiveScan;
}

bool LowerSubgroups(PassContext& context) {
  ir::Shader& shader = context.shader;
  // Float sums and products get an order of their own.
  context.log.inexact |= std::ranges::any_of(AllInstrs(shader), [&](ir::InstrId instr) {
    const Op reduction = shader[instr].attrs.reduction;
    return IsReduction(shader, instr) && (reduction == Op::kFadd || reduction == Op::kFmul);
  });
  return ExpandAll(shader, IsReduction, ExpandReduction);
}

}  // namespace shrike::passes
