#include "validate/engines/engines.h"

#include "compiler/emulator/emulator.h"
#include "oracle/ir/run.h"
#include "oracle/reference/reference.h"
#include "validate/pipeline/compile.h"

namespace shrike::validate {
namespace {

constexpr uint64_t kFuel = 100'000'000;

class CompiledProgram : public LoadedProgram {
 public:
  CompiledProgram(Compiled compiled, StageListener listener)
      : compiled_(std::move(compiled)), listener_(std::move(listener)) {}

  std::optional<Fault> Run(const Case& launch, Contents& contents) override {
    const auto take = [&](auto run) {
      contents = std::move(run.contents);
      return run.fault;
    };
    listener_(compiled_.machine ? stage::kEmulator : stage::kOracle);
    if (compiled_.machine) return take(emulator::Run(compiled_.machine->kernel, launch, {.fuel = kFuel}));
    return take(oracle::RunIr(compiled_.shader, launch, {.fuel = kFuel}));
  }

 private:
  Compiled compiled_;
  StageListener listener_;
};

class CompilingEngine : public Engine {
 public:
  CompilingEngine(Recipe recipe, StageListener listener) : recipe_(std::move(recipe)), listener_(std::move(listener)) {}

  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    Result<Compiled> compiled = CompileUnchecked(program, recipe_, {listener_});
    if (!compiled) return std::unexpected(compiled.error());
    return std::make_unique<CompiledProgram>(*std::move(compiled), listener_);
  }

 private:
  Recipe recipe_;
  StageListener listener_;
};

}  // namespace

std::unique_ptr<Engine> MakeEngine(std::string_view name, const StageListener& listener) {
  if (name == "reference") return oracle::MakeReferenceEngine();
  return std::make_unique<CompilingEngine>(name == "ir" ? Recipe{.backend = std::nullopt} : Recipe{}, listener);
}

}  // namespace shrike::validate
