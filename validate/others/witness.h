// What Vulkan allows a program to give, and the comparison of other compilers' work with that.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "oracle/envelope/first_run.h"
#include "validate/job/job.h"
#include "validate/pipeline/report.h"
#include "validate/subjects/vulkan/driver.h"

namespace shrike::validate {

// A few words of another program's complaint, without what varies from input to input, for a signature.
std::string EssenceOf(std::string_view complaint);

// Findings are thrown as Found, against the stage that the caller names.
class Witness {
 public:
  // The job holds SPIR-V and cases. Another compiler may do anything with a case that loses work, so those are left
  // out.
  Witness(const Job& job, uint64_t fuel);

  // A compiler's output must be valid, and keep the entry point.
  SpirvProgram RequireValid(std::span<const uint32_t> words, std::string_view stage) const;
  // It must land in the envelopes: on the reference interpreter, or on a driver.
  void JudgeModule(const SpirvProgram& program, std::string_view stage) const;
  void JudgeDriver(Driver& driver, const SpirvProgram& program, std::string_view stage) const;

  // Passed or inconclusive, with the counts.
  Report Summary() const;

 private:
  struct Trial {
    const Case* launch;
    oracle::FirstRun first;
  };

  const Job& job_;
  std::vector<Trial> trials_;
  // Why a case was left out.
  std::string cause_;
};

}  // namespace shrike::validate
