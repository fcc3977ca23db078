// SPIR-V modules as words and as text, through SPIRV-Tools.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/device/case.h"
#include "runtime/source/options.h"

namespace shrike {

// The value is the minor version.
enum class SpirvVersion : uint8_t { k10, k11, k12, k13, k14, k15, k16 };

// The words of a binary module of either byte order. Only its magic number and size are checked.
Result<std::vector<uint32_t>> DecodeSpirv(ByteSpan bytes);

// Without a `version`, a "; Version: 1.N" comment gives it, or else it is 1.0. The module is not validated.
// Messages count the lines of `text` from `first_line`.
Result<std::vector<uint32_t>> AssembleSpirv(std::string_view text, std::optional<SpirvVersion> version = std::nullopt,
                                            size_t first_line = 1);

// A validated module. Without a "; Version: 1.N" comment, it has the lowest version at which it is valid.
Result<std::vector<uint32_t>> AssembleValidSpirv(std::string_view text, Validation validation = Validation::kStrict);

// The module of the first version for which `make` does not abandon its Guard as invalid. If there is none, the error
// is that of the first version that is not itself the complaint.
Result<std::vector<uint32_t>> ForLowestVersion(std::initializer_list<SpirvVersion> versions,
                                               const std::function<std::vector<uint32_t>(SpirvVersion)>& make);

// A module past a limit is unsupported, under any validation.
Result<void> ValidateSpirv(std::span<const uint32_t> words, Validation validation = Validation::kStrict);

// As ValidateSpirv, for a module assembled from `text`: a message names the line instead of the instruction's number.
Result<void> ValidateAssembledSpirv(std::span<const uint32_t> words, std::string_view text, size_t first_line = 1,
                                    Validation validation = Validation::kStrict);

// Text that AssembleSpirv accepts, or a comment that says why the words cannot be read.
std::string DisassembleSpirv(std::span<const uint32_t> words);

struct EntryPoint {
  std::string name;
  Stage stage = Stage::kCompute;
  uint32_t function = 0;
  // The ids of the variables that it lists.
  std::vector<uint32_t> interface;
};

// The entry points of a validated module. One of a ray-tracing or mesh stage is unsupported.
Result<std::vector<EntryPoint>> ListEntryPoints(std::span<const uint32_t> words);

// A program for each entry point of a validated module.
Result<std::vector<SpirvProgram>> ListValidatedPrograms(std::span<const uint32_t> words);

// Validates the module first.
Result<std::vector<SpirvProgram>> ListPrograms(std::span<const uint32_t> words,
                                               Validation validation = Validation::kStrict);

}  // namespace shrike
