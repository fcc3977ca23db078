#include "runtime/source/glsl_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike {
namespace {

// Takes a number off the front of the text, if one is there.
bool TakeNumber(std::string_view& text, size_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc();
}

// glslang starts a message with "FILE:LINE", where a text without a name is file 0.
std::string WithOwnPlace(std::string_view message, const OwnText& own) {
  for (const std::string& prefix : {own.name + ':', std::string("0:")}) {
    if (!message.starts_with(prefix)) continue;
    std::string_view rest = message.substr(prefix.size());
    if (size_t line = 0; TakeNumber(rest, line)) return fmt::format("line {}{}", own.first_line - 1 + line, rest);
  }
  return std::string(message);
}

// Of an offset in preprocessed source.
std::string PlaceIn(std::string_view text, size_t offset, const OwnText& own) {
  constexpr std::string_view kLine = "#line ";
  std::string_view file = "0";
  size_t line = 0;
  size_t next = 1;
  for (const auto range : std::views::split(text.substr(0, offset + 1), '\n')) {
    std::string_view rest(range.begin(), range.end());
    line = next++;
    if (!rest.starts_with(kLine)) continue;
    rest.remove_prefix(kLine.size());
    if (TakeNumber(rest, next) && rest.starts_with(" \"")) file = rest.substr(2, rest.size() - 3);
  }
  return WithOwnPlace(fmt::format("{}:{}", file, line), own);
}

// Calls `visit` with each offset outside the directives, which name files with any characters.
void ForEachOffset(std::string_view text, const auto& visit) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '#' && (at == 0 || text[at - 1] == '\n')) {
      at = std::min(text.find('\n', at), text.size());
    } else {
      visit(at);
    }
  }
}

// glslang walks an expression recursively, so a long chain of operators would overflow its stack. The operators of the
// open parentheses, each since its last comma, bound the depth of the tree.
void CheckExpressionDepth(std::string_view text, const OwnText& own) {
  constexpr std::string_view kOperators = "+-*/%<>=&|^?.[";
  size_t depth = 0;
  std::vector<size_t> enclosing = {0};
  ForEachOffset(text, [&](size_t at) {
    const char letter = text[at];
    if (letter == '(') enclosing.push_back(depth);
    if (letter == ')' && enclosing.size() > 1) {
      depth = enclosing.back();
      enclosing.pop_back();
    }
    if (letter == ',' || letter == ';') depth = enclosing.back();
    if (kOperators.contains(letter) && ++depth > kMaxGlslOperators)
      Unsupported("{}: an expression passes the limit of {} operators", PlaceIn(text, at, own), kMaxGlslOperators);
  });
}

// glslang's time is quadratic in the functions. Each is an outermost brace after a parenthesis.
void CheckBrackets(std::string_view text, const OwnText& own) {
  size_t depth = 0;
  size_t functions = 0;
  char previous = ' ';
  ForEachOffset(text, [&](size_t at) {
    const char letter = text[at];
    if (letter == '{' && depth == 0 && previous == ')' && ++functions > kMaxGlslFunctions)
      Unsupported("{}: there are more functions than the limit of {}", PlaceIn(text, at, own), kMaxGlslFunctions);
    if ((letter == '(' || letter == '[' || letter == '{') && ++depth > kMaxGlslBrackets)
      Unsupported("{}: brackets are nested past the limit of {}", PlaceIn(text, at, own), kMaxGlslBrackets);
    if ((letter == ')' || letter == ']' || letter == '}') && depth > 0) --depth;
    if (letter != ' ' && letter != '\n') previous = letter;
  });
}

}  // namespace

void RejectWithLog(std::string_view log, const OwnText& own) {
  constexpr std::string_view kError = "ERROR: ";
  constexpr std::string_view kWarning = "WARNING: ";
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  // A message may go on over lines without a label.
  std::vector<std::string>* messages = &errors;
  for (const auto range : std::views::split(log, '\n')) {
    std::string_view line(range.begin(), range.end());
    line = line.substr(0, line.find_last_not_of(' ') + 1);
    if (line.empty() || line.ends_with("'' : compilation terminated") || line.ends_with("No code generated.")) continue;
    // IncludeSplicer implements it.
    if (line.ends_with("'#pragma once' : not implemented")) continue;
    if (line.starts_with(kError)) {
      (messages = &errors)->push_back(WithOwnPlace(line.substr(kError.size()), own));
    } else if (line.starts_with(kWarning)) {
      (messages = &warnings)->push_back("warning: " + WithOwnPlace(line.substr(kWarning.size()), own));
    } else {
      messages->push_back(WithOwnPlace(line, own));
    }
  }
  if (!errors.empty() && errors[0].ends_with("memory exhausted"))
    Unsupported("{}: the code is nested past the limit of glslang's parser", errors[0].substr(0, errors[0].find(": ")));
  errors.insert(errors.end(), warnings.begin(), warnings.end());
  Reject("{}", fmt::join(errors, "\n  "));
}

void CheckExpandedSource(std::string_view text, const OwnText& own) {
  CheckLimit("the size in bytes of the GLSL with its macros expanded", text.size(), kMaxGlslBytes);
  CheckBrackets(text, own);
  CheckExpressionDepth(text, own);
}

}  // namespace shrike
