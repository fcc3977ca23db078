#include "cli/output.h"

#include <nlohmann/json.hpp>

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

ExitStatus Worse(ExitStatus a, ExitStatus b) { return a == ExitStatus::kFailure || b == ExitStatus::kSuccess ? a : b; }

}  // namespace shrike::cli
