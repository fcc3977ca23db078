// Each binding gets descriptors that serve all of its variables. No two descriptors share memory that can be written,
// because a compiler may assume that they do not alias.
#include "oracle/inputs/resources.h"

#include <algorithm>
#include <map>
#include <utility>

#include "oracle/inputs/textures.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/image/format.h"
#include "runtime/image/layout.h"

namespace shrike::oracle {
namespace {

// What the runtime arrays of one binding may take together.
constexpr uint64_t kBindingRuntimeBytes = 256 << 10;
// A longer array of read-only images repeats these. A prime, so that a wrong index seldom finds the same image.
constexpr uint32_t kDistinctTextures = 5;
constexpr uint32_t kBufferOffset = 64;

struct Binding {
  uint32_t count = 0;
  std::vector<DataTypeId> buffers;
  std::optional<ImageNeed> image;
  bool sampler = false;
  bool scene = false;
};

// A descriptor has one image. Where variables disagree about its type, the first one has its way.
void Merge(Binding& binding, const ResourceNeed& need, const Recipe& recipe) {
  binding.count = std::max(binding.count, need.count == 0 ? recipe.descriptors : need.count);
  binding.sampler |= need.sampler;
  binding.scene |= need.scene;
  if (need.buffer) binding.buffers.push_back(*need.buffer);
  if (!need.image) return;
  if (!binding.image) binding.image = need.image;
  binding.image->arrayed |= need.image->arrayed;
  binding.image->storage |= need.image->storage;
}

void AddMemory(CaseBuilder& builder, const Binding& binding, Descriptor& descriptor) {
  uint64_t size = builder.SizeOf(binding.buffers, kBindingRuntimeBytes / binding.count);
  if (binding.image) {
    descriptor.image = ChooseImage(builder, *binding.image);
    if (!image::CheckImage(*descriptor.image)) Unsupported("an image as large as this launch");
    size = std::max<uint64_t>(size, (image::ImageBytes(*descriptor.image) + 3) / 4 * 4);
  } else if (builder.recipe().varied && builder.random().OneIn(4)) {
    descriptor.offset = kBufferOffset;
  }
  const MemoryId memory = builder.AddZeros(descriptor.offset + size);
  descriptor.memory = memory;
  descriptor.size = static_cast<uint32_t>(size);
  if (descriptor.image && !descriptor.image->unbound)
    FillImage(builder.numbers(), *descriptor.image, builder.launch().contents[memory]);
  for (const DataTypeId type : binding.buffers) builder.Fill({memory, descriptor.offset}, type);
}

void AddBinding(CaseBuilder& builder, uint32_t set, uint32_t number, const Binding& binding) {
  std::vector<Descriptor>& descriptors = builder.launch().descriptors;
  if (descriptors.size() + binding.count > kMaxCaseDescriptors) {
    Unsupported("more than the limit of {} descriptors", kMaxCaseDescriptors);
  }
  const bool read_only = binding.image && !binding.image->storage && binding.buffers.empty();
  for (uint32_t element = 0; element < binding.count; ++element) {
    Descriptor descriptor = {.set = set, .binding = number};
    if (read_only && element >= kDistinctTextures) {
      descriptor = descriptors[descriptors.size() - kDistinctTextures];
    } else if (binding.image || !binding.buffers.empty()) {
      AddMemory(builder, binding, descriptor);
    } else if (binding.scene) {
      descriptor.memory = builder.AddScene();
      descriptor.size = builder.launch().contents[*descriptor.memory].size();
    }
    descriptor.element = element;
    if (binding.sampler) {
      descriptor.sampler = ChooseSampler(builder.numbers(), !binding.image || binding.image->kind == TexelKind::kFloat);
    }
    descriptors.push_back(descriptor);
  }
}

}  // namespace

void AddResources(CaseBuilder& builder) {
  const Interface& interface = builder.interface();
  if (!interface.push_constants.empty()) {
    const MemoryId memory = builder.AddZeros(builder.SizeOf(interface.push_constants, 0));
    builder.launch().push_constants = memory;
    for (const DataTypeId type : interface.push_constants) builder.Fill({memory}, type);
  }
  std::map<std::pair<uint32_t, uint32_t>, Binding> bindings;
  for (const ResourceNeed& need : interface.resources)
    Merge(bindings[{need.set, need.binding}], need, builder.recipe());
  for (const auto& [key, binding] : bindings) AddBinding(builder, key.first, key.second, binding);
}

}  // namespace shrike::oracle
