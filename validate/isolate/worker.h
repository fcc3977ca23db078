// The one protocol between Shrike's processes. A worker is a child, forked or running one of our fuzzers, with:
//
//   - a socket, on which either side sends whole messages (message.h gives them types);
//   - a note in shared memory, which says what step it is in, so that its death is blamed on that;
//   - a file for the input at hand, so that its death does not lose that.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "validate/finding/finding.h"
#include "validate/isolate/process.h"

namespace shrike::validate {

// Text without pointers, which can lie in shared memory. What does not fit is cut.
class ShortText {
 public:
  void Set(std::string_view text) { letters_[text.copy(letters_.data(), letters_.size() - 1)] = '\0'; }
  std::string Get() const { return {letters_.begin(), std::ranges::find(letters_, '\0')}; }

 private:
  std::array<char, 160> letters_ = {};
};

// Where another program's code crashed: the innermost frame that is neither ours nor the C or C++ library's.
struct CrashSite {
  // The file's name. Empty if there is no such frame.
  ShortText library;
  // Mangled. Empty if the library hides the name.
  ShortText function;
  uint64_t offset = 0;
};

struct WorkerNote {
  ShortText subject;
  ShortText step;
  // The processor time that a step may take, after which the worker dies of SIGPROF. 0 is no limit.
  double step_seconds;
  CrashSite site;
};

// The worker's end. Outside a worker, these do nothing.
namespace this_worker {

// A step starts, and with it the time limit.
void Enter(std::string_view subject, std::string_view step);
void LimitSteps(double seconds);
// Keeps the input at hand, or any other bytes, where the parent finds them.
void Hold(std::string_view bytes);
// From now on a crash leaves its site in the note.
void NoteCrashSites();

// These return false, or nothing, if there is no parent to talk to.
bool Send(std::string_view message);
std::optional<std::string> Receive();

// Lets a program that this process is about to become take its place as the worker.
void PassOn();
// In that program.
void TakeOver();

}  // namespace this_worker

// Why a worker gave no answer.
struct Failure {
  Finding finding;
  // What it held.
  std::string held = {};
  int signal = 0;
  CrashSite site = {};
};

// The parent's end.
class Worker {
 public:
  Worker(const std::function<void()>& body, double step_seconds);

  // It blocks until the worker has room, or has died.
  void Send(std::string_view message);
  // The next whole message, if one has come.
  std::optional<std::string> Take();
  // These become readable when there may be a message, or the worker has ended.
  std::vector<int> descriptors() const;

  Process& process() { return process_; }
  const WorkerNote& note() const { return *note_; }
  std::string held() const { return held_.Read(); }
  // Once it has ended, or has been stopped for `cause`, which lacks only its step.
  Failure Autopsy(std::optional<Finding> cause = std::nullopt);

 private:
  Worker(const std::function<void()>& body, double step_seconds, std::array<int, 2> sockets);

  Shared<WorkerNote> note_;
  SharedFile held_;
  FileDescriptor socket_;
  std::string inbox_;
  Process process_;
};

// The finding for a process that has ended badly, without a step.
Finding DescribeEnd(int signal, int exit_status, const std::string& log, const CrashSite& site = {});

}  // namespace shrike::validate
