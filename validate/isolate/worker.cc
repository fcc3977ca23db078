#include "validate/isolate/worker.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <sstream>
#include <system_error>

#include "validate/finding/foreign_text.h"

namespace shrike::validate {
namespace {

// Holds the descriptors of the socket, the note and the held file, for a program that takes a worker's place.
constexpr const char* kWorkerVariable = "SHRIKE_WORKER";
// A message is its size, in this many bytes, and then its bytes.
constexpr size_t kSizeBytes = sizeof(uint64_t);

// A process is a worker for life, as it has one standard error for life, and a signal handler must reach its note.
struct Parent {
  int socket = -1;
  const Shared<WorkerNote>* note = nullptr;
  const SharedFile* held = nullptr;
} parent;

bool SendMessage(int socket, std::string_view message) {
  const auto size = std::bit_cast<std::array<char, kSizeBytes>>(uint64_t{message.size()});
  for (std::string_view rest : {std::string_view(size.data(), size.size()), message}) {
    while (!rest.empty()) {
      const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
      if (sent < 0) return false;
      rest.remove_prefix(sent);
    }
  }
  return true;
}

bool ReceiveAll(std::span<char> rest) {
  while (!rest.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(parent.socket, rest.data(), rest.size(), 0));
    if (count <= 0) return false;
    rest = rest.subspan(count);
  }
  return true;
}

void NoteCrash(int signal, siginfo_t* /*info*/, void* context) {
  std::array<void*, 64> frames = {};
  void* const top = std::bit_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  CrashSite& site = (*parent.note)->site;
  Dl_info own = {};
  Dl_info info = {};
  dladdr(&parent, &own);
  // Code in no library has no tables to unwind it by.
  const int count = dladdr(top, &info) == 0 ? 0 : backtrace(frames.data(), frames.size());
  if (count == 0) site.library.Set("generated code");
  for (auto* frame = std::find(frames.begin(), frames.begin() + count, top); frame != frames.begin() + count; ++frame) {
    if (dladdr(*frame, &info) == 0 || info.dli_fbase == own.dli_fbase) break;
    const std::string_view path = info.dli_fname;
    const std::string_view library = path.substr(path.rfind('/') + 1);
    if (library.starts_with("libc.") || library.starts_with("libstdc++") || library.starts_with("libgcc")) continue;
    site.library.Set(library);
    site.function.Set(info.dli_sname != nullptr ? info.dli_sname : "");
    site.offset = static_cast<char*>(*frame) - static_cast<char*>(info.dli_fbase);
    break;
  }
  raise(signal);
}

std::string NameOf(const CrashSite& site) {
  const std::string function = site.function.Get();
  if (function.empty()) return fmt::format("{}+{:#x}", site.library.Get(), site.offset);
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(function.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string name = demangled ? demangled.get() : function;
  return name.substr(0, name.find_first_of("(<["));
}

std::array<int, 2> MakeSockets() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  return ends;
}

}  // namespace

