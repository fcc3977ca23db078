#include "validate/isolate/postmortem.h"

#include <dlfcn.h>

namespace shrike::validate {

std::optional<CodePlace> PlaceOf(const void* address) {
  Dl_info info = {};
  if (dladdr(address, &info) == 0) return std::nullopt;
  const std::string_view path = info.dli_fname;
  return CodePlace{path.substr(path.rfind('/') + 1), info.dli_sname,
                   static_cast<const char*>(address) - static_cast<const char*>(info.dli_fbase)};
}

std::string_view LastLine(std::string_view log) {
  constexpr size_t kLongestLine = 500;
  log = log.substr(0, log.find_last_not_of(" \n") + 1);
  return log.substr(log.rfind('\n') + 1, kLongestLine);
}

}  // namespace shrike::validate
