// The target of the reader of case files. What it accepts must be written, and read again, as the same job.
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/targets/target.h"
#include "fuzz/targets/text_edits.h"

namespace shrike::fuzz {
namespace {

validate::Report TestCaseFile(ByteSpan input) {
  return TestReading(validate::step::kLoad, [&](validate::Blame& blame) {
    if (!validate::LooksLikeCaseFile(input)) Reject("this is no case file");
    const validate::Job job = Unwrap(validate::ReadCaseFile(input));
    const std::string written = WriteCaseFile(job);
    const Result<validate::Job> again = validate::ReadCaseFile(AsBytes(written));
    if (!again) {
      blame.Fail(validate::FindingKind::kRoundTrip, "unreadable", "the copy cannot be read: " + again.error().message,
                 written);
    }
    if (again->cases != job.cases || WriteCaseFile(*again) != written)
      blame.Fail(validate::FindingKind::kRoundTrip, "case file", "the copy is another job", written);
  });
}

Bytes MutateCaseFile(ByteSpan input, Random& random, const ByteMutator& mutate_bytes) {
  std::string text(AsText(input));
  if (!validate::LooksLikeCaseFile(input) || random.OneIn(256)) text = WriteCaseFile(GenerateJob(random));
  // A program has a target of its own, so most edits go to the lines of JSON before it.
  const size_t json = random.OneIn(16) ? text.size() : std::min(text.find("shrike-ir "), text.size());
  text.replace(0, json, EditText(text.substr(0, json), random.OneIn(3) ? ",{}\n" : ",:[]{}\n", random, mutate_bytes));
  return {text.begin(), text.end()};
}

std::vector<Bytes> CaseFileSeeds(const validate::Job& job) {
  std::vector<Bytes> seeds = kIrTarget.seeds(job);
  const std::string text = WriteCaseFile(job);
  seeds.emplace_back(text.begin(), text.end());
  return seeds;
}

}  // namespace

const Target kCaseReaderTarget = {
    .name = "case_reader", .test = TestCaseFile, .mutate = MutateCaseFile, .seeds = CaseFileSeeds};

}  // namespace shrike::fuzz
