#include "validate/job/load.h"

#include <algorithm>
#include <filesystem>
#include <list>
#include <memory>

#include "compiler/ir/binary.h"
#include "oracle/reference/reference.h"
#include "runtime/amber/run.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "runtime/source/spirv.h"
#include "validate/ir/validator.h"

namespace shrike::validate {
namespace {

constexpr uint32_t kSpirvMagic = 0x07230203;
constexpr size_t kMaxRecordedBytes = size_t{1} << 30;

// The reference interpreter, keeping a copy of each distinct launch.
class Recorder : public Engine {
 public:
  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram& program) override {
    Result<std::unique_ptr<LoadedProgram>> loaded = reference_->Load(program);
    if (!loaded) return loaded;
    return std::make_unique<Recorded>(*this, jobs_.emplace_back(program), *std::move(loaded));
  }

  std::vector<Job> TakeJobs() {
    if (bytes_ > kMaxRecordedBytes)
      Unsupported("the script's launches pass the limit of {} MiB", kMaxRecordedBytes >> 20);
    return {std::make_move_iterator(jobs_.begin()), std::make_move_iterator(jobs_.end())};
  }

 private:
  class Recorded : public LoadedProgram {
   public:
    Recorded(Recorder& recorder, Job& job, std::unique_ptr<LoadedProgram> inner)
        : recorder_(recorder), job_(job), inner_(std::move(inner)) {}

    std::optional<Fault> Run(const Case& launch, Contents& contents) override {
      recorder_.Record(job_, launch, contents);
      return inner_->Run(launch, contents);
    }

   private:
    Recorder& recorder_;
    Job& job_;
    std::unique_ptr<LoadedProgram> inner_;
  };

  void Record(Job& job, Case launch, const Contents& contents) {
    launch.contents = contents;
    if (bytes_ > kMaxRecordedBytes || std::ranges::count(job.cases, launch) != 0) return;
    for (const Bytes& memory : contents) bytes_ += memory.size();
    job.cases.push_back(std::move(launch));
  }

  std::unique_ptr<Engine> reference_ = oracle::MakeReferenceEngine();
  std::list<Job> jobs_;
  size_t bytes_ = 0;
};

std::vector<Job> ScriptJobs(ByteSpan contents) {
  Recorder recorder;
  Unwrap(amber::RunScript(Unwrap(amber::ParseScript(DecodeText(contents))), recorder));
  return recorder.TakeJobs();
}

std::vector<Job> SpirvJobs(std::vector<SpirvProgram> programs) {
  std::vector<Job> jobs;
  jobs.reserve(programs.size());
  for (SpirvProgram& program : programs) jobs.emplace_back(std::move(program));
  return jobs;
}

bool IsIrExtension(std::string_view extension) { return extension == ".sir" || extension == ".sirb"; }

}  // namespace

bool HasInputExtension(std::string_view path) {
  const std::string extension = FileExtension(path);
  return IsShaderFile(path) || amber::IsScriptFile(path) || IsIrExtension(extension) || extension == kCaseFileExtension;
}

std::vector<std::string> ListInputs(const std::string& path, bool (*wanted)(std::string_view path)) {
  namespace fs = std::filesystem;
  // Reading a path that cannot be listed gives the cause.
  std::error_code error;
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(path, error); !error && entry != end(entry); entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_directory(ignored) && wanted(entry->path().native())) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  if (error) files.push_back(path);
  return files;
}

bool LooksLikeSpirv(ByteSpan contents) {
  if (contents.size() < 4) return false;
  const auto first = static_cast<uint32_t>(LoadBits(contents, 0, 4));
  return first == kSpirvMagic || first == std::byteswap(kSpirvMagic);
}

bool LooksLikeIr(ByteSpan contents) { return ir::LooksLikeBinary(contents) || AsText(contents).contains("shrike-ir "); }

Result<std::vector<Job>> LoadJobs(std::string_view path, ByteSpan contents) {
  return Guard([&]() -> std::vector<Job> {
    if (amber::IsScriptFile(path)) return ScriptJobs(contents);
    if (IsShaderFile(path)) return SpirvJobs(Unwrap(LoadShaderFile(path, contents)));
    const std::string extension = FileExtension(path);
    if (extension == kCaseFileExtension || LooksLikeCaseFile(contents)) return {Unwrap(ReadCaseFile(contents))};
    if (LooksLikeSpirv(contents)) return SpirvJobs(Unwrap(ListPrograms(Unwrap(DecodeSpirv(contents)))));
    if (IsIrExtension(extension) || LooksLikeIr(contents)) return {Job{Unwrap(LoadIr(contents))}};
    Reject(
        "this is no known kind of input: .spv, .spvasm, GLSL by its stage's extension, .sir, .sirb, .case or a script");
  });
}

}  // namespace shrike::validate
