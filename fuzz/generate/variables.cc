// Types, local variables, and accesses through derefs to any region.
#include <algorithm>
#include <bit>

#include "compiler/ir/clone.h"
#include "compiler/ir/query.h"
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Mode;
using ir::Op;
using ir::Operand;
using ir::ScalarKind;
using ir::Type;
using ir::TypeId;
using ir::Value;

const Type& TypeAt(const Site& site, Value place) { return site.shader[PointeeOf(site.shader, place).type]; }
Mode ModeAt(const Site& site, Value place) { return PointeeOf(site.shader, place).mode; }

uint32_t LargestScalar(const ir::Shader& shader, TypeId id) {
  const Type& type = shader[id];
  uint32_t bytes = type.element ? LargestScalar(shader, type.element) : ir::MemoryBytes(type.bits);
  for (const ir::Member& member : type.members) bytes = std::max(bytes, LargestScalar(shader, member.type));
  return bytes;
}

TypeId AnyType(Site& site, uint32_t sizes, uint32_t depth) {
  Random& random = site.random;
  if (depth == 0 || random.OneIn(5)) return AnyLeafType(site, sizes);
  if (random.Below(5) < 3) {
    const TypeId element = AnyType(site, sizes, random.Below(depth));
    const uint32_t stride = AlignedFor(site, element, site.shader[element].size + (random.OneIn(8) ? 4 : 0));
    return site.shader.types.Array(element, random.Pick({1, 2, 2, 3, 4, 4, 5, 8}), stride);
  }
  // A long row of scalars and vectors has neighbours of mixed sizes.
  const bool flat = random.OneIn(3);
  std::vector<ir::Member> members(flat ? random.Between(3, 6) : random.Between(2, 3));
  uint32_t end = 0;
  TypeId type;
  for (ir::Member& member : members) {
    if (!type || random.OneIn(2)) type = AnyType(site, sizes, flat ? 0 : depth - 1);
    member = {AlignedFor(site, type, end), type};
    end = member.offset + site.shader[type].size;
  }
  return site.shader.types.Struct(std::move(members));
}

// Words that are seen twice, which a pass may not take for separate scalars.
TypeId OverlappingType(Site& site) {
  ir::TypeTable& types = site.shader.types;
  const TypeId word = types.Holding(kWordShape);
  const TypeId pair = types.Holding({32, 2});
  return site.random.OneIn(2) ? types.Array(pair, 3, 4) : types.Struct({{0, pair}, {4, word}, {4, pair}});
}

// The same structure with other strides and offsets.
TypeId Relaid(Site& site, TypeId id) {
  const Type type = site.shader[id];
  const auto padded = [&](TypeId part, uint32_t offset) {
    return AlignedFor(site, part, offset + site.random.Pick({0, 0, 4, 12}));
  };
  if (type.is_leaf()) return id;
  if (type.element) {
    const TypeId element = Relaid(site, type.element);
    return site.shader.types.Array(element, type.length, padded(element, site.shader[element].size));
  }
  std::vector<ir::Member> members;
  uint32_t end = 0;
  for (const ir::Member& member : type.members) {
    const TypeId part = Relaid(site, member.type);
    members.push_back({padded(part, end), part});
    end = members.back().offset + site.shader[part].size;
  }
  return site.shader.types.Struct(std::move(members));
}

void DrawInitializer(Site& site, TypeId id, uint32_t offset, Bytes& bytes) {
  const Type& type = site.shader[id];
  for (uint32_t i = 0; i < type.num_children(); ++i)
    DrawInitializer(site, type.child(i).type, offset + type.child(i).offset, bytes);
  if (type.kind != Type::Kind::kScalar) return;
  const uint64_t number = (type.scalar == ScalarKind::kFloat ? DyadicFloat : EdgeInteger)(site.random, type.bits);
  StoreBits(bytes, offset, ir::MemoryBytes(type.bits), number);
}

Sort SortAt(const Site& site, const Region& part) {
  return TypeAt(site, part.root).scalar == ScalarKind::kFloat ? part.floats : Sort::kBits;
}

Operand DataFor(Site& site, const Region& leaf) {
  const ir::Shape shape = TypeAt(site, leaf.root).shape();
  return SortAt(site, leaf) == Sort::kDyadic ? site.pool.Dyadic(shape, StoredDigits(shape.bits))
                                             : site.pool.Integer(shape);
}

Region ChildOf(Site& site, const Region& parent, uint32_t index) {
  return {site.b.DerefChild(parent.root, index), parent.writable, parent.floats};
}

Region AnyChild(Site& site, const Region& parent) {
  const Type& type = TypeAt(site, parent.root);
  if (!type.element || !site.random.OneIn(3)) return ChildOf(site, parent, site.random.Below(type.num_children()));
  return {site.b.DerefArray(parent.root, IndexInto(site, ModeAt(site, parent.root), type.length)), parent.writable,
          parent.floats};
}

