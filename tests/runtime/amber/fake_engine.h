// An engine whose shaders are C++ functions, so that scripts can be tested without an interpreter.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/amber/run.h"
#include "runtime/device/engine.h"

namespace shrike::amber {

class FakeEngine : public Engine {
 public:
  using Function = std::function<void(const Case&, Contents&)>;

  // A stage without a function does nothing.
  std::map<Stage, Function> functions;
  std::optional<Fault> fault;
  std::vector<SpirvProgram> loaded;
  std::vector<Case> launches;
  Outcome outcome;

  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    loaded.push_back(program);
    return std::make_unique<Program>(*this);
  }

  // The failures, one a line, or the error after "invalid: " or "unsupported: ". Empty for a pass.
  std::string Run(const std::string& text) {
    const Result<Outcome> result = Guard([&] { return Unwrap(RunScript(Unwrap(ParseScript(text)), *this)); });
    if (!result) {
      return (result.error().kind == Error::Kind::kInvalid ? "invalid: " : "unsupported: ") + result.error().message;
    }
    outcome = *result;
    std::string failures;
    for (const std::string& failure : outcome.failures) failures += (failures.empty() ? "" : "\n") + failure;
    return failures;
  }

 private:
  class Program : public LoadedProgram {
   public:
    explicit Program(FakeEngine& engine) : engine_(engine) {}

    std::optional<Fault> Run(const Case& launch, Contents& contents) override {
      engine_.launches.push_back(launch);
      if (engine_.functions.contains(launch.stage)) engine_.functions[launch.stage](launch, contents);
      return engine_.fault;
    }

   private:
    FakeEngine& engine_;
  };
};

}  // namespace shrike::amber
