#include "compiler/emulator/address_space.h"

#include <algorithm>
#include <utility>

#include "compiler/emulator/core/trap.h"
#include "compiler/emulator/core/wave.h"
#include "runtime/base/limits.h"

namespace shrike::emulator {
namespace {

using abi::Window;

// Waves' slices of scratch lie this far apart in their window.
constexpr uint32_t kSliceShift = 24;
// Images are mapped from here up, each a gap after the last, so that an access past one faults.
constexpr uint64_t kFirstImageAddress = uint64_t{0xf000} << 32;
constexpr uint64_t kImageGap = 1 << 16;

ImageWords Padded(std::span<const uint32_t> words) {
  ImageWords padded = {};
  std::ranges::copy(words, padded.begin());
  return padded;
}

Storage& Zeros(Storage& storage) {
  std::ranges::fill(storage.bytes(), 0);
  return storage;
}

}  // namespace

AddressSpace::AddressSpace(const abi::Kernel& kernel, const Case& launch)
    : kernel_(kernel), launch_(launch), constant_data_(kernel.constant_data) {
  CheckLimit("the number of a case's memories on gfx1030", launch.contents.size(), (kFirstImageAddress >> 32) - 1);
  memories_.reserve(launch.contents.size());
  for (const Bytes& bytes : launch.contents) memories_.emplace_back(bytes);
}

AddressSpace::Region AddressSpace::RegionAt(uint64_t address, Access access) {
  const uint32_t high = address >> 32;
  const MemoryId memory = high - 1;
  const auto window = static_cast<Window>(high);
  const bool is_memory = memory < memories_.size();
  if (access == Access::kWrite && (is_memory ? IsReadOnly(memory) : abi::IsReadOnly(window))) {
    Trap(kReadOnlyMemory, "a write to address {:#x}", address);
  }
  if (is_memory) return Whole(memories_[memory], MemoryAddress(memory));
  if (window == Window::kPrintLog && !launch_.print_log) {
    return Whole(access == Access::kRead ? Zeros(made_up_) : ignored_, address);
  }
  if (const std::optional<Records> records = RecordsIn(window)) return RegionOf(*records, window);
  switch (window) {
    case Window::kDescriptors:
      return DescriptorAt(address);
    case Window::kPushConstants:
      if (!launch_.push_constants) Trap(kOutOfBounds, "the case has no push constants");
      return Whole(MemoryNumbered(*launch_.push_constants), abi::WindowAddress(window));
    case Window::kPayload:
      return Payload(access);
    case Window::kConstantData:
      return Whole(constant_data_, abi::WindowAddress(window));
    case Window::kScratch: {
      const uint32_t slice = static_cast<uint32_t>(address) >> kSliceShift;
      return slice < scratch_.size() ? Whole(scratch_[slice].storage, address & ~LowBits(kSliceShift)) : Region();
    }
    default:
      return ImageAt(address);
  }
}

AddressSpace::Region AddressSpace::Payload(Access access) {
  if (access == Access::kWrite && launch_.stage == Stage::kMesh) Trap(kReadOnlyMemory, "a write to the payload");
  const Place start =
      InRecord(launch_.payloads, group_.first_primitive, 0, launch_.payloads.value_or(RecordTable()).stride);
  return {start.storage, abi::WindowAddress(Window::kPayload), launch_.payloads->stride, start.offset};
}

AddressSpace::Region AddressSpace::RegionOf(const Records& records, Window window) {
  if (!records.table || records.table->stride == 0) Trap(kOutOfBounds, "the case has no such records");
  Storage& storage = MemoryNumbered(records.table->memory);
  const uint32_t stride = records.table->stride;
  const uint64_t stored = storage.bytes().size() / stride;
  return {.storage = &storage,
          .address = abi::WindowAddress(window),
          .size = stride,
          .start = records.first * stride,
          .records = std::min(records.count, stored - std::min(stored, records.first)),
          .shift = abi::kRecordShift};
}

std::optional<AddressSpace::Records> AddressSpace::RecordsIn(Window window) const {
  const uint64_t vertices = launch_.vertices_per_primitive;
  const MeshSize mesh = launch_.mesh_size;
  switch (window) {
    case Window::kInputs:
      return Records{launch_.inputs, group_.first_invocation, group_.size};
    case Window::kVertexInputs:
      return Records{launch_.vertex_inputs, group_.first_primitive * vertices, group_.primitives * vertices};
    case Window::kOutputs:
      return Records{launch_.outputs, group_.first_invocation, group_.size};
    case Window::kPatchOutputs:
      return Records{launch_.patch_outputs, group_.first_primitive, 1};
    case Window::kMeshVertices:
      return Records{launch_.mesh_vertices, group_.first_primitive * mesh.vertices, mesh.vertices};
    case Window::kMeshPrimitives:
      return Records{launch_.mesh_primitives, group_.first_primitive * mesh.primitives, mesh.primitives};
    case Window::kPrintLog:
      return Records{launch_.print_log, group_.first_invocation, group_.size};
    default:
      return std::nullopt;
  }
}

Storage& AddressSpace::MemoryNumbered(MemoryId memory) {
  if (memory >= memories_.size()) Trap(kOutOfBounds, "the case has no memory {}", memory);
  return memories_[memory];
}

Place AddressSpace::InMemory(MemoryId memory, uint64_t offset, uint32_t size) {
  Storage& storage = MemoryNumbered(memory);
  if (const size_t has = storage.bytes().size(); offset + size > has) {
    Trap(kOutOfBounds, "{} bytes at offset {} of memory {}, which has {}", size, offset, memory, has);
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

AddressSpace::Region AddressSpace::DescriptorAt(uint64_t address) {
  if (kernel_.bindings.empty()) Trap(kOutOfBounds, "the kernel has no descriptors");
  const uint32_t slot = static_cast<uint32_t>(address) / abi::descriptor::kBytes;
  const auto [set, binding] = kernel_.bindings[slot % kernel_.bindings.size()];
  Zeros(made_up_);
  if (const std::optional<uint32_t> index = launch_.FindDescriptor(set, binding, slot / kernel_.bindings.size())) {
    WriteDescriptor(launch_.descriptors[*index], made_up_.bytes());
  }
  return Whole(made_up_, address - address % abi::descriptor::kBytes);
}

bool AddressSpace::IsReadOnly(MemoryId memory) const {
  return launch_.push_constants == memory || (launch_.inputs && launch_.inputs->memory == memory) ||
         (launch_.vertex_inputs && launch_.vertex_inputs->memory == memory);
}

void AddressSpace::WriteDescriptor(const Descriptor& descriptor, std::span<uint8_t> bytes) {
  const auto give_out = [&](std::span<const uint32_t> words, uint32_t field) {
    std::ranges::copy(AsBytes(words), bytes.begin() + field);
    given_out_.insert(Padded(words));
  };
  if (descriptor.sampler) give_out(DescribeSampler(*descriptor.sampler), abi::descriptor::kSampler);
  if (!descriptor.memory) return;
  StoreBits(bytes, abi::descriptor::kAddress, 8, MemoryAddress(*descriptor.memory) + descriptor.offset);
  StoreBits(bytes, abi::descriptor::kSize, 4, descriptor.size);
  if (!descriptor.image) return;
  StoreBits(bytes, abi::descriptor::kSamples, 4, descriptor.image->samples);
  if (const MappedImage* image = MapImage(descriptor)) give_out(image->words(), abi::descriptor::kImage);
}

const MappedImage* AddressSpace::MapImage(const Descriptor& descriptor) {
  const Place texels = InMemory(*descriptor.memory, descriptor.offset, descriptor.size);
  const auto known =
      std::ranges::find_if(images_, [&](const MappedImage& image) { return image.Shows(*descriptor.image, texels); });
  if (known != images_.end()) return &*known;
  const uint32_t size = image::ImageBytes(*descriptor.image);
  if (size == 0 || size > descriptor.size) return nullptr;
  const uint64_t address = images_.empty() ? kFirstImageAddress : (images_.back().end() / kImageGap + 2) * kImageGap;
  return &images_.emplace_back(*descriptor.image, texels, address);
}

AddressSpace::Region AddressSpace::ImageAt(uint64_t address) {
  const auto next = std::ranges::upper_bound(images_, address, {}, &MappedImage::address);
  if (next == images_.begin()) return {};
  const std::optional<MappedImage::Plane> plane = std::prev(next)->PlaneAt(address);
  return plane ? Region{plane->start.storage, plane->address, plane->size, plane->start.offset} : Region();
}

void AddressSpace::CheckDescriptor(std::span<const uint32_t> words) {
  if (!given_out_.contains(Padded(words))) Trap(kBadDescriptor, "these registers hold no descriptor of the case");
}

uint64_t AddressSpace::NewScratch(const Wave& wave) {
  if (kernel_.scratch_bytes == 0) return abi::WindowAddress(Window::kScratch);
  auto slice = std::ranges::find(scratch_, &wave, &ScratchSlice::owner);
  if (slice == scratch_.end()) slice = scratch_.insert(slice, {.owner = &wave});
  ForgetRegions();
  // The lanes' words alternate.
  const auto start_of = [&](uint32_t offset) { return size_t{offset + 3} / 4 * 4 * wave.size(); };
  const size_t size = start_of(kernel_.scratch_bytes);
  const size_t spills = start_of(kernel_.scratch_bytes - kernel_.spill_bytes);
  slice->storage.FillWithGarbage(size, wave.machine.garbage);
  slice->storage.SetPoisoned(spills, size - spills, true);
  return abi::WindowAddress(Window::kScratch) + (static_cast<uint64_t>(slice - scratch_.begin()) << kSliceShift);
}

void AddressSpace::Finish(Contents& contents, Contents& poison) {
  for (const MappedImage& image : images_) image.WriteBack();
  for (Storage& storage : memories_) {
    poison.emplace_back(storage.poison().begin(), storage.poison().end());
    contents.push_back(storage.TakeOwnedBytes());
  }
}

}  // namespace shrike::emulator
