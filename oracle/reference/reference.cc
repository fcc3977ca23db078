#include "oracle/reference/reference.h"

#include <utility>

#include "oracle/machine/launch.h"
#include "oracle/reference/functions.h"
#include "oracle/reference/interpreter.h"
#include "oracle/spirv/module.h"
#include "runtime/base/random.h"

namespace shrike::oracle {
namespace {

constexpr int kGarbageRounds = 8;

MakeExecutor Interpreters(const reference::Program& program, const Case& launch) {
  return [&] { return std::make_unique<reference::Interpreter>(program, launch); };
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

FirstRun ReferenceProgram::Run(const Case& launch, const RunOptions& options) const {
  return TrackLaunch(launch, program_->traits, options, Interpreters(*program_, launch));
}

FirstRun ReferenceProgram::RunNominally(const Case& launch, const RunOptions& options) const {
  return RunLaunchNominally(launch, program_->traits, options, Interpreters(*program_, launch));
}

std::optional<Mismatch> ReferenceProgram::FindMismatch(const Case& launch, const Envelope& allowed,
                                                       const FirstRun& later, const RunOptions& options) const {
  if (std::optional<Mismatch> undefined = allowed.CheckDefined(launch, later.envelope)) return undefined;
  const auto check = [&](const Contents& contents, RunOptions with) {
    std::optional<Mismatch> mismatch = allowed.Check(launch, contents);
    if (!mismatch || with.precision == Precision::kOurs) return mismatch;
    with.precision = Precision::kOurs;
    return allowed.CheckRearranged(launch, contents, Run(launch, with).envelope);
  };
  std::optional<Mismatch> mismatch = check(later.nominal, options);
  if (mismatch || !allowed.KnowsMoreThan(launch, later.envelope)) return mismatch;
  // An undefined value that reaches a word through a comparison, a mask or a maximum shows only with some garbage.
  Random seeds(options.garbage_seed);
  for (int round = 0; round < kGarbageRounds && !mismatch; ++round) {
    RunOptions other = options;
    other.garbage_seed = seeds.Next() | 1;
    const FirstRun run = RunNominally(launch, other);
    if (!run.fault) mismatch = check(run.nominal, other);
  }
  return mismatch;
}

Result<void> TraceReference(const SpirvProgram& program, const Case& launch, const RunOptions& options,
                            const InstructionTracer& tracer) {
  return Guard([&] {
    const reference::Program decoded = reference::DecodeProgram(Unwrap(SpirvModule::Parse(program)), &tracer);
    RunLaunchNominally(launch, decoded.traits, options, Interpreters(decoded, launch));
  });
}

std::unique_ptr<Engine> MakeReferenceEngine() { return std::make_unique<ReferenceEngine>(); }

}  // namespace shrike::oracle
