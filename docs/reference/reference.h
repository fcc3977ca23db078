// The pages of this folder, made from the tables that the compiler itself uses.
#pragma once

#include <string>
#include <vector>

namespace shrike::docs {

struct Page {
  std::string path;
  std::string text;
};

// The pages that `folder` lacks or has otherwise, as they should be. Proofs are slow, so a rule that the folder's page
// lists already keeps the extent given there.
std::vector<Page> StalePages(const std::string& folder);

}  // namespace shrike::docs
