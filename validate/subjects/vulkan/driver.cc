#include "validate/subjects/vulkan/driver.h"

#include <algorithm>
#include <utility>

#include "validate/subjects/vulkan/link.h"

namespace shrike::validate {
namespace {

// `contents` takes the job's first memories, unless it ended in a fault.
Result<std::optional<Fault>> RunJob(DriverLink& link, vulkan::Job& job, Contents& contents) {
  Result<DriverReply> reply = Guard([&] { return link.Ask(DriverTask::kRun, job); });
  if (!reply) return std::unexpected(reply.error());
  if (reply->fault) return reply->fault;
  job.contents = std::move(reply->contents);
  std::move(job.contents.begin(), job.contents.begin() + std::ssize(contents), contents.begin());
  return std::nullopt;
}

Result<std::optional<Fault>> RunLaunch(DriverLink& link, const SpirvProgram& program, const Case& launch,
                                       Contents& contents) {
  Result<vulkan::Job> job = vulkan::MakeLaunchJob(program, launch);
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
    const DriverReply reply = driver->link_->Ask(DriverTask::kDescribe);
    if (reply.fault) Unsupported("the Vulkan driver does not start: {}: {}", reply.fault->check, reply.fault->message);
    driver->info_ = reply.info;
    return driver;
  });
}

oracle::DeviceTraits Driver::Traits() {
  if (traits_) return *traits_;
  const auto [packs, reconverges, once] = link_->Ask(DriverTask::kProbe).traits;
  // A case's fragments are all drawn as one primitive.
  return traits_.emplace(packs, reconverges, once, /*separates_primitives=*/false);
}

int Driver::worker_id() const { return link_->worker_id(); }

Result<std::unique_ptr<LoadedProgram>> Driver::Load(const SpirvProgram& program) {
  // A fault here is left for the launch to show.
  const Result<DriverReply> reply =
      Guard([&] { return link_->Ask(DriverTask::kCheckProgram, {.programs = {program}}); });
  if (!reply) return std::unexpected(reply.error());
  return std::make_unique<DriverProgram>(*link_, program);
}

Result<std::optional<Fault>> Driver::Dispatch(const SpirvProgram& program, Case& launch) {
  return RunLaunch(*link_, program, launch, launch.contents);
}

Result<std::optional<Fault>> Driver::Draw(const SpirvProgram& vertex, const SpirvProgram& fragment,
                                          const raster::DrawCall& call, Case& resources) {
  return Guard([&] {
    vulkan::Job job = Unwrap(vulkan::MakeDrawJob(vertex, fragment, call, resources));
    std::optional<Fault> fault = Unwrap(RunJob(*link_, job, resources.contents));
    for (const vulkan::Surface& attachment : job.attachments) {
      std::ranges::copy(job.contents[attachment.memory], call.attachments.at(attachment.location).pixels.begin());
    }
    return fault;
  });
}

}  // namespace shrike::validate
