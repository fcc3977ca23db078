// The two modules need share no ids, and no order. So this starts from the one thing that they must have in common, the
// store of the wrong word, and walks back through both runs at once: from two instructions that do the same to
// different operands, to those operands. Where the two no longer do the same, or their operands agree, the runs part.
#include "fuzz/triage/parting.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

#include "fuzz/spirv/module.h"
#include "oracle/reference/reference.h"
#include "oracle/reference/trace.h"
#include "oracle/spirv/constant.h"
#include "oracle/spirv/module.h"
#include "runtime/source/instructions.h"
#include "runtime/source/spirv.h"

namespace shrike::fuzz {
namespace {

using enum spv::Op;

constexpr oracle::RunOptions kFirstRun = {.fuel = oracle::kScriptFuel, .precision = oracle::Precision::kVulkan};
constexpr size_t kMaxEvents = 1 << 20;
// Addresses from here on are not those of own variables.
constexpr uint64_t kOwnAddresses = uint64_t{1} << 32;

// One execution of an instruction, or a constant.
struct Event {
  size_t instr = 0;
  std::vector<oracle::Value> values = {};
  // For each operand that is a value, the event that gave it.
  std::vector<size_t> sources = {};
  // For an instruction that only hands on a value: the event that gave that, for each scalar.
  std::vector<std::optional<size_t>> origins = {};
};

std::optional<size_t> FirstDifference(const Event& a, const Event& b) {
  const auto [at, other] = std::ranges::mismatch(a.values, b.values, {}, &oracle::Value::bits, &oracle::Value::bits);
  return at == a.values.end() && other == b.values.end() ? std::nullopt : std::optional<size_t>(at - a.values.begin());
}

// What one invocation of one module did.
class History {
 public:
  History(const SpirvProgram& program, const Case& launch, const validate::WrongMemory& wrong,
          const oracle::RunOptions& options)
      : program_(program),
        launch_(launch),
        instrs_(EditableModule::Parse(program.words).value().instrs),
        options_(options) {
    for (const SpirvInstruction& instr : SplitInstructions(program.words))
      indices_.emplace(instr.operands.data() - 1 - program.words.data(), indices_.size());
    wrote_ = [this, &wrong](uint32_t invocation, MemoryId memory, uint32_t offset, uint32_t bytes) {
      if (memory != wrong.memory || wrong.offset - offset >= bytes) return;
      writer_ = invocation;
      if (invocation == followed_) store_ = events_.size();
    };
    options_.wrote = &wrote_;
    Unwrap(oracle::ReferenceProgram::Load(program)).RunNominally(launch, options_);
  }

  // The invocation that last wrote the wrong word.
  std::optional<uint32_t> writer() const { return writer_; }
  const Event& operator[](size_t index) const { return events_[index]; }
  spv::Op OpOf(size_t event) const { return instrs_[events_[event].instr].op; }
  bool IsConstant(size_t event) const { return event < constants_; }

  // Records that invocation. Returns the event of its write.
  std::optional<size_t> Follow() {
    followed_ = writer_;
    if (!followed_) return std::nullopt;
    const oracle::SpirvModule module = Unwrap(oracle::SpirvModule::Parse(program_));
    for (size_t index = 0; index < instrs_.size() && instrs_[index].op != OpFunction; ++index) {
      const oracle::Constant* constant =
          instrs_[index].type != 0 ? module.FindConstant(instrs_[index].result) : nullptr;
      if (constant == nullptr) continue;
      latest_[instrs_[index].result] = constants_++;
      events_.push_back({index, constant->scalars});
    }
    Unwrap(TraceReference(program_, launch_, options_, std::bind_front(&History::Record, this)));
    return store_ < events_.size() ? store_ : std::nullopt;
  }

  // The event that computed a scalar of this one.
  size_t OriginOf(size_t event, size_t scalar) const {
    for (const Event* at = &events_[event]; scalar < at->origins.size() && at->origins[scalar]; at = &events_[event])
      event = *at->origins[scalar];
    return event;
  }

  std::string Describe(size_t event) const {
    // Only strings, which come first, can take several lines.
    const std::string listing = DisassembleSpirv(program_.words);
    std::vector<std::string_view> lines;
    for (const auto line : std::views::split(listing, '\n')) {
      if (!line.empty()) lines.emplace_back(line.begin(), line.end());
    }
    std::string_view text = lines.at(lines.size() - instrs_.size() + events_[event].instr);
    text.remove_prefix(text.find_first_not_of(' '));
    const auto nominal = [](const oracle::Value& value) {
      return oracle::Value::Exact(value.bits, value.width).Describe();
    };
    const auto values = events_[event].values | std::views::take(16) | std::views::transform(nominal);
    return fmt::format("{}{}{}{}", SourceOf(events_[event].instr), text, values.empty() ? "" : "   gives ",
                       fmt::join(values, ", "));
  }

