#include "validate/finding/finding.h"

#include <fmt/format.h>

#include "runtime/base/bytes.h"

namespace shrike::validate {

std::string Finding::signature() const { return fmt::format("{}/{}/{}", KindName(kind), pass, check); }

std::string Finding::file_stem() const {
  return fmt::format("{}-{}-{:08x}", KindName(kind), pass, HashBytes(AsBytes(signature())) >> 32);
}

}  // namespace shrike::validate
