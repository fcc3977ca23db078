// What the machine must know of a program, whatever its language.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <set>
#include <vector>

#include "oracle/envelope/tracked_bytes.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// The memory that some code may write and that other invocations can see. It must leave nothing out.
struct WriteSet {
  // Some bytes of every descriptor of a binding.
  struct BindingPart {
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t offset = 0;
    // 0 if the place is not known. Then it may be out of bounds too, so the descriptors' whole memories are meant.
    uint32_t size = 0;

    auto operator<=>(const BindingPart&) const = default;
  };

  std::set<BindingPart> bindings;
  // Memories that `bindings` do not mean, since the code is known to write only other descriptors of theirs.
  std::set<MemoryId> spared;
  // Any buffer, through its device address.
  bool addresses = false;
  bool workgroup = false;

  void Add(const WriteSet& other) {
    bindings.insert(other.bindings.begin(), other.bindings.end());
    addresses |= other.addresses;
    workgroup |= other.workgroup;
  }
};

struct ProgramTraits {
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  // Undefined at the start of each workgroup, but for the zeroed parts.
  uint32_t workgroup_bytes = 0;
  std::vector<ByteRange> zeroed_workgroup_bytes;
  // Undefined at the start of each invocation.
  uint32_t private_bytes = 0;
  // The declared parts of the output records, which start undefined.
  std::vector<ByteRange> outputs;
  std::vector<ByteRange> patch_outputs;
  std::vector<ByteRange> primitive_outputs;
  WriteSet writes;
};

}  // namespace shrike::oracle
