// Loads, stores and atomics. Shared memory is LDS, scratch is scratch, and everything else is global memory: a buffer
// at the address in its descriptor, or one of the launch's windows.
//
// The IR's sum of offset and base wraps, and the hardware's does not. So a base becomes an immediate only where the
// offset is a constant or one of our own.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/backend/select/selector.h"
#include "compiler/ir/atomics.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using abi::Window;
using ir::Mode;
using ir::Op;

enum class Unit : uint8_t { kGlobal, kScratch, kLds };

// The most that one IR access moves, which the immediate must leave room for.
constexpr uint32_t kMaxAccessBytes = 32;
constexpr uint32_t kMaxFlatOffset = (1 << 11) - kMaxAccessBytes;
constexpr uint32_t kMaxLdsOffset = (1 << 16) - kMaxAccessBytes;
constexpr uint32_t kMaxScalarBase = (1 << 20) - kMaxAccessBytes;

// For 1, 2, 4, 8, 12 and 16 bytes.
using BySize = std::array<Opcode, 6>;
struct UnitOpcodes {
  BySize loads;
  BySize stores;
};

constexpr auto kUnitOpcodes = std::to_array<UnitOpcodes>({
    {{kGlobalLoadUbyte, kGlobalLoadUshort, kGlobalLoadDword, kGlobalLoadDwordx2, kGlobalLoadDwordx3,
      kGlobalLoadDwordx4},
     {kGlobalStoreByte, kGlobalStoreShort, kGlobalStoreDword, kGlobalStoreDwordx2, kGlobalStoreDwordx3,
      kGlobalStoreDwordx4}},
    {{kScratchLoadUbyte, kScratchLoadUshort, kScratchLoadDword, kScratchLoadDwordx2, kScratchLoadDwordx3,
      kScratchLoadDwordx4},
     {kScratchStoreByte, kScratchStoreShort, kScratchStoreDword, kScratchStoreDwordx2, kScratchStoreDwordx3,
      kScratchStoreDwordx4}},
    {{kDsReadU8, kDsReadU16, kDsReadB32, kDsReadB64, kDsReadB96, kDsReadB128},
     {kDsWriteB8, kDsWriteB16, kDsWriteB32, kDsWriteB64, kDsWriteB96, kDsWriteB128}},
});

Opcode ForSize(const BySize& opcodes, uint32_t bytes) { return opcodes[bytes < 4 ? bytes - 1 : bytes / 4 + 1]; }

// Each for 32 and 64 bits.
struct AtomicRow {
  ir::AtomicOp op;
  std::array<Opcode, 2> global;
  std::array<Opcode, 2> lds;
};

constexpr auto kAtomicRows = std::to_array<AtomicRow>({
    {ir::AtomicOp::kAdd, {kGlobalAtomicAdd, kGlobalAtomicAddX2}, {kDsAddRtnU32, kDsAddRtnU64}},
    {ir::AtomicOp::kImin, {kGlobalAtomicSmin, kGlobalAtomicSminX2}, {kDsMinRtnI32, kDsMinRtnI64}},
    {ir::AtomicOp::kUmin, {kGlobalAtomicUmin, kGlobalAtomicUminX2}, {kDsMinRtnU32, kDsMinRtnU64}},
    {ir::AtomicOp::kImax, {kGlobalAtomicSmax, kGlobalAtomicSmaxX2}, {kDsMaxRtnI32, kDsMaxRtnI64}},
    {ir::AtomicOp::kUmax, {kGlobalAtomicUmax, kGlobalAtomicUmaxX2}, {kDsMaxRtnU32, kDsMaxRtnU64}},
    {ir::AtomicOp::kAnd, {kGlobalAtomicAnd, kGlobalAtomicAndX2}, {kDsAndRtnB32, kDsAndRtnB64}},
    {ir::AtomicOp::kOr, {kGlobalAtomicOr, kGlobalAtomicOrX2}, {kDsOrRtnB32, kDsOrRtnB64}},
    {ir::AtomicOp::kXor, {kGlobalAtomicXor, kGlobalAtomicXorX2}, {kDsXorRtnB32, kDsXorRtnB64}},
    {ir::AtomicOp::kExchange, {kGlobalAtomicSwap, kGlobalAtomicSwapX2}, {kDsWrxchgRtnB32, kDsWrxchgRtnB64}},
    {ir::AtomicOp::kCompareExchange, {kGlobalAtomicCmpswap, kGlobalAtomicCmpswapX2}, {kDsCmpstRtnB32, kDsCmpstRtnB64}},
});

