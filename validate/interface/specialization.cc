// Specialization constants. The one for the workgroup's size is in modes.cc.
//
// A constant that has lost uses may have been frozen, or those uses may have been dead in a way that only the compiler
// saw. So a difference in its uses is only a suspicion. It is reported once the reference interpreter has shown a value
// of the constant for which the second module gives what the first does not allow.
#include <algorithm>
#include <map>
#include <set>

#include "oracle/inputs/make_case.h"
#include "oracle/inputs/reflect.h"
#include "oracle/reference/reference.h"
#include "validate/interface/rules.h"

namespace shrike::validate::interface {
namespace {

// A value that makes a loop long is given up soon.
constexpr uint64_t kTrialFuel = 5000;
constexpr size_t kMostValues = 16;

// All constants of one SpecId.
struct SpecConstant {
  const Instruction* instruction = nullptr;
  uint32_t bits = 0;
  std::set<uint64_t> defaults;
  size_t users = 0;
  Sinks sinks = 0;
};

std::map<uint32_t, SpecConstant> ListSpecConstants(Side& side) {
  std::map<uint32_t, SpecConstant> constants;
  for (const Instruction& instruction : side.declarations()) {
    const std::optional<uint32_t> id = side.Find(instruction.result, spv::Decoration::SpecId);
    if (!id || instruction.type == 0 || side.pinned().contains(*id) || !side.flow().IsLive(instruction)) continue;
    const Instruction& type = side[instruction.type];
    SpecConstant& constant = constants[*id];
    constant.instruction = &instruction;
    constant.bits = type.op == spv::Op::OpTypeBool ? 32 : type.operands[0];
    constant.defaults.insert(side.ValueOf(instruction.result).value_or(0));
    constant.users += side.flow().CountLiveUsers(instruction);
    constant.sinks |= side.flow().SinksOf(instruction);
  }
  return constants;
}

// Neighbours of the default come first. Then come the numbers that the code may compare the constant with.
std::vector<uint64_t> ValuesToTry(const Module& module, const SpecConstant& constant) {
  const Instruction& type = module[constant.instruction->type];
  const uint64_t usual = *constant.defaults.begin();
  if (type.op == spv::Op::OpTypeBool) return {usual ^ 1};
  const uint64_t sign = uint64_t{1} << (constant.bits - 1);
  // For a float, a step doubles the value. The bits of 2.0 are the same near the top in every width.
  const uint64_t two = sign >> 1;
  const uint64_t step = type.op == spv::Op::OpTypeInt ? 1
                                                      : sign >> (constant.bits == 16   ? 5
                                                                 : constant.bits == 32 ? 8
                                                                                       : 11);
  std::vector<uint64_t> candidates = {usual + step, usual - step, 0};
  if (type.op == spv::Op::OpTypeInt) {
    candidates.insert(candidates.end(), {1, 2 * usual + 3, UINT64_MAX, 64});
  } else {
    candidates.insert(candidates.end(), {two, two | sign, two + 6 * step});
  }
  for (const Instruction& other : module.declarations()) {
    if (other.op != spv::Op::OpConstant || other.type != type.result) continue;
    const uint64_t value = *module.ValueOf(other.result);
    candidates.insert(candidates.end(), {value, value + step});
  }
  std::vector<uint64_t> values;
  for (uint64_t value : candidates) {
    value &= 2 * sign - 1;
    if (value != usual && values.size() < kMostValues && std::ranges::count(values, value) == 0)
      values.push_back(value);
  }
  return values;
}

// How the second module leaves the first one's envelope under this specialization, on one of a few seeded cases.
std::optional<std::string> FindDifference(SpirvProgram before, SpirvProgram after, const Specialization& specialization,
                                          uint64_t cases) {
  before.specialization = after.specialization = specialization;
  const auto search = [&]() -> std::optional<std::string> {
    const oracle::Interface needs = Unwrap(oracle::Reflect(before));
    const auto first = Unwrap(oracle::ReferenceProgram::Load(before));
    const auto second = Unwrap(oracle::ReferenceProgram::Load(after));
    const oracle::RunOptions options = {.fuel = kTrialFuel, .precision = oracle::Precision::kVulkan};
    for (uint64_t seed = 0; seed < cases; ++seed) {
      const Case launch =
          Unwrap(MakeCase(needs, seed, seed % 2 == 0 ? oracle::InputStyle::kOneWorkgroup : oracle::InputStyle::kMixed));
      const oracle::FirstRun run = first.Run(launch, options);
      if (run.fault || run.envelope.compared() == 0) continue;
      const oracle::FirstRun later = second.RunNominally(launch, options);
      if (later.fault && (later.fault->kind == Fault::Kind::kHang || run.envelope.excuses_faults())) continue;
      if (later.fault) return later.fault->message;
      if (const auto mismatch = run.envelope.Check(launch, later.nominal)) return mismatch->Describe();
    }
    return std::nullopt;
  };
  return Guard(search).value_or(std::nullopt);
}

// Either constant may be null, if its module has no use for it.
Change CompareConstant(Side& before, Side& after, uint32_t id, const SpecConstant* was, const SpecConstant* is) {
  const Module& owner = was != nullptr ? before : after;
  const SpecConstant& constant = was != nullptr ? *was : *is;
  const std::string name = fmt::format("SpecId {}, {}", id, owner.Describe(*constant.instruction));
  const bool in_both = was != nullptr && is != nullptr;
  if (in_both && was->bits != is->bits) {
    return InterfaceChange{"SpecId type changed", fmt::format("{}, had {} bits and has {}", name, was->bits, is->bits)};
  }
  if (in_both && !std::ranges::includes(was->defaults, is->defaults)) {
    return InterfaceChange{"SpecId default changed", fmt::format("{}, had the default {:#x} and has {:#x}", name,
                                                                 *was->defaults.begin(), *is->defaults.begin())};
  }
  if (in_both && was->users <= is->users && (was->sinks & ~is->sinks) == 0) return std::nullopt;
  std::vector<uint64_t> values = ValuesToTry(owner, constant);
  // Optimisers often merge some uses of a constant, so that suspicion gets less time.
  if (in_both) values.resize(1);
  const uint64_t cases = in_both ? 1 : 2;
  for (const uint64_t value : values) {
    Specialization specialization = before.pinned();
    specialization[id] = value;
    const std::optional<std::string> difference =
        FindDifference(before.program(), after.program(), specialization, cases);
    if (!difference) continue;
    // What differs without the new value too is not this constant's doing.
    if (FindDifference(before.program(), after.program(), before.pinned(), cases)) return std::nullopt;
    return InterfaceChange{was != nullptr ? "SpecId lost" : "SpecId added",
                           fmt::format("with {}, set to {:#x}: {}", name, value, *difference)};
  }
  return std::nullopt;
}

}  // namespace

Change CompareSpecialization(Side& before, Side& after, const InterfaceOptions& options) {
  if (options.freezes_constants) return std::nullopt;
  const std::map<uint32_t, SpecConstant> old_constants = ListSpecConstants(before);
  const std::map<uint32_t, SpecConstant> new_constants = ListSpecConstants(after);
  for (const auto& [id, was] : old_constants) {
    const SpecConstant* is = new_constants.contains(id) ? &new_constants.at(id) : nullptr;
    if (Change change = CompareConstant(before, after, id, &was, is)) return change;
  }
  for (const auto& [id, is] : new_constants) {
    if (old_constants.contains(id)) continue;
    if (Change change = CompareConstant(before, after, id, nullptr, &is)) return change;
  }
  return std::nullopt;
}

}  // namespace shrike::validate::interface
