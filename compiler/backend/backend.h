// The gfx1030 wave32 back end: from IR to a kernel. docs/backend.md describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "compiler/backend/machine_ir.h"
#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/abi/kernel.h"
#include "runtime/base/error.h"

namespace shrike::backend {

// The smallest budgets, in which every shader still compiles.
inline constexpr uint32_t kMinVgprs = 20;
inline constexpr uint32_t kMinSgprs = 12;

struct Options {
  uint32_t max_vgprs = abi::kMaxVgprs;
  uint32_t max_sgprs = abi::kMaxSgprs;

  bool operator==(const Options&) const = default;
};

struct Stats {
  uint32_t instructions = 0;
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  // Values, or groups of them that phis join, which have a spill slot.
  uint32_t spills = 0;
};

struct Output {
  abi::Kernel kernel;
  Stats stats;
};

// What the shader needs that this back end has no code for, such as "ray queries", or nothing.
std::string_view FindMissingFeature(const ir::Shader& shader);

// Brings any valid shader, optimised or not, into the form that Compile takes, through registered passes only.
void Lower(const ir::Shader& shader, const passes::ApplyStep& apply);

inline constexpr std::string_view kSelectInstructions = "select_instructions";
inline constexpr std::string_view kCombineInstructions = "combine_instructions";
inline constexpr std::string_view kAllocateRegisters = "allocate_registers";
inline constexpr std::string_view kExpandCopies = "expand_copies";
inline constexpr std::string_view kSimplifyBranches = "simplify_branches";
inline constexpr std::string_view kShortenEncodings = "shorten_encodings";
inline constexpr std::string_view kInsertWaits = "insert_waits";
inline constexpr std::string_view kEncode = "encode";

struct CompileStage {
  std::string_view name;
  void (*run)(const ir::Shader& shader, const Options& options, Program& program);
};

// In the order in which Compile runs them. stages.h has the functions.
std::span<const CompileStage> CompileStages();

// Called after each stage. It may check the program, print it, or change it.
using StageHook = std::function<void(std::string_view stage, Program& program)>;

// A shader that is not lowered, or a budget out of range, is invalid. One that needs more LDS or scratch memory than
// the machine has is unsupported.
Result<Output> Compile(const ir::Shader& shader, const Options& options = {}, const StageHook& after_stage = {});

}  // namespace shrike::backend
