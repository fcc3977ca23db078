// The nominal bits of undefined values in a later run.
#pragma once

#include <cstdint>
#include <optional>

#include "oracle/envelope/first_run.h"
#include "runtime/base/random.h"

namespace shrike::oracle {

class Garbage {
 public:
  explicit Garbage(const RunOptions& options) : random_(options.garbage_seed), fill_(options.garbage_fill) {}

  uint64_t Next() { return fill_ ? *fill_ : random_.Next(); }

 private:
  Random random_;
  std::optional<uint64_t> fill_;
};

}  // namespace shrike::oracle
