// Buffers, shared memory, and the memories that only lowered accesses reach.
#include <utility>

#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Mode;
using ir::Op;
using ir::Operand;
using ir::TypeId;
using ir::Value;

TypeId WindowWords(Site& site) {
  return site.shader.types.Array(site.shader.types.Holding(kWordShape), kWindowBytes / 4);
}

}  // namespace

uint32_t AllocateBytes(uint32_t& end, uint32_t bytes) {
  end = (end + 15) / 16 * 16 + bytes;
  return end - bytes;
}

ir::VarId AddResource(Site& site, ir::Variable variable) {
  variable.set = site.random.OneIn(4);
  variable.binding = site.ports->bindings++;
  return site.shader.variables.Add(std::move(variable));
}

Value HandleOf(Site& site, ir::VarId var, Operand element) {
  return site.b.Emit(Op::kDescriptor, kWordShape, {element},
                     {.set = site.shader[var].set, .binding = site.shader[var].binding});
}

Value AddConstants(Site& site, Mode mode) {
  ir::Shader& shader = site.shader;
  const TypeId type = shader.types.Struct({{0, AnyMemoryType(site)}, {kWindowBytes, WindowWords(site)}});
  const ir::Variable variable = {
      .mode = mode, .type = type, .count = mode != Mode::kPush && site.random.OneIn(3) ? 2U : 1U};
  const ir::VarId var = mode == Mode::kPush ? shader.variables.Add(variable) : AddResource(site, variable);
  const Value element = mode == Mode::kPush ? Value{} : variable.count > 1 ? site.pool.Index(2) : site.b.Int(0);
  const Value root = site.b.DerefVar(var, element);
  site.regions.push_back({root});
  if (mode != Mode::kStorage && site.random.OneIn(2))
    site.windows.push_back({mode, site.b.Int(kWindowBytes), element ? HandleOf(site, var, element) : Value{}});
  return site.b.DerefMember(root, 1);
}

bool DeclareConstants(Site& site) {
  if (site.ports == nullptr) return false;
  Mode mode = site.random.Pick({Mode::kUniform, Mode::kStorage, Mode::kPush});
  for (const ir::VarId var : site.shader.variables.ids()) {
    if (mode == Mode::kPush && site.shader[var].mode == mode) mode = Mode::kUniform;
  }
  AddConstants(site, mode);
  LoadFrom(site, site.regions.back());
  return true;
}

bool HasRoomForBuffer(const Site& site) { return HasInvocations(site) && site.ports->bindings <= 3; }

Value AddRecordBuffer(Site& site, TypeId record) {
  ir::TypeTable& types = site.shader.types;
  const TypeId type = types.Struct({{0, types.Array(record, 0, AlignedFor(site, record, types[record].size))}});
  const Value block = site.b.DerefVar(AddResource(site, {.mode = Mode::kStorage, .type = type}), site.b.Int(0));
  return site.b.DerefArray(site.b.DerefMember(block, 0), site.ports->invocation);
}

// Each invocation has a record in it, which it may see through several variables, by offset and by address.
bool DeclareWorkBuffer(Site& site) {
  if (!HasRoomForBuffer(site)) return false;
  // Packed records are aligned only to their scalars, which limits the accesses that may be merged.
  if (site.random.OneIn(3)) {
    site.regions.push_back({AddRecordBuffer(site, AnyMemoryType(site)), true});
    return AccessRun(site);
  }
  ir::Builder& b = site.b;
  ir::TypeTable& types = site.shader.types;
  const auto view = [&](TypeId record) { return types.Struct({{0, types.Array(record, 0, kWindowBytes)}}); };
  const auto add_region = [&](ir::VarId var) {
    const Value records = b.DerefMember(b.DerefVar(var, b.Int(0)), 0);
    if (site.random.OneIn(8)) site.pool.Add(b.Emit(Op::kArrayLength, kWordShape, {records}));
    site.regions.push_back({b.DerefArray(records, site.ports->invocation), true});
  };
  const ir::VarId var = AddResource(site, {.mode = Mode::kStorage, .type = view(WindowWords(site))});
  add_region(var);
  if (!site.random.OneIn(3)) {
    ir::Variable alias = site.shader[var];
    alias.type = view(AnyMemoryType(site));
    add_region(site.shader.variables.Add(alias));
  }
  if (site.random.OneIn(2)) {
    const Value handle = HandleOf(site, var, b.Int(0));
    const Value start = b.Imul(site.ports->invocation, b.Int(kWindowBytes));
    site.windows.push_back({Mode::kStorage, start, handle});
    if (site.random.OneIn(8)) site.pool.Add(b.Emit(Op::kBufferSize, kWordShape, {handle}));
    if (site.swarm.addresses) {
      const Value address = b.Emit(Op::kBufferAddress, {64, 1}, {handle});
      site.windows.push_back({Mode::kGlobal, b.Iadd(address, b.Convert(Op::kU2u, start, 64))});
    }
  }
  return AccessRun(site);
}

