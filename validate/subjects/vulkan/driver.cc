#include "validate/subjects/vulkan/driver.h"

#include <algorithm>
#include <utility>

#include "validate/subjects/vulkan/link.h"

namespace shrike::validate {
namespace {

using vulkan::Job;

// `contents` takes the job's first memories, unless it ended in a fault.
Result<std::optional<Fault>> RunJob(DriverLink& link, Job& job, Contents& contents) {
  DriverReply reply = link.Ask(DriverTask::kRun, job);
  if (reply.error) return std::unexpected(*reply.error);
  if (reply.fault) return reply.fault;
  job.contents = std::move(reply.contents);
  std::move(job.contents.begin(), job.contents.begin() + std::ssize(contents), contents.begin());
  return std::nullopt;
}

Result<std::optional<Fault>> RunLaunch(DriverLink& link, const SpirvProgram& program, const Case& launch,
                                       Contents& contents) {
  Result<Job> job = vulkan::MakeLaunchJob(program, launch);
  if (!job) return std::unexpected(job.error());
  return RunJob(link, *job, contents);
}

class DriverProgram : public LoadedProgram {
 public:
  DriverProgram(DriverLink& link, SpirvProgram program) : link_(link), program_(std::move(program)) {}

  std::optional<Fault> Run(const Case& launch, Contents& contents) override {
    const Result<std::optional<Fault>> fault = RunLaunch(link_, program_, launch, contents);
    return fault ? *fault : Fault{Fault::Kind::kIllegal, "unsupported", fault.error().message};
  }

 private:
  DriverLink& link_;
  SpirvProgram program_;
};

}  // namespace

Driver::Driver(const DriverOptions& options) : link_(std::make_unique<DriverLink>(options)) {}
Driver::~Driver() = default;

Result<std::unique_ptr<Driver>> Driver::Start(const DriverOptions& options) {
  return Guard([&] {
    std::unique_ptr<Driver> driver(new Driver(options));
    const DriverReply reply = driver->link_->Restart();
    if (reply.error) throw InputError{*reply.error};
    if (reply.fault) Unsupported("the Vulkan driver does not start: {}: {}", reply.fault->check, reply.fault->message);
    return driver;
  });
}

const DriverInfo& Driver::info() const { return link_->info(); }

int Driver::worker_id() const { return link_->worker_id(); }

Result<std::unique_ptr<LoadedProgram>> Driver::Load(const SpirvProgram& program) {
  // A fault here is left for the launch to show.
  if (const std::optional<Error> error = link_->Ask(DriverTask::kCheckProgram, {.programs = {program}}).error)
    return std::unexpected(*error);
  return std::make_unique<DriverProgram>(*link_, program);
}

Result<std::optional<Fault>> Driver::Dispatch(const SpirvProgram& program, Case& launch) {
  return RunLaunch(*link_, program, launch, launch.contents);
}

Result<std::optional<Fault>> Driver::Draw(const SpirvProgram& vertex, const SpirvProgram& fragment,
                                          const raster::DrawCall& call, Case& resources) {
  return Guard([&] {
    Job job = Unwrap(vulkan::MakeDrawJob(vertex, fragment, call, resources));
    std::optional<Fault> fault = Unwrap(RunJob(*link_, job, resources.contents));
    for (const vulkan::Surface& attachment : job.attachments) {
      std::ranges::copy(job.contents[attachment.memory], call.attachments.at(attachment.location).pixels.begin());
    }
    return fault;
  });
}

}  // namespace shrike::validate
