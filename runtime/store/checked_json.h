// JSON for reading. The library's own conversions cast any number to any integer type, whether or not it fits.
#pragma once

#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>

#include "runtime/base/error.h"

namespace shrike {

template <typename T, typename = void>
struct CheckedConversion : nlohmann::adl_serializer<T> {};

template <std::unsigned_integral T>
  requires(!std::same_as<T, bool>)
struct CheckedConversion<T> : nlohmann::adl_serializer<T> {
  template <typename Json>
  static void from_json(const Json& json, T& value) {  // NOLINT(readability-identifier-naming)
    const auto* number = json.template get_ptr<const uint64_t*>();
    if (number == nullptr || *number > std::numeric_limits<T>::max()) {
      Reject("expected an unsigned {}-bit integer, not {}", std::numeric_limits<T>::digits,
             json.is_number() ? json.dump() : json.type_name());
    }
    value = static_cast<T>(*number);
  }
};

// A number that does not fit abandons the enclosing Guard. Objects are sorted, so that a huge one is quick to parse.
using CheckedJson = nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, double,
                                         std::allocator, CheckedConversion>;

}  // namespace shrike
