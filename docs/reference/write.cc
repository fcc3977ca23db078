// `./dev references`: rewrites the stale pages of the folder that its argument names.
#include <fmt/format.h>

#include "docs/reference/reference.h"
#include "runtime/base/file.h"

int main(int argc, char** argv) {
  for (const auto& [path, text] : shrike::docs::StalePages(argc > 1 ? argv[1] : ".")) {
    if (const shrike::Result<void> written = shrike::WriteFile(path, shrike::AsBytes(text)); !written) {
      fmt::print(stderr, "{}: {}\n", path, written.error().message);
      return 2;
    }
    fmt::print("wrote {}\n", path);
  }
  return 0;
}