// The sum of its parts, of which some may be absent.
struct Address {
  Unit unit = Unit::kGlobal;
  // A scalar pair.
  Operand start;
  // A word, or without `start` in global memory, a vector pair.
  Operand offset;
  uint32_t immediate = 0;
};

Operand Add(Emitter& out, Operand a, Operand b) {
  if (!a.present() || a == Constant(0)) return b;
  if (!b.present() || b == Constant(0)) return a;
  if (a.is_constant() && b.is_constant()) return Constant((a.bits + b.bits) & UINT32_MAX);
  return out.Integer(kVAddNcU32, a, b);
}

Operand AddToPair(Emitter& out, const Words& pair, Operand word) {
  const Operand carry = out.NewRegister(File::kScalar);
  const Operand low = out.Vector(kVAddCoU32, pair[0], word);
  out.last().defs.back() = carry;
  return out.Collect(std::array{low, out.Vector(kVAddCoCiU32, pair[1], Constant(0), carry)});
}

// Makes the address one that a vector memory instruction can take.
Address Legalize(Emitter& out, Address address) {
  if (address.immediate > (address.unit == Unit::kLds ? kMaxLdsOffset : kMaxFlatOffset)) {
    const Operand excess = Constant(std::exchange(address.immediate, 0));
    address.offset =
        address.offset.size == 2 ? AddToPair(out, Split(address.offset), excess) : Add(out, address.offset, excess);
  }
  if (!address.offset.present() && address.unit != Unit::kScratch) address.offset = Constant(0);
  if (address.offset.present()) address.offset = out.InVgpr(address.offset);
  return address;
}

Address AddressOf(Selector& selector, ir::InstrId instr) {
  Emitter& out = selector.out;
  const ir::Attributes& attrs = selector.shader[instr].attrs;
  if (attrs.mode == Mode::kGlobal) {
    const Words pair = selector.Source(instr, 0);
    if (std::ranges::any_of(pair, &Operand::is_vector)) return {.offset = out.Tuple(pair), .immediate = attrs.base};
    return {.start = out.Collect(pair, File::kScalar), .immediate = attrs.base};
  }

  const Operand offset = Add(out, selector.SourceWord(instr, 0), Constant(attrs.base));
  const Address within =
      offset.is_constant() ? Address{.immediate = static_cast<uint32_t>(offset.bits)} : Address{.offset = offset};
  const auto in_window = [&](Window window, Operand record = {}) {
    return Address{Unit::kGlobal, selector.WindowAddress(window), Add(out, record, within.offset), within.immediate};
  };
  const auto vertex_record = [&](Operand first) {
    return out.Vector(kVLshlAddU32, selector.SourceWord(instr, 1), Constant(abi::kRecordShift), first);
  };
  switch (attrs.mode) {
    case Mode::kScratch:
      return {Unit::kScratch, {}, within.offset, within.immediate};
    case Mode::kShared:
      return {Unit::kLds, {}, within.offset, within.immediate};
    case Mode::kConstant:
      return in_window(Window::kConstantData);
    case Mode::kPush:
      return in_window(Window::kPushConstants);
    case Mode::kInput:
      return in_window(Window::kInputs, selector.RecordOffset());
    case Mode::kOutput:
      return in_window(Window::kOutputs, selector.RecordOffset());
    case Mode::kVertexInput:
      return in_window(Window::kVertexInputs, vertex_record(out.Launch(File::kVector, abi::vgpr::kVertexOffset)));
    case Mode::kVertexOutput:
      return in_window(selector.shader.info.stage == Stage::kMesh ? Window::kMeshVertices : Window::kOutputs,
                       vertex_record(Constant(0)));
    case Mode::kPrimitiveOutput:
      return in_window(Window::kMeshPrimitives, vertex_record(Constant(0)));
    case Mode::kPayload:
      return in_window(Window::kPayload);
    case Mode::kPatchOutput:
      return in_window(Window::kPatchOutputs);
    case Mode::kUniform:
    case Mode::kStorage:
      break;
    default:
      RejectUnlowered(selector.shader, instr);
  }
  const Operand handle = selector.SourceWord(instr, 1);
  const Operand start = handle.is_constant() ? selector.BufferAddress(handle.bits)
                                             : selector.LoadDescriptor(handle, abi::descriptor::kAddress, 2);
  if (start.is_scalar()) return {Unit::kGlobal, start, within.offset, within.immediate};
  return {.offset = within.offset.present() ? AddToPair(out, Split(start), within.offset) : start,
          .immediate = within.immediate};
}

