// Tactics for bytes that no reader accepts. Each cuts them into pieces of some kind, and drops pieces.
#include <algorithm>

#include "fuzz/triage/reduce/tactic.h"
#include "runtime/source/instructions.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

// The size of the piece that starts at `start`.
using PieceSize = size_t (*)(ByteSpan bytes, size_t start);

size_t SizeUpTo(ByteSpan bytes, size_t start, std::string_view ends) {
  return std::min(AsText(bytes).find_first_of(ends, start), bytes.size()) + 1 - start;
}

// A line of text, or the header or an instruction of SPIR-V.
size_t StatementSize(ByteSpan bytes, size_t start) {
  if (!validate::LooksLikeSpirv(bytes)) return SizeUpTo(bytes, start, "\n");
  if (start == 0 || start + 4 > bytes.size()) return 4 * kSpirvHeaderWords;
  return 4 * std::max<size_t>(LoadBits(bytes, start + 2, 2), 1);
}

size_t WordSize(ByteSpan bytes, size_t start) {
  return validate::LooksLikeSpirv(bytes) ? 4 : SizeUpTo(bytes, start, " \n");
}

Tactic DropPieces(PieceSize size_at) {
  return {[size_at](Attempt& attempt) {
    auto& bytes = std::get<Bytes>(attempt.input);
    Bytes kept;
    for (size_t start = 0, end = 0; start < bytes.size(); start = end) {
      end = std::min(start + size_at(bytes, start), bytes.size());
      if (!attempt.Take()) kept.insert(kept.end(), bytes.begin() + start, bytes.begin() + end);
    }
    bytes = std::move(kept);
  }};
}

}  // namespace

Tactics ByteTactics() {
  return {DropPieces(StatementSize), DropPieces(WordSize),
          DropPieces([](ByteSpan bytes, size_t) { return validate::LooksLikeSpirv(bytes) ? bytes.size() : 1; })};
}

}  // namespace shrike::fuzz
