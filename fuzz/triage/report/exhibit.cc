#include "fuzz/triage/report/exhibit.h"

#include <array>

#include "fuzz/campaign/replay.h"
#include "fuzz/record/finding_files.h"
#include "fuzz/record/packing.h"
#include "fuzz/targets/target.h"
#include "fuzz/triage/explain.h"
#include "fuzz/triage/report/listing.h"
#include "oracle/reference/reference.h"
#include "runtime/base/file.h"
#include "validate/finding/crash_log.h"
#include "validate/isolate/isolate.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

using validate::FindingKind;
using validate::Report;
using validate::StageListener;
using StepResult = std::expected<std::string, validate::Finding>;

// As in campaigns.
constexpr double kReplayStageSeconds = 25;

std::optional<validate::Finding> ReadDescription(const std::filesystem::path& input) {
  return validate::ReadCrashLog(DecodeText(ReadFile(DescriptionPath(input)).value_or(Bytes())), "");
}

constexpr std::array kPictureFiles = {std::pair(".expected.png", &Pictures::expected),
                                      std::pair(".actual.png", &Pictures::actual),
                                      std::pair(".difference.png", &Pictures::difference)};

std::optional<Pictures> ReadPictures(const std::filesystem::path& input) {
  Pictures pictures;
  for (const auto& [extension, picture] : kPictureFiles) {
    Result<Bytes> file = ReadFile(DescriptionPath(input).replace_extension(extension));
    if (!file) return std::nullopt;
    pictures.*picture = *std::move(file);
  }
  return pictures;
}

Bytes ContentsOf(const Exhibit& exhibit) { return ReadFile(exhibit.input).value_or(Bytes()); }

Report ReplayInput(const Exhibit& exhibit, const ReplayOptions& options, const StageListener& listener) {
  const Result<Bytes> contents = ReadFile(exhibit.input);
  if (!contents) return validate::ReportOf(contents.error());
  if (validate::HasRoute(*contents)) {
    const Result<std::vector<validate::Job>> jobs = validate::LoadJobs("", *contents);
    if (jobs && jobs->at(0).route->tool && options.others.tool.empty())
      return {.verdict = validate::Verdict::kUnsupported, .message = std::string(kToolNotRun)};
    return validate::Others(options.others).CheckAll(jobs, {.listener = listener});
  }
  const bool crashed = exhibit.finding && exhibit.finding->kind == FindingKind::kCrash;
  if (std::optional<validate::Finding> finding = crashed ? ReplaySanitized(options.fuzzers, *contents) : std::nullopt)
    return ReportOf(*std::move(finding));
  Report report = Replay(exhibit.input.native(), *contents, listener);
  const bool needs_sanitizers = crashed && exhibit.finding->message.contains("Sanitizer");
  if (std::error_code error; !report.finding && needs_sanitizers && !exists(options.fuzzers, error))
    return {.verdict = validate::Verdict::kUnsupported, .message = "it needs the sanitized fuzzers, which are missing"};
  return report;
}

void NoteReplay(Exhibit& exhibit, Report report) {
  if (!report.finding) {
    if (report.verdict <= validate::Verdict::kPass) exhibit.replay = Exhibit::Replay::kPasses;
    if (report.verdict > validate::Verdict::kPass) exhibit.note = std::move(report.message);
    return;
  }
  exhibit.replay = Exhibit::Replay::kFails;
  if (exhibit.finding && exhibit.finding->signature() != report.finding->signature()) {
    exhibit.note = "it now fails in another way: " + report.finding->signature();
    return;
  }
  exhibit.finding = std::move(report.finding);
  exhibit.describes_first_input = false;
}

std::string ExplainRoute(const validate::Job& job, const validate::OthersOptions& options,
                         std::optional<Pictures>* pictures) {
  validate::Others others(options);
  const validate::Job sent = Unwrap(validate::ReadCaseFile(AsBytes(others.Check(job).reproducer)));
  SpirvProgram output = std::get<SpirvProgram>(sent.program);
  for (const validate::Hop& hop : others.hops()) output = hop.program.value_or(output);
  const std::unique_ptr<Engine> engine = sent.route->vulkan
                                             ? Unwrap(validate::Driver::Start({options.device, options.seconds}))
                                             : oracle::MakeReferenceEngine();
  return ExplainWrongOutput(sent, *Unwrap(engine->Load(output)), pictures);
}

std::string ExplainFile(const std::filesystem::path& file, const validate::Finding& finding,
                        const validate::OthersOptions& options, std::optional<Pictures>* pictures) {
  const auto explain = [&] {
    const validate::Job job = Unwrap(validate::LoadJobs("", Unwrap(ReadFile(file)))).at(0);
    return job.route ? ExplainRoute(job, options, pictures) : ExplainWrongResult(job, finding, pictures);
  };
  return Guard(explain).value_or("");
}

