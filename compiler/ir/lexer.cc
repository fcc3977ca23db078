#include "compiler/ir/lexer.h"

#include <algorithm>
#include <charconv>

#include "runtime/base/error.h"

namespace shrike::ir {
namespace {

// Every byte of a character outside ASCII counts as a letter.
bool IsNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
}

uint64_t ParseDigits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) Reject("{:?} is not a number of at most 64 bits", digits);
  return value;
}

}  // namespace

uint64_t ParseUnsigned(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X") ? ParseDigits(text.substr(2), 16) : ParseDigits(text, 10);
}

Lexer::Token Lexer::Scan(size_t offset) const {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  std::string_view rest(std::find_if_not(text_.begin() + offset, text_.end(), is_blank), text_.end());
  if (rest.starts_with('#')) rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  if (rest.empty()) return {Kind::kEnd, rest};
  if (rest[0] == '"' || rest.starts_with("x\"")) {
    const size_t end = rest.find_first_of("\"\n", rest.find('"') + 1);
    if (end != std::string_view::npos && rest[end] == '"') return {Kind::kString, rest.substr(0, end + 1)};
  }
  const bool name = rest[0] == '%' || rest[0] == '@' || rest[0] == '$';
  if (!name && !IsNameCharacter(rest[0]) && rest[0] != '-') {
    return {rest[0] == '\n' ? Kind::kNewline : Kind::kSymbol, rest.substr(0, 1)};
  }
  const auto continues = [&](char c) { return IsNameCharacter(c) || (!name && (c == '.' || c == '-' || c == '+')); };
  return {name ? Kind::kName : Kind::kWord, {rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), continues)}};
}

Lexer::Token Lexer::Take() {
  last_ = current_;
  current_ = PeekSecond();
  return last_;
}

bool Lexer::Accept(std::string_view text) {
  // Most calls fail at the first letter.
  if (!current_.text.starts_with(text[0]) || current_.text != text) return false;
  Take();
  return true;
}

void Lexer::Expect(std::string_view text) {
  if (!Accept(text)) Unexpected(fmt::format("'{}'", text));
}

std::string_view Lexer::Expect(Kind kind, std::string_view what) {
  if (current_.kind != kind) Unexpected(what);
  return Take().text;
}

std::string_view Lexer::ExpectName(char sigil) {
  if (!current_.text.starts_with(sigil)) Unexpected(fmt::format("a name that starts with {}", sigil));
  return Take().text;
}

uint32_t Lexer::ExpectNumber() {
  const uint64_t number = ParseUnsigned(Expect(Kind::kWord, "a number"));
  if (number > UINT32_MAX) Reject("{} does not fit in 32 bits", number);
  return static_cast<uint32_t>(number);
}

std::string Lexer::ExpectString() {
  std::string_view rest = Expect(Kind::kString, "a string");
  const bool hex = rest.starts_with('x');
  rest.remove_prefix(hex ? 2 : 1);
  rest.remove_suffix(1);
  std::string text;
  while (!rest.empty()) {
    if (!hex && rest[0] != '\\') {
      text += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    if (!hex) rest.remove_prefix(1);
    if (rest.size() < 2) Reject("a byte needs two hexadecimal digits");
    text += static_cast<char>(ParseDigits(rest.substr(0, 2), 16));
    rest.remove_prefix(2);
  }
  return text;
}

void Lexer::SkipNewlines() {
  while (current_.kind == Kind::kNewline) Take();
}

std::string Lexer::place() const {
  const std::string_view before = text_.substr(0, last_.text.data() - text_.data());
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'));
}

void Lexer::Unexpected(std::string_view wanted) {
  const Token found = Take();
  if (found.kind == Kind::kEnd) Reject("expected {}, but the text ends", wanted);
  if (found.kind == Kind::kNewline) Reject("expected {}, but the line ends", wanted);
  Reject("expected {}, but found {:?}", wanted, found.text.substr(0, 40));
}

}  // namespace shrike::ir
