#include "validate/subjects/vulkan/worker.h"

#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <utility>

#include "validate/isolate/postmortem.h"
#include "validate/subjects/vulkan/client/device.h"

namespace shrike::validate {
namespace {

using vulkan::Device;

// A signal handler has no other way to them.
WorkerNotes* crash_notes = nullptr;

void NoteCrash(int signal, siginfo_t* /*info*/, void* context) {
  const greg_t place = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  // An abort is always in the C library.
  if (std::exchange(crash_notes->signal, signal) == 0 && signal != SIGABRT) {
    if (const std::optional<CodePlace> site = PlaceOf(std::bit_cast<void*>(place))) {
      crash_notes->library.Set(site->library.substr(0, site->library.find('.')));
      if (site->function != nullptr) crash_notes->function.Set(site->function);
      crash_notes->offset = site->offset;
    } else {
      crash_notes->library.Set("generated code");
    }
  }
  raise(signal);
}

void PrepareProcess(WorkerNotes& notes) {
  crash_notes = &notes;
  struct sigaction action = {};
  action.sa_sigaction = NoteCrash;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
  // These go to a whole process group, and are no crash of the driver. The worker ends when its parent does.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

DriverReply Answer(Device& device, DriverTask task, vulkan::Job& job, StageNote& activity) {
  if (task == DriverTask::kCheckProgram) {
    const Result<void> checked = device.Supports(job.programs[0]);
    return checked ? DriverReply{} : DriverReply{.error = checked.error()};
  }
  const Result<std::optional<Fault>> fault = device.Run(job, [&](std::string_view name) { activity.Set(name); });
  if (!fault) return {.error = fault.error()};
  return {.fault = *fault, .contents = std::move(job.contents)};
}

}  // namespace

void ServeDriver(std::string_view device_name, Channel& channel, WorkerNotes& notes) {
  PrepareProcess(notes);
  const Result<std::unique_ptr<Device>> opened = Device::Open(device_name);
  if (!opened) {
    channel.Send({.error = opened.error()});
    return;
  }
  Device& device = **opened;
  channel.Send({.info = {device.name(), device.version(), device.subgroup_size()}, .worker_id = getpid()});
  DriverTask task = {};
  for (vulkan::Job job; channel.Receive(task, job);) channel.Send(Answer(device, task, job, notes.activity));
}

}  // namespace shrike::validate
