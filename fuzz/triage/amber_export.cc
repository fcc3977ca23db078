// Every memory becomes a buffer of words, so that its bits are exact. A script judges values by the type of their
// buffer, so bounded floats are judged in a copy that holds floats.
#include "fuzz/triage/amber_export.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "oracle/reference/reference.h"
#include "runtime/amber/script.h"
#include "runtime/source/instructions.h"
#include "runtime/source/spirv.h"
#include "validate/judge/job_state.h"
#include "validate/judge/judge.h"
#include "validate/pipeline/check.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

using spv::Capability;
using BindingPlace = std::pair<uint32_t, uint32_t>;

constexpr size_t kWordsInALine = 8;

constexpr std::pair<Capability, std::string_view> kAmberFeatures[] = {
    {Capability::Float64, "shaderFloat64"},
    {Capability::Int64, "shaderInt64"},
    {Capability::Int16, "shaderInt16"},
    {Capability::Float16, "Float16Int8Features.shaderFloat16"},
    {Capability::Int8, "Float16Int8Features.shaderInt8"},
    {Capability::StorageBuffer16BitAccess, "Storage16BitFeatures.storageBuffer16BitAccess"},
    {Capability::UniformAndStorageBuffer16BitAccess, "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess"},
    {Capability::StoragePushConstant16, "Storage16BitFeatures.storagePushConstant16"},
    {Capability::StorageBuffer8BitAccess, "Storage8BitFeatures.storageBuffer8BitAccess"},
    {Capability::UniformAndStorageBuffer8BitAccess, "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess"},
    {Capability::StoragePushConstant8, "Storage8BitFeatures.storagePushConstant8"},
    {Capability::VariablePointersStorageBuffer, "VariablePointerFeatures.variablePointersStorageBuffer"},
    {Capability::VariablePointers, "VariablePointerFeatures.variablePointers"},
};

