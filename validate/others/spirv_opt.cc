#include "validate/others/spirv_opt.h"

#include <cstring>
#include <spirv-tools/optimizer.hpp>

#include "runtime/base/error.h"

namespace shrike::validate {
namespace {

class SpirvOptimizer {
 public:
  explicit SpirvOptimizer(std::span<const std::string> flags) {
    optimizer_.SetMessageConsumer(
        [this](spv_message_level_t level, const char*, const spv_position_t&, const char* text) {
          if (level <= SPV_MSG_ERROR && error_.empty())
            error_ = std::string_view(text).substr(0, std::strcspn(text, "\n"));
        });
    for (const std::string& flag : flags) {
      if (!optimizer_.RegisterPassFromFlag(flag)) Reject("spirv-opt does not take {:?}: {}", flag, error_);
    }
  }

  std::vector<const char*> pass_names() const { return optimizer_.GetPassNames(); }

  std::vector<uint32_t> Run(std::span<const uint32_t> words) {
    std::vector<uint32_t> optimized;
    if (!optimizer_.Run(words.data(), words.size(), &optimized, {}, /*skip_validation=*/true))
      Unsupported("spirv-opt refuses it: {}", error_.empty() ? "it gives no reason" : error_);
    return optimized;
  }

 private:
  spvtools::Optimizer optimizer_{SPV_ENV_VULKAN_1_3};
  std::string error_;
};

}  // namespace

std::string SpirvOptVersion() { return spvSoftwareVersionDetailsString(); }

std::vector<std::string> SpellOutFlags(std::span<const std::string> flags) {
  std::vector<std::string> spelled;
  for (const std::string& flag : flags) {
    const SpirvOptimizer alone({&flag, 1});
    if (flag != "-O" && flag != "-Os") {
      spelled.push_back(flag);
      continue;
    }
    for (const char* name : alone.pass_names()) spelled.push_back(fmt::format("--{}", name));
  }
  return spelled;
}

std::vector<uint32_t> RunSpirvOpt(std::span<const uint32_t> words, std::span<const std::string> flags) {
  return SpirvOptimizer(flags).Run(words);
}

}  // namespace shrike::validate
