// The tokens of the text form. Malformed text abandons the enclosing Guard; place() then tells where.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shrike::ir {

class Lexer {
 public:
  enum class Kind : uint8_t {
    kEnd,
    kNewline,
    kWord,    // A keyword, a number or a label.
    kName,    // %, @ or $ and a word.
    kString,  // With its quotes, and its x if it holds bytes.
    kSymbol,
  };
  struct Token {
    Kind kind = Kind::kEnd;
    std::string_view text;
  };

  explicit Lexer(std::string_view text) : text_(text), current_(Scan(0)), last_(current_) {}

  Token Peek() const { return current_; }
  Token PeekSecond() const { return Scan(EndOffset(current_)); }
  Token Take();
  // Takes the next token if it has this text.
  bool Accept(std::string_view text);
  void Expect(std::string_view text);
  std::string_view Expect(Kind kind, std::string_view what);
  std::string_view ExpectName(char sigil);
  uint32_t ExpectNumber();
  // Without quotes or escapes.
  std::string ExpectString();
  void SkipNewlines();

  // "line 3, column 7": where the token last taken starts.
  std::string place() const;

 private:
  Token Scan(size_t offset) const;
  size_t EndOffset(Token token) const { return token.text.data() + token.text.size() - text_.data(); }
  [[noreturn]] void Unexpected(std::string_view wanted);

  std::string_view text_;
  Token current_;
  Token last_;
};

// Decimal, or hexadecimal after 0x.
uint64_t ParseUnsigned(std::string_view text);

}  // namespace shrike::ir