Region AnyLeaf(Site& site, Region part) {
  while (!TypeAt(site, part.root).is_leaf()) part = AnyChild(site, part);
  return TypeAt(site, part.root).element && site.random.OneIn(3) ? AnyChild(site, part) : part;
}

// Favours recent regions, which include the places of earlier accesses. Its deref may be a copy.
std::optional<Region> AnyRegion(Site& site, bool writable) {
  std::optional<Region> picked;
  for (size_t i = site.regions.size(); i-- > 0 && !(picked && site.random.OneIn(3));) {
    if (site.regions[i].writable || !writable) picked = site.regions[i];
  }
  ir::CloneMap map;
  if (picked && site.random.OneIn(3)) picked->root = CopyInstr(site.shader, picked->root, site.b.cursor, map);
  return picked;
}

ir::Access AnyAccess(Site& site, const Region& leaf) {
  const Mode mode = ModeAt(site, leaf.root);
  if (mode != Mode::kStorage && mode != Mode::kGlobal) return ir::Access::kPlain;
  if (!leaf.writable && !site.swarm.addresses && site.random.OneIn(2)) return ir::Access::kReadOnly;
  return site.random.OneIn(12) ? ir::Access::kVolatile : ir::Access::kPlain;
}

Value LoadAt(Site& site, const Region& leaf) {
  const Value value = site.b.LoadDeref(leaf.root, AnyAccess(site, leaf));
  return site.pool.Add(value,
                       SortAt(site, leaf) == Sort::kDyadic ? LoadedDyadic(site.shader.shape(value).bits) : Known{});
}

void FillPart(Site& site, const Region& part, bool constant) {
  const Type& type = TypeAt(site, part.root);
  if (type.is_leaf())
    return site.b.StoreDeref(part.root,
                             constant ? site.pool.Constant(SortAt(site, part), type.shape()) : DataFor(site, part));
  for (uint32_t i = 0; i < type.num_children(); ++i) FillPart(site, ChildOf(site, part, i), constant);
}

// Some part of `whole` with this type.
std::optional<Region> PartOfType(Site& site, Region whole, TypeId type) {
  while (PointeeOf(site.shader, whole.root).type != type) {
    if (TypeAt(site, whole.root).depth <= site.shader[type].depth) return std::nullopt;
    whole = AnyChild(site, whole);
  }
  return whole;
}

Region AnyPart(Site& site, Region part) {
  while (!TypeAt(site, part.root).is_leaf() && site.random.OneIn(2)) part = AnyChild(site, part);
  return part;
}

}  // namespace

// Vulkan aligns 64-bit scalars to 8 bytes, where the IR asks for only 4.
uint32_t AlignedFor(const Site& site, TypeId type, uint32_t offset) {
  const uint32_t alignment = LargestScalar(site.shader, type);
  return (offset + alignment - 1) / alignment * alignment;
}

TypeId AnyLeafType(Site& site, uint32_t sizes) {
  const uint32_t bits = site.AnySize(sizes);
  const ScalarKind kind = bits == 1 ? ScalarKind::kBool
                          : bits >= 16 && site.random.OneIn(4)
                              ? ScalarKind::kFloat
                              : site.random.Pick({ScalarKind::kUint, ScalarKind::kInt});
  return site.shader.types.Vector(site.shader.types.Scalar(kind, bits), site.AnyCount());
}

TypeId AnyMemoryType(Site& site) {
  while (true) {
    const TypeId type = AnyType(site, 8 | 16 | 32 | 64, 2);
    if (site.shader[type].size <= kWindowBytes && site.shader[type].scalars <= 8) return type;
  }
}

void FillAndAdd(Site& site, const Region& region) {
  FillPart(site, region, !region.writable);
  site.regions.push_back(region);
}

Region FixedLeaf(Site& site, Region part, Random choices) {
  while (!TypeAt(site, part.root).is_leaf())
    part = ChildOf(site, part, choices.Below(TypeAt(site, part.root).num_children()));
  return part;
}

void LoadFrom(Site& site, Region region) { LoadAt(site, AnyLeaf(site, region)); }

void AccessRegion(Site& site, Region region) {
  const Region leaf = AnyLeaf(site, region);
  const bool loads = !site.random.OneIn(3);
  if (loads) MixIntoDigest(site, LoadAt(site, leaf));
  if (!loads || site.random.OneIn(2)) site.b.StoreDeref(leaf.root, DataFor(site, leaf));
}

