#include "validate/engines/engines.h"

#include "oracle/ir/run.h"
#include "oracle/reference/reference.h"
#include "validate/judge/machine.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::validate {
namespace {

constexpr uint64_t kFuel = 100'000'000;

class CompiledProgram : public LoadedProgram {
 public:
  CompiledProgram(Compiled compiled, Blame& blame)
      : shader_(std::move(compiled.shader)),
        machine_(compiled.emitted.machine ? LoadKernel(compiled.emitted.isa, compiled.emitted.machine->kernel)
                                          : KernelRunner()),
        blame_(blame) {}

  std::optional<Fault> Run(const Case& launch, Contents& contents) override {
    const auto take = [&](auto run) {
      contents = std::move(run.contents);
      return run.fault;
    };
    blame_.Enter(machine_ ? step::kEmulator : step::kOracle);
    if (machine_) return take(machine_(launch, {.fuel = kFuel}));
    return take(oracle::RunIr(shader_, launch, {.fuel = kFuel}));
  }

 private:
  ir::Shader shader_;
  KernelRunner machine_;
  Blame& blame_;
};

class CompilingEngine : public Engine {
 public:
  CompilingEngine(SubjectUses subjects, Blame& blame) : subjects_(std::move(subjects)), blame_(blame) {}

  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    Result<Compiled> compiled = CompileUnchecked({program, {}, subjects_}, {std::bind_front(&Blame::Enter, &blame_)});
    if (!compiled) return std::unexpected(compiled.error());
    return std::make_unique<CompiledProgram>(*std::move(compiled), blame_);
  }

 private:
  SubjectUses subjects_;
  Blame& blame_;
};

}  // namespace

std::unique_ptr<Engine> MakeEngine(std::string_view name, Blame& blame) {
  if (name == "reference") return oracle::MakeReferenceEngine();
  SubjectUses subjects = {PassesUse()};
  if (name != "ir") subjects.emplace_back(std::string(name));
  return std::make_unique<CompilingEngine>(std::move(subjects), blame);
}

}  // namespace shrike::validate
