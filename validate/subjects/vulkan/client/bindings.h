// The descriptors that a pipeline's shaders use, and what they do with them. Vulkan wants to know both in advance.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "oracle/spirv/module.h"
#include "validate/subjects/vulkan/client/api.h"

namespace shrike::validate::vulkan {

struct BindingPoint {
  uint32_t set = 0;
  uint32_t binding = 0;

  auto operator<=>(const BindingPoint&) const = default;
  std::string Describe() const;
};

// The declared type of an image or texel buffer.
struct ViewType {
  ImageDim dim = ImageDim::k2D;
  bool arrayed = false;
  bool storage = false;
  TexelKind kind = TexelKind::kFloat;
  uint32_t bits = 32;
  Format format = Format::kUndefined;

  bool operator==(const ViewType&) const = default;
};

// All the variables at one binding point, together.
struct Binding {
  VkShaderStageFlags stages = 0;
  // The longest array's length. A runtime array takes as many descriptors as there are.
  uint32_t count = 1;
  bool runtime_array = false;

  std::optional<VkDescriptorType> buffer;
  // Of the largest block, without its runtime array.
  uint64_t block_bytes = 0;

  std::optional<ViewType> view;
  bool read = false;
  bool atomic = false;
  // Of the narrowest texel that is written.
  std::optional<uint32_t> written_channels;

  bool sampler = false;
  // The images that the sampler is used with, and whether with a depth reference and without one.
  std::set<BindingPoint> sampled;
  bool compares = false;
  bool filters = false;
  // Whether some use is one that unnormalized coordinates do not allow.
  bool needs_normalized = false;

  VkDescriptorType Type() const;
};

struct Bindings {
  // Unsupported if no one descriptor can serve all the variables at some binding point.
  void Add(const oracle::SpirvModule& module);

  std::map<BindingPoint, Binding> points;
  uint32_t push_constant_bytes = 0;
};

}  // namespace shrike::validate::vulkan
