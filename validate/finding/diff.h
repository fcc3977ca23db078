// Shows what a pass changed.
#pragma once

#include <string>
#include <string_view>

namespace shrike::validate {

// The lines in which two listings of IR differ, marked - and +, with a little context. Lines are matched without the
// numbers of their values and blocks, which shift whenever an instruction comes or goes.
std::string DiffListings(std::string_view before, std::string_view after);

}  // namespace shrike::validate
