// SPIRV-Tools' optimiser, as a library.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shrike::validate {

// The options under which the command does what RunSpirvOpt does.
inline constexpr std::string_view kSpirvOptCommand =
    "spirv-opt --target-env=vulkan1.3 --scalar-block-layout --workgroup-scalar-block-layout";

std::string SpirvOptVersion();

// The flags, with those that -O and -Os stand for in their place. An unknown one abandons the enclosing Guard.
std::vector<std::string> SpellOutFlags(std::span<const std::string> flags);

// A refusal that it states itself abandons the enclosing Guard, as unsupported.
std::vector<uint32_t> RunSpirvOpt(std::span<const uint32_t> words, std::span<const std::string> flags);

}  // namespace shrike::validate
