// The files that come with the command. ./dev names those of the checkout through the environment.
#pragma once

#include <filesystem>

namespace shrike::cli {

// $SHRIKE_FUZZERS, or PREFIX/libexec/shrike.
std::filesystem::path FuzzersFolder();
// $SHRIKE_CORPUS, or PREFIX/share/shrike/corpus.
std::filesystem::path CorpusFolder();

}  // namespace shrike::cli
