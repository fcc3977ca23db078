// Follows the edges from the entry block, so the order of blocks in the module does not matter and unreachable ones are
// never seen. A header opens its merge block (and its continue target, or its cases) as targets, and an edge to an open
// target becomes a jump. When the construct is complete, the jumps after which nothing else would run are dropped, and
// only if others remain does it get a scope. That leaves plain ifs and loops without any.
//
// A switch is cut into chains of cases that fall through. Each case stands once, under a test that admits every lane
// which reaches it, so those lanes run it together.
#include "compiler/spirv/structure.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using Kind = Statement::Kind;

// Dropping a jump can nest the code after it one level deeper. Past this depth, the jump stays.
constexpr uint32_t kMaxSinkingDepth = 48;
// A switch's chains are joined as else-ifs in groups of this size, so that a long switch does not nest deeply.
constexpr size_t kChainsInGroup = 16;

void Append(Statements& list, Statements&& more) { std::ranges::move(more, std::back_inserter(list)); }

bool EndsWithJump(const Statements& list, BlockIndex target) {
  return !list.empty() && list.back().kind == Kind::kJump && list.back().block == target;
}

// Turns `if (c) { a; jump } else { b }; rest` into `if (c) { a; jump } else { b; rest }`, at the first such if.
void SinkRest(Statements& list, BlockIndex target) {
  const auto branch = std::ranges::find_if(list, [&](const Statement& statement) {
    return statement.kind == Kind::kIf &&
           EndsWithJump(statement.first, target) != EndsWithJump(statement.second, target);
  });
  if (branch == list.end()) return;
  Statements& other_arm = EndsWithJump(branch->first, target) ? branch->second : branch->first;
  std::move(branch + 1, list.end(), std::back_inserter(other_arm));
  list.erase(branch + 1, list.end());
}

// For a list whose end leads to `target`. Returns how many jumps it dropped.
size_t DropFinalJumps(Statements& list, BlockIndex target, uint32_t depth) {
  const bool ends_with_jump = EndsWithJump(list, target);
  if (ends_with_jump) list.pop_back();
  if (depth < kMaxSinkingDepth) SinkRest(list, target);
  if (list.empty() || list.back().kind != Kind::kIf) return ends_with_jump;
  return ends_with_jump + DropFinalJumps(list.back().first, target, depth + 1) +
         DropFinalJumps(list.back().second, target, depth + 1);
}

class Structurer {
 public:
  Structurer(std::span<const Block> blocks, Place& place)
      : blocks_(blocks), place_(place), open_(blocks.size()), entered_(blocks.size()) {}

  Statements Follow(BlockIndex block) {
    Statements list;
    Continue(block, list);
    return list;
  }

 private:
  // The target of each jump that was made to a construct's open targets.
  using Exits = std::vector<BlockIndex>;

  // Opens a target for as long as it lives, hiding any outer construct that has the same one.
  class Target {
   public:
    Target(Structurer& owner, BlockIndex block) : slot_(owner.open_[block]), hidden_(std::exchange(slot_, &exits_)) {}
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    ~Target() { slot_ = hidden_; }

    size_t jumps() const { return exits_.size(); }

   private:
    Exits exits_;
    Exits*& slot_;
    Exits* hidden_;
  };

  struct Case {
    BlockIndex block;
    CaseTest test;
    Statements body;
    // The jumps in the body that leave the switch, and those that fall into `next`.
    size_t breaks = 0;
    size_t falls = 0;
    Case* next = nullptr;
    bool is_fallen_into = false;
  };

  // The functions that take a list append to it, and return the block that comes next, if any.

  void Continue(BlockIndex block, Statements& list) {
    while (block != kNoBlock && open_[block] == nullptr) block = Enter(block, list);
    if (block == kNoBlock) return;
    open_[block]->push_back(block);
    list.push_back({.kind = Kind::kJump, .block = block});
  }

  // As Follow, even if the block is an open target.
  Statements FollowFromInside(BlockIndex block) {
    Statements list;
    Continue(Enter(block, list), list);
    return list;
  }

  BlockIndex Enter(BlockIndex block, Statements& list) {
    place_.MoveTo(*blocks_[block].label);
    if (entered_[block]) Reject("the control flow that reaches %{} is not structured", blocks_[block].label->result);
    entered_[block] = true;
    CheckNesting(depth_++);
    const BlockIndex next = blocks_[block].continue_target != kNoBlock ? Loop(block, list) : CodeAndBranch(block, list);
    --depth_;
    return next;
  }

