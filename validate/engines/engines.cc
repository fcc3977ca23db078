#include "validate/engines/engines.h"

#include "oracle/ir/run.h"
#include "oracle/reference/reference.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/machine.h"

namespace shrike::validate {
namespace {

constexpr uint64_t kFuel = 100'000'000;

class CompiledProgram : public LoadedProgram {
 public:
  CompiledProgram(Compiled compiled, Isa isa, StageListener listener)
      : shader_(std::move(compiled.shader)),
        machine_(compiled.machine ? LoadKernel(isa, compiled.machine->kernel) : KernelRunner()),
        listener_(std::move(listener)) {}

  std::optional<Fault> Run(const Case& launch, Contents& contents) override {
    const auto take = [&](auto run) {
      contents = std::move(run.contents);
      return run.fault;
    };
    listener_(machine_ ? stage::kEmulator : stage::kOracle);
    if (machine_) return take(machine_(launch, {.fuel = kFuel}));
    return take(oracle::RunIr(shader_, launch, {.fuel = kFuel}));
  }

 private:
  ir::Shader shader_;
  KernelRunner machine_;
  StageListener listener_;
};

class CompilingEngine : public Engine {
 public:
  CompilingEngine(Recipe recipe, StageListener listener) : recipe_(std::move(recipe)), listener_(std::move(listener)) {}

  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    Result<Compiled> compiled = CompileUnchecked(program, recipe_, {listener_});
    if (!compiled) return std::unexpected(compiled.error());
    return std::make_unique<CompiledProgram>(*std::move(compiled), recipe_.isa, listener_);
  }

 private:
  Recipe recipe_;
  StageListener listener_;
};

}  // namespace

std::unique_ptr<Engine> MakeEngine(std::string_view name, const StageListener& listener) {
  if (name == "reference") return oracle::MakeReferenceEngine();
  const std::optional<Isa> isa = FindIsa(name);
  return std::make_unique<CompilingEngine>(isa ? Recipe{.isa = *isa} : Recipe{.backend = std::nullopt}, listener);
}

}  // namespace shrike::validate
