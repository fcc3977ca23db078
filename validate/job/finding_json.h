// The stored form of a finding, whose members have the names of the structure's own. Empty ones are left out.
#pragma once

#include <nlohmann/json.hpp>

#include "runtime/store/checked_json.h"
#include "validate/finding/finding.h"

namespace shrike::validate {

nlohmann::ordered_json FindingToJson(const Finding& finding);
// It throws the JSON library's exceptions, or abandons the enclosing Guard.
Finding FindingFromJson(const CheckedJson& json);

}  // namespace shrike::validate
