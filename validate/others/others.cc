#include "validate/others/others.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/source/glsl.h"
#include "runtime/source/instructions.h"
#include "validate/others/apart.h"
#include "validate/others/spirv_cross.h"
#include "validate/others/spirv_opt.h"
#include "validate/others/tool.h"
#include "validate/others/witness.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/job_state.h"
#include "validate/pipeline/judge.h"

namespace shrike::validate {
namespace {

constexpr std::string_view kSpirvOptStage = "spirv-opt";
constexpr std::string_view kSpirvCrossStage = "spirv-cross";
constexpr std::string_view kGlslangStage = "glslang";
constexpr std::string_view kVulkanStage = "vulkan";

// Indexed by Stage.
constexpr std::array kGlslStageNames = {"vert", "tesc", "tese", "geom", "frag", "comp"};

// "--loop-fusion=8" gives "spirv-opt:loop-fusion".
std::string StageOfFlag(std::string_view flag) {
  flag.remove_prefix(flag.find_first_not_of('-'));
  return fmt::format("{}:{}", kSpirvOptStage, flag.substr(0, flag.find('=')));
}

// SPIR-V lets either tessellation stage declare the primitive and the patch's size. GLSL gives each to one stage.
bool LeavesModeToOtherStage(const SpirvProgram& program) {
  return std::ranges::none_of(SplitInstructions(program.words), [&](const SpirvInstruction& instr) {
    using enum spv::ExecutionMode;
    if (instr.op != spv::Op::OpExecutionMode) return false;
    const auto mode = static_cast<spv::ExecutionMode>(instr.operands[1]);
    if (program.stage == Stage::kTessControl) return mode == OutputVertices;
    return mode == Triangles || mode == Quads || mode == Isolines;
  });
}

}  // namespace

// One job on its way along its route.
class Others::Journey {
 public:
  Journey(Others& others, Job& job, uint64_t fuel, Blame& blame)
      : others_(others),
        route_(*job.route),
        blame_(blame),
        witness_(job, fuel),
        program_(std::get<SpirvProgram>(job.program)) {}

  Report Summary() const { return witness_.Summary(); }

  // On a finding, the route is cut short after the compiler at fault.
  void Travel() {
    const Route whole = std::exchange(route_, {});
    if (!whole.spirv_opt.empty()) Optimize(SpellOutFlags(whole.spirv_opt));
    if (whole.spirv_cross) Cross();
    if (whole.tool) UseTool();
    if (whole.vulkan) Drive();
  }

 private:
  double seconds() const { return others_.options_.seconds; }
  Hop& hop() const { return others_.hops_.back(); }

  // Returns the name of the file that it starts from.
  std::string StartHop(std::string version, std::string name) {
    std::string input = (others_.hops_.empty() ? "input" : hop().name) + ".spv";
    others_.hops_.push_back({std::move(version), std::move(name)});
    return input;
  }

  const SpirvProgram& FinishHop(std::vector<uint32_t> words, std::string_view stage) {
    hop().words = std::move(words);
    blame_.Enter(stage::kOracle);
    witness_.JudgeModule(hop().program.emplace(witness_.RequireValid(hop().words, stage)), stage);
    return *hop().program;
  }

  std::optional<Finding> TryFlags(std::span<const std::string> flags) {
    others_.hops_.clear();
    const std::string input = StartHop(SpirvOptVersion(), "optimized");
    hop().commands = kSpirvOptCommand;
    for (const std::string& flag : flags) hop().commands += ' ' + QuoteForShell(flag);
    hop().commands += fmt::format(" {} -o optimized.spv\n", input);
    route_.spirv_opt.assign(flags.begin(), flags.end());
    const std::string stage = StageOfFlag(flags.back());
    return blame_.Catch([&] {
      FinishHop(MakeModuleApart(stage, seconds(), [&] { return RunSpirvOpt(program_.words, flags); }), stage);
    });
  }

  // Each run starts from the input, since some faults need what an earlier pass left in the optimiser's analyses.
  void Optimize(std::span<const std::string> flags) {
    std::optional<Finding> finding = TryFlags(flags);
    if (!finding) return void(program_ = *hop().program);
    size_t sound = 0;
    while (sound + 1 < flags.size()) {
      const std::span<const std::string> half = flags.first((sound + flags.size()) / 2);
      const std::vector<Hop> hops = others_.hops_;
      if (std::optional<Finding> earlier = Guard([&] { return TryFlags(half); }).value_or(std::nullopt)) {
        finding = std::move(earlier);
        flags = half;
      } else {
        others_.hops_ = hops;
        sound = half.size();
      }
    }
    route_.spirv_opt.assign(flags.begin(), flags.end());
    throw Found{*std::move(finding)};
  }

