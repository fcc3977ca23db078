// Where another program's code died, and what it last said.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace shrike::validate {

struct CodePlace {
  // The file's name, without its folder.
  std::string_view library;
  // Mangled. Null if the library hides the name.
  const char* function = nullptr;
  ptrdiff_t offset = 0;
};

// Nothing for an address outside every library. It does not allocate, so a signal handler may call it.
std::optional<CodePlace> PlaceOf(const void* address);

// The last line of a log that is not blank, cut to a length that suits a message.
std::string_view LastLine(std::string_view log);

}  // namespace shrike::validate
