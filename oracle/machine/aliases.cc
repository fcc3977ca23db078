#include "oracle/machine/aliases.h"

namespace shrike::oracle {

bool AliasLedger::Add(MemoryId memory, ByteRange range, const Reference& reference) {
  bool conflict = false;
  for (uint32_t offset = range.offset; offset < range.offset + range.size; ++offset) {
    Entry& entry = entries_.try_emplace(uint64_t{memory} << 32 | offset, Entry{reference.variable}).first->second;
    entry.several |= entry.first_variable != reference.variable;
    entry.all_aliased &= reference.aliased;
    entry.written |= reference.writes;
    conflict |= entry.several && entry.written && !entry.all_aliased;
  }
  return conflict;
}

}  // namespace shrike::oracle
