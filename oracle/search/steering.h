// What a user decides about the cases of a bare shader. The search chooses the rest.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/base/bytes.h"

namespace shrike::oracle {

// A name and a value, as they were typed. Only the shader's types give them a meaning.
struct Assignment {
  std::string name;
  std::string value;
};

struct Steering {
  // The most cases to choose.
  std::optional<uint32_t> cases = {};
  // By SpecId or by name.
  std::vector<Assignment> specialization = {};
  // By a member's name, as in "count", "size.x" or "strides[2]", or by its byte offset. A member with several scalars
  // takes as many values, with commas between them.
  std::vector<Assignment> push_constants = {};
  std::optional<std::array<uint32_t, 3>> workgroups = {};
  // By set and binding.
  std::map<std::pair<uint32_t, uint32_t>, Bytes> buffers = {};

  bool empty() const {
    return !cases && specialization.empty() && push_constants.empty() && !workgroups && buffers.empty();
  }
};

}  // namespace shrike::oracle
