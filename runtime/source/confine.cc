#include "runtime/source/confine.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <new>
#include <string>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike {
namespace {

// The child's exit status, which tells what it wrote to the pipe: words, a message or nothing.
enum Ending : int { kWroteWords = 100, kWroteInvalid, kWroteUnsupported, kOutOfMemory, kCannotWrite };

void StartClock(size_t glsl_bytes) {
  const double seconds = kMaxGlslangSeconds + kMaxGlslangSecondsPerMib * static_cast<double>(glsl_bytes) / (1 << 20);
  const auto microseconds = static_cast<int64_t>(seconds * 1e6);
  const itimerval timer = {.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// The limit is on top of what is mapped already, which under a sanitizer is terabytes.
void LimitMemory() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit = {};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, pages * getpagesize() + kMaxGlslangBytes);
  setrlimit(RLIMIT_AS, &limit);
  std::set_new_handler([] { _exit(kOutOfMemory); });
}

// A handler of the parent's, such as a fuzzer's, would report the child's end as its own.
void DieQuietly() {
  for (const int signal : {SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(signal, SIG_DFL);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
}

[[noreturn]] void AnswerAndExit(int pipe,
                                const std::function<std::vector<uint32_t>(const AllowTime&)>& compile) noexcept {
  DieQuietly();
  LimitMemory();
  StartClock(0);
  const Result<std::vector<uint32_t>> words = Guard([&] { return compile(StartClock); });
  for (std::string_view rest = words ? AsText(AsBytes(*words)) : words.error().message; !rest.empty();) {
    const ssize_t written = write(pipe, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) _exit(kCannotWrite);
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
  if (words) _exit(kWroteWords);
  _exit(words.error().kind == Error::Kind::kInvalid ? kWroteInvalid : kWroteUnsupported);
}

std::string ReadToEnd(int pipe) {
  std::string text;
  std::array<char, 1 << 16> block;
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(pipe, block.data(), block.size()))) > 0;)
    text.append(block.data(), count);
  return text;
}

[[noreturn]] void RefuseFor(int status, std::string_view answer) {
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) {
    Unsupported("glslang passes the limit of {} s of processor time, plus {} s for each MiB of GLSL",
                kMaxGlslangSeconds, kMaxGlslangSecondsPerMib);
  }
  if (WIFSIGNALED(status))
    Unsupported("glslang died, as it does on nesting past the limit of its stack: {}", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) == kWroteInvalid) Reject("{}", answer);
  if (WEXITSTATUS(status) == kWroteUnsupported) Unsupported("{}", answer);
  // A sanitizer has a status of its own for running out.
  Unsupported("glslang passes the limit of {} MiB of memory", kMaxGlslangBytes >> 20);
}

}  // namespace

std::vector<uint32_t> RunConfined(const std::function<std::vector<uint32_t>(const AllowTime&)>& compile) {
  std::array<int, 2> ends = {};
  if (pipe(ends.data()) != 0) Unsupported("cannot start glslang: {}", std::strerror(errno));
  const pid_t child = fork();
  const int cause = errno;
  if (child == 0) {
    close(ends[0]);
    AnswerAndExit(ends[1], compile);
  }
  close(ends[1]);
  const std::string answer = ReadToEnd(ends[0]);
  close(ends[0]);
  if (child < 0) Unsupported("cannot start glslang: {}", std::strerror(cause));

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (!WIFEXITED(status) || WEXITSTATUS(status) != kWroteWords) RefuseFor(status, answer);
  std::vector<uint32_t> words(answer.size() / sizeof(uint32_t));
  std::memcpy(words.data(), answer.data(), answer.size());
  return words;
}

}  // namespace shrike
