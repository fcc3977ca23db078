#include "validate/subjects/diff/diff.h"

#include <algorithm>

namespace shrike::validate {

const Subject kDiff = {.name = "diff",
                       .naming = Naming::kNone,
                       .transform =
                           [](const Transformation& work) {
                             if (work.replacement.empty()) Reject("the second module is missing");
                             return work.replacement;
                           },
                       .gives_up =
                           [](const SubjectOptions& options) {
                             return std::ranges::count(options, kThroughIr) != 0 ? kThroughOurIr : InterfaceOptions();
                           },
                       .output_name = "second"};

}  // namespace shrike::validate