bool DeclareShared(Site& site) {
  if (!HasInvocations(site)) return false;
  ir::Builder& b = site.b;
  const uint32_t size = WorkgroupSize(site);
  const TypeId record = site.random.OneIn(2) ? AnyLeafType(site, 8 | 16 | 32 | 64) : AnyMemoryType(site);
  const TypeId type = site.shader.types.Array(record, size, AlignedFor(site, record, site.shader[record].size));
  const Value records = b.DerefVar(site.shader.variables.Add({.mode = Mode::kShared, .type = type}));
  const Value own = b.LoadSystemValue(ir::SystemValue::kLocalInvocationIndex);
  const Value other = b.Umod(b.Iadd(own, b.Int(site.random.Between(1, 9))), b.Int(size));
  FillAndAdd(site, {b.DerefArray(records, own), true, Sort::kDyadic, true, b.DerefArray(records, other)});
  if (site.random.OneIn(2)) ExchangeOverBarrier(site);
  return true;
}

bool DeclareWindow(Site& site) {
  ir::Builder& b = site.b;
  ir::ShaderInfo& info = site.shader.info;
  const Mode mode =
      site.random.Pick({Mode::kScratch, Mode::kConstant, HasInvocations(site) ? Mode::kShared : Mode::kScratch});
  // Now and then the window lies across the greatest offset that an instruction can hold.
  const auto allocate = [&](uint32_t& end, uint32_t bytes) {
    if (site.random.OneIn(mode == Mode::kConstant ? 32 : 8)) end = std::max(end, site.random.Pick({2032U, 4080U}));
    return b.Int(AllocateBytes(end, bytes));
  };
  Value start;
  if (mode == Mode::kConstant) {
    auto end = static_cast<uint32_t>(info.constant_data.size());
    start = allocate(end, kWindowBytes);
    while (info.constant_data.size() < end) info.constant_data.push_back(site.random.Below(256));
  } else if (mode == Mode::kScratch) {
    start = allocate(info.scratch_bytes, kWindowBytes);
  } else {
    start = b.Iadd(b.Imul(b.LoadSystemValue(ir::SystemValue::kLocalInvocationIndex), b.Int(kWindowBytes)),
                   allocate(info.shared_bytes, kWindowBytes * WorkgroupSize(site)));
  }
  for (uint32_t base = 0; base < kWindowBytes && mode != Mode::kConstant; base += 16)
    b.Emit(Op::kStore, ir::kNoResult, {start, {}, site.pool.Integer({32, 4})}, {.base = base, .mode = mode});
  site.windows.push_back({mode, start});
  return LoweredAccesses(site);
}

