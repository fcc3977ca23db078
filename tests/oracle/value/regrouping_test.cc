// Whatever a compiler makes of a sum of products, by commuting, reassociating, distributing and fusing, must land
// within the bounds of the expression as it was written.
#include <gtest/gtest.h>

#include <cmath>
#include <memory>

#include "oracle/value/float.h"
#include "runtime/base/random.h"

namespace shrike::oracle {
namespace {

struct Node;
using Tree = std::shared_ptr<const Node>;

struct Node {
  // '+', '*', or 0 for a leaf.
  char operation = 0;
  Tree left;
  Tree right;
  uint64_t bits = 0;
};

Tree Make(char operation, Tree left, Tree right) {
  return std::make_shared<Node>(Node{operation, std::move(left), std::move(right)});
}

class Experiment {
 public:
  explicit Experiment(uint64_t seed)
      : random_(seed), width_(random_.Pick({16U, 32U, 64U})), style_(random_.Below(3)), vulkan_(random_.OneIn(2)) {}

  Tree Grow(int depth) {
    if (depth == 0 || random_.OneIn(5)) return std::make_shared<Node>(Node{.bits = EncodeFloat(Leaf(), width_)});
    Tree left = Grow(depth - 1);
    return Make(random_.OneIn(3) ? '*' : '+', left, random_.OneIn(8) ? left : Grow(depth - 1));
  }

  Tree Regroup(const Tree& tree) {
    if (tree->operation == 0) return tree;
    Tree left = Regroup(tree->left);
    Tree right = Regroup(tree->right);
    if (random_.OneIn(2)) std::swap(left, right);
    if (left->operation == tree->operation && random_.OneIn(2)) {
      return Make(tree->operation, left->left, Make(tree->operation, left->right, right));
    }
    if (left->operation == '+' && tree->operation == '*' && random_.OneIn(4)) {
      return Make('+', Make('*', left->left, right), Make('*', left->right, right));
    }
    return Make(tree->operation, left, right);
  }

  Value Track(const Tree& tree) const {
    if (tree->operation == 0) return Value::Exact(tree->bits, width_);
    const FloatContext context = {.precision = vulkan_ ? Precision::kVulkan : Precision::kOurs};
    return (tree->operation == '+' ? FAdd : FMul)(context, Track(tree->left), Track(tree->right));
  }

  uint64_t Evaluate(const Tree& tree) {
    const uint64_t bits = tree->operation == 0 ? tree->bits : Operate(*tree);
    return (vulkan_ || width_ != 16) && random_.OneIn(2) ? FlushDenormal(bits, width_) : bits;
  }

 private:
  uint64_t Operate(const Node& node) {
    const Rounding rounding = vulkan_ ? random_.Pick({Rounding::kUp, Rounding::kDown}) : Rounding::kNearestEven;
    const uint64_t right = Evaluate(node.right);
    if (node.operation == '+' && node.left->operation == '*' && random_.OneIn(2)) {
      return FuseFloats(Evaluate(node.left->left), Evaluate(node.left->right), right, width_, rounding);
    }
    return (node.operation == '+' ? AddFloats : MultiplyFloats)(Evaluate(node.left), right, width_, rounding);
  }

  // Small dyadic numbers, full significands, or both with exponents that overflow and underflow.
  double Leaf() {
    const double dyadic = random_.Between(-16, 16) / 4.0;
    const double full = static_cast<double>(static_cast<int64_t>(random_.Next())) * 0x1p-62;
    if (style_ < 2) return style_ == 0 ? dyadic : full;
    const int limit = -FormatOfWidth(width_).min_exponent;
    return std::ldexp(random_.OneIn(2) ? dyadic : full, random_.Between(-limit - 4, limit / 2));
  }

  Random random_;
  unsigned width_;
  unsigned style_;
  bool vulkan_;
};

TEST(Regrouping, EveryOrderLandsWithinTheBounds) {
  int exact = 0;
  int bounded = 0;
  for (uint64_t seed = 0; seed < 4000; ++seed) {
    Experiment experiment(seed);
    Tree tree = experiment.Grow(1 + seed % 4);
    if (tree->operation == 0) continue;
    const Value value = experiment.Track(tree);
    exact += value.exact() ? 1 : 0;
    bounded += value.kind == Value::Kind::kFloatRange ? 1 : 0;
    ASSERT_TRUE(value.Admits(value.bits)) << seed;
    for (int round = 0; round < 6; ++round) {
      tree = experiment.Regroup(tree);
      const uint64_t actual = experiment.Evaluate(tree);
      ASSERT_TRUE(value.Admits(actual)) << "seed " << seed << ": " << DecodeFloat(actual, value.width) << " outside "
                                        << value.Describe();
    }
  }
  EXPECT_GT(exact, 700);
  EXPECT_GT(bounded, 1500);
}

}  // namespace
}  // namespace shrike::oracle