namespace this_worker {

void Enter(std::string_view subject, std::string_view step) {
  if (parent.note == nullptr) return;
  WorkerNote& note = **parent.note;
  note.subject.Set(subject);
  note.step.Set(step);
  const itimerval timer{.it_value = {static_cast<time_t>(note.step_seconds),
                                     static_cast<suseconds_t>(std::fmod(note.step_seconds, 1) * 1e6)}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void LimitSteps(double seconds) {
  if (parent.note != nullptr) (*parent.note)->step_seconds = seconds;
}

void Hold(std::string_view bytes) {
  if (parent.held != nullptr) parent.held->Replace(bytes);
}

void NoteCrashSites() {
  // For a crash by running out of stack.
  static std::array<uint8_t, 1 << 18> spare_stack;
  const stack_t stack = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  // The first call loads a library, which a broken heap might not survive.
  void* frame = nullptr;
  backtrace(&frame, 1);
  struct sigaction action = {};
  action.sa_sigaction = NoteCrash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
}

bool Send(std::string_view message) { return SendMessage(parent.socket, message); }

std::optional<std::string> Receive() {
  std::array<char, kSizeBytes> size = {};
  if (!ReceiveAll(size)) return std::nullopt;
  std::string message(std::bit_cast<uint64_t>(size), '\0');
  return ReceiveAll(message) ? std::optional(std::move(message)) : std::nullopt;
}

void PassOn() {
  std::string numbers;
  for (const int descriptor : {parent.socket, parent.note->file().get(), parent.held->get()}) {
    fcntl(descriptor, F_SETFD, 0);
    numbers += fmt::format("{} ", descriptor);
  }
  setenv(kWorkerVariable, numbers.c_str(), 1);
}

void TakeOver() {
  const char* const numbers = std::getenv(kWorkerVariable);
  std::array<int, 3> inherited = {};
  if (numbers == nullptr || !(std::istringstream(numbers) >> inherited[0] >> inherited[1] >> inherited[2])) return;
  static const Shared<WorkerNote> note(inherited[1]);
  static const SharedFile held(inherited[2]);
  parent = {inherited[0], &note, &held};
}

}  // namespace this_worker

Worker::Worker(const std::function<void()>& body, double step_seconds) : Worker(body, step_seconds, MakeSockets()) {}

Worker::Worker(const std::function<void()>& body, double step_seconds, std::array<int, 2> sockets)
    : socket_(sockets[0], "socketpair"), process_([&] {
        socket_.Close();
        parent = {sockets[1], &note_, &held_};
        this_worker::LimitSteps(step_seconds);
        this_worker::Enter("", step::kLoad);
        body();
      }) {
  close(sockets[1]);
}

void Worker::Send(std::string_view message) { SendMessage(socket_.get(), message); }

std::optional<std::string> Worker::Take() {
  const auto size = [&] { return LoadBits(AsBytes(inbox_), 0, kSizeBytes); };
  std::array<char, 64 << 10> block;
  while (inbox_.size() < kSizeBytes || inbox_.size() - kSizeBytes < size()) {
    const ssize_t count = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count == 0) socket_.Close();
    if (count <= 0) return std::nullopt;
    inbox_.append(block.data(), count);
  }
  std::string message = inbox_.substr(kSizeBytes, size());
  inbox_.erase(0, kSizeBytes + message.size());
  return message;
}

std::vector<int> Worker::descriptors() const {
  std::vector<int> all = process_.descriptors();
  all.push_back(socket_.get());
  return all;
}

Failure Worker::Autopsy(std::optional<Finding> cause) {
  process_.Stop();
  if (cause) cause->evidence.log = process_.log();
  const int signal = cause ? 0 : process_.signal();
  Finding finding =
      cause ? *std::move(cause) : DescribeEnd(process_.signal(), process_.exit_status(), process_.log(), note_->site);
  finding.subject = note_->subject.Get();
  finding.step = note_->step.Get();
  return {std::move(finding), held(), signal, note_->site};
}

Finding DescribeEnd(int signal, int exit_status, const std::string& log, const CrashSite& site) {
  if (std::optional<Finding> reported = ReadSanitizerReport(log)) return *std::move(reported);
  if (signal == SIGPROF)
    return {.kind = FindingKind::kHang, .cause = std::string(kTimeout), .message = "it ran past the time limit"};
  std::string cause = signal != 0 ? strsignal(signal) : fmt::format("exit status {}", exit_status);
  const std::optional<std::string> last_words = ReadLastWords(log);
  const bool placed = !site.library.Get().empty();
  if (placed) cause += " in " + NameOf(site);
  if (last_words && !placed) cause += ": " + *last_words;
  return {.cause = cause,
          .message = "the process died: " + cause,
          .evidence = {.log = log},
          .vague = !placed && !last_words};
}

}  // namespace shrike::validate
