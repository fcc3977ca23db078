#include "validate/subjects/vulkan/link.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "validate/isolate/postmortem.h"
#include "validate/subjects/vulkan/worker.h"

namespace shrike::validate {
namespace {

// Whatever a driver leaks goes with its worker, which is replaced after this many launches.
constexpr uint32_t kLaunchesPerWorker = 1000;
// A driver's libraries may be slow to load, however short the limit on a launch is.
constexpr double kStartSeconds = 60;
constexpr double kMostSeconds = 1e6;

std::array<int, 2> MakeSockets() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  return ends;
}

// The words of a failed assertion or of LLVM's fatal error that are the same for every input, or none.
std::string_view Complaint(std::string_view line) {
  if (const size_t at = line.find("Assertion "); at != std::string_view::npos) return line.substr(at);
  if (line.starts_with("LLVM ERROR: ")) return line.substr(0, line.find_first_of(":%0123456789", line.find(' ', 6)));
  return {};
}

}  // namespace

class DriverLink::Process {
 public:
  explicit Process(const std::string& device, std::array<int, 2> ends = MakeSockets())
      : channel_(std::in_place, ends[0]) {
    Channel far_end(ends[1]);
    notes_->activity.Set("starting");
    child_.emplace([&] {
      channel_.reset();
      ServeDriver(device, far_end, *notes_);
    });
  }

  bool Ended() { return child_->Ended(); }

  DriverReply Greeting() {
    return Await(kStartSeconds, [] { return true; });
  }

  DriverReply Ask(DriverTask task, const vulkan::Job& job, double seconds) {
    notes_->activity.Set("preparing");
    return Await(seconds, [&] { return channel_->Send(task, job); });
  }

 private:
  DriverReply Await(double seconds, const std::function<bool()>& send) {
    const std::chrono::duration<double> limit(std::min(seconds, kMostSeconds));
    channel_->set_deadline(Channel::Clock::now() + std::chrono::duration_cast<Channel::Clock::duration>(limit));
    if (DriverReply reply; send() && channel_->Receive(reply)) return reply;
    if (!channel_->timed_out()) return {.fault = ExplainDeath()};
    return {.fault = Fault{Fault::Kind::kHang, "timeout",
                           fmt::format("the driver was still {} after {} s", notes_->activity.Get(), seconds)}};
  }

  Fault ExplainDeath() {
    child_->Ended(true);
    const std::optional<Finding> failure = child_->Failure({});
    const std::string cause = notes_->signal != 0 ? fmt::format("SIG{}", sigabbrev_np(notes_->signal))
                              : failure           ? failure->check
                                                  : "exit status 0";
    Fault fault = {Fault::Kind::kIllegal, fmt::format("crash: {} while {}", cause, notes_->activity.Get()),
                   "the driver's process died"};
    if (const std::string library = notes_->library.Get(); !library.empty()) fault.check += " in " + library;
    if (const std::string function = notes_->function.Get(); !function.empty()) fault.check += " " + function;
    if (notes_->offset != 0) fault.message += fmt::format(" at offset {:#x} of that library", notes_->offset);
    const std::string log = child_->log();
    const std::string_view line = LastLine(log);
    if (!Complaint(line).empty()) fault.check += fmt::format(": {}", Complaint(line));
    if (!line.empty()) fault.message += fmt::format("; it last wrote {:?}", line);
    return fault;
  }

  Shared<WorkerNotes> notes_;
  std::optional<Channel> channel_;
  std::optional<Child> child_;
};

DriverLink::DriverLink(DriverOptions options) : options_(std::move(options)) {}
DriverLink::~DriverLink() = default;

DriverReply DriverLink::Restart() {
  process_.reset();
  process_ = std::make_unique<Process>(options_.device);
  launches_ = 0;
  DriverReply reply = process_->Greeting();
  if (reply.error || reply.fault) {
    process_.reset();
  } else {
    info_ = reply.info;
    worker_id_ = reply.worker_id;
  }
  return reply;
}

DriverReply DriverLink::Ask(DriverTask task, const vulkan::Job& job) {
  // A worker that died between two requests is no fault of the second.
  if (process_ == nullptr || process_->Ended() || launches_ == kLaunchesPerWorker) {
    if (DriverReply reply = Restart(); process_ == nullptr) return reply;
  }
  launches_ += task == DriverTask::kRun;
  DriverReply reply = process_->Ask(task, job, options_.seconds);
  if (reply.fault) process_.reset();
  return reply;
}

}  // namespace shrike::validate