  BlockIndex CodeAndBranch(BlockIndex index, Statements& list) {
    const Block& block = blocks_[index];
    const bool is_selection = block.merge != kNoBlock && block.continue_target == kNoBlock;
    list.push_back({.kind = Kind::kCode, .block = index});
    switch (block.terminator->opcode) {
      case spv::Op::OpUnreachable:
        return kNoBlock;
      case spv::Op::OpBranch:
      case spv::Op::OpBranchConditional:
        return is_selection ? Selection(index, list) : Branch(index, list);
      case spv::Op::OpSwitch:
        if (!is_selection) Reject("the block's switch has no selection merge");
        return Switch(index, list);
      default:
        list.push_back({.kind = Kind::kReturn});
        return kNoBlock;
    }
  }

  // Where only one edge is a jump, the other one goes on in the same list.
  BlockIndex Branch(BlockIndex block, Statements& list) {
    const BlockIndex if_true = blocks_[block].targets.front();
    const BlockIndex if_false = blocks_[block].targets.back();
    if (if_true == if_false) return if_true;
    BlockIndex next = kNoBlock;
    if (open_[if_true] != nullptr) next = if_false;
    if (open_[if_false] != nullptr && open_[if_true] == nullptr) next = if_true;
    Statement branch{.kind = Kind::kIf, .block = block};
    if (if_true != next) branch.first = Follow(if_true);
    if (if_false != next) branch.second = Follow(if_false);
    list.push_back(std::move(branch));
    return next;
  }

  // Ends a body in which `jumps` jumps go to `target`.
  Statements Close(Statements body, BlockIndex target, size_t jumps) const {
    if (jumps == 0 || DropFinalJumps(body, target, depth_) == jumps) return body;
    Statements scoped;
    scoped.push_back({.kind = Kind::kScope, .block = target, .first = std::move(body)});
    return scoped;
  }

  BlockIndex Selection(BlockIndex header, Statements& list) {
    const Block& block = blocks_[header];
    const Target merge(*this, block.merge);
    Statements body;
    if (block.targets.front() == block.targets.back()) {
      body = Follow(block.targets.front());
    } else {
      body.push_back(If(header, {}, Follow(block.targets.front())));
      body.back().second = Follow(block.targets.back());
    }
    Append(list, Close(std::move(body), block.merge, merge.jumps()));
    return merge.jumps() != 0 ? block.merge : kNoBlock;
  }

  BlockIndex Loop(BlockIndex header, Statements& list) {
    const Block& block = blocks_[header];
    if (block.merge == header || block.merge == block.continue_target) Reject("the loop's merge block lies inside it");
    Statement loop{.kind = Kind::kLoop, .block = block.merge, .continue_target = block.continue_target};
    const Target merge(*this, block.merge);
    size_t continues = 0;
    {
      const Target continue_target(*this, block.continue_target);
      Continue(CodeAndBranch(header, loop.first), loop.first);
      continues = continue_target.jumps();
    }
    if (continues != 0 && block.continue_target != header) {
      const Target back_edge(*this, header);
      Statements continuing = FollowFromInside(block.continue_target);
      loop.second = Close(std::move(continuing), header, back_edge.jumps());
    }
    if (DropFinalJumps(loop.first, block.continue_target, depth_) == continues) {
      Append(loop.first, std::exchange(loop.second, {}));
    }
    list.push_back(std::move(loop));
    return merge.jumps() != 0 ? block.merge : kNoBlock;
  }

  static Statement If(BlockIndex block, CaseTest test, Statements body) {
    return {.kind = Kind::kIf, .block = block, .test = std::move(test), .first = std::move(body)};
  }

  // The lanes that the switch sends straight to one of the cases of a chain, or only to its first.
  CaseTest TestFor(const Block& header, const Case& first, bool whole_chain) const {
    std::vector<BlockIndex> targets;
    CaseTest test;
    for (const Case* part = &first; part != nullptr; part = whole_chain ? part->next : nullptr) {
      targets.push_back(part->block);
      test.inverted |= part->block == header.targets.front();
      test.literals.insert(test.literals.end(), part->test.literals.begin(), part->test.literals.end());
    }
    if (!test.inverted) return test;
    std::ranges::sort(targets);
    test.literals.clear();
    for (const Block::Case& other : header.cases) {
      if (!std::ranges::binary_search(targets, other.target)) test.literals.push_back(other.literal);
    }
    return test;
  }

