#include "validate/job/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace shrike::validate {

SubjectUse PassesUse(SubjectOptions steps) { return {std::string(subject::kPasses), std::move(steps)}; }

SubjectUse Gfx10Use(const backend::Options& budget) {
  SubjectUse use = {std::string(subject::kGfx10)};
  if (budget.max_vgprs != backend::Options().max_vgprs)
    use.options.push_back(fmt::format("vgprs={}", budget.max_vgprs));
  if (budget.max_sgprs != backend::Options().max_sgprs)
    use.options.push_back(fmt::format("sgprs={}", budget.max_sgprs));
  return use;
}

const SubjectUse* FindUse(const SubjectUses& uses, std::string_view name) {
  const auto found = std::ranges::find(uses, name, &SubjectUse::name);
  return found == uses.end() ? nullptr : &*found;
}

SubjectUse* FindUse(SubjectUses& uses, std::string_view name) {
  return const_cast<SubjectUse*>(FindUse(std::as_const(uses), name));
}

std::string Describe(const SubjectUses& uses) {
  std::string text;
  for (const SubjectUse& use : uses) {
    text += (text.empty() ? "" : ", ") + use.name;
    for (const std::string& option : use.options) text += ' ' + option;
  }
  return text;
}

std::vector<passes::Step> NamedSteps(const Job& job) {
  std::vector<passes::Step> steps;
  for (const SubjectUse& use : job.subjects) {
    if (use.name != subject::kPasses && use.name != subject::kGate) continue;
    for (const std::string& option : use.options) {
      if (option != kStandardPasses) steps.push_back(Unwrap(passes::ParseStep(option, job.outside_pass)));
    }
  }
  return steps;
}

}  // namespace shrike::validate
