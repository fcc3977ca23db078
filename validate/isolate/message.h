// Values as the bytes of a worker's message. Both ends are the same build, so the bytes have no version.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike {

// cereal fixes this name.
// NOLINTBEGIN(readability-identifier-naming)
template <typename Archive>
void serialize(Archive& archive, Error& error) {
  archive(error.kind, error.message);
}

template <typename Archive>
void serialize(Archive& archive, SpirvProgram& program) {
  archive(program.words, program.entry_point, program.stage, program.specialization);
}
// NOLINTEND(readability-identifier-naming)

namespace validate {

template <typename T>
std::string ToMessage(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <typename T>
T FromMessage(std::string message) {
  std::istringstream stream(std::move(message));
  T value = {};
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

}  // namespace validate
}  // namespace shrike
