#include "oracle/ir/track.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "oracle/ir/tracked.h"
#include "oracle/machine/launch_shape.h"

namespace shrike::oracle {
namespace {

using ir::Mode;
using ir::Op;

// Of the registers and private memory of one workgroup.
constexpr uint64_t kMaxTrackedBytes = 1 << 30;

// Stands in for a program that cannot be run.
class Refusal : public Executor {
 public:
  void Start(Subgroup& subgroup) override {
    subgroup.Fail(subgroup.launched(), Fault::Kind::kIllegal, "too large to interpret");
  }
  void Resume() override {}
};

void AddAllBindings(const Case& launch, WriteSet& writes) {
  for (const Descriptor& descriptor : launch.descriptors) writes.bindings.insert({descriptor.set, descriptor.binding});
}

// A handle that comes straight from its descriptor step names one binding. Any other may name all.
WriteSet WritesOf(const flat::Program& program, const Case& launch) {
  WriteSet writes;
  std::unordered_map<flat::Register, WriteSet::BindingPart> bindings;
  bool any_binding = false;
  const auto write_through = [&](flat::Register handle) {
    const auto known = bindings.find(handle);
    if (known != bindings.end()) writes.bindings.insert(known->second);
    any_binding = any_binding || known == bindings.end();
  };
  for (const flat::Step& step : program.steps) {
    if (step.op == Op::kDescriptor) {
      bindings[step.result] = {program.attributes[step.detail].set, program.attributes[step.detail].binding};
    } else if (step.op == Op::kImageStore || step.op == Op::kImageAtomic) {
      write_through(program.textures[step.detail].sources[ir::kTexImage][0]);
    } else if (step.op == Op::kStore || step.op == Op::kAtomic) {
      const Mode mode = program.accesses[step.detail].mode;
      if (mode == Mode::kStorage) write_through(step.sources[flat::kSelector]);
      writes.addresses = writes.addresses || mode == Mode::kGlobal;
    }
  }
  if (any_binding) AddAllBindings(launch, writes);
  writes.workgroup = program.shared_bytes != 0;
  return writes;
}

ProgramTraits TraitsOf(const flat::Program& program, const Case& launch, const std::set<MemoryId>& spared) {
  ProgramTraits traits = {.workgroup_size = program.workgroup_size,
                          .workgroup_bytes = program.shared_bytes,
                          .private_bytes = (program.local_bytes + 7) / 8 * 8,
                          .writes = WritesOf(program, launch)};
  traits.writes.spared = spared;
  for (const flat::Declared& scalar : program.declared) {
    const ByteRange range = {scalar.offset, scalar.bytes};
    if (scalar.mode == Mode::kPrimitiveOutput) {
      traits.primitive_outputs.push_back(range);
    } else if (scalar.mode != Mode::kShared) {
      (scalar.mode == Mode::kPatchOutput ? traits.patch_outputs : traits.outputs).push_back(range);
    } else if (scalar.bits == 0) {
      traits.zeroed_workgroup_bytes.push_back(range);
    }
  }
  return traits;
}

}  // namespace

FirstRun TrackIr(const ir::Shader& shader, const Case& launch, const RunOptions& options,
                 const std::set<MemoryId>& spared) {
  const uint64_t group_size = ShapeOf(launch, shader.info.workgroup_size).value_or(LaunchShape()).group_size;
  const auto row_size = static_cast<uint32_t>(std::min<uint64_t>(group_size, launch.subgroup_size));
  const Result<flat::Program> program = flat::Decode(shader);
  if (program && program->widths.size() * sizeof(Value) * (program->has_barriers ? group_size : row_size) +
                         2 * group_size * program->local_bytes <=
                     kMaxTrackedBytes) {
    std::vector<bool> ran(program->block_count);
    FirstRun run = TrackLaunch(launch, TraitsOf(*program, launch, spared), options,
                               [&] { return std::make_unique<flat::TrackedSubgroup>(*program, row_size, ran); });
    run.blocks = std::move(ran);
    return run;
  }
  const ProgramTraits traits = {.workgroup_size = shader.info.workgroup_size, .writes = {.addresses = true}};
  return TrackLaunch(launch, traits, options, [] { return std::make_unique<Refusal>(); });
}

std::set<MemoryId> UnwrittenMemories(const ir::Shader& shader, const Case& launch) {
  const Result<flat::Program> program = flat::Decode(shader);
  if (!program) return {};
  const WriteSet writes = WritesOf(*program, launch);
  std::set<MemoryId> unwritten;
  for (const Descriptor& descriptor : launch.descriptors) {
    if (descriptor.memory) unwritten.insert(*descriptor.memory);
  }
  for (const Descriptor& descriptor : launch.descriptors) {
    if (descriptor.memory && writes.bindings.contains({descriptor.set, descriptor.binding}))
      unwritten.erase(*descriptor.memory);
  }
  return unwritten;
}

}  // namespace shrike::oracle