constexpr std::pair<std::string_view, std::string_view> kAmberExtensions[] = {
    {"SPV_KHR_storage_buffer_storage_class", "VK_KHR_storage_buffer_storage_class"},
    {"SPV_KHR_16bit_storage", "VK_KHR_16bit_storage"},
    {"SPV_KHR_8bit_storage", "VK_KHR_8bit_storage"},
    {"SPV_KHR_variable_pointers", "VK_KHR_variable_pointers"},
    {"SPV_KHR_float_controls", "VK_KHR_shader_float_controls"},
    {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence"},
    {"SPV_KHR_workgroup_memory_explicit_layout", "VK_KHR_workgroup_memory_explicit_layout"},
    {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info"},
};

// What a script must say for the sake of a module.
struct ModuleNeeds {
  std::set<std::string> requirements;
  bool subgroups = false;
  // "uniform" or "storage". Empty for an image or a sampler.
  std::map<BindingPlace, std::string_view> bindings;

  explicit ModuleNeeds(const SpirvProgram& program) {
    // Of decorated ids, and of the types that lead to them.
    std::map<uint32_t, BindingPlace> places;
    std::set<uint32_t> buffer_blocks;
    for (const SpirvInstruction& instr : SplitInstructions(program.words)) {
      const std::span<const uint32_t> words = instr.operands;
      if (instr.op == spv::Op::OpCapability) {
        Require(static_cast<Capability>(words[0]));
      } else if (instr.op == spv::Op::OpExtension) {
        for (const auto& [ours, vulkan] : kAmberExtensions) {
          if (instr.String(0) == ours) requirements.insert(fmt::format("DEVICE_EXTENSION {}\n", vulkan));
        }
      } else if (instr.op == spv::Op::OpDecorate) {
        const auto decoration = static_cast<spv::Decoration>(words[1]);
        if (decoration == spv::Decoration::DescriptorSet) places[words[0]].first = words[2];
        if (decoration == spv::Decoration::Binding) places[words[0]].second = words[2];
        if (decoration == spv::Decoration::BufferBlock) buffer_blocks.insert(words[0]);
      } else if (instr.op == spv::Op::OpTypeArray || instr.op == spv::Op::OpTypeRuntimeArray ||
                 instr.op == spv::Op::OpTypePointer) {
        if (buffer_blocks.contains(words[instr.op == spv::Op::OpTypePointer ? 2 : 1])) buffer_blocks.insert(words[0]);
      } else if (instr.op == spv::Op::OpVariable && places.contains(words[1])) {
        const auto storage = static_cast<spv::StorageClass>(words[2]);
        const std::string_view use = storage == spv::StorageClass::UniformConstant ? ""
                                     : storage == spv::StorageClass::Uniform && !buffer_blocks.contains(words[0])
                                         ? "uniform"
                                         : "storage";
        const auto [set, binding] = places[words[1]];
        if (bindings.try_emplace({set, binding}, use).first->second != use)
          Unsupported("a script cannot bind two kinds of descriptor to set {} binding {}", set, binding);
      }
    }
  }

  void Require(Capability capability) {
    if (capability == Capability::PhysicalStorageBufferAddresses) Unsupported("a script cannot hold device addresses");
    for (const auto& [ours, feature] : kAmberFeatures) {
      if (capability == ours) requirements.insert(fmt::format("DEVICE_FEATURE {}\n", feature));
    }
    if (capability < Capability::GroupNonUniform || capability > Capability::GroupNonUniformQuad) return;
    subgroups = true;
    requirements.insert("DEVICE_FEATURE SubgroupSizeControl.subgroupSizeControl\n");
  }
};

std::string AmberShader(const SpirvProgram& program) {
  std::string text = DisassembleSpirv(program.words);
  // Amber ends a shader at these letters, wherever they stand.
  const bool as_hex = text.contains("END");
  if (as_hex) text = fmt::format("{:#04x}\n", fmt::join(AsBytes(program.words), " "));
  return fmt::format("SHADER compute shader {} TARGET_ENV spv1.{}\n{}END\n", as_hex ? "SPIRV-HEX" : "SPIRV-ASM",
                     program.words[1] >> 8 & 0xff, text);
}

std::string AmberBuffer(std::string_view name, Bytes bytes) {
  bytes.resize(std::max<size_t>((bytes.size() + 3) / 4, 1) * 4);
  if (std::ranges::none_of(bytes, std::identity()))
    return fmt::format("BUFFER {} DATA_TYPE uint32 SIZE {} FILL 0\n", name, bytes.size() / 4);
  std::string text = fmt::format("BUFFER {} DATA_TYPE uint32 DATA", name);
  for (size_t word = 0; word < bytes.size() / 4; ++word)
    text += fmt::format("{} {}", word % kWordsInALine == 0 ? "\n " : "", LoadBits(bytes, 4 * word, 4));
  return text + "\nEND\n";
}

// Words that are unknown get no expectation, and nor do bounded values of another size than a word.
std::string AmberExpectations(const std::string& name, const oracle::TrackedBytes& memory) {
  std::string text;
  std::string floats;
  for (uint32_t offset = 0; offset + 4 <= memory.size(); offset += 4) {
    const oracle::Value value = memory.Load(offset, 32);
    if (value.exact()) {
      text += fmt::format("EXPECT {} IDX {} EQ {}", name, offset, value.bits);
      for (size_t count = 1;
           count < kWordsInALine && offset + 8 <= memory.size() && memory.Load(offset + 4, 32).exact(); ++count)
        text += fmt::format(" {}", memory.Load(offset += 4, 32).bits);
      text += '\n';
    } else if (value.kind == oracle::Value::Kind::kIntegerRange && value.range.low >= 0) {
      text += fmt::format("EXPECT {0} IDX {1} GE {2:.0f}\nEXPECT {0} IDX {1} LE {3:.0f}\n", name, offset,
                          value.range.low, value.range.high);
    } else if (value.kind == oracle::Value::Kind::kFloatRange) {
      const auto [low, high] = value.FloatBounds();
      const double middle = static_cast<float>((low + high) / 2);
      floats += fmt::format("EXPECT {}_floats IDX {} TOLERANCE {:.16e} EQ {:.8e}\n", name, offset,
                            std::max(high - middle, middle - low), middle);
    }
  }
  if (floats.empty()) return text;
  return fmt::format("{0}BUFFER {1}_floats DATA_TYPE float SIZE {2} FILL 0.0\nCOPY {1} TO {1}_floats\n{3}", text, name,
                     (memory.size() + 3) / 4, floats);
}

std::string AmberCase(const SpirvProgram& program, const ModuleNeeds& needs, const Case& launch,
                      const oracle::Envelope& envelope, size_t number) {
  if (!launch.state.empty()) Unsupported("a script cannot hold device state");
  std::map<MemoryId, std::string> buffers;
  const auto name_of = [&](MemoryId memory) {
    return buffers[memory] = fmt::format("case{}_memory{}", number, memory);
  };
  std::string pipeline =
      fmt::format("PIPELINE compute case{}\n  ATTACH shader ENTRY_POINT {}", number, program.entry_point);
  for (const auto& [id, bits] : program.specialization) {
    if (bits > UINT32_MAX) Unsupported("a script cannot hold a specialization constant of 64 bits");
    pipeline += fmt::format(" SPECIALIZE {} AS uint32 {}", id, bits);
  }
  pipeline += '\n';
  if (needs.subgroups)
    pipeline += fmt::format("  SUBGROUP shader\n    REQUIRED_SIZE {}\n  END\n", launch.subgroup_size);
  for (const auto& [place, use] : needs.bindings) {
    std::vector<std::string> names;
    std::vector<uint32_t> offsets;
    std::vector<uint32_t> sizes;
    bool whole = true;
    for (const Descriptor& descriptor : launch.descriptors) {
      if (BindingPlace(descriptor.set, descriptor.binding) != place) continue;
      if (use.empty() || !descriptor.memory)
        Unsupported("set {} binding {} is an image or a sampler, and only buffers are exported", place.first,
                    place.second);
      names.push_back(name_of(*descriptor.memory));
      offsets.push_back(descriptor.offset);
      sizes.push_back(descriptor.size);
      whole = whole && descriptor.size == launch.contents[*descriptor.memory].size() && descriptor.size % 4 == 0;
    }
    if (names.empty()) continue;
    pipeline += fmt::format("  BIND BUFFER{} {} AS {} DESCRIPTOR_SET {} BINDING {}", names.size() > 1 ? "_ARRAY" : "",
                            fmt::join(names, " "), use, place.first, place.second);
    if (!whole)
      pipeline +=
          fmt::format(" DESCRIPTOR_OFFSET {} DESCRIPTOR_RANGE {}", fmt::join(offsets, " "), fmt::join(sizes, " "));
    pipeline += '\n';
  }
  if (launch.push_constants)
    pipeline += fmt::format("  BIND BUFFER {} AS push_constant\n", name_of(*launch.push_constants));

  std::string text = "\n";
  for (const auto& [memory, name] : buffers) text += AmberBuffer(name, launch.contents[memory]);
  text += fmt::format("{}END\nRUN case{} {}\n", pipeline, number, fmt::join(launch.workgroups, " "));
  for (const auto& [memory, name] : buffers) {
    const std::optional<oracle::TrackedBytes>& known = envelope.memory(memory);
    if (known && !known->untouched()) text += AmberExpectations(name, *known);
  }
  return text;
}

std::string AmberScriptOf(validate::Job& job, const std::optional<SpirvProgram>& instead) {
  if (job.cases.empty()) job.cases = SeededCases(job);
  if (job.cases[0].stage != Stage::kCompute)
    Unsupported("this is a {} shader, and only compute shaders are exported", StageName(job.cases[0].stage));
  job.program = validate::AsSpirv(job.program);
  const SpirvProgram& program = instead ? *instead : std::get<SpirvProgram>(job.program);
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (!std::ranges::all_of(program.entry_point, is_plain))
    Unsupported("a script cannot name the entry point {:?}", program.entry_point);
  const ModuleNeeds needs(program);
  const validate::FirstRunner run = validate::LoadForFirstRuns(job.program);
  std::string cases;
  std::string_view cause = "it writes nothing that is known";
  for (size_t index = 0; index < job.cases.size(); ++index) {
    const oracle::FirstRun first = run(validate::ApplyState(job.cases[index]),
                                       {.fuel = oracle::kScriptFuel, .precision = oracle::Precision::kVulkan});
    const oracle::Envelope& envelope = first.envelope;
    if (!envelope.deterministic()) {
      cause = envelope.cause();
    } else if (!first.fault) {
      cases += AmberCase(program, needs, job.cases[index], envelope, index);
    }
  }
  if (!cases.contains("\nEXPECT ")) Unsupported("a script would have nothing to expect: {}", cause);
  std::string script = fmt::format("#!amber\n{}\n{}{}", fmt::join(needs.requirements, ""), AmberShader(program), cases);
  // It may pass a limit.
  Unwrap(amber::ParseScript(script), "the script");
  return script;
}

}  // namespace

Result<std::string> ExportAmber(validate::Job job, const std::optional<SpirvProgram>& instead) {
  return Guard([&] { return AmberScriptOf(job, instead); });
}

}  // namespace shrike::fuzz