std::string PackPictures(const std::optional<Pictures>& pictures) {
  std::string packed;
  for (const auto& [extension, picture] : kPictureFiles) packed += pictures ? PackText(AsText(*pictures.*picture)) : "";
  return packed;
}

Pictures TakePictures(std::string_view packed) {
  Pictures pictures;
  for (const auto& [extension, picture] : kPictureFiles) {
    const std::string file = TakeText(packed);
    pictures.*picture = {file.begin(), file.end()};
  }
  return pictures;
}

}  // namespace

Exhibit LoadExhibit(const std::filesystem::path& first_input) {
  std::error_code error;
  const std::filesystem::path reduced = ReducedPath(first_input);
  Exhibit exhibit = {.first_input = first_input,
                     .reduced = first_input.parent_path().filename() == "findings" && exists(reduced, error)};
  if (exhibit.reduced || exists(first_input, error)) exhibit.input = exhibit.reduced ? reduced : first_input;
  if (exhibit.reduced) exhibit.finding = ReadDescription(reduced);
  if (exhibit.finding) exhibit.pictures = ReadPictures(reduced);
  exhibit.describes_first_input = exhibit.reduced && !exhibit.finding;
  if (!exhibit.finding) exhibit.finding = ReadDescription(first_input);
  return exhibit;
}

void StoreEvidence(const Exhibit& exhibit, const std::filesystem::path& reduced) {
  for (const auto& [extension, picture] : kPictureFiles) {
    const std::filesystem::path file = DescriptionPath(reduced).replace_extension(extension);
    std::error_code absent;
    remove(file, absent);
    if (exhibit.pictures) Unwrap(WriteFile(file, *exhibit.pictures.*picture), file.native());
  }
  WriteDescription(reduced, *exhibit.finding);
}

void ReplayExhibits(std::span<Exhibit> exhibits, const ReplayOptions& options) {
  std::vector<Exhibit*> chosen;
  for (Exhibit& exhibit : exhibits) {
    if (!exhibit.input.empty()) chosen.push_back(&exhibit);
    if (exhibit.input.empty()) exhibit.note = "no input was kept";
  }
  const auto run_step = [&](const std::function<std::string(const Exhibit&, const StageListener&)>& work,
                            const std::function<void(Exhibit&, const StepResult&)>& note) {
    validate::RunIsolated(
        chosen.size(), {options.processes, kReplayStageSeconds},
        [&](size_t index, const StageListener& listener) { return work(*chosen[index], listener); },
        [&](size_t index, const StepResult& result) { note(*chosen[index], result); });
  };

  run_step(
      [](const Exhibit& exhibit, const StageListener&) {
        const Listing listing = ListInput(ContentsOf(exhibit));
        return PackText(listing.program) + PackText(listing.recipe);
      },
      [](Exhibit& exhibit, const StepResult& result) {
        if (!result) return void(exhibit.program = ListBytes(ContentsOf(exhibit)));
        std::string_view packed = *result;
        exhibit.program = TakeText(packed);
        exhibit.recipe = TakeText(packed);
      });

  run_step([&](const Exhibit& exhibit,
               const StageListener& listener) { return PackReport(ReplayInput(exhibit, options, listener)); },
           [](Exhibit& exhibit, const StepResult& result) {
             if (!result) return NoteReplay(exhibit, ReportOf(result.error()));
             std::string_view packed = *result;
             NoteReplay(exhibit, TakeReport(packed));
           });

  std::erase_if(chosen, [](const Exhibit* exhibit) {
    return exhibit->replay != Exhibit::Replay::kFails || !exhibit->note.empty() ||
           exhibit->finding->kind != FindingKind::kWrongResult;
  });
  run_step([&](const Exhibit& exhibit,
               const StageListener&) { return ExplainFile(exhibit.input, *exhibit.finding, options.others, nullptr); },
           [](Exhibit& exhibit, const StepResult& result) { exhibit.finding->detail += result.value_or(""); });

  run_step(
      [&](const Exhibit& exhibit, const StageListener&) {
        std::optional<Pictures> pictures;
        ExplainFile(exhibit.first_input, *exhibit.finding, options.others, &pictures);
        return PackPictures(pictures);
      },
      [](Exhibit& exhibit, const StepResult& result) {
        if (result && !result->empty()) exhibit.pictures = TakePictures(*result);
      });
}

}  // namespace shrike::fuzz
