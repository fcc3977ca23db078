// The memories of a concrete launch.
#include <fmt/format.h>

#include <algorithm>

#include "oracle/ir/concrete.h"
#include "oracle/machine/memory.h"

namespace shrike::oracle::flat {

Window Window::Part(uint64_t offset, uint64_t bytes) const {
  if (offset >= size) return {};
  return {data + offset, undefined + offset, static_cast<uint32_t>(std::min(bytes, size - offset)), memory};
}

void Window::Undefine() const { std::fill_n(undefined, size, 0xff); }
uint32_t Window::Word(uint32_t offset) const { return Holds(offset, 4) ? LoadBits({data, size}, offset, 4) : 0; }

void Window::Put(uint32_t offset, uint64_t bits, uint32_t bytes, bool defined) const {
  if (!Holds(offset, bytes)) return;
  StoreBits({data, size}, offset, bytes, bits);
  StoreBits({undefined, size}, offset, bytes, defined ? 0 : UINT64_MAX);
}

ConcreteLaunch::ConcreteLaunch(const Program& decoded, const Case& launched, const IrRunOptions& run_options,
                               IrRun& outcome)
    : program(decoded),
      launch(launched),
      options(run_options),
      run(outcome),
      garbage(options.garbage_seed),
      shared(program.shared_bytes),
      shared_undefined(program.shared_bytes),
      constants(program.constant_data),
      constants_undefined(constants.size()),
      written(launch.contents.size()),
      assumed_constant(launch.contents.size()) {
  const auto fits = [](unsigned width) { return width == 1 || width == 32; };
  kernels.reserve(program.steps.size());
  for (const Step& step : program.steps) {
    kernels.push_back(fits(step.width) && fits(program.widths[step.result]) ? FindKernel(step.op) : nullptr);
  }
}

Window ConcreteLaunch::OfMemory(MemoryId memory) {
  if (memory >= run.contents.size()) return {};
  Bytes& bytes = run.contents[memory];
  return {bytes.data(), run.undefined[memory].data(), static_cast<uint32_t>(bytes.size()), memory};
}

Window ConcreteLaunch::OfRecord(const std::optional<RecordTable>& table, uint64_t index) {
  return table && index <= UINT32_MAX ? OfMemory(table->memory).Part(index * table->stride, table->stride) : Window();
}

const Descriptor* ConcreteLaunch::DescriptorAt(uint32_t handle) const {
  return DescriptorOf(handle) < launch.descriptors.size() ? &launch.descriptors[DescriptorOf(handle)] : nullptr;
}

Window ConcreteLaunch::OfHandle(uint32_t handle) {
  const Descriptor* descriptor = DescriptorAt(handle);
  if (descriptor == nullptr || !descriptor->memory) return {};
  return OfMemory(*descriptor->memory).Part(descriptor->offset, descriptor->size);
}

Window ConcreteLaunch::OfAddress(uint64_t address) {
  const auto memory = static_cast<MemoryId>((address >> 32) - 1);
  return IsAddressable(launch, memory) ? OfMemory(memory) : Window();
}

void ConcreteLaunch::NoteCause(std::string_view cause) {
  if (run.cause.empty()) run.cause = cause;
}

void ConcreteLaunch::NoteFault(Fault::Kind kind, std::string_view check, uint32_t invocation) {
  if (!run.fault) run.fault = {kind, std::string(check), fmt::format("{} in invocation {}", check, invocation)};
}

}  // namespace shrike::oracle::flat
