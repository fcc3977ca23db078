// Shell completion. Each shell gets a few lines that ask `shrike complete` for candidates, so that none goes stale.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace shrike::cli {

// As the type name of an option or argument, it has passes completed. A type name such as a|b lists its own values.
inline constexpr const char* kPassType = "PASS";

// An unknown shell abandons the enclosing Guard.
std::string_view CompletionScript(std::string_view shell);

// What the last of `words`, which follow "shrike", may become. If there is nothing, shells offer files.
std::vector<std::string> Complete(const CLI::App& app, std::span<const std::string> words);

}  // namespace shrike::cli