  void Cross() {
    route_.spirv_cross = true;
    const std::string input = StartHop(SpirvCrossVersion(), "crossed");
    // Subgroup operations need 1.3.
    const auto version = std::max(static_cast<SpirvVersion>(program_.words[1] >> 8 & 0xff), SpirvVersion::k13);
    hop().commands = fmt::format(
        "{0} --entry {1} --stage {2} {3} --output crossed.glsl\n"
        "glslang -V --amb --aml --target-env spirv1.{4} -S {2} crossed.glsl -o crossed.spv\n",
        kSpirvCrossCommand, QuoteForShell(program_.entry_point), kGlslStageNames[std::to_underlying(program_.stage)],
        input, std::to_underlying(version));
    const std::string& glsl = hop().glsl = RunApart(kSpirvCrossStage, seconds(), [&] { return CrossToGlsl(program_); });
    // Or every child would build glslang's tables anew.
    [[maybe_unused]] static const bool prepared = (PrepareGlsl(), true);
    const Result<std::vector<uint32_t>> words = Guard([&] {
      return MakeModuleApart(kGlslangStage, seconds(),
                             [&] { return Unwrap(CompileGlsl(glsl, program_.stage, version)); });
    });
    if (!words && words.error().kind == Error::Kind::kInvalid) {
      const std::string& complaint = words.error().message;
      if (complaint.starts_with("Linking tessellation") && LeavesModeToOtherStage(program_))
        Unsupported("GLSL cannot say it: {}", complaint);
      throw Found{{FindingKind::kInvalidIr, std::string(kSpirvCrossStage), EssenceOf(complaint),
                   "its GLSL does not compile: " + complaint, glsl}};
    }
    std::optional<Finding> finding = blame_.Catch([&] { program_ = FinishHop(Unwrap(words), kSpirvCrossStage); });
    if (!finding) return;
    // No GLSL excuses an invalid module.
    if (finding->kind == FindingKind::kInvalidIr) finding->pass = kGlslangStage;
    finding->detail = glsl;
    throw Found{*std::move(finding)};
  }

  void UseTool() {
    route_.tool = true;
    const std::string& command = others_.options_.tool;
    if (command.empty()) Reject("a case file never holds a command: give it again, with --tool");
    const std::string input = StartHop(command, "output");
    hop().commands = FillInCommand(command, input, "output.spv") + '\n';
    const Result<std::vector<uint32_t>> words = DecodeSpirv(RunTool(command, program_.words, seconds()));
    if (!words && words.error().kind == Error::Kind::kInvalid)
      throw Found{{FindingKind::kInvalidIr, std::string(kToolStage), "not SPIR-V", words.error().message}};
    program_ = FinishHop(Unwrap(words), kToolStage);
  }

  void Drive() {
    route_.vulkan = true;
    Driver& driver = *others_.driver_;
    StartHop(fmt::format("{}, on {}", driver.info().version, driver.info().device), "");
    witness_.JudgeDriver(driver, program_, kVulkanStage);
  }

  Others& others_;
  Route& route_;
  Blame& blame_;
  const Witness witness_;
  // What the last compiler gave.
  SpirvProgram program_;
};

Job ForOthers(Job job, Route route, uint64_t fuel) {
  job.recipe = {.passes = std::vector<passes::Step>(), .backend = std::nullopt, .write_spirv = true};
  if (job.cases.empty()) job.cases = MakeSeededCases(job, fuel);
  if (std::holds_alternative<ir::Shader>(job.program))
    job.program = *Unwrap(CompileUnchecked(job.program, job.recipe)).spirv;
  for (Case& launch : job.cases) {
    launch = ApplyState(std::move(launch));
    // The log names a format by its id, which any compiler may change.
    launch.print_log.reset();
  }
  job.recipe.write_spirv = false;
  job.original.reset();
  job.route = std::move(route);
  return job;
}

void Others::Require(const Route& route) const {
  SpellOutFlags(route.spirv_opt);
  if (route.tool) Unwrap(Guard([&] { RequireUsableTool(options_.tool, options_.seconds); }), "--tool");
  if (route.vulkan) Unwrap(Driver::Start({options_.device, options_.seconds}));
}

Report Others::Check(const Job& job, const CheckOptions& options) {
  hops_.clear();
  if (!job.route) return validate::Check(job, options);
  const uint64_t fuel = options.FuelFor(job);
  Blame blame(options.listener);
  Job sent = job;
  Report report;
  Result<std::optional<Finding>> outcome = blame.Try([&] {
    blame.Enter(stage::kOracle);
    sent = ForOthers(job, *job.route, fuel);
    if (job.route->vulkan) {
      if (!driver_) driver_ = Unwrap(Driver::Start({options_.device, options_.seconds}));
      for (Case& launch : sent.cases) launch.subgroup_size = driver_->info().subgroup_size;
    }
    Journey journey(*this, sent, fuel, blame);
    report = journey.Summary();
    journey.Travel();
  });
  if (!outcome) return ReportOf(outcome.error());
  std::optional<Finding>& finding = *outcome;
  if (!finding) return report;
  report.Merge(ReportOf(*std::move(finding)));
  report.reproducer = WriteCaseFile(sent);
  return report;
}

Report Others::CheckAll(const Result<std::vector<Job>>& jobs, const CheckOptions& options) {
  return CheckEach(jobs, [&](const Job& job) { return Check(job, options); });
}

std::string QuoteForShell(std::string_view word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::string_view("-_=./").contains(c); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace shrike::validate
