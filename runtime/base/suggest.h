// Help with a mistyped name.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace shrike {

// The end of the message for a name that is not known: "; did you mean check?", or nothing. Known names that hold it
// whole, or nearly are it, qualify.
std::string Suggest(std::string_view name, std::span<const std::string_view> known);

}  // namespace shrike
