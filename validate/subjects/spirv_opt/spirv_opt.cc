#include "validate/subjects/spirv_opt/spirv_opt.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <ranges>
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

// -O and -Os give way to the flags that they stand for.
SubjectOptions SpellOutFlags(const SubjectOptions& flags) {
  SubjectOptions spelled;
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

// "--loop-fusion=8" gives "spirv-opt:loop-fusion".
std::string StepOfFlag(std::string_view flag) {
  flag.remove_prefix(flag.find_first_not_of('-'));
  return fmt::format("{}:{}", kSpirvOpt.name, flag.substr(0, flag.find('=')));
}

std::string OptimizerCommand(const Transformation& work, std::string_view in, std::string_view out) {
  return fmt::format(
      "spirv-opt --target-env=vulkan1.3 --scalar-block-layout --workgroup-scalar-block-layout {} {}.spv -o {}.spv\n",
      fmt::join(std::views::transform(work.options, QuoteForShell), " "), in, out);
}

// Most passes find more to do after these.
constexpr std::array kFlagsIntoSsa = {"--wrap-opkill",      "--eliminate-dead-branches",
                                      "--merge-return",     "--inline-entry-points-exhaustive",
                                      "--private-to-local", "--ssa-rewrite"};

// These keep a module's meaning and interface. One that ends in = takes a small number.
constexpr auto kHarmlessFlags = std::to_array<std::string_view>({"canonicalize-ids",
                                                                 "ccp",
                                                                 "cfg-cleanup",
                                                                 "code-sink",
                                                                 "combine-access-chains",
                                                                 "compact-ids",
                                                                 "convert-local-access-chains",
                                                                 "copy-propagate-arrays",
                                                                 "eliminate-dead-branches",
                                                                 "eliminate-dead-code-aggressive",
                                                                 "eliminate-dead-const",
                                                                 "eliminate-dead-functions",
                                                                 "eliminate-dead-inserts",
                                                                 "eliminate-dead-members",
                                                                 "eliminate-dead-variables",
                                                                 "eliminate-local-single-block",
                                                                 "eliminate-local-single-store",
                                                                 "fix-func-call-param",
                                                                 "flatten-decorations",
                                                                 "fold-spec-const-op-composite",
                                                                 "if-conversion",
                                                                 "inline-entry-points-exhaustive",
                                                                 "local-redundancy-elimination",
                                                                 "loop-fission=",
                                                                 "loop-fusion=",
                                                                 "loop-invariant-code-motion",
                                                                 "loop-peeling",
                                                                 "loop-unroll",
                                                                 "loop-unroll-partial=",
                                                                 "loop-unswitch",
                                                                 "merge-blocks",
                                                                 "merge-return",
                                                                 "private-to-local",
                                                                 "reduce-load-size",
                                                                 "redundancy-elimination",
                                                                 "remove-duplicates",
                                                                 "scalar-replacement",
                                                                 "simplify-instructions",
                                                                 "ssa-rewrite",
                                                                 "strength-reduction",
                                                                 "strip-debug",
                                                                 "trim-capabilities",
                                                                 "unify-const",
                                                                 "vector-dce",
                                                                 "wrap-opkill"});

SubjectOptions RandomFlags(Random& random) {
  if (random.OneIn(2)) return {random.Pick({"-O", "-Os"})};
  SubjectOptions flags;
  if (!random.OneIn(3)) flags.assign(kFlagsIntoSsa.begin(), kFlagsIntoSsa.end());
  for (int count = random.Between(1, 10); count > 0; --count) {
    const std::string_view name = random.Pick(kHarmlessFlags);
    flags.push_back(fmt::format("--{}{}", name, name.ends_with('=') ? std::to_string(random.Pick({2, 3, 8, 30})) : ""));
  }
  return flags;
}

}  // namespace

const Subject kSpirvOpt = {
    .name = "spirv-opt",
    .summary = "Judge spirv-opt with these flags, as in --spirv-opt=-O",
    .naming = Naming::kOptions,
    .transform = [](const Transformation& work) { return SpirvOptimizer(work.options).Run(work.program.words); },
    .gives_up =
        [](const SubjectOptions& flags) {
          return InterfaceOptions{.freezes_constants = std::ranges::any_of(flags, [](const std::string& flag) {
                                    return flag == "--freeze-spec-const" ||
                                           flag.starts_with("--set-spec-const-default-value");
                                  })};
        },
    .spell_out = SpellOutFlags,
    .step_of = StepOfFlag,
    .version = [] { return std::string(spvSoftwareVersionDetailsString()); },
    .commands = OptimizerCommand,
    .output_name = "optimized",
    .choose = [](Random& random) { return SubjectUses{{std::string(kSpirvOpt.name), RandomFlags(random)}}; }};

}  // namespace shrike::validate
