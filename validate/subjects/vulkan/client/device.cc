#include "validate/subjects/vulkan/client/device.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/source/spirv.h"
#include "validate/subjects/vulkan/client/descriptors.h"
#include "validate/subjects/vulkan/client/requirements.h"
#include "validate/subjects/vulkan/client/work.h"

namespace shrike::validate::vulkan {
namespace {

// Enough for the cases of one program, and for a script that repeats a few commands.
constexpr size_t kKeptPipelines = 8;

using Listener = std::function<void(std::string_view)>;

// A program's specialization constants, each with the size of its type.
class SpecializationData {
 public:
  SpecializationData(const SpirvProgram& program, const oracle::SpirvModule& module) {
    for (const oracle::Instruction& instruction : module.instructions()) {
      if (instruction.op < spv::Op::OpSpecConstantTrue || instruction.op > spv::Op::OpSpecConstant) continue;
      const std::optional<uint32_t> id = module.Decoration(instruction.result, spv::Decoration::SpecId);
      if (!id || !program.specialization.contains(*id)) continue;
      const uint32_t size = module.Type(instruction.type).ScalarBytes();
      if (const auto same = std::ranges::find(entries_, *id, &VkSpecializationMapEntry::constantID);
          same != entries_.end()) {
        if (same->size != size) Unsupported("specialization constants of two sizes with the id {}", *id);
        continue;
      }
      entries_.push_back({*id, static_cast<uint32_t>(8 * values_.size()), size});
      values_.push_back(*module.ScalarConstant(instruction.result));
    }
    info_ = {static_cast<uint32_t>(entries_.size()), entries_.data(), 8 * values_.size(), values_.data()};
  }

  const VkSpecializationInfo* info() const { return &info_; }

 private:
  std::vector<VkSpecializationMapEntry> entries_;
  std::vector<uint64_t> values_;
  VkSpecializationInfo info_ = {};
};

// The programs of a pipeline, once the device is known to take them.
struct Shaders {
  Shaders(const Context& context, std::span<const SpirvProgram> programs) {
    for (const SpirvProgram& program : programs) {
      Unwrap(CheckStage(program.stage));
      const oracle::SpirvModule& module = modules.emplace_back(Unwrap(oracle::SpirvModule::Parse(program)));
      CheckModule(context, module);
      bindings.Add(module);
      specializations.emplace_back(program, module);
    }
  }

  std::vector<oracle::SpirvModule> modules;
  std::deque<SpecializationData> specializations;
  Bindings bindings;
};

}  // namespace

class Device::State {
 public:
  explicit State(std::string_view name) : context_(name) {}
  ~State() { KeepPipelines(0); }

  const Context& context() const { return context_; }

  void Execute(Job& job, const Listener& listener) {
    const Shaders shaders(context_, job.programs);
    const bool compute = job.programs[0].stage == Stage::kCompute;
    const VkPipelineBindPoint point = compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    Session session(context_, job.contents);
    BoundLayout bound = BindResources(session, job, shaders.bindings, point);
    const std::unique_ptr<Work> work =
        compute ? PrepareDispatch(session, job, shaders.modules[0]) : PrepareDraw(session, job);

    listener("compiling");
    std::ranges::copy(work->Key(), std::back_inserter(bound.key));
    auto kept = std::ranges::find_if(
        pipelines_, [&](const Pipeline& other) { return other.key == bound.key && other.programs == job.programs; });
    if (kept == pipelines_.end()) {
      KeepPipelines(kKeptPipelines - 1);
      VkPipeline pipeline = work->Compile(MakeStages(session, job, shaders), bound.layout);
      kept = pipelines_.insert(pipelines_.end(), {job.programs, bound.key, pipeline});
    }
    listener("running");
    session.Barrier();
    context_.vk.CmdBindPipeline(session.commands(), point, kept->pipeline);
    work->Record();
    session.Submit();
  }

  void KeepPipelines(size_t count) {
    for (; pipelines_.size() > count; pipelines_.pop_front()) {
      context_.vk.DestroyPipeline(context_.device, pipelines_.front().pipeline, nullptr);
    }
  }

 private:
  struct Pipeline {
    std::vector<SpirvProgram> programs;
    std::vector<uint32_t> key;
    VkPipeline pipeline = VK_NULL_HANDLE;
  };

  std::vector<VkPipelineShaderStageCreateInfo> MakeStages(Session& session, const Job& job,
                                                          const Shaders& shaders) const {
    std::vector<VkPipelineShaderStageCreateInfo> stages(job.programs.size());
    for (size_t i = 0; i < stages.size(); ++i) {
      const SpirvProgram& program = job.programs[i];
      stages[i] = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   .stage = StageFlag(program.stage),
                   .module = session.Make(context_.vk.CreateShaderModule, context_.vk.DestroyShaderModule,
                                          {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = 4 * program.words.size(),
                                           .pCode = program.words.data()}),
                   .pName = program.entry_point.c_str(),
                   .pSpecializationInfo = shaders.specializations[i].info()};
    }
    return stages;
  }

  Context context_;
  std::deque<Pipeline> pipelines_;
};

Device::Device(std::unique_ptr<State> state) : state_(std::move(state)) {}
Device::~Device() = default;

Result<std::unique_ptr<Device>> Device::Open(std::string_view name) {
  return Guard([&] {
    try {
      return std::unique_ptr<Device>(new Device(std::make_unique<State>(name)));
    } catch (const Refusal& refusal) {
      Unsupported("the Vulkan driver gave {}", refusal.what);
    }
  });
}

std::string Device::name() const { return state_->context().properties.v10.properties.deviceName; }

std::string Device::version() const {
  const VkPhysicalDeviceVulkan12Properties& driver = state_->context().properties.v12;
  return fmt::format("{} {}", std::string_view(driver.driverName), std::string_view(driver.driverInfo));
}

uint32_t Device::subgroup_size() const { return state_->context().properties.v11.subgroupSize; }

ProbedTraits Device::Traits() {
  if (!traits_) {
    traits_ = ProbeTraits(subgroup_size(), [&](Job& job) {
      const Result<std::optional<Fault>> run = Run(job, [](std::string_view) {});
      return run && !*run;
    });
  }
  return *traits_;
}

Result<void> Device::Supports(const SpirvProgram& program) const {
  return Guard([&] {
    Unwrap(ValidateSpirv(program.words));
    const Shaders checked(state_->context(), {&program, 1});
  });
}

Result<std::optional<Fault>> Device::Run(Job& job, const Listener& listener) {
  try {
    return Guard([&] {
      state_->Execute(job, listener);
      return std::optional<Fault>();
    });
  } catch (const Refusal& refusal) {
    return Fault{Fault::Kind::kIllegal, "refused: " + refusal.what, "the driver failed a valid call"};
  }
}

void Device::ForgetPipelines() { state_->KeepPipelines(0); }

}  // namespace shrike::validate::vulkan
