#include "fuzz/triage/layout_needs.h"

#include <spirv-tools/libspirv.hpp>

#include "runtime/source/spirv.h"

namespace shrike::fuzz {

bool NeedsScalarBlockLayout(std::span<const uint32_t> words) {
  if (!ValidateSpirv(words)) return false;
  spvtools::ValidatorOptions options;
  // Workgroup memory has a feature of its own.
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetFriendlyNames(false);
  return !spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Validate(words.data(), words.size(), options);
}

}  // namespace shrike::fuzz