// Mostly each access starts where the last one ended, so that they can be merged, and otherwise they may overlap.
bool LoweredAccesses(Site& site) {
  if (site.windows.empty()) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  const Window window = random.Pick(site.windows);
  const uint32_t width = b.shape(window.start).bits;
  Value start = window.start;
  uint32_t room = kWindowBytes;
  if (random.OneIn(3)) {
    start = b.Iadd(start, b.Convert(Op::kU2u, b.Ishl(IndexInto(site, window.mode, 2), b.Int(3)), width));
    room -= 8;
  }
  // An address can be far from its accesses without more memory.
  const uint32_t far = window.mode == Mode::kGlobal && random.OneIn(4) ? random.Pick({2032, 4080, 1 << 20}) : 0;
  if (far != 0) start = b.Isub(start, b.Int(far, width));
  uint32_t bytes = site.AnySize() / 8;
  uint32_t at = random.Below(room / bytes) * bytes;
  bool stores = random.OneIn(2);
  const bool mixes_sizes = random.OneIn(2);
  for (int count = random.Between(2, 5); count > 0; --count) {
    if (random.OneIn(5)) stores = !stores;
    if (mixes_sizes) {
      bytes = site.AnySize() / 8;
      at = (at + bytes - 1) / bytes * bytes;
    }
    if (at + bytes > room || random.OneIn(4)) {
      bytes = site.AnySize() / 8;
      at = std::min(at - random.Below(std::min(at, 8U) + 1), room - bytes) / bytes * bytes;
    }
    const ir::Shape shape(8 * bytes, std::min(site.AnyCount(), (room - at) / bytes));
    ir::Attributes attrs = {.base = random.OneIn(2) ? at : 0, .mode = window.mode};
    const Value offset = attrs.base == at ? start : b.Iadd(start, b.Int(at, width));
    attrs.base += far;
    const bool writes = stores && !IsReadOnly(window.mode);
    if (writes && window.mode != Mode::kScratch && bytes >= 4 && random.OneIn(8)) {
      attrs.atomic =
          random.Pick({ir::AtomicOp::kAdd, ir::AtomicOp::kImin, ir::AtomicOp::kUmax, ir::AtomicOp::kExchange});
      site.pool.Add(
          b.Emit(Op::kAtomic, {shape.bits, 1}, {offset, window.selector, site.pool.Integer({shape.bits, 1})}, attrs),
          {});
    } else if (writes) {
      b.Emit(Op::kStore, ir::kNoResult, {offset, window.selector, site.pool.Integer(shape)}, attrs);
    } else {
      site.pool.Add(b.Emit(Op::kLoad, shape, {offset, window.selector}, attrs));
    }
    at += bytes * shape.components;
  }
  if (stores) {
    const ir::Attributes attrs = {.base = far + std::min((at - 1) / 4 * 4, room - 4), .mode = window.mode};
    site.pool.Add(b.Emit(Op::kLoad, kWordShape, {start, window.selector}, attrs));
  }
  return true;
}

// Each invocation has 16 bits of its own, so two of them share each word.
bool ExchangeHalf(Site& site) {
  if (!HasRoomForBuffer(site) || site.stage() != Stage::kCompute) return false;
  constexpr ir::Shape kHalf(16, 1);
  const Value place = AddRecordBuffer(site, site.shader.types.Holding(kHalf));
  for (int count = site.random.Between(1, 2); count > 0; --count) {
    const ir::AtomicOp op = site.random.Pick({ir::AtomicOp::kExchange, ir::AtomicOp::kCompareExchange});
    ir::Operand comparand;
    if (op == ir::AtomicOp::kCompareExchange)
      comparand = site.random.OneIn(3) ? site.pool.Integer(kHalf) : site.b.LoadDeref(place);
    site.pool.Add(site.b.Emit(Op::kAtomicDeref, kHalf, {place, site.pool.Integer(kHalf), comparand}, {.atomic = op}),
                  {});
  }
  return true;
}

// All invocations combine into a few words, with one op that commutes.
bool ContendedAtomic(Site& site) {
  // With halves, the buffer ends in the middle of a word.
  constexpr uint32_t kCells = 3;
  if (site.ports == nullptr) return false;
  ir::Builder& b = site.b;
  ir::TypeTable& types = site.shader.types;
  const bool on_halves = site.swarm.extensions && site.random.OneIn(2);
  const ir::Shape shape(on_halves ? 16 : site.AnySize(32 | 64), 1);
  const bool on_floats = on_halves || site.random.OneIn(3);
  const TypeId word = on_floats ? types.Scalar(ir::ScalarKind::kFloat, shape.bits) : types.Holding(shape);
  const TypeId type = types.Struct({{0, types.Array(word, kCells)}});
  const Value words = b.DerefMember(b.DerefVar(AddResource(site, {.mode = Mode::kStorage, .type = type}), b.Int(0)), 0);
  const Value place = b.DerefArray(words, site.random.OneIn(2) ? b.Int(0) : site.pool.Index(kCells));
  using enum ir::AtomicOp;
  const ir::AtomicOp op = on_floats ? site.random.Pick({kFadd, kFadd, kFmin, kFmax}) : CommutingAtomic(site.random);
  b.Emit(Op::kAtomicDeref, shape, {place, on_floats ? site.pool.Get(Sort::kDyadic, shape) : site.pool.Integer(shape)},
         {.atomic = op});
  return true;
}

}  // namespace shrike::fuzz
