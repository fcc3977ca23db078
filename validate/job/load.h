// Jobs from any kind of input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "validate/job/case_file.h"
#include "validate/job/listing.h"

namespace shrike::validate {

bool LooksLikeSpirv(ByteSpan contents);
bool LooksLikeIr(ByteSpan contents);

// A job for each entry point, with the standard subjects unless the file is a case file. A script gives a job for each
// of its shaders, whose cases are that shader's launches as the reference interpreter meets them.
// A launch that never ends is left out. `script_failure` gets what first went wrong in that run, if anything did.
//
// The extension tells the kind of file. Without a known one, as in libFuzzer's artifacts, the first bytes do. Only
// source and scripts, which need their extension, can name other files to read.
Result<std::vector<Job>> LoadJobs(std::string_view path, ByteSpan contents, std::string* script_failure = nullptr,
                                  const SourceOptions& options = {});

// As LoadJobs, but even a case file that was made with less validation must hold a valid module.
Result<std::vector<Job>> LoadValidJobs(std::string_view path, ByteSpan contents, const SourceOptions& options = {});

}  // namespace shrike::validate
