// Random IR that is valid and well defined whatever its data: indices are masked, loops are bounded, invocations write
// only their own memory, and what the oracle knows only roughly reaches no branch or address.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/builder.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

enum class Repertoire : uint8_t {
  kAll,
  kWords,  // Vertex, fragment and compute shaders of 32-bit values, mostly vectors, without images or addresses.
};

// Many faults need several statements of one kind close together, so in most programs a theme has most of the weight.
enum class Theme : uint8_t {
  kRules,
  kIntegers,
  kFloats,
  kPairsOfOps,
  kConstantFactors,
  kUndefined,
  kBranches,
  kLoops,
  kExits,
  kPhis,
  kPressure,
  kVariables,
  kCopies,
  kBuffers,
  kExchange,
  kSubgroups,
  kRepeatedSubgroups,
  kImages,
  kFetches,
  kStageIo,
  kRareFeatures,
};

// What a caller may decide in place of chance.
struct Focus {
  std::optional<Theme> theme = {};
  std::optional<Stage> stage = {};
  // The bit size of most values.
  std::optional<uint32_t> usual_size = {};
};

// A shader with a random subset of the repertoire's features.
ir::Shader GenerateShader(Random& random, Repertoire repertoire = Repertoire::kAll, const Focus& focus = {});

// A compute shader that is nothing but left sides of algebraic rules, each with an output of its own.
ir::Shader GenerateRuleShader(Random& random);

// Builds about `size` statements at the cursor, from the values that dominate it. Returns an integer of this shape
// that depends on them. The shader's interface stays as it is.
ir::Value GenerateCode(ir::Builder& builder, Random& random, uint32_t size, ir::Shape shape);

}  // namespace shrike::fuzz