// These two take a legal address.
Operand EmitLoad(Emitter& out, const Address& address, uint32_t bytes) {
  const Operand result = out.NewRegister(File::kVector, (bytes + 3) / 4);
  const Opcode opcode = ForSize(kUnitOpcodes[std::to_underlying(address.unit)].loads, bytes);
  out.Emit(opcode, {result}, {address.offset, {}, address.start}, address.immediate);
  return result;
}

void EmitStore(Emitter& out, const Address& address, uint32_t bytes, std::span<const Operand> words) {
  const Opcode opcode = ForSize(kUnitOpcodes[std::to_underlying(address.unit)].stores, bytes);
  out.Emit(opcode, {}, {address.offset, out.Tuple(words), address.start}, address.immediate);
}

// The bytes that the next instruction moves of the `remaining`. Narrow components have a register each.
uint32_t PieceBytes(ir::Shape shape, uint32_t remaining) {
  return shape.bits < 32 ? shape.bits / 8 : std::min(remaining, 16U);
}

// LDS has no cache.
bool PassesCaches(const ir::Attributes& attrs) { return attrs.mode != Mode::kShared && IsCoherent(attrs.access); }

Words LoadScalars(Emitter& out, const Address& address, uint32_t count) {
  Words words;
  while (words.size() < count) {
    const uint32_t size = std::min<uint32_t>(std::bit_floor(count - words.size()), 4);
    const Operand piece = out.NewRegister(File::kScalar, size);
    out.Emit(ScalarLoadOf(size), {piece}, {address.start, address.offset}, address.immediate + 4 * words.size());
    std::ranges::copy(Split(piece), std::back_inserter(words));
  }
  return words;
}

Words SelectLoad(Selector& selector, ir::InstrId id) {
  Emitter& out = selector.out;
  const ir::Instr& instr = selector.shader[id];
  const uint32_t total = instr.shape.components * instr.shape.bits / 8;
  Address address = AddressOf(selector, id);
  const bool uniform = address.start.present() && !address.offset.is_vector();
  if (uniform && selector.uniformity.scalar(id) && address.immediate <= kMaxScalarBase) {
    return LoadScalars(out, address, total / 4);
  }
  address = Legalize(out, address);
  Words words;
  for (uint32_t remaining = total; remaining > 0;) {
    const uint32_t bytes = PieceBytes(instr.shape, remaining);
    std::ranges::copy(Split(EmitLoad(out, address, bytes)), std::back_inserter(words));
    out.last().coherent = PassesCaches(instr.attrs);
    address.immediate += bytes;
    remaining -= bytes;
  }
  return words;
}

void SelectStore(Selector& selector, ir::InstrId id) {
  Emitter& out = selector.out;
  const ir::Attributes& attrs = selector.shader[id].attrs;
  const ir::Shape shape = selector.shader.shape(selector.shader.operand(id, 2));
  Address address = Legalize(out, AddressOf(selector, id));
  const Words data = selector.Source(id, 2);
  const auto store = [&] {
    for (std::span<const Operand> rest = data; !rest.empty();) {
      const uint32_t bytes = PieceBytes(shape, 4 * rest.size());
      EmitStore(out, address, bytes, rest.first((bytes + 3) / 4));
      out.last().coherent = PassesCaches(attrs);
      address.immediate += bytes;
      rest = rest.subspan((bytes + 3) / 4);
    }
  };
  if (HelpersWrite(attrs.mode)) {
    store();
  } else {
    selector.WithoutHelpers(store);
  }
}

// Takes a legal address. Only compare_exchange has a comparand.
Operand EmitAtomic(Emitter& out, ir::AtomicOp op, const Address& address, Words data, const Words& comparand) {
  const AtomicRow& row = RowOfAtomic(kAtomicRows, op);
  const Opcode opcode = (address.unit == Unit::kLds ? row.lds : row.global)[data.size() - 1];
  const Operand old = out.NewRegister(File::kVector, data.size());
  std::vector<Operand> srcs;
  if (address.unit == Unit::kLds && !comparand.empty()) {
    srcs = {address.offset, out.Tuple(comparand), out.Tuple(data)};
  } else {
    data.insert(data.end(), comparand.begin(), comparand.end());
    srcs = {address.offset, out.Tuple(data), address.start};
  }
  out.Emit(opcode, {old}, std::move(srcs), address.immediate);
  return old;
}

