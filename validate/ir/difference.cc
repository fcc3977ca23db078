// Both shaders are walked in step, and each handle of the first is paired with the one in its place in the second.
#include "validate/ir/difference.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::TypeId;

template <typename T>
class Pairing {
 public:
  explicit Pairing(uint32_t limit) : partners_(limit) {}

  void Add(ir::Id<T> a, ir::Id<T> b) { partners_[a.index] = b; }
  // None is paired with none.
  bool Holds(ir::Id<T> a, ir::Id<T> b) const { return a.index < partners_.size() ? b && partners_[a.index] == b : !b; }

 private:
  std::vector<ir::Id<T>> partners_;
};

template <typename T, uint32_t kChunkSize>
Pairing<T> PairInOrder(const ir::Pool<T, kChunkSize>& a, const ir::Pool<T, kChunkSize>& b) {
  Pairing<T> pairing(a.size());
  const std::vector<ir::Id<T>> in_a = a.ids();
  const std::vector<ir::Id<T>> in_b = b.ids();
  for (size_t i = 0; i < std::min(in_a.size(), in_b.size()); ++i) pairing.Add(in_a[i], in_b[i]);
  return pairing;
}

class Comparer {
 public:
  Comparer(const ir::Shader& a, const ir::Shader& b)
      : a_(a),
        b_(b),
        functions_(PairInOrder(a.functions, b.functions)),
        variables_(PairInOrder(a.variables, b.variables)),
        blocks_(a.node_limit()),
        values_(a.instr_limit()) {}

  std::optional<std::string> Run() {
    if (a_.info != b_.info) return "the shader's information";
    if (!functions_.Holds(a_.entry, b_.entry)) return "the entry function";
    if (!std::ranges::equal(a_.variables.ids(), b_.variables.ids(),
                            [&](auto a, auto b) { return Same(a_[a], b_[b]); })) {
      return "a variable";
    }
    if (!std::ranges::equal(a_.functions.ids(), b_.functions.ids(),
                            [&](auto a, auto b) { return Same(a_[a], b_[b]); })) {
      return difference_;
    }
    for (const auto& [a, b] : phis_) {
      if (!SameSources(*a, *b)) return "an instruction phi";
    }
    return std::nullopt;
  }

 private:
  bool Same(TypeId a, TypeId b) {
    if (!a || !b) return a == b;
    if (matched_types_[a] == b) return true;
    ir::Type type = a_[a];
    const ir::Type& other = b_[b];
    if (!Same(type.element, other.element) || type.members.size() != other.members.size()) return false;
    type.element = other.element;
    for (size_t i = 0; i < type.members.size(); ++i) {
      if (!Same(type.members[i].type, other.members[i].type)) return false;
      type.members[i].type = other.members[i].type;
    }
    if (type != other) return false;
    matched_types_[a] = b;
    return true;
  }

  bool Same(ir::Variable a, const ir::Variable& b) {
    return Same(std::exchange(a.type, b.type), b.type) &&
           functions_.Holds(std::exchange(a.function, b.function), b.function) && a == b;
  }

  bool Same(const ir::Function& a, const ir::Function& b) {
    const auto same_param = [&](const ir::Param& first, const ir::Param& second) {
      return first.shape == second.shape &&
             (first.shape != ir::kPointer || (first.mode == second.mode && Same(first.type, second.type)));
    };
    if (a.name == b.name && std::ranges::equal(a.params, b.params, same_param)) return Same(a.body, b.body);
    difference_ = "a function's signature";
    return false;
  }

  bool Same(NodeId a, NodeId b) {
    const ir::Node& first = a_[a];
    const ir::Node& second = b_[b];
    if (first.kind != second.kind) return false;
    blocks_.Add(a, b);
    if (!SameInstrs(first.condition ? first.condition : first.first_instr,
                    first.condition ? second.condition : second.first_instr)) {
      return false;
    }
    const auto same = [&](NodeId x, NodeId y) { return Same(x, y); };
    for (uint32_t arm = 0; arm < NumArms(first); ++arm) {
      if (!std::ranges::equal(Children(a_, a, arm), Children(b_, b, arm), same)) return false;
    }
    return true;
  }

  // From these to the ends of their lists.
  bool SameInstrs(InstrId a, InstrId b) {
    while (a && b) {
      const ir::Instr& first = a_[a];
      const ir::Instr& second = b_[b];
      uint64_t other_bits = 0;
      for (uint32_t i = 0; i < ir::kMaxComponents; ++i) other_bits |= first.constant[i] ^ second.constant[i];
      if (first.op != second.op || first.shape != second.shape || other_bits != 0 ||
          first.num_srcs != second.num_srcs || !Same(first.attrs, second.attrs) ||
          (first.op != ir::Op::kPhi && !SameSources(first, second))) {
        difference_ = "an instruction " + std::string(first.info().name);
        return false;
      }
      if (first.op == ir::Op::kPhi) phis_.emplace_back(&first, &second);
      values_.Add(std::exchange(a, first.next), std::exchange(b, second.next));
    }
    return !a && !b;
  }

  [[gnu::always_inline]] bool SameSources(const ir::Instr& a, const ir::Instr& b) const {
    for (uint32_t i = 0; i < a.num_srcs; ++i) {
      const ir::Src& x = a_[a.src_id(i)];
      const ir::Src& y = b_[b.src_id(i)];
      if (!values_.Holds(x.value, y.value) || !blocks_.Holds(x.predecessor, y.predecessor)) return false;
      static_assert(std::endian::native == std::endian::little);
      const uint32_t read = a.kind() == ir::OpKind::kAlu ? ComponentsRead(a, i) : 0;
      const uint32_t other_bits = std::bit_cast<uint32_t>(x.swizzle) ^ std::bit_cast<uint32_t>(y.swizzle);
      if ((other_bits & ir::BitMask(8 * read)) != 0) return false;
    }
    return true;
  }

  [[gnu::always_inline]] bool Same(const ir::Attributes& a, const ir::Attributes& b) {
    constexpr auto kBit = [](ir::Attribute attribute) { return 1U << std::to_underlying(attribute); };
    constexpr uint32_t kHandles = kBit(ir::Attribute::kType) | kBit(ir::Attribute::kVar) | kBit(ir::Attribute::kCallee);
    return (DifferingAttributes(a, b) & ~kHandles) == 0 && (a.type ? Same(a.type, b.type) : !b.type) &&
           variables_.Holds(a.var, b.var) && functions_.Holds(a.callee, b.callee);
  }

  const ir::Shader& a_;
  const ir::Shader& b_;
  Pairing<ir::Function> functions_;
  Pairing<ir::Variable> variables_;
  Pairing<ir::Node> blocks_;
  Pairing<ir::Instr> values_;
  // Their sources may come later, and so are compared last.
  std::vector<std::pair<const ir::Instr*, const ir::Instr*>> phis_;
  ir::IdMap<TypeId, TypeId> matched_types_;
  std::string difference_ = "the functions' outline";
};

}  // namespace

std::optional<std::string> FindDifference(const ir::Shader& a, const ir::Shader& b) { return Comparer(a, b).Run(); }

}  // namespace shrike::validate