Value DeclareArray(Site& site, uint32_t length) {
  ir::Shader& shader = site.shader;
  const TypeId type = shader.types.Array(AnyLeafType(site, kIntegerSizes), length);
  const ir::VarId var = site.b.AddLocal(type);
  shader[var].initializer.resize(shader[type].size);
  DrawInitializer(site, type, 0, shader[var].initializer);
  return site.regions.emplace_back(Region{site.b.DerefVar(var), true, Sort::kDyadic, true}).root;
}

// One that is not writable is a table of constants.
bool DeclareVariable(Site& site) {
  Random& random = site.random;
  ir::Shader& shader = site.shader;
  const bool table = random.OneIn(4);
  const bool overlaps = random.OneIn(24);
  TypeId type = overlaps ? OverlappingType(site) : AnyType(site, 1 | 8 | 16 | 32 | 64, 3);
  if (table && shader[type].scalars <= 4)
    type = shader.types.Array(type, random.Pick({4, 7, 16}), AlignedFor(site, type, shader[type].size));
  if (shader[type].scalars > 64) return false;
  const ir::VarId var = random.OneIn(4) ? shader.variables.Add({.type = type}) : site.b.AddLocal(type);
  const Region region = {site.b.DerefVar(var), !table, Sort::kDyadic, true, {}, overlaps};
  if (shader[type].scalars <= 8 && !random.OneIn(3)) {
    FillAndAdd(site, region);
  } else {
    shader[var].initializer.resize(shader[type].size);
    if (table || !random.OneIn(4)) DrawInitializer(site, type, 0, shader[var].initializer);
    site.regions.push_back(region);
  }
  // It is then no table, though it gets only constants.
  if (table && random.OneIn(6)) FillPart(site, AnyLeaf(site, region), /*constant=*/true);
  if (table && shader[type].element)
    LoadFrom(site, {site.b.DerefArray(region.root, site.pool.Index(shader[type].length)), false, Sort::kDyadic});
  return true;
}

bool LoadLeaf(Site& site) {
  const std::optional<Region> region = AnyRegion(site, site.random.OneIn(2));
  if (!region) return false;
  const Region leaf = AnyLeaf(site, *region);
  LoadAt(site, leaf);
  if (leaf.writable && leaf.root != region->root && site.random.OneIn(2)) site.regions.push_back(leaf);
  return true;
}

bool StoreLeaf(Site& site) {
  const std::optional<Region> region = AnyRegion(site, true);
  if (!region) return false;
  const Region leaf = AnyLeaf(site, *region);
  Operand data = DataFor(site, leaf);
  if (site.random.OneIn(3)) {
    const Op op = SortAt(site, leaf) == Sort::kDyadic ? Op::kFadd
                  : site.b.shape(data).bits == 1      ? Op::kIxor
                                                      : Op::kIadd;
    data = site.b.Alu(op, {{LoadAt(site, leaf), data}});
  }
  site.b.StoreDeref(leaf.root, data, AnyAccess(site, leaf));
  if (leaf.root != region->root && site.random.OneIn(2)) site.regions.push_back(leaf);
  return true;
}

// Accesses to neighbouring places, or to one place before and after a store that may alias it.
bool AccessRun(Site& site) {
  const std::optional<Region> region = AnyRegion(site, !site.random.OneIn(4));
  if (!region) return false;
  const Region parent = AnyPart(site, *region);
  const uint32_t children = TypeAt(site, parent.root).num_children();
  const bool same_place = children == 0 || (parent.writable && site.random.OneIn(2));
  const uint32_t first = site.random.Below(std::max(children, 1U));
  Region leaf = same_place ? AnyLeaf(site, parent) : parent;
  bool stores = parent.writable && site.random.OneIn(2);
  const uint32_t direction = site.random.OneIn(4) ? children - 1 : 1;
  for (uint32_t i = 0, count = same_place ? 2 : std::min(children, 5U); i < count; ++i) {
    if (i > 0 && (same_place || site.random.OneIn(4)))
      site.random.Pick({StoreLeaf, StoreLeaf, LoadLeaf, CopyPart, LoweredAccesses})(site);
    if (same_place) {
      stores = parent.writable && site.random.OneIn(2);
    } else {
      leaf = AnyLeaf(site, ChildOf(site, parent, (first + i * direction) % children));
    }
    if (stores) {
      site.b.StoreDeref(leaf.root, DataFor(site, leaf));
    } else {
      LoadAt(site, leaf);
    }
  }
  return true;
}

bool CopyPart(Site& site) {
  const std::optional<Region> from = AnyRegion(site, site.random.OneIn(2));
  if (!from) return false;
  const Region source = AnyPart(site, *from);
  // The target has the same type.
  if (from->overlaps && !TypeAt(site, source.root).is_leaf()) return false;
  const TypeId type = PointeeOf(site.shader, source.root).type;
  std::optional<Region> target = AnyRegion(site, true);
  // Two views of a buffer could overlap in part.
  const bool fits = target && !target->overlaps && target->floats == source.floats &&
                    (IsLocal(ModeAt(site, source.root)) || IsLocal(ModeAt(site, target->root)));
  target = fits ? PartOfType(site, *target, type) : std::nullopt;
  if (!target)
    target = site.regions.emplace_back(Region{site.b.DerefVar(site.b.AddLocal(type)), true, source.floats, true});
  site.b.Emit(Op::kCopyDeref, ir::kNoResult, {target->root, source.root});
  return true;
}

