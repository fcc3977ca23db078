// A column-major matrix stays an array of vectors, which has the same layout. A row-major one becomes a matrix again,
// since that is the only way to spread a vector's components. Layouts are held to Vulkan's scalar rules.
#include "compiler/spirv/writer/memory_types.h"

#include <algorithm>
#include <bit>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {

using enum spv::Op;
using ir::TypeId;
using spv::Decoration;
using Kind = ir::Type::Kind;

Form VisibleForm(const ir::Type& leaf) {
  return leaf.bits == 1 ? Form{ir::ScalarKind::kUint, {32, leaf.shape().components}} : Form{leaf.scalar, leaf.shape()};
}

Id MemoryTypes::Logical(TypeId id) {
  const ir::Type& type = types_[id];
  if (type.is_leaf()) return module_.TypeOf({type.scalar, type.shape()});
  if (type.unsized) Unsupported("a runtime array outside a buffer");
  if (known_[id].logical != 0) return known_[id].logical;
  Words members;
  for (const ir::Member& member : type.members) members.emplace_back(Logical(member.type));
  const Id logical = type.kind == Kind::kArray ? module_.ArrayOf(Logical(type.element), type.length)
                                               : module_.Type(OpTypeStruct, members);
  return known_[id].logical = logical;
}

Id MemoryTypes::Constant(TypeId id, ByteSpan bytes) {
  const ir::Type& type = types_[id];
  if (type.is_leaf()) {
    ir::Constant components = {};
    for (size_t i = 0; i < type.shape().components; ++i) {
      components[i] = LoadBits(bytes, i * type.stride, ir::MemoryBytes(type.bits));
    }
    return module_.Constant({type.scalar, type.shape()}, components);
  }
  if (std::ranges::count(bytes.first(type.size), 0) == type.size) return module_.Constant(OpConstantNull, Logical(id));
  Words parts;
  for (uint32_t i = 0; i < type.num_children(); ++i) {
    const auto [offset, child] = type.child(i);
    parts.emplace_back(Constant(child, bytes.subspan(std::min<size_t>(offset, bytes.size()))));
  }
  return module_.Constant(OpConstantComposite, Logical(id), parts);
}

uint32_t MemoryTypes::ScalarSizes(TypeId id) {
  // Marks the types that have been seen, even if they have no scalars.
  constexpr uint32_t kSeen = 1;
  const ir::Type& type = types_[id];
  if (type.is_leaf()) return 8 * ir::MemoryBytes(type.bits);
  if (known_[id].sizes == 0) {
    uint32_t sizes = type.element ? ScalarSizes(type.element) : 0;
    for (const ir::Member& member : type.members) sizes |= ScalarSizes(member.type);
    known_[id].sizes = sizes | kSeen;
  }
  return known_[id].sizes & ~kSeen;
}

void MemoryTypes::RequireAccess(spv::StorageClass storage, uint32_t sizes) {
  using enum spv::Capability;
  const auto require = [&](spv::Capability for_bytes, spv::Capability for_halves) {
    if ((sizes & 8) != 0) module_.Require(for_bytes);
    if ((sizes & 16) != 0) module_.Require(for_halves);
  };
  switch (storage) {
    case spv::StorageClass::Uniform:
      return require(UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess);
    case spv::StorageClass::PushConstant:
      return require(StoragePushConstant8, StoragePushConstant16);
    case spv::StorageClass::Workgroup:
      return require(WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR);
    case spv::StorageClass::Input:
    case spv::StorageClass::Output:
      return require(Int8, StorageInputOutput16);
    default:
      return require(StorageBuffer8BitAccess, StorageBuffer16BitAccess);
  }
}

bool MemoryTypes::IsRowMajor(const ir::Type& type) const {
  if (type.kind != Kind::kArray || type.length < 2 || type.length > ir::kMaxComponents) return false;
  const ir::Type& column = types_[type.element];
  return column.kind == Kind::kVector && column.scalar == ir::ScalarKind::kFloat && type.stride == column.bits / 8u &&
         column.stride >= type.length * type.stride && column.stride % type.stride == 0;
}

