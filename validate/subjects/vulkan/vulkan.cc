#include "validate/subjects/vulkan/vulkan.h"

#include "validate/subjects/vulkan/driver.h"

namespace shrike::validate {

const Subject kVulkan = {.name = "vulkan",
                         .summary = "A Vulkan driver",
                         .naming = Naming::kEngine,
                         .start = [](const SubjectOptions& options, double seconds) -> std::unique_ptr<Executor> {
                           return Unwrap(Driver::Start({options.empty() ? "" : options.front(), seconds}));
                         },
                         .features = {.graphics = false, .float_controls = false}};

}  // namespace shrike::validate
