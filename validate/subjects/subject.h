// A subject is a compiler under test. It is one row of this kind, which is all that the commands know of it.
//
// A row fills in one of three groups, which also says how it is isolated and what it is held to:
//
//   lower, emit   A part of our compiler. It works on IR in the checking process, under the stricter rules that our
//                 compiler promises, and reports its coverage to the fuzzers.
//   transform     It turns SPIR-V into SPIR-V in a worker of its own, under Vulkan's rules.
//   start         It runs SPIR-V, under Vulkan's rules.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/backend/backend.h"
#include "oracle/envelope/first_run.h"
#include "runtime/base/random.h"
#include "runtime/raster/draw.h"
#include "validate/interface/compare.h"
#include "validate/job/job.h"
#include "validate/judge/machine.h"

namespace shrike::validate {

// How a command line names a subject.
enum class Naming : uint8_t {
  kFlag,     // --NAME
  kOptions,  // --NAME='OPTION OPTION'
  kCommand,  // --NAME 'COMMAND'. A command is never stored in a case file, so that no file can make Shrike run one.
  kEngine,   // --engine NAME, with its settings as further options
  kBackEnd,  // --backend NAME
  kPasses,   // --passes, or an argument of the gate
  kNone,     // A command brings it in.
};

// What `lower` works with.
struct Lowering {
  const Job& job;
  const SubjectOptions& options;
  const ir::Shader& shader;
  const passes::ApplyStep& apply;
};

// What `emit` makes of the IR.
struct Emitted {
  std::optional<backend::Output> machine = {};
  Isa isa = Isa::kGfx10;
  std::optional<SpirvProgram> spirv = {};
};

struct CompileHooks {
  std::function<void(std::string_view step)> before_step = [](std::string_view) {};
  std::function<void(const passes::Step& step, bool changed, const ir::Shader& shader)> after_pass = {};
  // Only gfx10 has stages that this can see.
  backend::StageHook after_stage = {};
};

// What `transform` works with.
struct Transformation {
  SpirvProgram program;
  SubjectOptions options;
  std::string command;
  // The job's.
  std::vector<uint32_t> replacement = {};

  SHRIKE_FIELDS(program, options, command, replacement)
};

// What a compiler that a command line names says of itself.
struct Introduction {
  std::string version;
  // Those that it runs, in order, if it can also run them one by one.
  SubjectOptions passes;
  bool has_coverage = false;
  bool has_sanitizer = false;

  SHRIKE_FIELDS(version, passes, has_coverage, has_sanitizer)
};

// What a command asks of the way to it.
struct CommandNeeds {
  // The translation that must pass first, if any. The command then gets the module that the translation got.
  std::optional<SubjectUse> translation = {};
  bool keeps_float_controls = true;
};

// An option of the command line that an engine takes. Engines may share one.
struct Setting {
  // How it stands among the engine's options, and so in case files.
  enum class Stored : uint8_t {
    kAsPair,   // NAME=VALUE
    kAsValue,  // VALUE
    kNever,    // It names code to run, and so is the engine's command.
  };

  std::string_view name;
  // For --help.
  std::string_view values;
  std::string_view summary;
  Stored stored = Stored::kAsPair;
};

// What `start` works with.
struct Startup {
  SubjectOptions options;
  std::string command;
  // The limit on one launch.
  double seconds = 0;
};

// What `start` gives. A crash or a hang of what it runs on is a Fault of the launch.
class Executor : public raster::PipelineEngine {
 public:
  virtual std::string version() const = 0;
  virtual bool has_coverage() const = 0;
  // What it does beyond Vulkan's promises.
  virtual oracle::DeviceTraits Traits() = 0;
  // As a ModuleLoader of the judge.
  virtual KernelRunner LoadForJudging(const SpirvProgram& program) = 0;
  // Adds what it can see of its own work to the evidence of a finding on these cases.
  virtual void Explain(const SpirvProgram& program, std::span<const Case> cases, uint64_t garbage_seed,
                       Finding& finding) = 0;
};

// Runs a finding's input again under another use of an engine. An error is that it cannot run there.
using Retry = std::function<Result<std::optional<Finding>>(const SubjectUse& use)>;

// The programs that are worth making for a subject.
struct Features {
  // Each takes in those before it.
  enum class Stages : uint8_t { kCompute, kAlsoVertexAndFragment, kAll };

