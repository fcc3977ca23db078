// Functions' signatures and calls.
//
// A SPIR-V pointer type does not say enough for an IR parameter, which has one mode and one layout, or for a pointer
// that has no deref at all. So a function is translated once for each distinct way in which its arguments are passed:
// nearly always once. A composite argument and the result travel through variables of the caller.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/spirv/context.h"

namespace shrike::spirv {

class Calls {
 public:
  // How one argument is passed.
  struct Argument {
    enum class Form : uint8_t {
      kValue,     // A leaf, which may be an address.
      kCopy,      // A deref to a copy of a composite.
      kDeref,     // A pointer.
      kVariable,  // A pointer into `variable` that has no deref, as a value for each of its indices.
    };
    Form form = Form::kValue;
    const Type* pointee = nullptr;
    bool is_volatile = false;
    // For kDeref. These two only tell instances apart.
    ir::Mode mode = ir::Mode::kFunction;
    ir::TypeId type;
    // For kVariable.
    const Variable* variable = nullptr;
    size_t indices = 0;

    auto operator<=>(const Argument&) const = default;
  };

  // One translation of a function.
  struct Instance {
    FunctionCode code;
    std::vector<Argument> arguments;
    ir::FunctionId function;
    std::vector<std::pair<const Instruction*, Instance*>> calls;
    uint32_t callers = 0;
    uint32_t depth = 0;
  };

  // Declares the entry function.
  explicit Calls(Context& context);

  // The next function that is declared but not yet translated, or null.
  Instance* TakePending() { return translated_ < instances_.size() ? &instances_[translated_++] : nullptr; }
  // Defines the parameters at the cursor. Returns where the result goes, if there is one.
  std::optional<Pointer> BindParameters(const Instance& instance);
  void TranslateCall(Instance& caller, const Instruction& call);
  // Once all functions are translated.
  void CheckDepth();

 private:
  const Type& SignatureOf(FunctionCode code) const;
  Argument Pass(Id id, const Type& type, std::vector<ir::Operand>& operands);
  const Object& Receive(const Argument& argument, const Type& type, uint32_t& position);
  Instance& Declare(FunctionCode code, std::vector<Argument> arguments, std::span<const ir::Operand> operands);

  Context& context_;
  std::deque<Instance> instances_;
  size_t translated_ = 0;
  std::map<std::pair<Id, std::vector<Argument>>, Instance*> declared_;
};

}  // namespace shrike::spirv
