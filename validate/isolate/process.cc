#include "validate/isolate/process.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "runtime/base/error.h"
#include "validate/finding/crash_log.h"

namespace shrike::validate {
namespace {

// For calls that fail only when the machine runs out of something.
template <typename T>
T Checked(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

}  // namespace

SharedFile::SharedFile() : descriptor_(Checked(memfd_create("shrike", 0), "memfd_create")) {}

SharedFile::~SharedFile() { close(descriptor_); }

void WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) text.remove_prefix(Checked(write(descriptor, text.data(), text.size()), "write"));
}

void SharedFile::Clear() const {
  Checked(ftruncate(descriptor_, 0), "ftruncate");
  Checked(lseek(descriptor_, 0, SEEK_SET), "lseek");
}

std::string SharedFile::Read(size_t from) const {
  struct stat facts = {};
  Checked(fstat(descriptor_, &facts), "fstat");
  std::string text(facts.st_size - from, '\0');
  text.resize(Checked(pread(descriptor_, text.data(), text.size(), static_cast<off_t>(from)), "pread"));
  return text;
}

void StageNote::Set(std::string_view stage) { name_[stage.copy(name_.data(), name_.size() - 1)] = '\0'; }

std::string StageNote::Get() const { return {name_.begin(), std::ranges::find(name_, '\0')}; }

void* MapShared(int descriptor, size_t size) {
  Checked(ftruncate(descriptor, static_cast<off_t>(size)), "ftruncate");
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  Checked(memory == MAP_FAILED ? -1 : 0, "mmap");
  return memory;
}

void Unmap(void* memory, size_t size) { munmap(memory, size); }

Child::Child(const std::function<void()>& work) {
  std::fflush(nullptr);
  pid_ = Checked(fork(), "fork");
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(log_.descriptor(), STDERR_FILENO);
  // An exception must not unwind into the parent's code.
  [&]() noexcept { work(); }();
  std::fflush(nullptr);
  _exit(0);
}

Child::~Child() {
  Signal(SIGKILL);
  Ended(true);
}

bool Child::Ended(bool wait) {
  while (!status_) {
    int status = 0;
    const pid_t ended = waitpid(pid_, &status, wait ? 0 : WNOHANG);
    if (ended == pid_) status_ = status;
    if (ended == 0 || (ended < 0 && errno != EINTR)) break;
  }
  return status_.has_value();
}

bool Child::EndsWithin(double seconds) {
  if (Ended()) return true;
  pollfd end = {.fd = static_cast<int>(Checked(syscall(SYS_pidfd_open, pid_, 0), "pidfd_open")), .events = POLLIN};
  while (poll(&end, 1, static_cast<int>(seconds * 1000)) < 0 && errno == EINTR) continue;
  close(end.fd);
  return Ended();
}

std::optional<int> Child::exit_status() const {
  return WIFEXITED(*status_) ? std::optional(WEXITSTATUS(*status_)) : std::nullopt;
}

void Child::Signal(int signal) const {
  if (!status_) kill(pid_, signal);
}

std::optional<Finding> Child::Failure(std::string_view stage) const {
  if (status_ == 0) return std::nullopt;
  const std::string text = log();
  if (std::optional<Finding> reported = ReadCrashLog(text, stage)) return reported;
  const int signal = WIFSIGNALED(*status_) ? WTERMSIG(*status_) : 0;
  if (signal == SIGPROF)
    return Finding{FindingKind::kHang, std::string(stage), "timeout", "it ran past the time limit"};
  const std::string cause = signal != 0 ? strsignal(signal) : fmt::format("exit status {}", WEXITSTATUS(*status_));
  return Finding{FindingKind::kCrash, std::string(stage), cause, "the process died: " + cause, text};
}

void SetDeadline(double seconds) {
  const itimerval timer{
      .it_value = {static_cast<time_t>(seconds), static_cast<suseconds_t>(std::fmod(seconds, 1) * 1e6)}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void WaitForAnyChild() {
  siginfo_t ignored;
  waitid(P_ALL, 0, &ignored, WEXITED | WNOWAIT);
}

}  // namespace shrike::validate
