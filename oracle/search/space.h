// The cases that a shader can be given: its inputs, less those that the user has pinned. It turns plans into cases.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "oracle/search/pins.h"
#include "oracle/search/plan.h"

namespace shrike::oracle::search {

class Space {
 public:
  // What SearchForInputs fails for abandons the enclosing Guard. The steering must outlive it.
  Space(SpirvProgram program, const Steering& steering, uint64_t seed);

  // These are under a specialization that makes the module a program.
  const SpirvProgram& program() const { return program_; }
  const SpirvModule& module() const { return module_; }
  const Interface& interface() const { return interface_; }

  std::span<const Input> inputs() const { return inputs_; }
  Specialization SpecializationOf(const Plan& plan) const { return plan.Specialize(inputs_, program_.specialization); }
  // Whether every Vulkan device that takes module() also takes it when it is so specialized.
  bool IsWithinLimits(const SpirvModule& specialized) const;
  // `interface` is that under the plan's specialization. It adds what it costs to `work`.
  Result<Case> MakeCase(const Plan& plan, const Interface& interface, uint64_t& work);

 private:
  SpirvModule ParseAnyhow();
  bool IsPinned(const Input& input) const;

  SpirvProgram program_;
  const Steering& steering_;
  uint64_t seed_;
  std::vector<SpecConstant> constants_;
  Specialization pinned_;
  SpirvModule module_;
  Interface interface_;
  std::vector<PushPin> push_pins_;
  std::vector<Input> inputs_;
  std::map<std::tuple<Specialization, InputStyle, uint64_t, LaunchWishes>, Result<Case>> seeded_;
};

}  // namespace shrike::oracle::search
