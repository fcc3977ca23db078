#include "oracle/spirv/layouts.h"

#include <algorithm>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::oracle {
namespace {

using Kind = SpirvType::Kind;

constexpr uint32_t kLocationBytes = 16;

uint64_t RoundUp(uint64_t size, uint32_t alignment) { return (size + alignment - 1) / alignment * alignment; }

}  // namespace

uint32_t Layouts::Alignment(const SpirvType& type) {
  const SpirvType& inner = type.Scalar();
  if (inner.kind != Kind::kStruct) return inner.ScalarBytes();
  if (const auto found = alignments_.find(inner.id); found != alignments_.end()) return found->second;
  uint32_t alignment = 1;
  for (const SpirvType* member : inner.members) alignment = std::max(alignment, Alignment(*member));
  return alignments_[inner.id] = alignment;
}

uint64_t Layouts::Stride(const Layout& layout, Rule rule) {
  if (rule == Rule::kScalars) return layout.size;
  return RoundUp(layout.size, rule == Rule::kLocations ? kLocationBytes : Alignment(*layout.type));
}

const Layout& Layouts::Keep(Layout layout) {
  for (const Layout::Field& field : layout.fields)
    layout.size = std::max(layout.size, field.offset + field.layout->size);
  if (layout.element != nullptr && layout.type->length != 0) {
    layout.size = (layout.type->length - 1) * layout.stride + layout.element->size;
  }
  if (layout.size > kMaxObjectBytes)
    Unsupported("type %{} takes more than the limit of {} bytes", layout.type->id, kMaxObjectBytes);
  return layouts_.emplace_back(std::move(layout));
}

const Layout& Layouts::Of(const SpirvType& type, Rule rule, Matrix matrix) {
  const std::tuple key(type.id, rule, matrix.stride, matrix.row_major);
  if (const auto found = known_.find(key); found != known_.end()) return *found->second;
  Layout layout = {.type = &type, .size = rule == Rule::kScalars ? type.scalars : type.ScalarBytes()};
  if (type.kind == Kind::kStruct) layout = OfStruct(type, rule);
  if (type.IsSequence()) layout = OfSequence(type, rule, matrix);
  return *(known_[key] = &Keep(std::move(layout)));
}

Layout Layouts::OfSequence(const SpirvType& type, Rule rule, Matrix matrix) {
  Layout layout = {.type = &type, .element = &Of(*type.element, rule, matrix)};
  layout.stride = Stride(*layout.element, rule);
  if (type.kind == Kind::kVector && rule == Rule::kLocations) layout.stride = std::max(type.ScalarBytes(), 4U);
  if (rule != Rule::kExplicit) return layout;

  if (type.IsArray()) {
    layout.stride = decorations_.Find(type.id, spv::Decoration::ArrayStride).value_or(layout.stride);
  } else if (matrix.stride != 0) {
    const bool far_apart = (type.kind == Kind::kMatrix) != matrix.row_major;
    layout.stride = far_apart ? matrix.stride : type.ScalarBytes();
  }
  return layout;
}

Layout Layouts::OfStruct(const SpirvType& type, Rule rule) {
  Layout layout = {.type = &type};
  uint64_t next = 0;
  for (uint32_t i = 0; i < type.members.size(); ++i) {
    const SpirvType& member = *type.members[i];
    const auto find = [&](spv::Decoration decoration) {
      return rule == Rule::kExplicit ? decorations_.Find(type.id, decoration, i) : std::nullopt;
    };
    const SpirvType* inner = &member;
    while (inner->IsArray()) inner = inner->element;
    Matrix matrix;
    if (inner->kind == Kind::kMatrix) {
      matrix = {find(spv::Decoration::MatrixStride).value_or(0), find(spv::Decoration::RowMajor).has_value()};
    }
    if (rule != Rule::kScalars) next = RoundUp(next, Alignment(member));
    const Layout::Field field = {find(spv::Decoration::Offset).value_or(next), &Of(member, rule, matrix)};
    layout.fields.push_back(field);
    next = field.offset + Stride(*field.layout, rule);
  }
  return layout;
}

}  // namespace shrike::oracle
