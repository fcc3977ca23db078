#include "cli/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

namespace shrike::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string JsonLine(const JsonFields& fields) {
  Json object = Json::object();
  for (const auto& [name, value] : fields) std::visit([&](const auto& held) { object[name] = held; }, value);
  return Dump(object) + '\n';
}

void Write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    // The library would also escape these two.
    const size_t run = std::min(text.find_first_of("\"\\"), text.size());
    const std::string quoted = fmt::format("{:?}", text.substr(0, run));
    printable.append(quoted, 1, quoted.size() - 2).append(text.substr(run, 1));
    text.remove_prefix(std::min(run + 1, text.size()));
  }
  return printable;
}

void Say(std::FILE* stream, std::string_view lines) {
  std::string text;
  for (const auto line : std::views::split(lines, '\n')) text += Printable({line.begin(), line.end()}) + '\n';
  Write(stream, std::string_view(text).substr(0, text.size() - 1));
}

ExitStatus Worse(ExitStatus a, ExitStatus b) { return a == ExitStatus::kFailure || b == ExitStatus::kSuccess ? a : b; }

}  // namespace shrike::cli
