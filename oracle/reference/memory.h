// Loads and stores through any pointer, for the families that make them.
#pragma once

#include <cstdint>

#include "oracle/machine/subgroup.h"
#include "oracle/reference/decoder.h"

namespace shrike::oracle::reference {

// Finds at run time where a pointer leads, unless it is to an own variable.
class Locator {
 public:
  Locator(Decoder& decoder, Id pointer, Ordering ordering = {});

  // `lane` holds the pointer, and `owner` is the lane whose record it means.
  Address Locate(Interpreter& in, uint32_t lane, uint32_t owner, uint64_t offset = 0) const;

 private:
  Register pointer_;
  Ordering ordering_;
  bool physical_;
  bool one_region_;
  bool is_buffer_;
};

// Takes an input from the lane of the quad whose number has these bits cleared and set.
struct QuadMove {
  uint32_t clear = 0;
  uint32_t set = 0;
};

// Returns temporaries.
Registers EmitLoad(Decoder& decoder, Id pointer, QuadMove move = {}, Ordering ordering = {});
void EmitStore(Decoder& decoder, Id pointer, Registers values, Ordering ordering = {});

// By the memory operands that start at operand `index`, which may be absent.
Ordering OrderingOf(Decoder& decoder, const Instruction& instruction, Id pointer, size_t index, bool writes);

// The bytes of a layout's scalars, without its padding.
std::vector<ByteRange> BytesOf(const Layout& layout);

// These add a write to the block's effects. `variable` is null if the image could be any.
void NoteWrite(Decoder& decoder, const PointerFacts& facts);
void NoteImageWrite(Decoder& decoder, const GlobalVariable* variable);

}  // namespace shrike::oracle::reference
