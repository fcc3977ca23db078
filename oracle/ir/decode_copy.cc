// copy_deref, as a load and a store for each scalar. The op leaves the order of those open, so a copy whose result
// could depend on it is undefined: one whose two sides overlap in part, or whose target has scalars that share bytes.
// Such a copy gets the flag of an index that is out of range.
#include <algorithm>
#include <ranges>

#include "compiler/ir/query.h"
#include "oracle/ir/decoder.h"

namespace shrike::oracle::flat {
namespace {

using ir::Mode;
using ir::Op;

bool IsInBuffer(Mode mode) { return mode == Mode::kUniform || mode == Mode::kStorage || mode == Mode::kGlobal; }

bool ScalarsShareBytes(std::vector<ByteRange> scalars) {
  std::ranges::sort(scalars, {}, &ByteRange::offset);
  return std::ranges::adjacent_find(scalars, [](ByteRange a, ByteRange b) { return a.offset + a.size > b.offset; }) !=
         scalars.end();
}

// False where two places must be the same or apart, so that no step need test it.
bool MayOverlapInPart(const ir::Shader& shader, const ir::Pointee& to, const ir::Pointee& from) {
  if (IsInBuffer(to.mode) || IsInBuffer(from.mode)) return IsInBuffer(to.mode) && IsInBuffer(from.mode);
  if (to.mode != from.mode) return false;
  if (!to.var || !from.var) return true;
  if (to.var == from.var) return ScalarsShareBytes(ListScalars(shader, shader[to.var].type));
  return ir::IsStageOutput(to.mode) || to.mode == Mode::kPayload ||
         (shader[to.var].aliased && shader[from.var].aliased);
}

// A vector's components count one by one, since the columns of a row-major matrix are interleaved.
std::vector<ByteRange> RangesOf(const ir::Shader& shader, ir::TypeId type) {
  if (shader[type].is_leaf()) return ListScalars(shader, type);
  const std::vector<ByteRange> scalars = ListScalars(shader, type);
  if (scalars.empty()) return {};
  const uint32_t first = std::ranges::min(scalars, {}, &ByteRange::offset).offset;
  return {{first, shader[type].size - first}};
}

}  // namespace

Register Decoder::OverlapInPart(const Pointer& to, const Pointer& from) {
  const unsigned width = IsInBuffer(to.mode) ? 64 : 32;
  const auto start = [&](const Pointer& pointer) { return width == 64 ? AddressOf(pointer) : OffsetOf(pointer); };
  const Register distance = Compute(Op::kIsub, {start(to), start(from)});
  Register overlap = Literal(0, 1);
  for (const ByteRange target : RangesOf(shader_, to.type)) {
    for (const ByteRange source : RangesOf(shader_, from.type)) {
      // The target's last byte, counted from the source's first.
      const uint64_t shift = (uint64_t{target.offset} + target.size - 1 - source.offset) & ir::BitMask(width);
      const Register last = Compute(Op::kIadd, {distance, Literal(shift, width)});
      const Register meet = Compute(Op::kUlt, {last, Literal(uint64_t{source.size} + target.size - 1, width)}, 1);
      overlap = Compute(Op::kIor, {overlap, meet});
    }
  }
  if (ListScalars(shader_, to.type) == ListScalars(shader_, from.type))
    overlap = Compute(Op::kIand, {overlap, Compute(Op::kIne, {distance, Literal(0, width)}, 1)});
  if (HasSelector(to.mode) && !IsInBuffer(to.mode))
    overlap = Compute(Op::kIand, {overlap, Compute(Op::kIeq, {to.selector, from.selector}, 1)});
  return overlap;
}

void Decoder::CopyScalars(const Pointer& to, const Pointer& from, const ir::Attributes& attributes) {
  const ir::Type& type = shader_[to.type];
  if (type.kind == ir::Type::Kind::kScalar) return StoreScalar(to, attributes, LoadScalar(from, attributes, type.bits));
  for (uint32_t index = 0; type.scalars != 0 && index < type.num_children(); ++index) {
    CopyScalars(Child(to, index), Child(from, index), attributes);
  }
}

void Decoder::DecodeCopy(ir::InstrId id) {
  const ir::Value target = shader_.operand(id, 0);
  const ir::Value source = shader_.operand(id, 1);
  Pointer to = pointers_[target.index];
  const Pointer from = pointers_[source.index];
  if (ScalarsShareBytes(ListScalars(shader_, to.type))) {
    to.stray = Literal(1, 1);
  } else if (MayOverlapInPart(shader_, ir::PointeeOf(shader_, target), ir::PointeeOf(shader_, source))) {
    const Register overlap = OverlapInPart(to, from);
    to.stray = to.stray == 0 ? overlap : Compute(Op::kIor, {to.stray, overlap});
  }
  CopyScalars(to, from, shader_[id].attrs);
}

}  // namespace shrike::oracle::flat
