#include "fuzz/targets/text_edits.h"

#include <algorithm>

namespace shrike::fuzz {
namespace {

struct Piece {
  size_t start = 0;
  size_t size = 0;
};

// Each piece is as likely as another, or one long string of data would get nearly all edits.
Piece PickPiece(std::string_view text, std::string_view separators, Random& random) {
  Piece picked;
  uint32_t count = 0;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (random.OneIn(++count)) picked = {start, end - start};
    start = text.find_first_not_of(separators, end);
  }
  return picked;
}

std::string Splice(std::string_view text, std::string_view separators, Random& random) {
  const Piece to = PickPiece(text, separators, random);
  const Piece from = PickPiece(text, separators, random);
  if (random.OneIn(8)) return std::string(text).erase(to.start, to.size + 1);
  if (random.OneIn(4)) return std::string(text).insert(to.start, text.substr(from.start, from.size + 1));
  return std::string(text).replace(to.start, to.size, text.substr(from.start, from.size));
}

std::string EdgeNumber(Random& random) {
  if (random.OneIn(4)) return random.Pick({"-1", "-0.0", "0.5", "1e39", "1e999", "nan", "18446744073709551616"});
  if (random.OneIn(2)) return std::to_string(random.Below(9));
  return std::to_string((uint64_t{1} << random.Below(64)) + random.Below(3) - 1);
}

std::string ReplaceNumber(std::string_view text, std::string_view separators, Random& random) {
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Piece piece = PickPiece(text, separators, random);
    if (text.substr(piece.start, piece.size).find_first_not_of("-.0123456789") == std::string_view::npos)
      return std::string(text).replace(piece.start, piece.size, EdgeNumber(random));
  }
  return Splice(text, separators, random);
}

std::string ChangeBytes(std::string_view text, Piece piece, const ByteMutator& mutate_bytes) {
  const std::string_view old = text.substr(piece.start, piece.size);
  Bytes bytes(old.begin(), old.end());
  mutate_bytes(bytes);
  return std::string(text).replace(piece.start, piece.size, AsText(bytes));
}

}  // namespace

std::string EditText(std::string_view text, std::string_view separators, Random& random,
                     const ByteMutator& mutate_bytes) {
  if (random.OneIn(4)) return ReplaceNumber(text, separators, random);
  if (random.OneIn(12)) return ChangeBytes(text, {0, text.size()}, mutate_bytes);
  if (random.OneIn(3)) separators = "\n";
  if (random.OneIn(4)) return ChangeBytes(text, PickPiece(text, separators, random), mutate_bytes);
  return Splice(text, separators, random);
}

}  // namespace shrike::fuzz
