#include "oracle/reference/reference.h"

#include <utility>

#include "oracle/machine/launch.h"
#include "oracle/reference/functions.h"
#include "oracle/reference/interpreter.h"
#include "oracle/spirv/module.h"
#include "runtime/base/random.h"

namespace shrike::oracle {
namespace {

constexpr int kGarbageRounds = 10;

MakeExecutor Interpreters(const reference::Program& program, const Case& launch, std::vector<bool>& ran,
                          Observer* observer = nullptr) {
  return [&, observer] { return std::make_unique<reference::Interpreter>(program, launch, ran, observer); };
}

class NominalProgram : public LoadedProgram {
 public:
  explicit NominalProgram(ReferenceProgram program) : program_(std::move(program)) {}

  std::optional<Fault> Run(const Case& launch, Contents& contents) override {
    FirstRun run = program_.RunNominally(launch, {.fuel = kScriptFuel});
    contents = std::move(run.nominal);
    return std::move(run.fault);
  }

 private:
  ReferenceProgram program_;
};

class ReferenceEngine : public Engine {
 public:
  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    Result<ReferenceProgram> loaded = ReferenceProgram::Load(program);
    if (!loaded) return std::unexpected(std::move(loaded.error()));
    return std::make_unique<NominalProgram>(*std::move(loaded));
  }
};

}  // namespace

ReferenceProgram::ReferenceProgram(std::shared_ptr<const reference::Program> program) : program_(std::move(program)) {}

Result<ReferenceProgram> ReferenceProgram::Load(const SpirvProgram& program) {
  return Guard([&] {
    const SpirvModule module = Unwrap(SpirvModule::Parse(program));
    return ReferenceProgram(std::make_shared<const reference::Program>(reference::DecodeProgram(module)));
  });
}

Result<ReferenceProgram> ReferenceProgram::Load(const SpirvModule& module, const WatchList& watched) {
  return Guard([&] {
    return ReferenceProgram(
        std::make_shared<const reference::Program>(reference::DecodeProgram(module, nullptr, watched)));
  });
}

std::span<const Id> ReferenceProgram::labels() const { return program_->labels; }

FirstRun ReferenceProgram::Run(const Case& launch, const RunOptions& options) const {
  return RunObserved(launch, options, nullptr);
}

FirstRun ReferenceProgram::RunObserved(const Case& launch, const RunOptions& options, Observer* observer) const {
  std::vector<bool> ran(program_->labels.size());
  FirstRun run = TrackLaunch(launch, program_->traits, options, Interpreters(*program_, launch, ran, observer));
  run.blocks = std::move(ran);
  return run;
}

FirstRun ReferenceProgram::RunNominally(const Case& launch, const RunOptions& options) const {
  std::vector<bool> ran(program_->labels.size());
  return RunLaunchNominally(launch, program_->traits, options, Interpreters(*program_, launch, ran));
}

std::optional<Mismatch> ReferenceProgram::FindMismatch(const Case& launch, const Envelope& allowed,
                                                       const FirstRun& later, const RunOptions& options) const {
  if (std::optional<Mismatch> undefined = allowed.CheckDefined(launch, later.envelope)) return undefined;
  const auto check = [&](const Contents& contents, RunOptions with) {
    std::optional<Mismatch> mismatch = allowed.Check(launch, contents);
    if (!mismatch || with.precision == Precision::kOurs) return mismatch;
    with.precision = Precision::kOurs;
    return allowed.CheckRearranged(launch, contents, Run(launch, with).envelope, later.extreme_floats);
  };
  std::optional<Mismatch> mismatch = check(later.nominal, options);
  if (mismatch || !allowed.KnowsMoreThan(launch, later.envelope)) return mismatch;
  for (const RunOptions& other : WithOtherGarbage(options)) {
    const FirstRun run = RunNominally(launch, other);
    if (!run.fault) mismatch = check(run.nominal, other);
    if (mismatch) break;
  }
  return mismatch;
}

std::vector<RunOptions> WithOtherGarbage(const RunOptions& options) {
  std::vector<RunOptions> rounds(kGarbageRounds, options);
  Random seeds(options.garbage_seed);
  for (RunOptions& round : rounds) round.garbage_seed = seeds.Next() | 1;
  // Random bits are hardly ever zero or less than a small count, nor as large as a count that wrapped.
  rounds[0].garbage_fill = 0;
  rounds[1].garbage_fill = ~uint64_t{0};
  return rounds;
}

Result<void> TraceReference(const SpirvProgram& program, const Case& launch, const RunOptions& options,
                            const InstructionTracer& tracer) {
  return Guard([&] {
    const reference::Program decoded = reference::DecodeProgram(Unwrap(SpirvModule::Parse(program)), &tracer);
    std::vector<bool> ran(decoded.labels.size());
    RunLaunchNominally(launch, decoded.traits, options, Interpreters(decoded, launch, ran));
  });
}

std::unique_ptr<Engine> MakeReferenceEngine() { return std::make_unique<ReferenceEngine>(); }

}  // namespace shrike::oracle