 private:
  void Record(const oracle::TracedInstruction& ran) {
    if (ran.invocation != followed_ || events_.size() > kMaxEvents) return;
    Event event = {indices_.at(ran.position), {ran.values.begin(), ran.values.end()}};
    const EditableInstr& instr = instrs_[event.instr];
    for (const uint32_t position : instr.id_positions) {
      const auto source = latest_.find(instr.operands[position]);
      if (source != latest_.end()) event.sources.push_back(source->second);
    }
    const auto place_of = [&](size_t scalar) { return ran.address + (ran.address < kOwnAddresses ? scalar : 0); };
    const bool hands_on =
        instr.op == OpPhi || instr.op == OpCopyObject || instr.op == OpStore || instr.op == OpFunctionCall;
    event.origins.resize(hands_on || instr.op == OpLoad ? event.values.size() : 0);
    for (size_t scalar = 0; scalar < event.origins.size(); ++scalar) {
      if (instr.op == OpStore) stores_[place_of(scalar)] = events_.size();
      if (instr.op == OpLoad && stores_.contains(place_of(scalar))) event.origins[scalar] = stores_[place_of(scalar)];
    }
    // A phi's value is that of its latest operand with the same bits, and a call's that of the last event with them.
    std::optional<size_t> origin;
    for (const size_t source : hands_on ? event.sources : std::vector<size_t>()) {
      if (!FirstDifference(events_[source], event)) origin = std::max(origin.value_or(0), source);
    }
    if (instr.op == OpFunctionCall && !events_.empty() && !FirstDifference(events_.back(), event))
      origin = events_.size() - 1;
    if (origin) std::ranges::fill(event.origins, origin);
    if (instr.result != 0) latest_[instr.result] = events_.size();
    events_.push_back(std::move(event));
  }

  // "file:line: ", or nothing.
  std::string SourceOf(size_t instr) const {
    while (instr > 0 && instrs_[instr].op != OpLine && instrs_[instr].op != OpNoLine && instrs_[instr].op != OpLabel)
      --instr;
    if (instrs_[instr].op != OpLine) return "";
    const auto file = std::ranges::find(instrs_, instrs_[instr].operands[0], &EditableInstr::result);
    return fmt::format("{}:{}: ", SpirvInstruction{file->op, file->operands}.String(0), instrs_[instr].operands[1]);
  }

  const SpirvProgram& program_;
  const Case& launch_;
  std::vector<EditableInstr> instrs_;
  // Of instructions, by their first word.
  std::map<uint32_t, size_t> indices_;
  oracle::WriteObserver wrote_;
  oracle::RunOptions options_;
  std::optional<uint32_t> writer_;
  std::optional<uint32_t> followed_;
  std::optional<size_t> store_;
  // The constants come first.
  std::vector<Event> events_;
  size_t constants_ = 0;
  // The last event for each id, and the last store to each address.
  std::map<uint32_t, size_t> latest_;
  std::map<uint64_t, size_t> stores_;
};

// Two events that give different values, and the two furthest back that explain it.
std::pair<size_t, size_t> WalkBack(const History& before, size_t a, const History& after, size_t b) {
  for (;;) {
    const size_t scalar = FirstDifference(before[a], after[b]).value_or(0);
    const size_t from_a = before.OriginOf(a, scalar);
    const size_t from_b = after.OriginOf(b, scalar);
    const bool same_work =
        before.OpOf(from_a) == after.OpOf(from_b) && before[from_a].sources.size() == after[from_b].sources.size();
    // A constant stands nowhere, so the instruction that fetched it says more.
    const std::pair found(before.IsConstant(from_a) ? a : from_a, after.IsConstant(from_b) ? b : from_b);
    if (!same_work) return found;
    const auto differ = [&](size_t x, size_t y) { return FirstDifference(before[x], after[y]).has_value(); };
    const auto [x, y] = std::ranges::mismatch(before[from_a].sources, after[from_b].sources, std::not_fn(differ));
    if (x == before[from_a].sources.end() || before.IsConstant(*x) || after.IsConstant(*y)) return found;
    // The same operands in another order are the instruction's own doing.
    const auto is_other = [&](size_t source) {
      return std::ranges::all_of(after[from_b].sources, std::bind_front(differ, source));
    };
    if (std::ranges::none_of(before[from_a].sources, is_other)) return found;
    a = *x;
    b = *y;
  }
}

// The later run in which the wrong word shows.
oracle::RunOptions ShowingRun(const SpirvProgram& before, const SpirvProgram& after, const Case& launch,
                              const validate::WrongMemory& wrong, uint64_t seed) {
  const auto word = [&](const oracle::ReferenceProgram& program, const oracle::RunOptions& options) {
    const Contents contents = program.RunNominally(launch, options).nominal;
    const ByteSpan bytes = wrong.memory < contents.size() ? ByteSpan(contents[wrong.memory]) : ByteSpan();
    return wrong.offset < bytes.size() ? LoadBits(bytes, wrong.offset, std::min<size_t>(4, bytes.size() - wrong.offset))
                                       : 0;
  };
  const uint64_t expected = word(Unwrap(oracle::ReferenceProgram::Load(before)), kFirstRun);
  const oracle::ReferenceProgram later = Unwrap(oracle::ReferenceProgram::Load(after));
  oracle::RunOptions usual = kFirstRun;
  usual.garbage_seed = seed + 1;
  if (word(later, usual) != expected) return usual;
  for (const oracle::RunOptions& other : oracle::WithOtherGarbage(usual)) {
    if (word(later, other) != expected) return other;
  }
  return usual;
}

}  // namespace

std::string DescribeParting(const SpirvProgram& before, const SpirvProgram& after, const Case& launch,
                            const validate::WrongMemory& wrong, uint64_t seed) {
  History first(before, launch, wrong, kFirstRun);
  History second(after, launch, wrong, ShowingRun(before, after, launch, wrong, seed));
  std::optional<size_t> a = first.Follow();
  std::optional<size_t> b = second.Follow();
  if (!a && !b) return "";
  if (a && b) std::tie(a, b) = WalkBack(first, *a, second, *b);
  const auto line = [](const History& history, std::optional<size_t> event) {
    return event ? history.Describe(*event) : "nothing writes that word";
  };
  return fmt::format("  in invocation {}\n  before: {}\n  after:  {}\n",
                     second.writer().value_or(first.writer().value_or(0)), line(first, a), line(second, b));
}

}  // namespace shrike::fuzz
