#include "oracle/inputs/builder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "oracle/inputs/rays.h"
#include "oracle/value/bfloat.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::oracle {
namespace {

using Kind = DataType::Kind;

constexpr uint32_t kMaxPointees = 96;
constexpr uint32_t kMaxPointerDepth = 4;
constexpr uint64_t kPointeeRuntimeBytes = 16 << 10;
// Fields may overlap, so the size of a case does not bound the work of filling it.
constexpr uint64_t kMaxFillSteps = 2 * kMaxCaseBytes;

// Keeps a size small enough to multiply, and too large to allocate if it was.
uint64_t Saturate(uint64_t size) { return std::min(size, kMaxCaseBytes + 1); }

uint32_t ComponentBytes(const DataType& type) { return type.bits < 8 ? 4 : type.bits / 8; }

}  // namespace

CaseBuilder::CaseBuilder(const Interface& interface, const Recipe& recipe, uint64_t seed)
    : interface_(interface), numbers_(recipe, interface.index_limit, seed) {
  launch_.stage = interface.stage;
  for (const DataType& type : interface.types) {
    Extent extent = Measure(type);
    CheckLimit("the nesting of a type", extent.nesting, kMaxDataNesting);
    extent.fixed = Saturate(extent.fixed);
    extents_.push_back(extent);
  }
}

const CaseBuilder::Extent& CaseBuilder::ExtentOf(DataTypeId type) const {
  if (type >= extents_.size()) Reject("the interface uses type {} before defining it", type);
  return extents_[type];
}

CaseBuilder::Extent CaseBuilder::Measure(const DataType& type) const {
  if (type.kind == Kind::kPointer) return {.fixed = 8};
  if (type.kind == Kind::kScene) return {};
  if (type.kind == Kind::kArray || type.kind == Kind::kMatrix) {
    const Extent& element = ExtentOf(type.element);
    if (type.count == 0) return {.fixed = element.fixed, .tail_stride = type.stride, .nesting = element.nesting + 1};
    return {.fixed = Saturate(uint64_t{type.count - 1} * type.stride) + element.fixed, .nesting = element.nesting + 1};
  }
  if (type.kind != Kind::kStruct) {
    const uint32_t narrowest = type.kind == Kind::kFloat ? 16 : 1;
    if (!std::has_single_bit(type.bits) || type.bits < narrowest || type.bits > 64 || type.count > 16) {
      Unsupported("an input of {} components of {} bits", type.count, type.bits);
    }
    return {.fixed = type.count * ComponentBytes(type)};
  }
  Extent whole;
  for (const DataField& field : type.fields) {
    const Extent& part = ExtentOf(field.type);
    whole.fixed = std::max(whole.fixed, field.offset + part.fixed);
    whole.nesting = std::max(whole.nesting, part.nesting + 1);
    if (part.tail_stride == 0) continue;
    whole.tail_offset = field.offset + part.tail_offset;
    whole.tail_stride = part.tail_stride;
  }
  return whole;
}

uint64_t CaseBuilder::InvocationCount() const {
  if (!TraitsOf(launch_.stage).has_workgroups) return launch_.invocations;
  uint64_t count = 1;
  for (size_t axis = 0; axis < 3; ++axis) count *= uint64_t{launch_.workgroups[axis]} * interface_.workgroup_size[axis];
  return count;
}

uint64_t CaseBuilder::SizeOf(std::span<const DataTypeId> types, uint64_t runtime_bytes) const {
  const uint64_t wanted = InvocationCount() * recipe().elements_per_invocation + recipe().spare_elements;
  uint64_t size = 0;
  for (const DataTypeId type : types) {
    const Extent& extent = ExtentOf(type);
    size = std::max(size, extent.fixed);
    if (extent.tail_stride == 0) continue;
    const uint64_t length = std::clamp<uint64_t>(runtime_bytes / extent.tail_stride, 1, wanted);
    size = std::max(size, extent.tail_offset + length * extent.tail_stride);
  }
  return (size + 3) / 4 * 4;
}

MemoryId CaseBuilder::AddZeros(uint64_t size) {
  bytes_ += Saturate(size);
  if (bytes_ > kMaxCaseBytes)
    Unsupported("seeded buffers and images of more than the limit of {} MiB", kMaxCaseBytes >> 20);
  return launch_.AddMemory(Bytes(size));
}

MemoryId CaseBuilder::AddScene() {
  const Bytes scene = SeededScene(random(), recipe().varied);
  const MemoryId memory = AddZeros(scene.size());
  launch_.contents[memory] = scene;
  return memory;
}

void CaseBuilder::Store(Place place, uint32_t width, uint64_t bits) {
  Bytes& bytes = launch_.contents[place.memory];
  if (place.offset + width / 8 <= bytes.size()) StoreBits(bytes, place.offset, width / 8, bits);
}

void CaseBuilder::StoreFlat(Place place, uint32_t width, uint64_t bits, const FillMode& mode) {
  for (uint32_t lane = 0; lane < (mode.quad_stride == 0 ? 1 : 4); ++lane) {
    Store({place.memory, place.offset + lane * mode.quad_stride}, width, bits);
  }
}

void CaseBuilder::StoreAffine(Place place, uint32_t stride, uint32_t width, double base, double unit) {
  const uint32_t corner = random().Below(4);
  const double step_x = unit * random().Between(1, 3);
  const double step_y = unit * random().Between(0, 3);
  for (uint32_t lane = 0; lane < 4; ++lane) {
    const uint32_t away = lane ^ corner;
    Store({place.memory, place.offset + lane * stride}, width,
          FloatBits(base + step_x * (away & 1) + step_y * (away >> 1), width));
  }
}

