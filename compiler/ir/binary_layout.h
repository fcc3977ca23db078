// The grammar of the binary form, which serialize.cc writes and deserialize.cc reads. Every number is LEB128.
//
//   file      "SIRB" version fields list(fields) list(fields)      the shader; feedback outputs; print formats
//             list(string list(param)) function list(type function fields) body...
//   list(x)   a count, then that many x
//   string    0 and list(byte) for a new one, else its number. A type works the same way.
//   type      kind, then: name bits | type length stride | list(offset type)
//   fields    list(string list(number) list(string))
//   param     bits, then components, or for 0 bits the mode's name and a type
//   body      items, up to the kEnd of each list. kIf has a value and two lists, kLoop one list.
//   kInstr    name [bits components] [constants] list(value [swizzle | block]) list(name value)
//
// Strings, types, functions, variables, blocks and values are numbered from 1 as they appear, and 0 is none.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace shrike::ir::binary {

inline constexpr std::string_view kMagic = "SIRB";

enum Item : uint8_t { kEnd = 0, kInstr = 1, kIf = 2, kLoop = 3 };

// In the order of Type::Kind and ScalarKind.
inline constexpr std::array<std::string_view, 4> kTypeKinds = {"scalar", "vector", "array", "struct"};
inline constexpr std::array<std::string_view, 4> kScalarKinds = {"uint", "int", "float", "bool"};

}  // namespace shrike::ir::binary
