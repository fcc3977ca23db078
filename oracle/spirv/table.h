// Small constant tables from SPIR-V's enumerants to what they stand for.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

namespace shrike::oracle {

template <typename Key, typename Meaning, size_t Size>
constexpr std::optional<Meaning> LookUp(const std::pair<Key, Meaning> (&table)[Size], Key key) {
  for (const auto& [candidate, meaning] : table) {
    if (candidate == key) return meaning;
  }
  return std::nullopt;
}

}  // namespace shrike::oracle