void CaseBuilder::FillQuad(Place place, uint32_t stride, DataTypeId type, bool flat) {
  Fill(place, type, {.quad_stride = stride, .flat = flat});
}

void CaseBuilder::Fill(Place place, DataTypeId id, const FillMode& mode) {
  if (++steps_ > kMaxFillSteps) Unsupported("resources of more than the limit of {} values", kMaxFillSteps);
  const DataType& type = interface_.types.at(id);
  if (type.kind == Kind::kArray || type.kind == Kind::kMatrix) return FillArray(place, type, mode);
  if (type.kind == Kind::kPointer) return StoreFlat(place, 64, AddPointee(type.element, type.stride), mode);
  if (HoldsAddress(type)) return StoreFlat(place, 64, AddPointee(random().Pick(interface_.integer_pointees), 0), mode);
  if (type.kind == Kind::kStruct) {
    for (const DataField& field : type.fields) Fill({place.memory, place.offset + field.offset}, field.type, mode);
    return;
  }
  const uint32_t width = 8 * ComponentBytes(type);
  for (uint32_t i = 0; i < type.count; ++i, place.offset += width / 8) {
    if (type.is_bfloat) {
      StoreFlat(place, width,
                numbers_.NextFloatIsWild() ? numbers_.WildFloat(32) >> 16 : EncodeBfloat(numbers_.SmallFloat()), mode);
    } else if (type.kind == Kind::kFloat) {
      FillFloat(place, width, i, mode);
    } else {
      const bool is_bool = type.kind == Kind::kBool;
      StoreFlat(place, width, is_bool ? random().Below(2) : numbers_.Integer(width, type.kind == Kind::kInt), mode);
    }
  }
}

// Some compilers store a matrix as a plain array of vectors, so a square array is filled as one too.
void CaseBuilder::FillArray(Place place, const DataType& type, FillMode mode) {
  const DataType& element = interface_.types[type.element];
  const bool matrix = element.kind == Kind::kFloat && (type.kind == Kind::kMatrix || type.count == element.count);
  const uint64_t end = launch_.contents[place.memory].size();
  const uint64_t count = type.stride == 0 ? 1 : type.count == 0 ? end : type.count;
  for (uint32_t i = 0; i < count && place.offset < end; ++i, place.offset += type.stride) {
    if (matrix) mode.diagonal = i;
    Fill(place, type.element, mode);
  }
}

void CaseBuilder::FillFloat(Place place, uint32_t width, uint32_t component, const FillMode& mode) {
  if (mode.diagonal) {
    return StoreFlat(place, width, FloatBits(numbers_.MatrixEntry(mode.diagonal == component), width), mode);
  }
  if (numbers_.NextFloatIsWild()) return StoreFlat(place, width, numbers_.WildFloat(width), mode);
  const double base = numbers_.SmallFloat();
  if (mode.flat || width == 64) return StoreFlat(place, width, FloatBits(base, width), mode);
  // The larger steps reach a texture's higher levels. Steps lead away from zero.
  const double unit = random().OneIn(4) ? 3.0 / 32 : 1.0 / 64;
  StoreAffine(place, mode.quad_stride, width, base, base < 0 ? -unit : unit);
}

// Nothing says which integers the program turns into pointers, so most that could be addresses are.
bool CaseBuilder::HoldsAddress(const DataType& type) {
  const bool integer = type.kind == Kind::kUint || type.kind == Kind::kInt;
  if (interface_.integer_pointees.empty() || !integer || type.bits < 32 || type.bits * type.count != 64) return false;
  return !recipe().varied || !random().OneIn(4);
}

// Programs step from a pointer to its neighbours, so a pointee without a runtime array is repeated.
uint64_t CaseBuilder::AddPointee(DataTypeId type, uint32_t stride) {
  if (depth_ >= kMaxPointerDepth || pointees_.size() >= kMaxPointees) return 0;
  if (interface_.types[type].kind == Kind::kScene) return MemoryAddress(AddScene());
  uint64_t size = std::max<uint64_t>(SizeOf({&type, 1}, kPointeeRuntimeBytes), 4);
  const bool indexed = stride != 0;
  stride = static_cast<uint32_t>(Saturate(std::max<uint64_t>(stride, indexed ? ExtentOf(type).fixed : size)));
  if (ExtentOf(type).tail_stride == 0 && (indexed || !interface_.integer_pointees.empty())) {
    size = std::max(size, std::min(stride * (InvocationCount() + recipe().spare_elements), kPointeeRuntimeBytes));
  }
  const MemoryId memory = AddZeros((size + 3) / 4 * 4);
  pointees_.push_back({memory, type, stride, depth_ + 1});
  return MemoryAddress(memory);
}

Case CaseBuilder::Finish() && {
  // Breadth first: filling one pointee may add others.
  for (size_t next = 0; next != pointees_.size();) {
    const Pointee pointee = pointees_[next++];
    depth_ = pointee.depth;
    const uint64_t size = launch_.contents[pointee.memory].size();
    for (uint64_t offset = 0; offset < size; offset += pointee.stride) Fill({pointee.memory, offset}, pointee.type);
  }
  return std::move(launch_);
}

}  // namespace shrike::oracle