  Stages stages = Stages::kAll;
  bool float_controls = true;

  bool Takes(Stage stage) const {
    const bool drawn = stage == Stage::kVertex || stage == Stage::kFragment;
    return stage == Stage::kCompute || stages >= (drawn ? Stages::kAlsoVertexAndFragment : Stages::kAll);
  }
};

struct Subject {
  // In case files and findings. With underscores for its hyphens, it also names a fuzz target.
  std::string_view name;
  // For --help.
  std::string_view summary;
  Naming naming = Naming::kFlag;

  // Applies the passes that it runs. Returns whether those that its options name changed the shader.
  bool (*lower)(const Lowering& work) = nullptr;
  void (*emit)(const ir::Shader& shader, const SubjectOptions& options, const CompileHooks& hooks,
               Emitted& emitted) = nullptr;
  // What a shader needs that this back end lacks by design, or nothing. A check then ends at what comes before it.
  std::string_view (*lacks)(const ir::Shader& shader) = nullptr;
  // Whether each of those passes must also give the same result on a copy whose handles are in another order.
  bool scrambles = false;

  // A refusal abandons the enclosing Guard, as unsupported. It may throw a finding of its own, name further steps with
  // this_worker::Enter, and keep source text that it makes on the way with this_worker::Hold.
  std::vector<uint32_t> (*transform)(const Transformation& work) = nullptr;
  // What of a module's interface its options allow it to drop.
  InterfaceOptions (*gives_up)(const SubjectOptions& options) = [](const SubjectOptions&) {
    return InterfaceOptions();
  };

  // Whether `transform` only hands the work to another process, and so needs no worker.
  bool forwards = false;

  // With a command: how that looks, for messages; and whether there may be several, each then named by its number.
  std::string_view command_form = "COMMAND {in} {out}";
  bool repeats = false;
  CommandNeeds (*needs)(std::string_view command) = [](std::string_view) { return CommandNeeds(); };
  // Runs in a worker. One that cannot serve abandons the enclosing Guard. Without it, a command is tried on a shader.
  Introduction (*introduce)(const std::string& command) = nullptr;

  // A failure abandons the enclosing Guard.
  std::unique_ptr<Executor> (*start)(const Startup& startup) = nullptr;
  std::span<const Setting> settings = {};
  // For a person: the part of the engine that a finding lies in, and why.
  std::string (*locate)(const SubjectUse& use, const Finding& finding, const Retry& retry) = nullptr;

  // The options, with any that stand for several written out. Wrong ones abandon the enclosing Guard.
  SubjectOptions (*spell_out)(const SubjectOptions& options) = [](const SubjectOptions& options) { return options; };
  // If set, each option is a step with this name, and a finding is blamed on the first that it needs.
  std::string (*step_of)(std::string_view option) = nullptr;

  // For a bug report: its version, shell lines that make `out`.spv of `in`.spv, and the name of that output.
  std::string (*version)() = nullptr;
  std::string (*commands)(const Transformation& work, std::string_view in, std::string_view out) = nullptr;
  std::string_view output_name = "output";

  // For fuzzing: what it takes, and the subjects to send a program through, if not itself alone without options.
  Features features = {};
  SubjectUses (*choose)(Random& random) = nullptr;
  // An engine with the same options and much of the same code, whose listed bugs may be this one's too.
  std::string_view sibling = {};

  bool is_fuzzed_apart() const { return !ours() && naming != Naming::kNone; }
  bool ours() const { return lower != nullptr; }
};

// For a subject whose options, if it has any, name its parts: its passes, or one of its commands. Without any it is run
// whole, which the option "*" stands for.
SubjectOptions WholeIfEmpty(const SubjectOptions& options);
bool IsWhole(const SubjectOptions& options);
// "tool:2", or "tool" for the whole.
std::string StepOfPart(const Subject& subject, std::string_view option);

// The module with the program's entry point before any others, for a compiler that is not told it and keeps only one.
std::vector<uint32_t> WithEntryPointFirst(const SpirvProgram& program);

// The words of a compiler's output. What is no SPIR-V is thrown as a finding.
std::vector<uint32_t> DecodeOutput(ByteSpan output);

// One word for a shell.
std::string QuoteForShell(std::string_view word);

}  // namespace shrike::validate
