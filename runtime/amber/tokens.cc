#include "runtime/amber/tokens.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "runtime/base/error.h"

namespace shrike::amber {
namespace {

constexpr std::string_view kSpaces = " \t\r\f\v,";
constexpr std::string_view kWordEnds = " \t\r\f\v,\n#\\";

std::string_view WithoutIndent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kSpaces), text.size()));
}

}  // namespace

std::optional<Number> ParseNumber(std::string_view word) {
  const bool negative = word.starts_with('-');
  std::string_view digits = word.substr(negative || word.starts_with('+') ? 1 : 0);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);
  if (digits.empty()) return std::nullopt;
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), magnitude, hexadecimal ? 16 : 10);
  if (error == std::errc() && end == digits.end()) {
    const auto real = static_cast<double>(magnitude);
    return negative ? Number{-real, 0 - magnitude} : Number{real, magnitude};
  }
  const std::string text(word);
  char* stop = nullptr;
  const double real = std::strtod(text.c_str(), &stop);
  if (stop != text.c_str() + text.size()) return std::nullopt;
  if (std::abs(real) < 0x1p63 && real == std::trunc(real)) return Number{real, static_cast<int64_t>(real)};
  return Number{real, std::nullopt};
}

std::string Quote(std::string_view word) {
  constexpr size_t kLongest = 60;
  if (word.empty()) return "the end of the line";
  return fmt::format("{:?}{}", word.substr(0, kLongest), word.size() > kLongest ? "..." : "");
}

void Tokens::SkipSpaces() {
  while (true) {
    rest_ = WithoutIndent(rest_);
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    if (!rest_.starts_with('\\') || !WithoutIndent(rest_.substr(1)).starts_with('\n')) return;
    rest_.remove_prefix(rest_.find('\n') + 1);
    ++line_;
  }
}

bool Tokens::SkipBlankLines() {
  for (SkipSpaces(); rest_.starts_with('\n'); SkipSpaces()) {
    rest_.remove_prefix(1);
    line_ += !rest_.empty();
  }
  return !rest_.empty();
}

bool Tokens::InBlock(std::string_view block) {
  if (!SkipBlankLines()) Reject("the script ends before the END of {}", block);
  return !Accept("END");
}

void Tokens::EndLine() {
  if (!Peek().empty()) Unexpected("the end of the line");
}

std::string_view Tokens::Peek() {
  SkipSpaces();
  if (rest_.empty() || rest_.starts_with('\n')) return {};
  if (rest_.starts_with('"')) {
    const size_t end = rest_.find_first_of("\"\n", 1);
    if (end == std::string_view::npos || rest_[end] != '"') Reject("a string has no closing quote");
    return rest_.substr(0, end + 1);
  }
  return rest_.substr(0, rest_.find_first_of(kWordEnds, 1));
}

bool Tokens::Accept(std::string_view word) {
  if (Peek() != word) return false;
  rest_.remove_prefix(word.size());
  return true;
}

void Tokens::Expect(std::string_view word) {
  if (!Accept(word)) Unexpected(word);
}

void Tokens::Unexpected(std::string_view what) { Reject("expected {}, found {}", what, Quote(Peek())); }

std::string_view Tokens::Word(std::string_view what) {
  const std::string_view word = Peek();
  if (word.empty()) Unexpected(what);
  rest_.remove_prefix(word.size());
  return word.starts_with('"') ? word.substr(1, word.size() - 2) : word;
}

Number Tokens::AnyNumber(std::string_view what) {
  const std::optional<Number> number = ParseNumber(Peek());
  if (!number) Unexpected(what);
  Word(what);
  return *number;
}

double Tokens::Real(std::string_view what) {
  const double real = AnyNumber(what).real;
  if (!std::isfinite(real)) Reject("{} must be finite", what);
  return real;
}

uint32_t Tokens::Unsigned(std::string_view what, uint32_t max) {
  const Number number = AnyNumber(what);
  if (!number.integer || number.real < 0 || number.real > max) {
    Reject("{} must be an integer from 0 to {}, not {}", what, max, number.real);
  }
  return *number.integer;
}

std::string_view Tokens::RestOfLine() {
  SkipSpaces();
  const std::string_view text = rest_.substr(0, rest_.find_first_of("#\n"));
  rest_.remove_prefix(text.size());
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

Passage Tokens::TakeLines(bool (*ends)(std::string_view line)) {
  EndLine();
  const uint32_t first_line = line_ + 1;
  const std::string_view start = rest_;
  while (!rest_.empty()) {
    const std::string_view line = rest_.substr(1, rest_.find('\n', 1) - 1);
    if (ends(WithoutIndent(line))) break;
    line_ += rest_.size() > 1;
    rest_.remove_prefix(1 + line.size());
  }
  const std::string_view taken = start.substr(0, start.size() - rest_.size());
  return {taken.substr(taken.empty() ? 0 : 1), first_line};
}

}  // namespace shrike::amber
