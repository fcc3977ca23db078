// Telling which binding a handle comes from, and using the driver's own.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "compiler/ir/builder.h"
#include "runtime/device/device_state.h"

namespace shrike::passes {

// Follows handles through moves, selects, phis and lanes, back to their `descriptor` ops.
class HandleTracer {
 public:
  HandleTracer(const ir::Shader& shader, std::vector<BindingId> marked) : shader_(shader), marked_(std::move(marked)) {}

  // The position in `marked` of the handle's binding. A handle that may or may not come from one is unsupported.
  std::optional<size_t> Find(ir::Value handle);

 private:
  const ir::Shader& shader_;
  std::vector<BindingId> marked_;
  std::map<uint32_t, std::optional<size_t>> known_;
};

// The entries of some state, by the handles of their bindings.
template <typename Entry>
class MarkedHandles {
 public:
  MarkedHandles(const ir::Shader& shader, const std::vector<Entry>& entries)
      : entries_(entries), tracer_(shader, Bindings(entries)) {}

  // Null for an absent handle, or one of another binding.
  const Entry* Find(ir::Value handle) {
    const std::optional<size_t> index = handle ? tracer_.Find(handle) : std::nullopt;
    return index ? &entries_[*index] : nullptr;
  }

 private:
  static std::vector<BindingId> Bindings(const std::vector<Entry>& entries) {
    std::vector<BindingId> bindings(entries.size());
    for (size_t i = 0; i < entries.size(); ++i) bindings[i] = entries[i].where;
    return bindings;
  }

  const std::vector<Entry>& entries_;
  HandleTracer tracer_;
};

// Null for a variable without a descriptor, or in another binding.
template <typename Entry>
const Entry* EntryOfVariable(const std::vector<Entry>& entries, const ir::Variable& variable) {
  const auto found = std::ranges::find(entries, BindingId{variable.set, variable.binding}, &Entry::where);
  return HasDescriptor(variable.mode) && found != entries.end() ? &*found : nullptr;
}

ir::Value DriverHandle(ir::Builder& b, const DeviceState& state, uint32_t binding, uint32_t element = 0);
// Declares a buffer that holds an array.
void DeclareDriverBuffer(ir::Shader& shader, const DeviceState& state, ir::Variable buffer, ir::TypeId element,
                         uint32_t length);
ir::Value LoadDriverWords(ir::Builder& b, const DeviceState& state, uint32_t binding, ir::Value offset, uint32_t words);

}  // namespace shrike::passes
