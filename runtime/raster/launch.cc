#include "runtime/raster/launch.h"

#include <algorithm>
#include <utility>

namespace shrike::raster {
namespace {

// A larger launch gets no print log, which changes nothing else that it does.
constexpr uint64_t kMaxLoggedInvocations = 1 << 16;

// The resources' memories are the first of a launch's.
void KeepWrites(Contents& contents, Case& resources) {
  std::move(contents.begin(), contents.begin() + std::ssize(resources.contents), resources.contents.begin());
}

}  // namespace

Result<Shader> Shader::Load(const SpirvProgram& program, Engine& engine) {
  return Guard([&] {
    std::unique_ptr<LoadedProgram> loaded = Unwrap(engine.Load(program));
    return Shader(program.stage, std::move(loaded), Unwrap(ScanInterface(program)));
  });
}

Case Shader::StartCase(const Case& resources, uint64_t invocations) const {
  Case launch = resources;
  launch.stage = stage_;
  if (interface_.prints && invocations > 0 && invocations <= kMaxLoggedInvocations) {
    launch.print_log = RecordTable{launch.AddMemory(Bytes(invocations * kPrintLogBytes)), kPrintLogBytes};
  }
  return launch;
}

std::optional<Fault> Shader::Dispatch(Case& resources, const std::array<uint32_t, 3>& workgroups) {
  const uint64_t count = uint64_t{workgroups[0]} * workgroups[1] * workgroups[2];
  if (count == 0) return std::nullopt;
  Case launch = StartCase(resources, count * interface_.workgroup_size.value_or(0));
  launch.workgroups = workgroups;
  Contents contents = launch.contents;
  std::optional<Fault> fault = program_->Run(launch, contents);
  KeepWrites(contents, resources);
  return fault;
}

std::expected<Bytes, Fault> Shader::Shade(Case& resources, Bytes inputs) {
  const size_t invocations = inputs.size() / interface_.inputs.stride;
  const uint32_t output_stride = interface_.outputs.stride;
  Case launch = StartCase(resources, invocations);
  launch.invocations = invocations;
  launch.inputs = RecordTable{launch.AddMemory(std::move(inputs)), interface_.inputs.stride};
  launch.outputs = RecordTable{launch.AddMemory(Bytes(invocations * output_stride)), output_stride};
  Contents contents = launch.contents;
  std::optional<Fault> fault = program_->Run(launch, contents);
  KeepWrites(contents, resources);
  if (fault) return std::unexpected(*std::move(fault));
  return std::move(contents[launch.outputs->memory]);
}

}  // namespace shrike::raster
