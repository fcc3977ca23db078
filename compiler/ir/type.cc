#include "compiler/ir/type.h"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::ir {

TypeId TypeTable::Scalar(ScalarKind kind, uint32_t bits) {
  if (!IsBitSize(bits) || (bits == 1) != (kind == ScalarKind::kBool) || (kind == ScalarKind::kFloat && bits < 16)) {
    Reject("no scalar type of this kind has {} bits", bits);
  }
  const uint32_t size = MemoryBytes(bits);
  return Intern({.scalar = kind, .bits = static_cast<uint8_t>(bits), .alignment = std::min(size, 4u)}, size, 1);
}

TypeId TypeTable::Vector(TypeId scalar, uint32_t components, uint32_t stride) {
  if (types_[scalar].kind != Type::Kind::kScalar || components == 0 || components > kMaxComponents) {
    Reject("a vector holds 1 to {} scalars", kMaxComponents);
  }
  if (stride != 0 && stride < types_[scalar].size) Reject("a vector's components overlap");
  return components == 1 ? scalar : Sequence(Type::Kind::kVector, scalar, components, stride);
}

TypeId TypeTable::Array(TypeId element, uint32_t length, uint32_t stride) {
  if (types_[element].unsized) Reject("an array's elements need a size");
  return Sequence(Type::Kind::kArray, element, length, stride);
}

TypeId TypeTable::Struct(std::vector<Member> members) {
  Type type{.kind = Type::Kind::kStruct, .members = std::move(members)};
  uint64_t size = 0;
  uint64_t scalars = 0;
  for (const Member& member : type.members) {
    const Type& inner = types_[member.type];
    if (member.offset % inner.alignment != 0) Reject("the offset {} is not aligned", member.offset);
    type.alignment = std::max(type.alignment, inner.alignment);
    size = std::max(size, uint64_t{member.offset} + inner.size);
    scalars += inner.scalars;
    type.depth = std::max(type.depth, inner.depth + 1);
    type.unsized |= inner.unsized;
  }
  return Intern(std::move(type), size, scalars);
}

TypeId TypeTable::Holding(Shape shape) {
  return Vector(Scalar(shape.bits == 1 ? ScalarKind::kBool : ScalarKind::kUint, shape.bits), shape.components);
}

TypeId TypeTable::Sequence(Type::Kind kind, TypeId element, uint32_t length, uint32_t stride) {
  const Type& inner = types_[element];
  if (stride == 0) stride = (std::max(inner.size, 1u) + inner.alignment - 1) / inner.alignment * inner.alignment;
  if (stride % inner.alignment != 0) Reject("the stride {} is not aligned", stride);
  Type type{.kind = kind, .element = element, .length = length, .stride = stride, .depth = inner.depth + 1};
  type.unsized = length == 0;
  type.alignment = inner.alignment;
  if (kind == Type::Kind::kVector) {
    type.scalar = inner.scalar;
    type.bits = inner.bits;
  }
  const uint64_t size = length == 0 ? 0 : uint64_t{length - 1} * stride + inner.size;
  // Empty structs count as one, so that the count also bounds the work of visiting every element.
  return Intern(std::move(type), size, uint64_t{length} * std::max(inner.scalars, 1u));
}

TypeId TypeTable::Intern(Type type, uint64_t size, uint64_t scalars) {
  if (type.depth > kMaxTypeDepth) Unsupported("a type is nested deeper than the limit of {}", kMaxTypeDepth);
  if (std::max({size, scalars, uint64_t{type.stride}}) > kMaxTypeBytes) {
    Unsupported("a type is larger than the limit of {} MiB", kMaxTypeBytes >> 20);
  }
  type.size = static_cast<uint32_t>(size);
  type.scalars = static_cast<uint32_t>(scalars);
  TypeId& id = ids_[type];
  if (!id) id = types_.Add(std::move(type));
  return id;
}

bool HaveSameStructure(const TypeTable& types, TypeId a, TypeId b) {
  if (types[a].unsized || types[b].unsized) return false;
  std::set<std::pair<TypeId, TypeId>> seen;
  std::vector<std::pair<TypeId, TypeId>> pending = {{a, b}};
  while (!pending.empty()) {
    const auto pair = pending.back();
    pending.pop_back();
    if (pair.first == pair.second || !seen.insert(pair).second) continue;
    const Type& first = types[pair.first];
    const Type& second = types[pair.second];
    if (first.kind != second.kind || first.bits != second.bits || first.num_children() != second.num_children()) {
      return false;
    }
    if (first.element) pending.emplace_back(first.element, second.element);
    for (size_t i = 0; i < first.members.size(); ++i)
      pending.emplace_back(first.members[i].type, second.members[i].type);
  }
  return true;
}

}  // namespace shrike::ir
