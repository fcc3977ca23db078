// The words of a script. Both languages are made of lines of words, with # comments and \ continuations.
//
// Functions here, and in the parsers, fail by Reject or Unsupported without a place: ParseScript adds the line that
// the reader had reached.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/amber/data_type.h"

namespace shrike::amber {

// The words that may stand at some place, and their meanings.
template <typename T>
using Choice = std::pair<std::string_view, T>;

// Text that the reader passed over whole, such as a shader.
struct Passage {
  std::string_view text;
  uint32_t first_line = 0;
};

std::optional<Number> ParseNumber(std::string_view word);

// A word as a message shows it: quoted and shortened, or "the end of the line" if it is empty.
std::string Quote(std::string_view word);

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  uint32_t line() const { return line_; }

  // Moves over line ends to the next word. False at the end of the text.
  bool SkipBlankLines();
  // Moves to the next word of a block, and returns whether there is one before the block's END, which it takes.
  bool InBlock(std::string_view block);
  // Rejects a word that is left on this line.
  void EndLine();

  // The next word of this line. Empty at its end.
  std::string_view Peek();
  // Takes the next word if it is `word`.
  bool Accept(std::string_view word);
  void Expect(std::string_view word);
  bool AtNumber() { return ParseNumber(Peek()).has_value(); }

  // These take a word, or reject by saying that `what` was expected.
  std::string_view Word(std::string_view what);
  Number AnyNumber(std::string_view what);
  double Real(std::string_view what);
  uint32_t Unsigned(std::string_view what, uint32_t max = std::numeric_limits<uint32_t>::max());
  template <typename T, size_t N>
  T Choose(std::string_view what, const Choice<T> (&choices)[N]) {
    for (const auto& [word, meaning] : choices) {
      if (Accept(word)) return meaning;
    }
    Unexpected(what);
  }
  [[noreturn]] void Unexpected(std::string_view what);

  // Takes the rest of this line, without its comment.
  std::string_view RestOfLine();
  // Takes the lines after this one, up to the first that `ends` accepts (without its indent) or the end of the text.
  Passage TakeLines(bool (*ends)(std::string_view line));

 private:
  void SkipSpaces();

  std::string_view rest_;
  uint32_t line_ = 1;
};

}  // namespace shrike::amber
