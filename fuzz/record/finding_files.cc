#include "fuzz/record/finding_files.h"

#include "runtime/base/file.h"
#include "validate/finding/crash_log.h"
#include "validate/job/job.h"

namespace shrike::fuzz {
namespace {

std::filesystem::path ClearDraft(std::filesystem::path reduced) {
  create_directories(reduced.parent_path());
  remove(reduced += ".draft");
  return reduced;
}

}  // namespace

std::filesystem::path ReducedPath(const std::filesystem::path& input) {
  return input.parent_path().parent_path() / "reduced" / input.filename();
}

std::filesystem::path DescriptionPath(std::filesystem::path input) {
  if (input.extension() == validate::kCaseFileExtension) input.replace_extension();
  return input += ".txt";
}

void WriteDescription(const std::filesystem::path& input, const validate::Finding& finding) {
  const std::filesystem::path file = DescriptionPath(input);
  Unwrap(WriteFile(file, AsBytes(FormatForLog(finding))), file.native());
}

ReducerProcess::ReducerProcess(const FileReducer& reduce, const std::filesystem::path& input)
    : reduced_(ReducedPath(input)), draft_(ClearDraft(reduced_)), child_([&] { reduce(input, draft_); }) {}

bool ReducerProcess::Finish(bool wait) {
  if (!child_.Ended(wait)) return false;
  if (exists(draft_)) rename(draft_, reduced_);
  return true;
}

}  // namespace shrike::fuzz
