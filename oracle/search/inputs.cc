#include "oracle/search/inputs.h"

#include <algorithm>
#include <utility>

namespace shrike::oracle::search {
namespace {

// Short arrays of integers hold sizes and strides, each with a meaning of its own.
constexpr uint32_t kLongestUnrolledArray = 16;

class InputLister {
 public:
  InputLister(const Interface& interface, std::vector<Input>& inputs) : interface_(interface), inputs_(inputs) {}

  void Add(Input input, DataTypeId id) {
    using enum DataType::Kind;
    const DataType& type = interface_.types[id];
    if (inputs_.size() >= kMaxInputs) return;
    if (type.kind == kPointer) return AddPointee(input, type.element, type.stride);
    if (type.kind == kArray || type.kind == kMatrix) return AddArray(std::move(input), type);
    if (type.kind != kStruct) return AddVector(std::move(input), type);
    for (const DataField& field : type.fields) Add(Moved(input, field.offset), field.type);
  }

 private:
  static Input Moved(Input input, uint32_t bytes) {
    input.offset += bytes;
    return input;
  }

  // The bytes of a type, or 0 if it ends in a runtime array.
  uint32_t SizeOf(const DataType& type) const {
    using enum DataType::Kind;
    if (type.kind == kArray || type.kind == kMatrix) return type.count * type.stride;
    if (type.kind != kStruct) return type.kind == kPointer ? 8 : type.count * std::max(type.bits / 8, 1U);
    uint32_t size = 0;
    for (const DataField& field : type.fields) {
      const uint32_t part = SizeOf(interface_.types[field.type]);
      if (part == 0) return 0;
      size = std::max(size, field.offset + part);
    }
    return size;
  }

  // Only a lone pointer in a block is followed. Programs step from it to its neighbours by a stride, or as an integer.
  void AddPointee(const Input& pointer, DataTypeId id, uint32_t stride) {
    if (pointer.is_column() || pointer.home.pointer) return;
    Input input = {.home = pointer.home};
    input.home.pointer = pointer.offset;
    const uint32_t size = SizeOf(interface_.types[id]);
    if (size == 0 || (stride == 0 && interface_.integer_pointees.empty())) return Add(std::move(input), id);
    AddArray(std::move(input),
             {.kind = DataType::Kind::kArray, .count = 0, .stride = std::max(stride, size), .element = id});
  }

  bool HoldsOnlyIntegers(const DataType& type) const {
    using enum DataType::Kind;
    return type.kind == kArray ? HoldsOnlyIntegers(interface_.types[type.element])
                               : type.kind == kInt || type.kind == kUint;
  }

  void AddArray(Input input, const DataType& type) {
    if (type.stride == 0) return;
    if (type.count != 0 && type.count <= kLongestUnrolledArray && !input.is_column() && HoldsOnlyIntegers(type)) {
      for (uint32_t i = 0; i < type.count; ++i) Add(Moved(input, i * type.stride), type.element);
      return;
    }
    input.repeats.push_back({type.stride, type.count});
    input.in_matrix |= type.kind == DataType::Kind::kMatrix;
    const auto is_its_length = [&](const Input& other) {
      return other.kind == Input::Kind::kLength && other.home == input.home;
    };
    if (type.count == 0 && inputs_.size() < kMaxInputs && std::ranges::none_of(inputs_, is_its_length))
      inputs_.emplace_back(input).kind = Input::Kind::kLength;
    Add(std::move(input), type.element);
  }

  void AddVector(Input input, const DataType& type) {
    using enum DataType::Kind;
    // These may be addresses, of anything that the program reaches in that way.
    if (!interface_.integer_pointees.empty() && type.kind != kFloat && type.bits * type.count == 64) {
      for (const DataTypeId pointee : interface_.integer_pointees) AddPointee(input, pointee, 0);
      return;
    }
    input.type = {type.kind == kFloat  ? Scalar::Kind::kFloat
                  : type.kind == kInt  ? Scalar::Kind::kInt
                  : type.kind == kUint ? Scalar::Kind::kUint
                                       : Scalar::Kind::kBool,
                  type.bits < 8 ? 32 : type.bits, type.is_bfloat};
    const uint32_t bytes = input.type.width / 8;
    if (type.kind == kFloat && !input.repeats.empty()) {
      input.repeats.push_back({bytes, type.count});
      return inputs_.push_back(std::move(input));
    }
    for (uint32_t i = 0; i < type.count && inputs_.size() < kMaxInputs; ++i) inputs_.push_back(Moved(input, i * bytes));
  }

  const Interface& interface_;
  std::vector<Input>& inputs_;
};

}  // namespace

bool Input::Overlaps(uint64_t start, uint64_t size) const {
  if (start + size <= offset) return false;
  // From the nearest copy that starts before the last byte of the access.
  uint64_t distance = start + size - 1 - offset;
  for (const auto [stride, count] : repeats) distance -= std::min<uint64_t>(distance / stride, count - 1) * stride;
  return distance < size - 1 + type.width / 8;
}

std::vector<Input> ListInputs(const Interface& interface, std::span<const SpecConstant> constants) {
  std::vector<Input> inputs(kAxes.count(),
                            {.kind = Input::Kind::kAxis, .pinned = !TraitsOf(interface.stage).has_workgroups});
  for (const SpecConstant& constant : constants.first(std::min(constants.size(), kMaxInputs / 4))) {
    inputs.push_back(
        {.kind = Input::Kind::kConstant, .type = constant.type, .constant = constant, .pinned = constant.delicate});
  }
  InputLister lister(interface, inputs);
  for (const DataTypeId type : interface.push_constants) lister.Add({.home = {Home::Kind::kPushConstants}}, type);
  for (const ResourceNeed& need : interface.resources) {
    const auto shares_image = [&](const ResourceNeed& other) {
      return other.image && other.set == need.set && other.binding == need.binding;
    };
    if (need.buffer && std::ranges::none_of(interface.resources, shares_image))
      lister.Add({.home = {Home::Kind::kBinding, need.set, need.binding}}, *need.buffer);
  }
  for (const auto& [kind, fields] : {std::pair(Home::Kind::kStageInputs, &interface.inputs),
                                     std::pair(Home::Kind::kVertexInputs, &interface.vertex_inputs)}) {
    for (const StageInput& field : *fields) {
      // The device gives the built-ins, which must agree with each other.
      if (field.offset >= BuiltInBytesOf(interface.stage))
        lister.Add({.home = {kind}, .offset = field.offset}, field.type);
    }
  }
  return inputs;
}

}  // namespace shrike::oracle::search
