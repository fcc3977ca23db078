#include "validate/job/finding_json.h"

#include <type_traits>

namespace shrike::validate {
namespace {

template <typename SomeFinding, typename Visit>
void ForEachStoredMember(SomeFinding& finding, const Visit& visit) {
  visit("step", finding.step);
  visit("cause", finding.cause);
  visit("subject", finding.subject);
  visit("place", finding.place);
  visit("message", finding.message);
  visit("vague", finding.vague);
  visit("sanitized", finding.sanitized);
  visit("inconclusive", finding.inconclusive);
  visit("trigger", finding.trigger);
  visit("pass", finding.evidence.pass);
  visit("before", finding.evidence.before);
  visit("after", finding.evidence.after);
  visit("diff", finding.evidence.diff);
  visit("words", finding.evidence.words);
  visit("first_value", finding.evidence.first_value);
  visit("log", finding.evidence.log);
}

}  // namespace

nlohmann::ordered_json FindingToJson(const Finding& finding) {
  nlohmann::ordered_json json = {{"kind", KindName(finding.kind)}};
  ForEachStoredMember(finding, [&]<typename T>(const char* name, const T& value) {
    if (value != T()) json[name] = value;
  });
  return json;
}

Finding FindingFromJson(const CheckedJson& json) {
  const auto name = json.at("kind").get<std::string>();
  const std::optional<FindingKind> kind = FindKind(name);
  if (!kind) Reject("there is no kind of finding {:?}", name);
  Finding finding = {.kind = *kind};
  ForEachStoredMember(finding, [&]<typename T>(const char* member, T& value) { value = json.value(member, T()); });
  return finding;
}

}  // namespace shrike::validate
