// Random structured programs, written as SPIR-V blocks in a random order, against a model that runs the tree itself
// under a lane mask. Each lane keeps a hash of the marks that it passed and of the lanes that passed them with it.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "runtime/base/random.h"
#include "tests/compiler/spirv/modules.h"

namespace shrike::testing {
namespace {

constexpr uint32_t kLanes = 8;
constexpr uint32_t kMultiplier = 2654435761;
// A lane leaves every loop once it has started this many iterations.
constexpr uint32_t kIterations = 9;

enum Exit : uint8_t { kBreak, kContinue, kLeaveSwitch, kReturn, kNumExits };

struct Node {
  enum class Kind : uint8_t { kMark, kIf, kSwitch, kLoop, kExit, kExitIf };
  Kind kind = Kind::kMark;
  // A mark's value, or which bits of the hash decide.
  uint32_t number = 0;
  Exit exit = kReturn;
  // An if's arms; a loop's body and continue construct; a switch's cases, of which each falls into the next.
  std::vector<std::vector<Node>> lists;
  uint32_t default_case = 0;
};
using List = std::vector<Node>;

List Generate(Random& random, uint32_t depth, const std::vector<Exit>& exits) {
  List list;
  for (int count = random.Between(0, 3); count > 0; --count) {
    Node node{.kind = static_cast<Node::Kind>(random.Below(depth == 0 ? 1 : 4)), .number = 8 + random.Below(20)};
    std::vector<Exit> inner = exits;
    if (!exits.empty() && random.OneIn(4)) {
      node.kind = random.OneIn(2) ? Node::Kind::kExit : Node::Kind::kExitIf;
      node.exit = random.Pick(exits);
    } else if (node.kind == Node::Kind::kIf) {
      node.lists = {Generate(random, depth - 1, inner), Generate(random, depth - 1, inner)};
    } else if (node.kind == Node::Kind::kLoop) {
      // Nothing leaves a continue construct.
      node.lists = {Generate(random, depth - 1, {kBreak, kContinue, kContinue}), Generate(random, depth / 3, {})};
      node.lists[0].push_back({.kind = Node::Kind::kMark});
    } else if (node.kind == Node::Kind::kSwitch) {
      inner.insert(inner.end(), 2, kLeaveSwitch);
      for (int i = random.Between(1, 4); i > 0; --i) {
        node.lists.push_back(Generate(random, depth - 1, inner));
        if (random.OneIn(2)) node.lists.back().push_back({.kind = Node::Kind::kExit, .exit = kLeaveSwitch});
      }
      node.default_case = random.Below(node.lists.size());
    }
    list.push_back(std::move(node));
  }
  return list;
}

class Model {
 public:
  Words hashes;

  explicit Model(Words seeds) : hashes(std::move(seeds)) {}

  // Returns the lanes that reach the end.
  uint32_t Run(const List& list, uint32_t active) {
    for (const Node& node : list) active = Run(node, active);
    return active;
  }

 private:
  uint32_t Where(uint32_t active, const auto& holds) {
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      if ((active >> lane & 1) != 0 && !holds(lane)) active &= ~(1u << lane);
    }
    return active;
  }

  uint32_t Run(const Node& node, uint32_t active) {
    const uint32_t taken = Where(active, [&](uint32_t lane) { return (hashes[lane] >> node.number & 1) != 0; });
    switch (node.kind) {
      case Node::Kind::kMark:
        return Where(active, [&](uint32_t lane) {
          hashes[lane] = (hashes[lane] + node.number + active) * kMultiplier;
          return true;
        });
      case Node::Kind::kIf:
        return Run(node.lists[0], taken) | Run(node.lists[1], active & ~taken);
      case Node::Kind::kSwitch:
        return Switch(node, active);
      case Node::Kind::kLoop:
        return Loop(node, active);
      default:
        const uint32_t leaving = node.kind == Node::Kind::kExit ? active : taken;
        waiting_[node.exit] |= leaving;
        return active & ~leaving;
    }
  }

  uint32_t Switch(const Node& node, uint32_t active) {
    const uint32_t outer = std::exchange(waiting_[kLeaveSwitch], 0);
    const Words selectors = hashes;
    uint32_t falling = 0;
    for (uint32_t i = 0; i < node.lists.size(); ++i) {
      falling = Run(node.lists[i], falling | Where(active, [&](uint32_t lane) {
                                     const uint32_t selector = selectors[lane] >> node.number & 3;
                                     return (selector < node.lists.size() ? selector : node.default_case) == i;
                                   }));
    }
    return falling | std::exchange(waiting_[kLeaveSwitch], outer);
  }

  uint32_t Loop(const Node& node, uint32_t active) {
    const auto outer = std::exchange(waiting_, {});
    while (active != 0) {
      const uint32_t going = Where(active, [&](uint32_t lane) { return iterations_[lane]++ < kIterations; });
      waiting_[kBreak] |= active & ~going;
      active = Run(node.lists[0], going);
      active = Run(node.lists[1], active | std::exchange(waiting_[kContinue], 0));
    }
    return std::exchange(waiting_, outer)[kBreak];
  }

  std::array<uint32_t, kNumExits> waiting_ = {};
  std::array<uint32_t, kLanes> iterations_ = {};
};

class Writer {
 public:
  std::string Write(const List& program, Random& random) {
    Add("%count = OpVariable %local Function %0");
    Write(program, {});
    Add("OpReturn");
    for (size_t i = blocks_.size() - 1; i > 1; --i) std::swap(blocks_[i], blocks_[1 + random.Below(i)]);
    std::string text;
    for (const std::string& block : blocks_) text += block;
    return text;
  }

