// Launches of one shader on resources that outlive each launch.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/device/engine.h"
#include "runtime/raster/interface.h"

namespace shrike::raster {

// In the functions below, `resources` is a Case with only descriptors, push constants and their memories. The
// launch's writes are left in it.
class Shader {
 public:
  static Result<Shader> Load(const SpirvProgram& program, Engine& engine);

  const Interface& interface() const { return interface_; }

  std::optional<Fault> Dispatch(Case& resources, const std::array<uint32_t, 3>& workgroups);

  // Runs a vertex or fragment shader once for each record of `inputs`, and returns the output records.
  std::expected<Bytes, Fault> Shade(Case& resources, Bytes inputs);

 private:
  Shader(Stage stage, std::unique_ptr<LoadedProgram> program, Interface interface)
      : stage_(stage), program_(std::move(program)), interface_(std::move(interface)) {}

  Case StartCase(const Case& resources, uint64_t invocations) const;

  Stage stage_;
  std::unique_ptr<LoadedProgram> program_;
  Interface interface_;
};

}  // namespace shrike::raster
