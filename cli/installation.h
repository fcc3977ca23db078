// The files that come with the command. ./dev names those of the checkout through the environment.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "validate/subjects/subject.h"

namespace shrike::cli {

inline constexpr std::string_view kRelease = "0.2.0";

// $SHRIKE_FUZZERS, or PREFIX/libexec/shrike.
std::filesystem::path FuzzersFolder();
// $SHRIKE_CORPUS, or PREFIX/share/shrike/corpus.
std::filesystem::path CorpusFolder();

// Has the sanitizers of child processes name their frames with the symbolizer beside the fuzzers, if one is there.
void UseInstalledSymbolizer();

// The release, and those of the libraries that decide verdicts.
std::string DescribeVersion(std::span<const validate::Subject* const> rows);

}  // namespace shrike::cli
