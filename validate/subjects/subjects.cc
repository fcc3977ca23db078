#include "validate/subjects/subjects.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>

#include "runtime/source/glsl.h"
#include "validate/isolate/blame.h"
#include "validate/isolate/service.h"

namespace shrike::validate {

namespace {

// What a command gets for an empty shader. This comes out of every run that names one.
constexpr double kSecondsToTry = 0.5;

}  // namespace

struct Subjects::Workers {
  using Request = std::tuple<std::string, Transformation>;
  std::map<const Subject*, Service<Request, std::vector<uint32_t>>> transformers;
  std::map<std::tuple<std::string, SubjectOptions, double>, std::unique_ptr<Executor>> executors;
};

Subjects::Subjects(std::vector<const Subject*> rows, SubjectSettings settings)
    : rows_(std::move(rows)), settings_(std::move(settings)), workers_(std::make_unique<Workers>()) {}

Subjects::~Subjects() = default;

const Subject& Subjects::Find(std::string_view name) const {
  const auto found = std::ranges::find(rows_, name, &Subject::name);
  if (found == rows_.end()) Unsupported("there is no subject {:?} here", name);
  return **found;
}

bool Subjects::AreOurs(const SubjectUses& uses) const {
  const size_t ours = std::ranges::count_if(uses, [&](const SubjectUse& use) { return Find(use.name).ours(); });
  if (ours != 0 && ours != uses.size()) Unsupported("our compiler and another one cannot be judged in one job");
  return ours == uses.size();
}

bool Subjects::HaveCommands(const SubjectUses& uses) const {
  return std::ranges::all_of(uses, [&](const SubjectUse& use) {
    return Find(use.name).naming != Naming::kCommand || settings_.commands.contains(use.name);
  });
}

void Subjects::Require(const SubjectUses& uses) {
  const double seconds = settings_.timeout.value_or(kDefaultTimeout);
  for (const SubjectUse& use : uses) {
    const Subject& subject = Find(use.name);
    subject.spell_out(use.options);
    if (subject.start != nullptr) ExecutorFor(use, seconds);
    if (subject.naming != Naming::kCommand) continue;
    // A crash or a hang is left for a real input to show.
    const SpirvProgram empty = {.words = Unwrap(CompileGlsl("#version 450\nvoid main() {}", Stage::kCompute)),
                                .entry_point = "main"};
    SubjectOutput output;
    Unwrap(Blame().Try([&] {
      Transform(subject, WorkFor({}, use, empty), use.name, std::min(seconds, kSecondsToTry), output);
    }),
           "--" + use.name);
  }
}

Transformation Subjects::WorkFor(const Job& job, const SubjectUse& use, const SpirvProgram& program) const {
  if (!HaveCommands({use})) Reject("a case file never holds a command: give it again, with --{}", use.name);
  const auto command = settings_.commands.find(use.name);
  return {program, use.options, command == settings_.commands.end() ? "" : command->second, job.replacement};
}

std::string Subjects::Transform(const Subject& subject, const Transformation& work, std::string_view step,
                                double seconds, SubjectOutput& output) {
  const auto handler = [&subject](const Workers::Request& request) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    this_worker::NoteCrashSites();
    this_worker::Enter(subject.name, std::get<std::string>(request));
    return subject.transform(std::get<Transformation>(request));
  };
  auto& service = workers_->transformers.try_emplace(&subject, handler, /*step_seconds=*/0).first->second;
  Answer<std::vector<uint32_t>> words = service.Call({std::string(step), work}, seconds);
  if (!words) {
    output = {.source = words.error().held};
    words.error().finding.subject = subject.name;
    throw Found{std::move(words.error().finding)};
  }
  output = {.words = *std::move(words), .source = service.worker()->held()};
  return service.worker()->note().step.Get();
}

Executor& Subjects::ExecutorFor(const SubjectUse& use, double seconds) {
  std::unique_ptr<Executor>& executor = workers_->executors[{use.name, use.options, seconds}];
  if (!executor) executor = Find(use.name).start(use.options, seconds);
  return *executor;
}

std::string QuoteForShell(std::string_view word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::string_view("-_=./").contains(c); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace shrike::validate
