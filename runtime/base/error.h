// The two ways to fail: an Error, for bad input, and an InternalError, for a bug of ours.
#pragma once

#include <fmt/format.h>

#include <expected>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace shrike {

// Why an input could not be used. The message gives the place and the cause; the command adds the file's name.
struct Error {
  enum class Kind { kInvalid, kUnsupported };
  Kind kind = Kind::kInvalid;
  std::string message;
};

template <typename T>
using Result = std::expected<T, Error>;

// Carries an Error out of a deeply nested reader. It never crosses a public function: see Guard.
struct InputError {
  Error error;
};

// A failed SHRIKE_CHECK. The checked pipeline reports it as a finding of kind "crash".
class InternalError : public std::logic_error {
 public:
  InternalError(std::string site, const std::string& message);

  // The file and the condition, without a line number or values, so that it can stand in a signature.
  const std::string& site() const { return site_; }

 private:
  std::string site_;
};

namespace detail {
[[noreturn]] void ThrowInputError(Error::Kind kind, fmt::string_view format, fmt::format_args args);
[[noreturn]] void ThrowInternalError(const char* site, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void FailCheck(const char* site, fmt::format_string<Args...> format, Args&&... args) {
  ThrowInternalError(site, format.str, fmt::make_format_args(args...));
}
[[noreturn]] void FailCheck(const char* site);
}  // namespace detail

// Abandons the enclosing Guard because the input is malformed.
template <typename... Args>
[[noreturn]] void Reject(fmt::format_string<Args...> format, Args&&... args) {
  detail::ThrowInputError(Error::Kind::kInvalid, format.str, fmt::make_format_args(args...));
}

// Abandons the enclosing Guard because the input uses a feature, or passes a limit, that the message names.
template <typename... Args>
[[noreturn]] void Unsupported(fmt::format_string<Args...> format, Args&&... args) {
  detail::ThrowInputError(Error::Kind::kUnsupported, format.str, fmt::make_format_args(args...));
}

// Calls `body`, and turns its Reject, Unsupported or failed Unwrap into an Error.
template <typename Body>
Result<std::invoke_result_t<Body>> Guard(Body&& body) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
      std::forward<Body>(body)();
      return {};
    } else {
      return std::forward<Body>(body)();
    }
  } catch (InputError& thrown) {
    return std::unexpected(std::move(thrown.error));
  }
}

// The value of `result`. On an error, abandons the enclosing Guard, with `place` (if any) before the message.
template <typename T>
T Unwrap(Result<T> result, std::string_view place = {}) {
  if (!result) {
    if (!place.empty()) result.error().message = fmt::format("{}: {}", place, result.error().message);
    throw InputError{std::move(result.error())};
  }
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace shrike

// SHRIKE_CHECK(condition) or SHRIKE_CHECK(condition, format, args...): an invariant, checked in every build.
#define SHRIKE_CHECK(condition, ...)                    \
  (__builtin_expect(static_cast<bool>(condition), true) \
       ? void()                                         \
       : ::shrike::detail::FailCheck(__FILE__ ": " #condition __VA_OPT__(, ) __VA_ARGS__))

// SHRIKE_FAIL(format, args...): code that no correct caller reaches.
#define SHRIKE_FAIL(format, ...) ::shrike::detail::FailCheck(__FILE__ ": " format, format __VA_OPT__(, ) __VA_ARGS__)
