#include "cli/completion.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "compiler/passes/pass.h"
#include "runtime/base/error.h"

namespace shrike::cli {
namespace {

constexpr std::string_view kBash = R"(_shrike() {
  mapfile -t COMPREPLY < <(command shrike complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _shrike shrike
)";

constexpr std::string_view kZsh = R"sh(#compdef shrike
_shrike() {
  local -a found=(${(f)"$(command shrike complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _shrike ]]; then _shrike "$@"; else compdef _shrike shrike; fi
)sh";

constexpr std::string_view kFish = R"(function __shrike_complete
    set -l last (commandline -ct)
    command shrike complete -- (commandline -opc)[2..] "$last" 2>/dev/null | string match -r '.+'
end
complete -c shrike -n '__shrike_complete >/dev/null' -f -a '(__shrike_complete)'
)";

std::vector<std::string> ValuesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  if (type.contains('|')) return CLI::detail::split(type, '|');
  std::vector<std::string> values;
  if (type != kPassType) return values;
  for (const passes::Pass& pass : passes::AllPasses()) values.emplace_back(pass.name);
  return values;
}

std::vector<std::string> CandidatesOf(const CLI::App& command, const std::string& previous, bool wants_option) {
  const CLI::Option* taker = previous.starts_with('-') ? command.get_option_no_throw(previous) : nullptr;
  if (taker != nullptr && taker->get_items_expected_max() > 0) return ValuesOf(*taker);
  std::vector<std::string> candidates;
  for (const CLI::Option* option : command.get_options()) {
    if (wants_option) {
      for (const std::string& name : option->get_lnames()) candidates.push_back("--" + name);
    } else if (option->get_positional()) {
      candidates = ValuesOf(*option);
    }
  }
  for (const CLI::App* next : command.get_subcommands({})) {
    if (!next->get_group().empty()) candidates.push_back(next->get_name());
  }
  return candidates;
}

}  // namespace

std::string_view CompletionScript(std::string_view shell) {
  if (shell == "bash") return kBash;
  if (shell == "zsh") return kZsh;
  if (shell == "fish") return kFish;
  Unsupported("the shell {:?} is unsupported; the shells are bash, zsh and fish", shell);
}

std::vector<std::string> Complete(const CLI::App& app, std::span<const std::string> words) {
  if (words.empty()) return {};
  const std::span before = words.first(words.size() - 1);
  const CLI::App* command = &app;
  for (const std::string& word : before) {
    if (const CLI::App* named = command->get_subcommand_no_throw(word)) command = named;
  }
  // In a list, it is the last item that is completed.
  const std::string& last = words.back();
  const std::string listed = last.substr(0, last.rfind(',') + 1);
  std::vector<std::string> found;
  for (const std::string& candidate :
       CandidatesOf(*command, before.empty() ? "" : before.back(), last.starts_with('-'))) {
    if ((listed + candidate).starts_with(last)) found.push_back(listed + candidate);
  }
  return found;
}

}  // namespace shrike::cli
