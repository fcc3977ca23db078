// The ops on rays. Each becomes one request to the machine, between loads and stores of its call data or its query.
#include <algorithm>
#include <utility>

#include "compiler/ir/query.h"
#include "oracle/ir/decoder.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

RayRequest::Kind RayRequestOf(Op op) {
  using enum RayRequest::Kind;
  constexpr auto kKinds = std::to_array<std::pair<Op, RayRequest::Kind>>({
      {Op::kTraceRay, kTrace},
      {Op::kCallShader, kCall},
      {Op::kReportHit, kReport},
      {Op::kRayTmax, kTmax},
      {Op::kQueryStart, kStart},
      {Op::kQueryProceed, kProceed},
      {Op::kQueryCommit, kCommit},
      {Op::kQueryStop, kStop},
      {Op::kQueryCandidate, kAskCandidate},
      {Op::kQueryCommitted, kAskCommitted},
  });
  return std::ranges::find(kKinds, op, &std::pair<Op, RayRequest::Kind>::first)->second;
}

}  // namespace

void Decoder::ListLeaves(const Pointer& pointer, std::vector<Pointer>& leaves) const {
  const ir::Type& type = shader_[pointer.type];
  if (type.kind == ir::Type::Kind::kScalar) return leaves.push_back(pointer);
  for (uint32_t index = 0; type.scalars != 0 && index < type.num_children(); ++index)
    ListLeaves(Child(pointer, index), leaves);
}

// A variable has one word for each query, and PlaceVariables has left room for the state at a multiple of its offset.
std::vector<Decoder::Pointer> Decoder::StateOfQuery(Pointer query) {
  if (query.offset != 0) query.offset = Compute(Op::kImul, {query.offset, Literal(kRayQueryWords)});
  query.base *= kRayQueryWords;
  std::vector<Pointer> words;
  for (uint32_t index = 0; index < kRayQueryWords; ++index, query.base += 4) words.push_back(query);
  return words;
}

void Decoder::DecodeRayOp(ir::InstrId id) {
  using enum RayRequest::Kind;
  const ir::Instr& instr = shader_[id];
  Request request = {.what = {.kind = RayRequestOf(instr.op),
                              .value = instr.attrs.query,
                              .first_component = instr.attrs.index * instr.shape.components}};
  const RayRequest::Kind kind = request.what.kind;
  const bool calls = kind == kTrace || kind == kCall || kind == kReport;
  const bool asks = kind == kAskCandidate || kind == kAskCommitted;

  std::vector<Pointer> cells;
  if (const ir::Value deref = instr.num_srcs == 0 ? ir::Value() : shader_.operand(id, 0)) {
    if (calls) ListLeaves(pointers_[deref.index], cells);
    if (!calls) cells = StateOfQuery(pointers_[deref.index]);
  }
  const auto load_cells = [&] {
    for (const Pointer& cell : cells) request.operands.push_back(LoadScalar(cell, {}, shader_[cell.type].bits));
  };
  if (!calls && kind != kStart) load_cells();
  for (uint32_t position = 1; position < instr.num_srcs; ++position) {
    const ir::Value source = shader_.operand(id, position);
    for (uint32_t index = 0; source && index < shader_.shape(source).components; ++index)
      request.operands.push_back(Use(Operand(id, position, index)));
  }
  if ((kind == kTrace || kind == kStart) && program_.widths[request.operands[0]] == 32)
    request.operands[0] = Compute(Op::kBufferAddress, {request.operands[0]}, 64);
  if (calls) load_cells();

  if (asks || kind == kReport) cells.clear();
  for (const Pointer& cell : cells) {
    const ir::Type& type = shader_[cell.type];
    using enum RayValueTraits::Scalar;
    request.what.data.push_back(type.scalar == ir::ScalarKind::kFloat ? kFloat : type.bits == 1 ? kBool : kInteger);
    request.results.push_back(Allocate(type.bits));
  }
  const bool gives_truth = kind == kReport || kind == kProceed;
  for (uint32_t index = 0; index < instr.shape.components; ++index)
    request.results.push_back(values_[id.index][index] = Allocate(gives_truth ? 1 : 32));

  Emit({.op = instr.op, .detail = static_cast<uint32_t>(program_.requests.size())}, 0);
  for (size_t index = 0; index < cells.size(); ++index) StoreScalar(cells[index], {}, request.results[index]);
  if (gives_truth) values_[id.index][0] = Compute(Op::kB2i, {request.results.back()}, 32);
  program_.requests.push_back(std::move(request));
}

}  // namespace shrike::oracle::flat