  std::string declarations() const {
    std::string text = fmt::format("%multiplier = OpConstant %uint {}\n", kMultiplier);
    for (int number = 10; number < 28; ++number) text += fmt::format("%{0} = OpConstant %uint {0}\n", number);
    return text;
  }

 private:
  using Targets = std::array<std::string, kNumExits>;

  std::string NewId() { return fmt::format("%id{}", ids_++); }
  void Add(std::string_view line) { blocks_.back() += fmt::format("{}\n", line); }
  void Start(const std::string& label) { blocks_.push_back(label + " = OpLabel\n"); }

  std::string Value(std::string_view operation) {
    std::string id = NewId();
    Add(fmt::format("{} = {}", id, operation));
    return id;
  }

  std::string Field(const Node& node, int bits) {
    return Value(fmt::format("OpBitFieldUExtract %uint {} %{} %{}", Value("OpLoad %uint %slot"), node.number, bits));
  }
  std::string Condition(const Node& node) { return Value("OpINotEqual %bool %0 " + Field(node, 1)); }

  void Write(const List& list, const Targets& targets) {
    for (const Node& node : list) {
      const std::string next = NewId();
      if (node.kind == Node::Kind::kMark) {
        Mark(node);
        continue;
      }
      if (node.kind == Node::Kind::kIf) If(node, targets, next);
      if (node.kind == Node::Kind::kSwitch) Switch(node, targets, next);
      if (node.kind == Node::Kind::kLoop) Loop(node, next);
      if (node.kind == Node::Kind::kExit || node.kind == Node::Kind::kExitIf) Leave(node, targets[node.exit], next);
      Start(next);
    }
  }

  void WriteArm(const std::string& label, const List& list, const Targets& targets, const std::string& next) {
    Start(label);
    Write(list, targets);
    Add("OpBranch " + next);
  }

  void Mark(const Node& node) {
    const std::string votes = Value("OpGroupNonUniformBallot %uvec4 %3 %true");
    const std::string active = Value(fmt::format("OpCompositeExtract %uint {} 0", votes));
    const std::string marked = Value(fmt::format("OpIAdd %uint {} %{}", Value("OpLoad %uint %slot"), node.number));
    Add("OpStore %slot " +
        Value("OpIMul %uint %multiplier " + Value(fmt::format("OpIAdd %uint {} {}", marked, active))));
  }

  void Leave(const Node& node, const std::string& target, const std::string& next) {
    if (node.kind == Node::Kind::kExit) return Add(node.exit == kReturn ? "OpReturn" : "OpBranch " + target);
    const std::string returning = NewId();
    const std::string condition = Condition(node);
    if (node.exit == kReturn) Add(fmt::format("OpSelectionMerge {} None", next));
    Add(fmt::format("OpBranchConditional {} {} {}", condition, node.exit == kReturn ? returning : target, next));
    Start(returning);
    Add("OpReturn");
  }

  void If(const Node& node, const Targets& targets, const std::string& merge) {
    const std::array arms = {NewId(), NewId()};
    Add(fmt::format("OpSelectionMerge {} None\nOpBranchConditional {} {} {}", merge, Condition(node), arms[0],
                    arms[1]));
    for (const int arm : {0, 1}) WriteArm(arms[arm], node.lists[arm], targets, merge);
  }

  void Switch(const Node& node, Targets targets, const std::string& merge) {
    targets[kLeaveSwitch] = merge;
    std::vector<std::string> labels;
    std::string cases;
    for (size_t i = 0; i < node.lists.size(); ++i) cases += fmt::format(" {} {}", i, labels.emplace_back(NewId()));
    Add(fmt::format("OpSelectionMerge {} None\nOpSwitch {} {}{}", merge, Field(node, 2), labels[node.default_case],
                    cases));
    labels.push_back(merge);
    for (size_t i = 0; i < node.lists.size(); ++i) WriteArm(labels[i], node.lists[i], targets, labels[i + 1]);
  }

  void Loop(const Node& node, const std::string& merge) {
    const Targets targets = {merge, NewId()};
    const std::string header = NewId();
    const std::string body = NewId();
    Add("OpBranch " + header);
    Start(header);
    const std::string count = Value("OpLoad %uint %count");
    Add("OpStore %count " + Value("OpIAdd %uint %1 " + count));
    const std::string going = Value(fmt::format("OpULessThan %bool {} %{}", count, kIterations));
    Add(fmt::format("OpLoopMerge {0} {1} None\nOpBranchConditional {2} {3} {0}", merge, targets[kContinue], going,
                    body));
    WriteArm(body, node.lists[0], targets, targets[kContinue]);
    WriteArm(targets[kContinue], node.lists[1], {}, header);
  }

  std::vector<std::string> blocks_ = {""};
  uint32_t ids_ = 0;
};

TEST(RandomFlow, RunsAsTheModelDoes) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    List program = Generate(random, 4, {kReturn});
    program.push_back({.kind = Node::Kind::kMark});
    Words seeds(kLanes);
    for (uint32_t& word : seeds) word = random.Next();
    Model model(seeds);
    model.Run(program, (1u << kLanes) - 1);

    Writer writer;
    const std::string body = writer.Write(program, random);
    const SpirvProgram module = Assemble({.body = body, .declarations = writer.declarations(), .lanes = kLanes});
    ASSERT_EQ(Execute(module, seeds), model.hashes) << "seed " << seed << "\n" << body;
  }
}

}  // namespace
}  // namespace shrike::testing
