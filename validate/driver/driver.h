// A Vulkan driver in a worker process, so that its crash or hang is a Fault and the caller goes on.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/base/error.h"
#include "runtime/device/engine.h"

namespace shrike::validate {

struct DriverOptions {
  // A part of the device's name, in any letter case. Empty for lavapipe.
  std::string device;
  // The wall-clock time that one launch may take, compiling included.
  double seconds = 20;
};

struct DriverInfo {
  std::string device;
  // The driver's name and version, for a bug report.
  std::string version;
  uint32_t subgroup_size = 0;
};

// Only the process that started a Driver may use it. It must outlive the programs that it loads.
class Driver : public Engine {
 public:
  static Result<std::unique_ptr<Driver>> Start(const DriverOptions& options);

  const DriverInfo& info() const;

  // An Error of kind kUnsupported if the device lacks something.
  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override;
  // An Error of kind kUnsupported if the device cannot run this launch of this program.
  Result<void> Supports(const SpirvProgram& program, const Case& launch);
};

}  // namespace shrike::validate
