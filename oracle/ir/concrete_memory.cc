// Loads, stores and atomics. Local memory is interleaved, a row of lanes to a word, so that an access at a constant
// offset moves whole rows. Every other access goes lane by lane.
#include <algorithm>
#include <cstring>

#include "compiler/ir/atomics.h"
#include "oracle/ir/concrete.h"
#include "oracle/value/bits.h"

namespace shrike::oracle::flat {
namespace {

using ir::Mode;
using ir::Op;

uint64_t LoadScalar(const uint8_t* bytes, unsigned width, uint32_t next) {
  if (width < 32) return width == 8 ? bytes[0] : bytes[0] | bytes[1] << 8;
  return LoadBits({bytes, 4}, 0, 4) | (width == 64 ? LoadBits({bytes + next, 4}, 0, 4) << 32 : 0);
}

void StoreScalar(uint8_t* bytes, unsigned width, uint32_t next, uint64_t bits) {
  if (width < 32) return StoreBits({bytes, width / 8}, 0, width / 8, bits);
  StoreBits({bytes, 4}, 0, 4, bits);
  if (width == 64) StoreBits({bytes + next, 4}, 0, 4, bits >> 32);
}

uint8_t* BytesOf(uint32_t& word) { return reinterpret_cast<uint8_t*>(&word); }

}  // namespace

uint64_t ConcreteSubgroup::Cell::Load(unsigned width) const { return LoadScalar(data, width, next); }
bool ConcreteSubgroup::Cell::IsUndefined(unsigned width) const { return LoadScalar(undefined, width, next) != 0; }

void ConcreteSubgroup::Cell::Store(uint64_t bits, unsigned width, bool is_undefined) const {
  StoreScalar(data, width, next, bits);
  StoreScalar(undefined, width, next, is_undefined ? UINT64_MAX : 0);
}

// In global mode the selector is the address's high word.
Window ConcreteSubgroup::WindowOf(const Access& access, uint32_t selector, uint32_t lane) {
  const Case& launch = state_.launch;
  const auto of_vertex = [&](const std::optional<RecordTable>& table, uint64_t count) {
    return selector < count ? state_.OfRecord(table, Primitive(lane) * count + selector) : Window();
  };
  switch (access.mode) {
    case Mode::kConstant:
      return {state_.constants.data(), state_.constants_undefined.data(),
              static_cast<uint32_t>(state_.constants.size())};
    case Mode::kShared:
      return state_.Shared().Part(0, access.limit);
    case Mode::kInput:
      return state_.OfRecord(launch.inputs, (Invocation(lane) & (~3U | access.quad_keep)) | access.quad_set);
    case Mode::kVertexInput:
      return of_vertex(launch.vertex_inputs, launch.vertices_per_primitive);
    case Mode::kOutput:
      return Outputs(lane);
    case Mode::kVertexOutput:
      return launch.stage == Stage::kMesh ? of_vertex(launch.mesh_vertices, launch.mesh_size.vertices)
                                          : of_vertex(launch.outputs, launch.invocations_per_primitive);
    case Mode::kPrimitiveOutput:
      return of_vertex(launch.mesh_primitives, launch.mesh_size.primitives);
    case Mode::kPayload:
      return state_.OfRecord(launch.payloads, Primitive(lane));
    case Mode::kPatchOutput:
      return state_.OfRecord(launch.patch_outputs, Primitive(lane));
    case Mode::kPush:
      return launch.push_constants ? state_.OfMemory(*launch.push_constants) : Window();
    case Mode::kUniform:
    case Mode::kStorage:
      return state_.OfHandle(selector);
    case Mode::kGlobal:
      return state_.OfAddress(uint64_t{selector} << 32);
    default:
      return {.size = access.limit};
  }
}

LaneMask ConcreteSubgroup::UndefinedAddresses(const Step& step, const Access& access) const {
  return (undefined_[step.sources[kOffset]] | undefined_[step.sources[kSelector]] | undefined_[access.stray]) &
         active();
}

template <typename Visit>
LaneMask ConcreteSubgroup::ForEachCell(const Step& step, LaneMask lanes, const Visit& visit) {
  const Access& access = program().accesses[step.detail];
  const uint32_t bytes = step.width / 8;
  const uint32_t misalignment = std::min(bytes, 4U) - 1;
  const bool global = access.mode == Mode::kGlobal;
  const bool in_record = ir::IsStageInput(access.mode) || ir::IsStageOutput(access.mode);
  const uint32_t* offsets = Row(step.sources[kOffset]);
  const uint32_t* selectors = Row(global ? step.sources[kOffset] + 1 : step.sources[kSelector]);
  const uint32_t* strays = Row(access.stray);
  LaneMask outside = 0;
  Window window;
  std::optional<uint32_t> window_selector;
  for (const uint32_t lane : EachLane(lanes)) {
    const uint32_t offset = offsets[lane] + access.base;
    const uint32_t selector = selectors[lane] + (global && offset < access.base ? 1 : 0);
    if (in_record || access.mode == Mode::kPayload || window_selector != selector) {
      window = WindowOf(access, selector, lane);
      window_selector = selector;
      if (window.memory && step.op != Op::kLoad) state_.written[*window.memory] = 1;
      if (window.memory && access.order == ir::Access::kReadOnly) state_.assumed_constant[*window.memory] = 1;
    }
    const bool reserved = in_record && offset + bytes > slot::kFirstDeviceWord && offset < kBuiltInBytes;
    if (strays[lane] != 0 || !window.Holds(offset, bytes) || (offset & misalignment) != 0 || reserved) {
      outside |= LaneBit(lane);
    } else if (access.mode == Mode::kScratch) {
      const size_t word = size_t{offset / 4} * row_size_ + lane;
      visit(lane,
            Cell{BytesOf(locals_[word]) + offset % 4, BytesOf(locals_undefined_[word]) + offset % 4, 4 * row_size_});
    } else {
      visit(lane, Cell{window.data + offset, window.undefined + offset});
    }
  }
  return outside;
}

// Where the row starts, if all lanes access the same word of local memory.
std::optional<size_t> ConcreteSubgroup::WholeLocalRow(const Step& step) const {
  const Access& access = program().accesses[step.detail];
  const bool whole = access.mode == Mode::kScratch && step.width == 32 && step.op != Op::kAtomic &&
                     step.sources[kOffset] == 0 && access.stray == 0 && access.base % 4 == 0 &&
                     uint64_t{access.base} + 4 <= access.limit && access.order != ir::Access::kReadOnly;
  return whole ? std::optional(size_t{access.base / 4} * row_size_) : std::nullopt;
}

void ConcreteSubgroup::NoteStrays(LaneMask undefined, LaneMask outside, bool writes, bool local) {
  if ((undefined | outside) == 0) return;
  const std::string_view cause = undefined != 0 ? "undefined address" : "out of bounds";
  state_.NoteCause(cause);
  if (outside != 0) {
    state_.NoteFault(Fault::Kind::kOutOfBounds, writes ? "write out of bounds" : "read out of bounds",
                     Invocation(FirstLane(outside)));
  }
  if (writes) Lose(undefined | outside, cause);
  if (writes && !local) state_.all_lost = true;
}

void ConcreteSubgroup::Load(const Step& step) {
  if (const std::optional<size_t> row = WholeLocalRow(step)) {
    BlendRow(Row(step.result), &locals_[*row]);
    return SetUndefined(step.result, MaskOf(&locals_undefined_[*row]));
  }
  const Access& access = program().accesses[step.detail];
  const unsigned width = step.width;
  uint32_t* results = Row(step.result);
  LaneMask undefined = 0;
  const LaneMask outside = ForEachCell(step, active(), [&](uint32_t lane, const Cell& cell) {
    const uint64_t bits = cell.Load(width);
    results[lane] = bits;
    if (width == 64) results[row_size_ + lane] = bits >> 32;
    if (cell.IsUndefined(width)) undefined |= LaneBit(lane);
  });
  for (const uint32_t lane : EachLane(outside)) Write(step.result, lane, state_.Garbage());
  // The shader's own memory is never read-only, and a load that says so may be moved past any store.
  const bool own = access.mode == Mode::kScratch || access.mode == Mode::kShared || ir::IsStageOutput(access.mode);
  if (own && access.order == ir::Access::kReadOnly) undefined = active();
  const LaneMask doubtful = UndefinedAddresses(step, access);
  NoteStrays(doubtful, outside, false, false);
  SetUndefined(step.result, undefined | doubtful | outside);
}

void ConcreteSubgroup::StoreOrAtomic(const Step& step) {
  const Access& access = program().accesses[step.detail];
  const Register data = step.sources[kData];
  const LaneMask undefined_data = UndefinedIn(step, data);
  if (const std::optional<size_t> row = WholeLocalRow(step)) {
    BlendRow(&locals_[*row], Row(data));
    BlendRow(&locals_undefined_[*row], Row(0));
    for (const uint32_t lane : EachLane(undefined_data)) locals_undefined_[*row + lane] = UINT32_MAX;
    return;
  }
  const bool own = access.mode == Mode::kScratch || access.mode == Mode::kOutput;
  const LaneMask lanes = own ? active() : active() & ~helpers_;
  LaneMask undefined_results = active() & ~lanes;
  const LaneMask outside = ForEachCell(step, lanes, [&](uint32_t lane, const Cell& cell) {
    if (step.op == Op::kStore) return cell.Store(Read(data, lane), step.width, HasLane(undefined_data, lane));
    if (Combine(step, lane, cell, access.atomic, data, step.sources[kComparand])) undefined_results |= LaneBit(lane);
  });
  const LaneMask doubtful = UndefinedAddresses(step, access) & lanes;
  NoteStrays(doubtful, outside, true, access.mode == Mode::kScratch);
  if (step.op == Op::kAtomic) SetUndefined(step.result, undefined_results | doubtful | outside);
}

void ConcreteSubgroup::TraceWrite(const Step& step) {
  if (!state_.tracer->wrote) return;
  ForEachCell(step, active() & ~helpers_, [&](uint32_t lane, const Cell& cell) {
    for (MemoryId memory = 0; memory < state_.run.contents.size(); ++memory) {
      const Bytes& bytes = state_.run.contents[memory];
      const uintptr_t offset = std::bit_cast<uintptr_t>(cell.data) - std::bit_cast<uintptr_t>(bytes.data());
      if (offset < bytes.size()) state_.tracer->wrote(Invocation(lane), memory, offset, step.width / 8);
    }
  });
}

bool ConcreteSubgroup::Combine(const Step& step, uint32_t lane, const Cell& cell, ir::AtomicOp op, Register data,
                               Register comparand) {
  const uint64_t old = cell.Load(step.width);
  const bool old_undefined = cell.IsUndefined(step.width);
  uint64_t bits = Read(data, lane);
  if (op == ir::AtomicOp::kCompareExchange) {
    if (old != Read(comparand, lane)) bits = old;
  } else if (const std::optional<Op> arithmetic = Info(op).arithmetic) {
    bits = Evaluate(*arithmetic, step.width, step.width, {old, bits});
  }
  const bool undefined = HasLane(UndefinedIn(step, data) | UndefinedIn(step, comparand), lane);
  cell.Store(bits, step.width, undefined || (old_undefined && op != ir::AtomicOp::kExchange));
  Write(step.result, lane, old);
  return old_undefined;
}

// Variables start at multiples of 8, and no other call of their function is under way.
void ConcreteSubgroup::ForgetLocals(uint32_t first, uint32_t end) {
  const size_t first_word = size_t{first / 4} * row_size_;
  const size_t end_word = size_t{(end + 3) / 4} * row_size_;
  const uint32_t seed = state_.Garbage();
  uint32_t* words = locals_.data();
  for (size_t word = first_word; word < end_word; ++word) words[word] = seed * static_cast<uint32_t>(2 * word + 1);
  std::fill(locals_undefined_.begin() + first_word, locals_undefined_.begin() + end_word, UINT32_MAX);
}

void ConcreteSubgroup::QueryDescriptor(const Step& step) {
  const Register source = step.sources[0];
  std::optional<uint32_t> known_operand;
  std::optional<uint64_t> result;
  LaneMask missing = 0;
  for (const uint32_t lane : EachLane(active())) {
    const uint32_t operand = Row(source)[lane];
    if (known_operand != operand && step.op == Op::kDescriptor) {
      const ir::Attributes& attributes = program().attributes[step.detail];
      result = HandleOf(state_.launch.FindDescriptor(attributes.set, attributes.binding, operand).value_or(UINT32_MAX));
    } else if (known_operand != operand) {
      const Descriptor* descriptor = state_.DescriptorAt(operand);
      result.reset();
      if (descriptor != nullptr && descriptor->memory) {
        result =
            step.op == Op::kBufferSize ? descriptor->size : MemoryAddress(*descriptor->memory) + descriptor->offset;
      }
    }
    known_operand = operand;
    if (!result) missing |= LaneBit(lane);
    Write(step.result, lane, result.value_or(0));
  }
  const LaneMask undefined = UndefinedIn(step, source);
  if (step.op != Op::kDescriptor) NoteStrays(undefined, missing, false, false);
  SetUndefined(step.result, undefined | missing);
}

}  // namespace shrike::oracle::flat
