// Inputs and outputs. Each that the second module uses must be declared as the first module declared it.
#include <algorithm>

#include "validate/interface/rules.h"
#include "validate/interface/slots.h"

namespace shrike::validate::interface {
namespace {

// The cause of a change, if there is one.
using Cause = std::optional<std::string>;

Cause CompareFlag(std::string_view name, bool was, bool is) {
  return was == is ? Cause() : fmt::format("{} {}", name, was ? "lost" : "added");
}

Cause CompareDeclarations(const SlotKey& key, const Slot& was, const Slot& is) {
  if (key.built_in) return std::nullopt;
  if (was.scalar_type->op != is.scalar_type->op ||
      !std::ranges::equal(was.scalar_type->operands, is.scalar_type->operands)) {
    return "type changed";
  }
  if (Cause cause = CompareFlag("PerPrimitiveEXT", was.per_primitive, is.per_primitive)) return cause;
  if (Cause cause = CompareFlag("PerVertexKHR", was.per_vertex, is.per_vertex)) return cause;
  return CompareFlag("Patch", was.patch, is.patch);
}

// Only a fragment shader's inputs are interpolated.
Cause CompareInterpolation(const SlotKey& key, const Slot& was, const Slot& is, const InterfaceOptions& options) {
  using enum spv::BuiltIn;
  if (key.built_in && key.built_in != BaryCoordKHR && key.built_in != BaryCoordNoPerspKHR) return std::nullopt;
  if (was.flat || is.flat) return CompareFlag("Flat", was.flat, is.flat);
  if (Cause cause = CompareFlag("NoPerspective", was.no_perspective, is.no_perspective)) return cause;
  if (options.ignores_pipeline) return std::nullopt;
  if (Cause cause = CompareFlag("Sample", was.sample, is.sample)) return cause;
  // An undecorated input may be interpolated anywhere in the fragment, so Centroid may be added.
  return was.centroid && !is.centroid && !is.sample ? Cause("Centroid lost") : std::nullopt;
}

Cause CompareOutputs(const Slot& was, const Slot& is, const InterfaceOptions& options) {
  if (was.capture != is.capture) {
    return CompareFlag("Xfb", was.capture.has_value(), is.capture.has_value()).value_or("Xfb changed");
  }
  if (was.stream != is.stream && (was.capture || !options.ignores_pipeline)) return "Stream changed";
  return was.invariant && !is.invariant && !options.ignores_pipeline ? Cause("Invariant lost") : std::nullopt;
}

// The built-in outputs that have a default where a shader does not write them.
bool OverridesDefault(spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  return built_in == FragDepth || built_in == SampleMask || built_in == FragStencilRefEXT || built_in == Layer ||
         built_in == ViewportIndex || built_in == PrimitiveShadingRateKHR || built_in == CullPrimitiveEXT;
}

class SlotComparison {
 public:
  SlotComparison(Side& before, Side& after, spv::StorageClass storage, const InterfaceOptions& options)
      : before_(before),
        after_(after),
        options_(options),
        is_input_(storage == spv::StorageClass::Input),
        old_slots_(ListSlots(before, storage)),
        new_slots_(ListSlots(after, storage)) {}

  Change Run() {
    for (const auto& [key, slot] : new_slots_) {
      const auto old = old_slots_.find(key);
      const Cause cause = old == old_slots_.end() ? JudgeNewSlot(key, slot) : Compare(key, old->second, slot);
      if (!cause || !Uses(after_, slot)) continue;
      if (old != old_slots_.end() && !Uses(before_, old->second)) continue;
      return InterfaceChange{*cause, fmt::format("{} on the {} {}, at {}", *cause, is_input_ ? "input" : "output",
                                                 after_.Describe(*slot.variable), key.Describe())};
    }
    return std::nullopt;
  }

 private:
  static bool Uses(Side& side, const Slot& slot) { return side.flow().Uses(*slot.variable, slot.member); }

  Cause Compare(const SlotKey& key, const Slot& was, const Slot& is) const {
    if (Cause cause = CompareDeclarations(key, was, is)) return cause;
    if (!is_input_) return CompareOutputs(was, is, options_);
    return after_.program().stage == Stage::kFragment ? CompareInterpolation(key, was, is, options_) : std::nullopt;
  }

  Cause JudgeNewSlot(const SlotKey& key, const Slot& slot) {
    if (key.built_in) return !is_input_ && OverridesDefault(*key.built_in) ? Cause("output added") : std::nullopt;
    // A vector or an array may have grown around what is used.
    const auto is_kept = [&](const auto& other) {
      return other.second.variable == slot.variable && other.second.member == slot.member &&
             old_slots_.contains(other.first);
    };
    if (std::ranges::any_of(new_slots_, is_kept)) return std::nullopt;
    if (is_input_) return "Location changed";
    // A new output only defines what was undefined, unless it has taken the place of another.
    for (const auto& [old_key, old_slot] : old_slots_) {
      if (old_key.built_in || new_slots_.contains(old_key) || !Uses(before_, old_slot)) continue;
      return old_key.index != key.index ? "Index changed" : "Location changed";
    }
    return std::nullopt;
  }

  Side& before_;
  Side& after_;
  const InterfaceOptions& options_;
  const bool is_input_;
  const Slots old_slots_;
  const Slots new_slots_;
};

}  // namespace

Change CompareStageVariables(Side& before, Side& after, const InterfaceOptions& options) {
  if (Change change = SlotComparison(before, after, spv::StorageClass::Input, options).Run()) return change;
  return SlotComparison(before, after, spv::StorageClass::Output, options).Run();
}

}  // namespace shrike::validate::interface
