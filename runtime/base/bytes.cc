#include "runtime/base/bytes.h"

#include <xxhash.h>

namespace shrike {

uint64_t HashBytes(ByteSpan bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace shrike
