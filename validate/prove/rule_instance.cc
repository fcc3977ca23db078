// Each invocation has a record in one buffer: a slot of 8 bytes for each variable, and one for the result.
#include "validate/prove/rule_instance.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/walk.h"
#include "oracle/ir/run.h"
#include "oracle/ir/track.h"
#include "validate/ir/validator.h"

namespace shrike::validate {
namespace {

using ir::Op;
using ir::Value;
using passes::Rule;
using passes::RuleSet;
using passes::Term;
using passes::TermIndex;
using passes::TermSizes;
namespace licence = passes::licence;

constexpr uint32_t kLanes = 256;
constexpr uint32_t kResultSlot = 7;
constexpr uint32_t kRecordBytes = 8 * (kResultSlot + 1);
// In lane L, variable number L mod this is undefined.
constexpr uint32_t kUndefinedPeriod = 32;

constexpr auto kEdgeFloats = std::to_array<double>(
    {0.0, 0.0, 1.0, 1.0, 0.5, 2.0, 3.0, 0.1, 1.5, 2.5, 1e-7, 1e-40, 1e-310, 65504, 3e38, 1e308, 4e9, INFINITY, NAN});

uint64_t Slot(const Bytes& bytes, uint32_t lane, uint32_t slot, uint32_t bits) {
  uint64_t value = 0;
  std::memcpy(&value, &bytes[lane * kRecordBytes + 8 * slot], ir::MemoryBytes(bits));
  return value;
}

uint64_t DrawInteger(uint32_t bits, Random& random) {
  const uint64_t bit = uint64_t{1} << random.Below(bits);
  const uint64_t sign = uint64_t{1} << (bits - 1);
  const auto choices =
      std::to_array<uint64_t>({0, 1, UINT64_MAX, sign, sign - 1, bits - 1, random.Below(bits + 3), random.Below(bits),
                               uint64_t{0} - random.Below(9), bit, bit - 1, 0 - bit, random.Next()});
  return choices[random.Below(choices.size())];
}

uint64_t DrawFloat(uint32_t bits, Random& random) {
  const double magnitude = random.Below(2) == 0 ? kEdgeFloats[random.Below(kEdgeFloats.size())]
                                                : static_cast<double>(random.Below(100'000)) / 7'001;
  return ir::EncodeFloat(magnitude, bits) | uint64_t{random.Below(2)} << (bits - 1);
}

// Applies the first rule that matches, and gives its text.
std::string_view RewriteOnce(ir::Shader& shader, const RuleSet& rules) {
  analysis::Analyses analyses(shader);
  passes::RewriteLog log{.limit = 1};
  passes::PassContext context{shader, analyses, {}, log};
  ApplyRules(context, rules);
  return log.last_rule;
}

bool DrawsConstants(const Rule& rule) {
  return std::ranges::any_of(rule.terms, [](const Term& term) {
    return term.kind == Term::Kind::kFact || (term.kind == Term::Kind::kVariable && term.constant);
  });
}

// Whether the table picks the rule for some instance of its pattern.
bool IsEverChosen(const Rule& rule, const RuleSet& table, Random& random) {
  const std::vector<TermSizes> all_sizes = AllSizes(rule);
  for (int attempt = 0; attempt < 10'000; ++attempt) {
    ir::Shader shader = RuleInstance(rule, random.Pick(all_sizes), random).BuildShader();
    if (RewriteOnce(shader, table) == rule.text) return true;
  }
  return false;
}

}  // namespace

uint64_t DrawValue(uint32_t bits, bool is_float, Random& random) {
  return (is_float ? DrawFloat(bits, random) : DrawInteger(bits, random)) & ir::BitMask(bits);
}

AluSizes DrawSizes(const ir::OpInfo& op, Random& random) {
  uint32_t shared = 0;
  const auto draw = [&](ir::OperandType type) {
    if (type.has_shared_size() && shared != 0) return shared;
    uint32_t bits = 0;
    while ((type.sizes & bits) == 0) bits = 1 << random.Below(7);
    if (type.has_shared_size()) shared = bits;
    return bits;
  };
  AluSizes sizes{draw(op.result)};
  for (uint32_t i = 0; i < op.num_srcs; ++i) sizes.operands[i] = draw(op.srcs[i]);
  return sizes;
}

std::vector<TermSizes> AllSizes(const Rule& rule) {
  std::vector<TermSizes> all(1);
  for (size_t index = 0; index < rule.terms.size(); ++index) {
    if (rule.terms[index].size_class != index) continue;
    for (TermSizes sizes : std::exchange(all, {})) {
      for (const uint8_t bits : {1, 8, 16, 32, 64}) {
        sizes[index] = bits;
        if ((rule.terms[index].sizes & bits) != 0) all.push_back(sizes);
      }
    }
  }
  return all;
}

RuleInstance::RuleInstance(const Rule& rule, const TermSizes& sizes, Random& random) : rule_(rule), sizes_(sizes) {
  const auto pattern = std::span(rule.terms).first(rule.replacement);
  for (const Term& term : pattern) has_floats_ |= term.kind == Term::Kind::kOp && Info(term.op).srcs[0].is_float();
  for (const Term& term : pattern) {
    if (term.kind != Term::Kind::kVariable || std::ranges::count(variables_, term.number, &Variable::number)) continue;
    const uint32_t bits = sizes[term.size_class];
    variables_.push_back({static_cast<uint32_t>(term.number), bits, std::nullopt});
    if (term.constant) variables_.back().constant = Draw(bits, random);
  }
  for (const Term& term : rule.terms) {
    if (term.kind != Term::Kind::kFact) continue;
    Variable& variable = *std::ranges::find(variables_, rule.terms[term.operands[0]].number, &Variable::number);
    if (!variable.constant) variable.choices = {Draw(variable.bits, random), Draw(variable.bits, random)};
  }
}

uint64_t RuleInstance::Draw(uint32_t bits, Random& random) const {
  return DrawValue(bits, has_floats_ && bits >= 16 && random.Below(4) != 0, random);
}

ir::Shader RuleInstance::BuildShader(bool exact) const {
  ir::Shader shader;
  shader.info.workgroup_size = {kLanes, 1, 1};
  shader.entry = AddFunction(shader, "main");
  ir::Builder builder(shader, {FirstBlock(shader, shader[shader.entry].body), {}});
  const Value lane = builder.LoadSystemValue(ir::SystemValue::kLocalInvocationIndex);
  const Value record = builder.Ishl(lane, builder.Int(std::countr_zero(kRecordBytes)));
  const Value buffer = builder.Emit(Op::kDescriptor, {32, 1}, {builder.Int(0)});
  const Value undefined = builder.Iand(lane, builder.Int(kUndefinedPeriod - 1));
  const Value self = builder.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
  // A shuffle from the same lane, through which no pattern can look.
  const auto hide = [&](Value value) { return builder.Emit(Op::kShuffle, shader.shape(value), {value, self}); };

  std::array<Value, passes::kMaxVariables> values;
  for (const auto& [number, bits, constant, choices] : variables_) {
    if (constant) {
      values[number] = builder.Int(*constant, bits);
      continue;
    }
    Value value = builder.Emit(Op::kLoad, {8 * ir::MemoryBytes(bits), 1}, {record, buffer},
                               {.base = 8 * number, .mode = ir::Mode::kStorage});
    if (bits == 1) value = builder.Ine(value, builder.Int(0));
    const Value is_undefined = hide(builder.Ieq(hide(undefined), builder.Int(number)));
    values[number] = hide(builder.Bcsel(is_undefined, builder.Undef({bits, 1}), value));
    if (!choices) continue;
    const Value first = builder.Int((*choices)[0], bits);
    const Value is_first = hide(builder.Ieq(values[number], first));
    values[number] = hide(builder.Bcsel(is_first, hide(first), builder.Int((*choices)[1], bits)));
  }

  const std::function<Value(TermIndex)> build = [&](TermIndex index) {
    const Term& term = rule_.terms[index];
    if (term.kind == Term::Kind::kVariable) return values[term.number];
    if (term.kind != Term::Kind::kOp) return builder.Int(LiteralBits(rule_, term, sizes_), sizes_[term.size_class]);
    std::vector<ir::Operand> operands;
    for (const TermIndex child : term.children()) operands.emplace_back(build(child));
    return builder.Alu(term.op, operands, sizes_[term.size_class]);
  };
  builder.exact = exact;
  Value result = hide(build(0));
  if (sizes_[0] == 1) result = builder.Convert(Op::kB2i, result, 32);
  builder.Emit(Op::kStore, ir::kNoResult, {record, buffer, result},
               {.base = 8 * kResultSlot, .mode = ir::Mode::kStorage});
  return shader;
}

Case RuleInstance::MakeCase(Random& random) const {
  Bytes bytes(kLanes * kRecordBytes);
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    for (const auto& [number, bits, constant, choices] : variables_) {
      uint64_t value = constant ? *constant : Draw(bits, random);
      // Comparisons turn where a value meets another.
      if (!constant && bits > 1 && random.Below(4) == 0) {
        const Variable& other = variables_[random.Below(variables_.size())];
        value = other.constant.value_or(Slot(bytes, lane, other.number, other.bits)) + random.Below(3) - 1;
      }
      if (choices) value = random.Pick(*choices);
      std::memcpy(&bytes[lane * kRecordBytes + 8 * number], &value, ir::MemoryBytes(bits));
    }
  }
  Case launch;
  launch.descriptors.push_back({.memory = launch.AddMemory(std::move(bytes)), .size = kLanes * kRecordBytes});
  return launch;
}

bool RuleInstance::IsLicensed(const Bytes& before, const Bytes& after, uint32_t lane) const {
  if (rule_.licences == 0) return false;
  // The envelope alone judges rounding.
  if ((rule_.licences & licence::kRound) != 0) return true;
  const auto read = [&](const Bytes& bytes, uint32_t slot, uint32_t bits) {
    return bits < 16 ? 0 : ir::DecodeFloat(Slot(bytes, lane, slot, bits), bits);
  };
  const double expected = read(before, kResultSlot, sizes_[0]);
  if ((rule_.licences & licence::kZero) != 0 && expected == read(after, kResultSlot, sizes_[0])) return true;
  const auto is_finite = [&](const Variable& input) { return std::isfinite(read(before, input.number, input.bits)); };
  return (rule_.licences & licence::kNan) != 0 &&
         !(std::isfinite(expected) && std::ranges::all_of(variables_, is_finite));
}

std::optional<std::string> RuleInstance::FindDifference(const ir::Shader& rewritten, Random& random) const {
  const ir::Shader original = BuildShader();
  const Case launch = MakeCase(random);
  const oracle::IrRun before = oracle::RunIr(original, launch);
  const oracle::IrRun after = oracle::RunIr(rewritten, launch);
  if (before.fault || after.fault) return "a run faults";
  const auto describe = [&](uint32_t lane, std::string_view what) {
    std::string text = fmt::format("{} at {} bits, with", what, sizes_[0]);
    for (const Variable& input : variables_) {
      text += fmt::format(" {}@{}={:#x}", static_cast<char>('a' + input.number), input.bits,
                          Slot(launch.contents[0], lane, input.number, input.bits));
    }
    return text;
  };
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const auto result = [&](const Contents& contents) { return Slot(contents[0], lane, kResultSlot, sizes_[0]); };
    if (result(before.undefined) != 0) continue;
    if (result(after.undefined) != 0) return describe(lane, "a defined result becomes undefined");
    if (result(before.contents) != result(after.contents) && !IsLicensed(before.contents[0], after.contents[0], lane)) {
      return describe(lane, fmt::format("{:#x} becomes {:#x}", result(before.contents), result(after.contents)));
    }
  }
  if (rule_.licences == 0) return std::nullopt;
  const std::optional<oracle::Mismatch> mismatch =
      oracle::TrackIr(original, launch).envelope.Check(launch, after.contents);
  if (mismatch) return describe(mismatch->offset / kRecordBytes, mismatch->Describe());
  return std::nullopt;
}

std::string TryRule(const Rule& rule, const RuleSet& table) {
  const int instances = DrawsConstants(rule) ? 4 : 1;
  const int attempts = DrawsConstants(rule) ? 400 : 1;
  const RuleSet alone({rule});
  Random random(HashBytes(AsBytes(rule.text)));
  int total = 0;
  for (const TermSizes& sizes : AllSizes(rule)) {
    int fired = 0;
    for (int attempt = 0; attempt < attempts && fired < instances; ++attempt) {
      const RuleInstance instance(rule, sizes, random);
      ir::Shader shader = instance.BuildShader();
      if (RewriteOnce(shader, alone).empty()) continue;
      ++fired;
      if (const std::optional<IrErrors> errors = ValidateIr(shader)) return errors->message;
      if (const std::optional<std::string> difference = instance.FindDifference(shader, random)) return *difference;
      shader = instance.BuildShader(/*exact=*/true);
      if (RewriteOnce(shader, alone).empty() != (rule.licences != 0)) return "it disregards the exact flag";
    }
    if (fired == 0 && rule.conditions.empty()) return fmt::format("it does not fire at {} bits", sizes[0]);
    total += fired;
  }
  if (total == 0) return "it never fires";
  return IsEverChosen(rule, table, random) ? "" : "other rules always come first";
}

}  // namespace shrike::validate
