// The inputs under a folder.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/options.h"

namespace shrike::validate {

// Whether a file's name is that of an input: a shader, IR, a case file or a script.
bool HasInputExtension(std::string_view path);

using WantsFile = bool (*)(std::string_view path);

struct Listing {
  std::vector<std::string> files;
  // What might have been taken for an input, and was not: how many there are of each kind, such as "header".
  std::map<std::string_view, size_t> passed_over = {};

  // "1 header, 2 hidden files". Empty if nothing was passed over.
  std::string DescribePassedOver() const;
};

// Adds a file itself, or the files under a folder that `wanted` accepts, sorted by path. Links to folders are followed,
// but no folder is listed twice. A folder that cannot be listed is added as a file, so that reading it gives the cause.
void AddInputs(Listing& listing, const std::string& path, WantsFile wanted = HasInputExtension,
               const SourceOptions& options = {});

std::vector<std::string> ListInputs(const std::string& path, WantsFile wanted = HasInputExtension,
                                    const SourceOptions& options = {});

}  // namespace shrike::validate
