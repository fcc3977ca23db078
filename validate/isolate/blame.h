// The way from a failure to a finding.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/error.h"
#include "validate/finding/finding.h"

namespace shrike::validate {

// Knows the running subject and step, so that whatever goes wrong can be blamed on them. In a worker it tells the
// parent of them too, in case the process dies.
class Blame {
 public:
  explicit Blame(std::string_view step = step::kLoad) : step_(step) {}

  void Enter(std::string_view step);
  void EnterSubject(std::string_view subject) { subject_ = subject; }
  std::string_view step() const { return step_; }

  // Throws a finding against the running step.
  [[noreturn]] void Fail(Finding finding) const;
  [[noreturn]] void Fail(FindingKind kind, std::string cause, std::string message, std::string after = {}) const;

  // Runs `work`, and returns what it found. A failed internal check, or any other exception, is a crash.
  std::optional<Finding> Catch(const std::function<void()>& work) const;
  // As Catch, and also a Guard: work that rejects its input gives the error.
  Result<std::optional<Finding>> Try(const std::function<void()>& work) const;

 private:
  std::string subject_;
  std::string step_;
};

// Whether `work` ends with neither an error nor a finding, for callers that would report neither.
bool Succeeds(const std::function<void()>& work);

}  // namespace shrike::validate