// The machine has no atomics of 16 bits. So each lane reads the word around its half, and exchanges the whole of that.
// It tries again if the word changed in between. Each round lets at least one lane through.
Operand EmitHalfExchange(Emitter& out, const Address& half, Operand data, Operand comparand) {
  Address word = {.unit = half.unit};
  Operand low = half.offset;
  if (half.unit == Unit::kLds) {
    low = out.Vector(kVAddNcU32, low, Constant(half.immediate));
    word.offset = out.Vector(kVAndB32, low, Constant(~3U));
  } else {
    const Operand pair = half.start.present() ? AddToPair(out, Split(half.start), half.offset) : half.offset;
    const Words sum = Split(AddToPair(out, Split(pair), Constant(half.immediate)));
    low = sum[0];
    word.offset = out.Collect(std::array{out.Vector(kVAndB32, low, Constant(~3U)), sum[1]});
  }
  // Shifts use the low five bits of their count, which makes this 0 or 16.
  const Operand shift = out.Vector(kVLshlrevB32, Constant(3), low);
  const auto with_half = [&](Operand whole, Operand value) {
    return out.Vector(kVBfiB32, out.Vector(kVLshlrevB32, shift, Constant(0xffff)),
                      out.Vector(kVLshlrevB32, shift, value), whole);
  };
  const auto exchange = [&](Operand expected, Operand next) {
    return EmitAtomic(out, ir::AtomicOp::kCompareExchange, word, {next}, {expected});
  };

  Operand result;
  out.RepeatWhileAwake([&] {
    const Operand seen = exchange(Constant(0), Constant(0));
    const Operand expected = comparand.present() ? with_half(seen, comparand) : seen;
    const Operand old = exchange(expected, with_half(seen, data));
    result = out.Vector(kVLshrrevB32, shift, old);
    for (const Operand& final : {seen, expected}) {
      out.Assign(kExec, kSAndB32, kExec, out.Vector(kVCmpNeU32, old, final));
    }
  });
  return result;
}

Words SelectAtomic(Selector& selector, ir::InstrId id) {
  Emitter& out = selector.out;
  const ir::Instr& instr = selector.shader[id];
  if (IsFloatAtomic(instr.attrs.atomic)) RejectUnlowered(selector.shader, id);
  const Address address = Legalize(out, AddressOf(selector, id));
  const Words data = selector.Source(id, 2);
  const Words comparand = selector.Source(id, 3);
  Operand old;
  selector.WithoutHelpers([&] {
    old = instr.shape.bits == 16 ? EmitHalfExchange(out, address, data[0], comparand.empty() ? Operand() : comparand[0])
                                 : EmitAtomic(out, instr.attrs.atomic, address, data, comparand);
  });
  return selector.FillHelpers(Split(old));
}

// Reads the records of the quad's other lanes, so it does not matter which of them are awake.
Words SelectInterpolate(Selector& selector, ir::InstrId id) {
  Emitter& out = selector.out;
  const uint32_t bits = selector.shader.shape(id).bits;
  const Operand slot = Add(out, selector.SourceWord(id, 0), Constant(selector.shader[id].attrs.base));
  const auto load = [&](Operand record) {
    return LoadFromWindow(selector, Window::kInputs, Add(out, record, slot), 0, bits);
  };
  const Operand own = selector.RecordOffset();
  const Words distances = selector.Source(id, 1);
  Operand value = load(own);
  for (uint32_t axis = 0; axis < 2; ++axis) {
    const uint32_t step = abi::kRecordStride << axis;
    const Operand far = load(out.Vector(kVOrB32, own, Constant(step)));
    const Operand near = load(out.Vector(kVAndB32, own, Constant(~step)));
    const Operand slope = SubtractFloats(out, bits, far, near);
    const Operand distance =
        bits == 32 ? distances[axis] : out.Vector(bits == 16 ? kVCvtF16F32 : kVCvtF64F32, distances[axis]);
    value = out.Vector(kFloatFma.For(bits), slope, distance, value);
  }
  return Split(value);
}

}  // namespace

Operand LoadFromWindow(Selector& selector, Window window, Operand offset, uint32_t base, uint32_t bits) {
  const Address address = Legalize(selector.out, {Unit::kGlobal, selector.WindowAddress(window), offset, base});
  return EmitLoad(selector.out, address, bits / 8);
}

void StoreToWindow(Selector& selector, Window window, Operand offset, uint32_t base, Operand word) {
  const Address address = Legalize(selector.out, {Unit::kGlobal, selector.WindowAddress(window), offset, base});
  EmitStore(selector.out, address, 4, {&word, 1});
}

void SelectMemoryAccess(Selector& selector, ir::InstrId instr) {
  switch (selector.shader[instr].op) {
    case Op::kLoad:
      return selector.Define(instr, SelectLoad(selector, instr));
    case Op::kStore:
      return SelectStore(selector, instr);
    case Op::kAtomic:
      return selector.Define(instr, SelectAtomic(selector, instr));
    default:
      return selector.Define(instr, SelectInterpolate(selector, instr));
  }
}

}  // namespace shrike::backend
