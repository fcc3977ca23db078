// Markup in which text stays text: the only way to make any is from a literal, whose arguments are escaped.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace shrike::fuzz {

// Safe between tags and in a quoted attribute. Control characters and bytes that are not UTF-8 are spelled as in C++.
std::string EscapeHtml(std::string_view text);

class Html {
  template <typename T>
  using Escaped = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;

 public:
  Html() = default;

  // The arguments are numbers, text, and other Html.
  template <typename... Args>
  explicit Html(fmt::format_string<Escaped<Args>...> markup, const Args&... args)
      : markup_(fmt::format(markup, Escape(args)...)) {}

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  template <typename T>
  static Escaped<T> Escape(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return value;
    } else if constexpr (std::is_same_v<T, Html>) {
      return value.markup_;
    } else {
      return EscapeHtml(value);
    }
  }

  std::string markup_;
};

// "1,234,567"
std::string Grouped(uint64_t number);
// "1 finding", "2 findings"
std::string Counted(uint64_t number, std::string_view noun);
// "12.3%". A part that is not nothing never rounds to it, nor one that is not all to 100%.
std::string Share(uint64_t part, uint64_t whole);
// "4.2 s", "12 min", "3.5 h"
std::string Duration(double seconds);

}  // namespace shrike::fuzz
