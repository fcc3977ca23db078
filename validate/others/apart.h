// Calls into another compiler's library from a forked process, so that its crash or hang is an ordinary finding.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace shrike::validate {

// Returns what `work` does. Its errors abandon the enclosing Guard, and its death is thrown as Found, against `stage`.
std::string RunApart(std::string_view stage, double seconds, const std::function<std::string()>& work);

// The same, for work that gives a module.
std::vector<uint32_t> MakeModuleApart(std::string_view stage, double seconds,
                                      const std::function<std::vector<uint32_t>()>& work);

}  // namespace shrike::validate
