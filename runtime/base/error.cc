#include "runtime/base/error.h"

namespace shrike {

InternalError::InternalError(std::string site, const std::string& message)
    : std::logic_error(message), site_(std::move(site)) {}

namespace detail {

void ThrowInputError(Error::Kind kind, fmt::string_view format, fmt::format_args args) {
  throw InputError{{.kind = kind, .message = fmt::vformat(format, args)}};
}

void ThrowInternalError(const char* site, fmt::string_view format, fmt::format_args args) {
  throw InternalError(site, fmt::format("internal check failed ({}): {}", site, fmt::vformat(format, args)));
}

void FailCheck(const char* site) { throw InternalError(site, fmt::format("internal check failed ({})", site)); }

}  // namespace detail
}  // namespace shrike
