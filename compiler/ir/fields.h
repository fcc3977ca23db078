// Declarations as lists of named fields, which is how both the text and the binary form store them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/ir/declarations.h"

namespace shrike::ir {

struct Field {
  // How the text form spells the strings. Readers need not set it.
  enum class Style : uint8_t { kQuoted, kBare, kHex };

  std::string name;
  std::vector<uint32_t> numbers;
  std::vector<std::string> strings;
  Style style = Style::kQuoted;
};

// The fields that differ from their defaults. Handles, and a shader's tables of records, are left to the caller.
template <typename Record>
std::vector<Field> FieldsOf(const Record& record);

// Abandons the enclosing Guard if the record has no such field, or the value does not fit it.
template <typename Record>
void SetField(Record& record, const Field& field);

}  // namespace shrike::ir
