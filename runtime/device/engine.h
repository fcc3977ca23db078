// What a script runner needs from something that executes shaders.
#pragma once

#include <memory>
#include <optional>

#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike {

// One stage, ready to launch.
class LoadedProgram {
 public:
  virtual ~LoadedProgram() = default;

  // Runs one launch. `contents` starts as launch.contents, and ends as the result.
  virtual std::optional<Fault> Run(const Case& launch, Contents& contents) = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  virtual Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) = 0;
};

}  // namespace shrike
