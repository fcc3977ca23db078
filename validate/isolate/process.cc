#include "validate/isolate/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>
#include <utility>

namespace shrike::validate {
namespace {

// Of each end of a log.
constexpr size_t kLogBytesKept = 64 << 10;
constexpr double kSecondsToStop = 0.5;

template <typename T>
T Checked(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::array<int, 2> MakePipe() {
  std::array<int, 2> ends = {};
  Checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return ends;
}

}  // namespace

FileDescriptor::FileDescriptor(int64_t number, const char* call) : number_(static_cast<int>(Checked(number, call))) {}

void FileDescriptor::Close() {
  if (number_ >= 0) close(std::exchange(number_, -1));
}

SharedFile::SharedFile() : FileDescriptor(memfd_create("shrike", MFD_CLOEXEC), "memfd_create") {}

void SharedFile::Replace(std::string_view text) const {
  Checked(pwrite(get(), text.data(), text.size(), 0), "pwrite");
  Checked(ftruncate(get(), static_cast<off_t>(text.size())), "ftruncate");
}

std::string SharedFile::Read() const {
  struct stat facts = {};
  Checked(fstat(get(), &facts), "fstat");
  std::string text(facts.st_size, '\0');
  text.resize(Checked(pread(get(), text.data(), text.size(), 0), "pread"));
  return text;
}

std::shared_ptr<void> SharedFile::Map(size_t size) const {
  Checked(ftruncate(get(), static_cast<off_t>(size)), "ftruncate");
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, get(), 0);
  Checked(memory == MAP_FAILED ? -1 : 0, "mmap");
  return {memory, [size](void* mapped) { munmap(mapped, size); }};
}

Process::Process(const std::function<void()>& body) : Process(body, MakePipe()) {}

Process::Process(const std::function<void()>& body, std::array<int, 2> pipe)
    : output_(pipe[0], "pipe"), parent_(getpid()) {
  const FileDescriptor input(pipe[1], "pipe");
  std::fflush(nullptr);
  pid_ = Checked(fork(), "fork");
  if (pid_ != 0) {
    end_.emplace(syscall(SYS_pidfd_open, pid_, 0), "pidfd_open");
    return;
  }
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent_) _exit(1);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  const sigset_t none = {};
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  output_.Close();
  dup2(input.get(), STDERR_FILENO);
  // An exception must not unwind into the parent's code.
  [&]() noexcept { body(); }();
  std::fflush(nullptr);
  _exit(0);
}

bool Process::Ended() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  // A pipe holds no more than this block, so a child that has ended has nothing left after it.
  std::array<char, 64 << 10> block;
  const ssize_t count = output_.get() < 0 ? 0 : read(output_.get(), block.data(), block.size());
  if (count == 0) output_.Close();
  if (count > 0) log_.append(block.data(), count);
  if (log_.size() > 3 * kLogBytesKept) log_.replace(kLogBytesKept, log_.size() - 2 * kLogBytesKept, "\n...\n");
  return status_.has_value();
}

void Process::Signal(int signal) const {
  if (!status_) kill(pid_, signal);
}

void Process::Stop() {
  if (!mine()) return;
  Signal(SIGTERM);
  for (const double patience = Now() + kSecondsToStop; !Ended(); WaitForAny(descriptors(), kSecondsToStop / 10)) {
    if (Now() > patience) Signal(SIGKILL);
  }
}

bool Process::mine() const { return getpid() == parent_; }

int Process::signal() const { return WIFSIGNALED(*status_) ? WTERMSIG(*status_) : 0; }

int Process::exit_status() const { return WIFEXITED(*status_) ? WEXITSTATUS(*status_) : 0; }

void WaitForAny(std::span<const int> descriptors, double seconds) {
  std::vector<pollfd> wanted;
  for (const int descriptor : descriptors) wanted.push_back({.fd = descriptor, .events = POLLIN});
  poll(wanted.data(), wanted.size(), static_cast<int>(seconds * 1000));
}

void Execute(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  std::perror(words[0]);
  _exit(127);
}

}  // namespace shrike::validate
