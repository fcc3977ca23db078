// Jobs from any kind of input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "validate/job/case_file.h"

namespace shrike::validate {

// Whether a file found in a folder is an input: a shader, IR, a case file or a script.
bool HasInputExtension(std::string_view path);

// A file itself, or the files under a folder that `wanted` accepts, sorted by path.
std::vector<std::string> ListInputs(const std::string& path, bool (*wanted)(std::string_view path) = HasInputExtension);

bool LooksLikeSpirv(ByteSpan contents);
bool LooksLikeIr(ByteSpan contents);

// A job for each entry point, with the standard subjects unless the file is a case file. A script gives a job for each
// of its shaders, whose cases are that shader's launches as the reference interpreter meets them.
// A launch that never ends is left out. `script_failure` gets what first went wrong in that run, if anything did.
//
// The extension tells the kind of file. Without a known one, as in libFuzzer's artifacts, the first bytes do.
Result<std::vector<Job>> LoadJobs(std::string_view path, ByteSpan contents, std::string* script_failure = nullptr);

}  // namespace shrike::validate