  // One for each distinct target, with the default last.
  static std::vector<Case> ListCases(const Block& header) {
    std::vector<Case> cases;
    std::map<BlockIndex, size_t> positions;
    for (const Block::Case& given : header.cases) {
      if (given.target == header.targets.front()) continue;
      const auto [position, is_new] = positions.try_emplace(given.target, cases.size());
      if (is_new) cases.push_back({.block = given.target});
      cases[position->second].test.literals.push_back(given.literal);
    }
    cases.push_back({.block = header.targets.front()});
    return cases;
  }

  // Fills in each case's body, and where it falls through to.
  void FollowCases(std::vector<Case>& cases, const Target& merge) {
    Exits falls;
    std::map<BlockIndex, Case*> inside;
    for (Case& part : cases) {
      if (open_[part.block] != nullptr) continue;
      open_[part.block] = &falls;
      inside[part.block] = &part;
    }
    for (Case& part : cases) {
      const size_t breaks_before = merge.jumps();
      part.body = inside.contains(part.block) ? FollowFromInside(part.block) : Follow(part.block);
      part.breaks = merge.jumps() - breaks_before;
      part.falls = falls.size();
      if (falls.empty()) continue;
      part.next = inside.at(falls.front());
      if (std::exchange(part.next->is_fallen_into, true) ||
          std::ranges::count(falls, falls.front()) != std::ssize(falls)) {
        Reject("a case falls through to two others, or two to one");
      }
      falls.clear();
    }
    for (const BlockIndex block : std::views::keys(inside)) open_[block] = nullptr;
  }

  // An if for all the cases that start with `first`. Counts them off in `cases_left`.
  Statement Chain(BlockIndex header, Case& first, size_t& cases_left) const {
    const Block& block = blocks_[header];
    Statements body;
    size_t breaks = 0;
    for (Case* part = &first; part != nullptr; part = part->next, --cases_left) {
      breaks += part->breaks;
      if (part->next == nullptr) {
        Append(body, std::move(part->body));
      } else {
        CaseTest test = TestFor(block, *part, /*whole_chain=*/false);
        test.or_previous = part != &first;
        body.push_back(If(header, std::move(test), Close(std::move(part->body), part->next->block, part->falls)));
      }
    }
    return If(header, TestFor(block, first, /*whole_chain=*/true), Close(std::move(body), block.merge, breaks));
  }

  BlockIndex Switch(BlockIndex header, Statements& list) {
    const Target merge(*this, blocks_[header].merge);
    std::vector<Case> cases = ListCases(blocks_[header]);
    FollowCases(cases, merge);
    Statements chains;
    size_t cases_left = cases.size();
    for (Case& first : cases) {
      if (!first.is_fallen_into) chains.push_back(Chain(header, first, cases_left));
    }
    place_.MoveTo(*blocks_[header].terminator);
    if (cases_left != 0) Reject("the cases fall through in a circle");

    Statements* tail = &list;
    for (size_t i = 0; i < chains.size(); ++i) {
      if (i % kChainsInGroup == 0) tail = &list;
      if (i + 1 == chains.size() && i < kChainsInGroup) {
        // Every lane that gets this far belongs here.
        Append(*tail, std::move(chains[i].first));
      } else {
        tail = &tail->emplace_back(std::move(chains[i])).second;
      }
    }
    return merge.jumps() != 0 ? blocks_[header].merge : kNoBlock;
  }

  const std::span<const Block> blocks_;
  Place& place_;
  // For each block that is an open target, where its jumps are recorded.
  std::vector<Exits*> open_;
  std::vector<bool> entered_;
  uint32_t depth_ = 0;
};

}  // namespace

void CheckNesting(uint32_t depth) {
  if (depth >= ir::kMaxNesting) Unsupported("control flow is nested deeper than the limit of {}", ir::kMaxNesting);
}

Statements Structure(std::span<const Block> blocks, Place& place) { return Structurer(blocks, place).Follow(0); }

}  // namespace shrike::spirv
