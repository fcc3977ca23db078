#include "compiler/emulator/address_space.h"

#include <algorithm>
#include <utility>

#include "compiler/emulator/core/trap.h"

namespace shrike::emulator {
namespace {

using abi::Window;

constexpr uint32_t kSamplerWords = 4;
constexpr uint32_t kImageWords = 8;

// The first word of an image or sampler is its descriptor's index plus one. The others only show that all the words
// come from one descriptor, in order.
uint32_t OpaqueWord(uint32_t index, uint32_t word, uint32_t words) {
  return word == 0 ? index + 1 : static_cast<uint32_t>(Random(uint64_t{index} << 8 | words << 4 | word).Next());
}

void WriteOpaqueWords(std::span<uint8_t> bytes, uint32_t offset, uint32_t index, uint32_t words) {
  for (uint32_t word = 0; word < words; ++word) StoreBits(bytes, offset + 4 * word, 4, OpaqueWord(index, word, words));
}

void WriteDescriptor(std::span<uint8_t> bytes, const Descriptor& descriptor, uint32_t index) {
  if (descriptor.memory) {
    StoreBits(bytes, abi::descriptor::kAddress, 8, MemoryAddress(*descriptor.memory) + descriptor.offset);
    StoreBits(bytes, abi::descriptor::kSize, 4, descriptor.size);
  }
  if (descriptor.sampler) WriteOpaqueWords(bytes, abi::descriptor::kSampler, index, kSamplerWords);
  if (descriptor.image) {
    StoreBits(bytes, abi::descriptor::kSamples, 4, descriptor.image->samples);
    WriteOpaqueWords(bytes, abi::descriptor::kImage, index, kImageWords);
  }
}

}  // namespace

AddressSpace::AddressSpace(const abi::Kernel& kernel, const Case& launch)
    : kernel_(kernel), launch_(launch), constant_data_{.bytes = kernel.constant_data} {
  memories_.reserve(launch.contents.size());
  for (const Bytes& bytes : launch.contents) memories_.push_back({.bytes = bytes});
}

Place AddressSpace::ResolveAnew(uint64_t address, uint32_t size, Access access) {
  const uint32_t high = address >> 32;
  const auto offset = static_cast<uint32_t>(address);
  const MemoryId memory = high - 1;
  const bool is_memory = memory < memories_.size();
  if (is_memory && access == Access::kWrite && IsReadOnly(memory)) {
    Trap(kReadOnlyMemory, "a write to address {:#x}", address);
  }
  const Place place =
      is_memory ? InMemory(memory, offset, size) : InWindow(static_cast<Window>(high), offset, size, access);
  if (place.storage != &transient_) Remember(access, RegionOf(high, *place.storage));
  return place;
}

// An access there has just succeeded, so the window has a table, and its first record begins inside the storage.
AddressSpace::Region AddressSpace::RegionOf(uint32_t high_word, Storage& storage) const {
  const uint64_t address = uint64_t{high_word} << 32;
  const std::optional<Records> records = RecordsIn(static_cast<Window>(high_word));
  if (!records) return {.storage = &storage, .address = address, .records = 1, .record_size = storage.bytes.size()};
  constexpr uint64_t kInWindow = uint64_t{1} << (32 - abi::kRecordShift);
  const uint32_t stride = records->table->stride;
  return {.storage = &storage,
          .address = address,
          .shift = abi::kRecordShift,
          .records = std::min({records->count, storage.bytes.size() / stride - records->first, kInWindow}),
          .record_size = stride,
          .start = records->first * stride};
}

std::optional<AddressSpace::Records> AddressSpace::RecordsIn(Window window) const {
  const uint64_t vertices = launch_.vertices_per_primitive;
  switch (window) {
    case Window::kInputs:
      return Records{launch_.inputs, group_.first_invocation, group_.size};
    case Window::kVertexInputs:
      return Records{launch_.vertex_inputs, group_.first_primitive * vertices, group_.primitives * vertices};
    case Window::kOutputs:
      return Records{launch_.outputs, group_.first_invocation, group_.size};
    case Window::kPatchOutputs:
      return Records{launch_.patch_outputs, group_.first_primitive, 1};
    case Window::kPrintLog:
      return Records{launch_.print_log, group_.first_invocation, group_.size};
    default:
      return std::nullopt;
  }
}

Place AddressSpace::InMemory(MemoryId memory, uint64_t offset, uint32_t size) {
  if (memory >= memories_.size()) Trap(kOutOfBounds, "the case has no memory {}", memory);
  Storage& storage = memories_[memory];
  if (offset + size > storage.bytes.size()) {
    Trap(kOutOfBounds, "{} bytes at offset {} of memory {}, which has {}", size, offset, memory, storage.bytes.size());
  }
  return {&storage, offset};
}

Place AddressSpace::InRecord(const std::optional<RecordTable>& table, uint64_t record, uint32_t offset, uint32_t size) {
  if (!table) Trap(kOutOfBounds, "the case has no such records");
  if (uint64_t{offset} + size > table->stride) {
    Trap(kOutOfBounds, "{} bytes at offset {} of a record of {}", size, offset, table->stride);
  }
  return InMemory(table->memory, record * table->stride + offset, size);
}

Place AddressSpace::InWindow(Window window, uint32_t offset, uint32_t size, Access access) {
  if (access == Access::kWrite && window >= Window::kDescriptors && window <= Window::kVertexInputs) {
    Trap(kReadOnlyMemory, "a write to address {:#x}", abi::WindowAddress(window) + offset);
  }
  if (window == Window::kPrintLog && !launch_.print_log) return InZeros();
  if (const std::optional<Records> records = RecordsIn(window)) {
    const uint32_t record = offset / abi::kRecordStride;
    if (record >= records->count) Trap(kOutOfBounds, "record {} of a group that has {}", record, records->count);
    return InRecord(records->table, records->first + record, offset % abi::kRecordStride, size);
  }
  switch (window) {
    case Window::kDescriptors:
      return InDescriptor(offset, size);
    case Window::kPushConstants:
      if (!launch_.push_constants) Trap(kOutOfBounds, "the case has no push constants");
      return InMemory(*launch_.push_constants, offset, size);
    case Window::kConstantData:
      if (uint64_t{offset} + size > constant_data_.bytes.size()) {
        Trap(kOutOfBounds, "{} bytes at offset {} of the constant data", size, offset);
      }
      return {&constant_data_, offset};
    default:
      Trap(kOutOfBounds, "there is no memory at address {:#x}", abi::WindowAddress(window) + offset);
  }
}

Place AddressSpace::InZeros() {
  transient_.bytes.assign(abi::descriptor::kBytes, 0);
  transient_.poison.clear();
  return {&transient_, 0};
}

Place AddressSpace::InDescriptor(uint32_t offset, uint32_t size) {
  const uint32_t slot = offset / abi::descriptor::kBytes;
  const uint32_t field = offset % abi::descriptor::kBytes;
  if (kernel_.bindings.empty() || field + size > abi::descriptor::kBytes) {
    Trap(kOutOfBounds, "{} bytes at offset {} of the descriptors", size, offset);
  }
  const Place place = InZeros();
  const auto [set, binding] = kernel_.bindings[slot % kernel_.bindings.size()];
  if (const std::optional<uint32_t> index = launch_.FindDescriptor(set, binding, slot / kernel_.bindings.size())) {
    WriteDescriptor(transient_.bytes, launch_.descriptors[*index], *index);
  }
  return place + field;
}

bool AddressSpace::IsReadOnly(MemoryId memory) const {
  return launch_.push_constants == memory || (launch_.inputs && launch_.inputs->memory == memory) ||
         (launch_.vertex_inputs && launch_.vertex_inputs->memory == memory);
}

const Descriptor* AddressSpace::FindByWords(std::span<const uint32_t> words) const {
  const uint32_t index = words[0] - 1;
  if (index >= launch_.descriptors.size()) return nullptr;
  for (uint32_t word = 1; word < words.size(); ++word) {
    if (words[word] != OpaqueWord(index, word, words.size())) return nullptr;
  }
  return &launch_.descriptors[index];
}

BoundImage AddressSpace::FindImage(std::span<const uint32_t> words) {
  const Descriptor* found = FindByWords(words);
  if (found == nullptr || !found->image || !found->memory) Trap(kBadDescriptor, "these registers hold no image");
  return {*found->image, InMemory(*found->memory, found->offset, found->size), found->size};
}

const SamplerState& AddressSpace::FindSampler(std::span<const uint32_t> words) const {
  const Descriptor* found = FindByWords(words);
  if (found == nullptr || !found->sampler) Trap(kBadDescriptor, "these registers hold no sampler");
  return *found->sampler;
}

void AddressSpace::Finish(Contents& contents, Contents& poison) {
  for (Storage& storage : memories_) {
    contents.push_back(std::move(storage.bytes));
    poison.push_back(std::move(storage.poison));
  }
}

}  // namespace shrike::emulator
