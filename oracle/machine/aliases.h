// Finds bytes that a program reaches through two variables which a compiler may take to be distinct.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "oracle/envelope/tracked_bytes.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// An access through a variable.
struct Reference {
  uint32_t variable = 0;
  // Whether the variable is decorated Aliased.
  bool aliased = false;
  bool writes = false;
};

class AliasLedger {
 public:
  // Returns whether one of the bytes has now been written, and reached through two variables that are not all Aliased.
  bool Add(MemoryId memory, ByteRange range, const Reference& reference);

 private:
  struct Entry {
    uint32_t first_variable = 0;
    bool several = false;
    bool all_aliased = true;
    bool written = false;
  };

  // By memory, then offset.
  std::unordered_map<uint64_t, Entry> entries_;
};

}  // namespace shrike::oracle
