#include "validate/others/apart.h"

#include <cxxabi.h>
#include <execinfo.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "runtime/base/bytes.h"
#include "validate/finding/crash_log.h"
#include "validate/isolate/postmortem.h"
#include "validate/isolate/process.h"
#include "validate/pipeline/report.h"

namespace shrike::validate {
namespace {

// OSS-Fuzz's limit.
constexpr rlim_t kMemoryLimit = rlim_t{2560} << 20;
constexpr size_t kSignalStackBytes = 1 << 20;
// The first letter of a child's answer.
constexpr char kDoneMark = '+';
constexpr char kInvalidMark = '!';
constexpr char kUnsupportedMark = '?';

// The function of a frame in one of the compilers' libraries, or its offset if the library hides the name.
std::optional<std::string> NameFrame(void* address) {
  const std::optional<CodePlace> place = PlaceOf(address);
  if (!place) return std::nullopt;
  const auto& [library, function, offset] = *place;
  if (!library.contains("SPIRV") && !library.contains("spirv") && !library.contains("glslang")) return std::nullopt;
  if (function == nullptr) return fmt::format("{}+{:#x}", library, offset);
  const char* demangled = abi::__cxa_demangle(function, nullptr, nullptr, nullptr);
  const std::string_view name = demangled != nullptr ? demangled : function;
  return std::string(name.substr(0, name.find_first_of("(<[")));
}

// It allocates, which a broken heap may not survive. The bare signal is then the finding.
void ReportSignal(int signal) {
  std::array<void*, 32> frames = {};
  Finding crash = {.check = strsignal(signal)};
  for (void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
    const std::optional<std::string> name = NameFrame(frame);
    if (!name) continue;
    if (crash.detail.empty()) crash.check += " in " + *name;
    crash.detail += fmt::format("  {}\n", *name);
  }
  crash.message = crash.check;
  WriteAll(STDERR_FILENO, FormatForLog(crash));
  _exit(1);
}

void CatchSignals(std::span<uint8_t> spare_stack) {
  const stack_t stack = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = ReportSignal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

}  // namespace

std::string RunApart(std::string_view stage, double seconds, const std::function<std::string()>& work) {
  const SharedFile answer;
  Child child([&] {
    static std::array<uint8_t, kSignalStackBytes> spare_stack;
    CatchSignals(spare_stack);
    const rlimit memory = {kMemoryLimit, kMemoryLimit};
    setrlimit(RLIMIT_DATA, &memory);
    SetDeadline(seconds);
    const Result<std::string> result = Guard(work);
    if (result) return answer.Append(kDoneMark + *result);
    answer.Append((result.error().kind == Error::Kind::kInvalid ? kInvalidMark : kUnsupportedMark) +
                  result.error().message);
  });
  // The clock is for a child that waits forever, and so never reaches its deadline.
  if (!child.EndsWithin(10 * seconds))
    throw Found{{FindingKind::kHang, std::string(stage), "timeout", "it ran past the time limit"}};
  if (std::optional<Finding> failure = child.Failure(stage)) {
    failure->pass = stage;
    throw Found{*std::move(failure)};
  }
  const std::string text = answer.Read();
  if (text.starts_with(kInvalidMark)) Reject("{}", text.substr(1));
  if (text.starts_with(kUnsupportedMark)) Unsupported("{}", text.substr(1));
  return text.substr(1);
}

std::vector<uint32_t> MakeModuleApart(std::string_view stage, double seconds,
                                      const std::function<std::vector<uint32_t>()>& work) {
  const std::string bytes = RunApart(stage, seconds, [&] { return std::string(AsText(AsBytes(work()))); });
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

}  // namespace shrike::validate