// A copy to new memory that lays the type out otherwise, and perhaps back again after a change.
bool CopyAcrossLayouts(Site& site) {
  const std::optional<Region> from = AnyRegion(site, site.random.OneIn(2));
  if (!from) return false;
  const Region source = site.random.OneIn(2) ? *from : AnyPart(site, *from);
  if (TypeAt(site, source.root).is_leaf() || TypeAt(site, source.root).scalars > 16) return false;
  const TypeId type = Relaid(site, PointeeOf(site.shader, source.root).type);
  // What lies in a local variable may hold Booleans, which no buffer can.
  const bool in_buffer = HasRoomForBuffer(site) && !IsLocal(ModeAt(site, source.root)) &&
                         site.shader[type].size <= 2 * kWindowBytes && site.random.OneIn(2);
  const Region target = {in_buffer ? AddRecordBuffer(site, type) : site.b.DerefVar(site.b.AddLocal(type)), true,
                         source.floats, true};
  site.b.Emit(Op::kCopyDeref, ir::kNoResult, {target.root, source.root});
  site.regions.push_back(target);
  if (source.writable && !from->overlaps && site.random.OneIn(2)) {
    AccessRegion(site, site.random.Pick({source, target}));
    site.b.Emit(Op::kCopyDeref, ir::kNoResult, {source.root, target.root});
  }
  return true;
}

// No other invocation takes part, so the result is known.
bool OwnAtomic(Site& site) {
  const std::optional<Region> region = AnyRegion(site, true);
  if (!region || IsLocal(ModeAt(site, region->root)) || IsStageOutput(ModeAt(site, region->root)) ||
      kRayStages.contains(site.stage()))
    return false;
  Region leaf = AnyLeaf(site, *region);
  if (TypeAt(site, leaf.root).element) leaf = AnyChild(site, leaf);
  const Type& type = TypeAt(site, leaf.root);
  const bool takes_halves = site.swarm.extensions && ModeAt(site, leaf.root) != Mode::kPayload;
  if (type.bits < (takes_halves ? 16 : 32)) return false;
  if (type.scalar == ScalarKind::kFloat) {
    // These leave one of two floats that the region may hold.
    const ir::AtomicOp op = site.random.Pick({ir::AtomicOp::kFmin, ir::AtomicOp::kFmax});
    if (leaf.floats != Sort::kDyadic || ModeAt(site, leaf.root) == Mode::kPayload) return false;
    site.b.Emit(Op::kAtomicDeref, type.shape(), {leaf.root, DataFor(site, leaf)}, {.atomic = op});
    return true;
  }
  const auto op = type.bits == 16 ? site.random.Pick({ir::AtomicOp::kExchange, ir::AtomicOp::kCompareExchange})
                                  : AnyIntegerAtomic(site.random);
  Operand comparand;
  if (op == ir::AtomicOp::kCompareExchange) comparand = site.random.OneIn(2) ? LoadAt(site, leaf) : DataFor(site, leaf);
  site.pool.Add(
      site.b.Emit(Op::kAtomicDeref, type.shape(), {leaf.root, DataFor(site, leaf), comparand}, {.atomic = op}), {});
  return true;
}

// A pointer to one of two places, which aliases both.
bool ChoosePointer(Site& site) {
  const std::optional<Region> region = AnyRegion(site, !site.random.OneIn(4));
  const Mode mode = region ? ModeAt(site, region->root) : Mode::kFunction;
  if (!region || (mode != Mode::kStorage && mode != Mode::kGlobal && mode != Mode::kShared)) return false;
  ir::Builder& b = site.b;
  const Region first = AnyPart(site, *region);
  const TypeId type = PointeeOf(site.shader, first.root).type;
  Value address = b.Emit(Op::kDerefAddress, {64, 1}, {first.root});
  if (const std::optional<Region> second = PartOfType(site, *region, type))
    address = b.Bcsel(site.pool.Condition(), address, b.Emit(Op::kDerefAddress, {64, 1}, {second->root}));
  const ir::Attributes attrs = {.type = type, .mode = mode == Mode::kShared ? mode : Mode::kGlobal};
  site.regions.push_back({b.Emit(Op::kDerefCast, ir::kPointer, {address}, attrs), first.writable, first.floats});
  return AccessRun(site);
}

}  // namespace shrike::fuzz