bool MemoryTypes::IsAligned(uint32_t offset, TypeId type) {
  return offset % std::max(std::bit_floor(ScalarSizes(type)) / 8, 1u) == 0;
}

bool MemoryTypes::MembersFit(const ir::Type& type) {
  std::vector<ir::Member> members = type.members;
  std::ranges::sort(members, {},
                    [&](const ir::Member& member) { return std::pair(member.offset, types_[member.type].size); });
  uint64_t end = 0;
  for (const auto [offset, member] : members) {
    if (offset < end || !IsAligned(offset, member) || !Fits(member)) return false;
    end = types_[member].unsized ? UINT64_MAX : offset + types_[member].size;
  }
  return true;
}

bool MemoryTypes::Fits(TypeId id) {
  const ir::Type& type = types_[id];
  if (type.is_leaf()) return type.kind == Kind::kScalar || type.stride == ir::MemoryBytes(type.bits);
  if (const std::optional<bool> fits = known_[id].fits) return *fits;
  const bool fits = type.kind == Kind::kStruct
                        ? !type.unsized && MembersFit(type)
                        : IsRowMajor(type) || (!types_[type.element].unsized && Fits(type.element) &&
                                               type.stride >= std::max(types_[type.element].size, 1u) &&
                                               IsAligned(type.stride, type.element));
  known_[id].fits = fits;
  return fits;
}

bool MemoryTypes::FitsBlock(TypeId id) {
  const ir::Type& type = types_[id];
  if (type.kind != Kind::kStruct) return Fits(id);
  return MembersFit(type) && (!type.unsized || types_[type.members.back().type].unsized);
}

Id MemoryTypes::LaidOut(TypeId id) {
  const ir::Type& type = types_[id];
  if (type.is_leaf()) return module_.TypeOf(VisibleForm(type));
  if (IsRowMajor(type)) return module_.Type(OpTypeMatrix, {LaidOut(type.element), type.length});
  if (known_[id].laid_out != 0) return known_[id].laid_out;
  const Id laid_out = type.kind == Kind::kArray ? module_.ArrayOf(LaidOut(type.element), type.length, type.stride)
                                                : Struct(type.members);
  return known_[id].laid_out = laid_out;
}

Id MemoryTypes::Struct(const std::vector<ir::Member>& members) {
  Words member_types;
  for (const ir::Member& member : members) member_types.emplace_back(LaidOut(member.type));
  const Id id = module_.NewStruct(member_types);
  for (uint32_t i = 0; i < members.size(); ++i) {
    module_.Add(Section::kDecorations, OpMemberDecorate, {id, i, Decoration::Offset, members[i].offset});
    const ir::Type* inner = &types_[members[i].type];
    while (inner->kind == Kind::kArray && !IsRowMajor(*inner)) inner = &types_[inner->element];
    if (inner->kind != Kind::kArray) continue;
    module_.Add(Section::kDecorations, OpMemberDecorate, {id, i, Decoration::RowMajor});
    module_.Add(Section::kDecorations, OpMemberDecorate,
                {id, i, Decoration::MatrixStride, types_[inner->element].stride});
  }
  return id;
}

Id MemoryTypes::Block(TypeId id) {
  const Id block = Struct(types_[id].kind == Kind::kStruct ? types_[id].members : std::vector<ir::Member>{{0, id}});
  module_.Decorate(block, Decoration::Block);
  return block;
}

Id MemoryTypes::BlockOfIntegers(uint32_t bits, uint32_t length) {
  const Id block = module_.NewStruct({module_.ArrayOf(module_.TypeOf({.shape = {bits, 1}}), length, bits / 8)});
  module_.Add(Section::kDecorations, OpMemberDecorate, {block, 0u, Decoration::Offset, 0u});
  module_.Decorate(block, Decoration::Block);
  return block;
}

}  // namespace shrike::spirv::writer
