#include "validate/ir/difference.h"

#include <algorithm>

#include "compiler/ir/numbering.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::validate {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::TypeId;

class Comparer {
 public:
  Comparer(const ir::Shader& a, const ir::Shader& b) : a_(a), b_(b), in_a_(a), in_b_(b) {}

  std::optional<std::string> Run() {
    if (a_.info != b_.info) return "the shader's information";
    if (in_a_.functions[a_.entry] != in_b_.functions[b_.entry]) return "the entry function";
    if (!std::ranges::equal(a_.variables.ids(), b_.variables.ids(),
                            [&](auto a, auto b) { return Same(a_[a], b_[b]); })) {
      return "a variable";
    }
    if (!std::ranges::equal(a_.functions.ids(), b_.functions.ids(),
                            [&](auto a, auto b) { return Same(a_[a], b_[b]); })) {
      return difference_;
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
           in_a_.functions[std::exchange(a.function, b.function)] == in_b_.functions[b.function] && a == b;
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
    const auto same = [&](auto first, auto second) { return Same(first, second); };
    if (a_[a].kind != b_[b].kind || (a_[a].condition && !Same(a_[a].condition, b_[b].condition))) return false;
    for (uint32_t arm = 0; arm < NumArms(a_[a]); ++arm) {
      if (!std::ranges::equal(Children(a_, a, arm), Children(b_, b, arm), same)) return false;
    }
    return std::ranges::equal(Instrs(a_, a), Instrs(b_, b), same);
  }

  bool Same(InstrId a, InstrId b) {
    const ir::Instr& first = a_[a];
    const ir::Instr& second = b_[b];
    bool same = first.op == second.op && first.shape == second.shape && first.constant == second.constant &&
                first.num_srcs == second.num_srcs && Same(first.attrs, second.attrs);
    for (uint32_t i = 0; same && i < first.num_srcs; ++i) {
      const ir::Src& x = a_.src(a, i);
      const ir::Src& y = b_.src(b, i);
      const uint32_t read = first.kind() == ir::OpKind::kAlu ? ComponentsRead(first, i) : 0;
      same = in_a_.values[x.value] == in_b_.values[y.value] &&
             in_a_.blocks[x.predecessor] == in_b_.blocks[y.predecessor] &&
             std::equal(x.swizzle.begin(), x.swizzle.begin() + read, y.swizzle.begin());
    }
    if (!same) difference_ = "an instruction " + std::string(first.info().name);
    return same;
  }

  bool Same(ir::Attributes a, const ir::Attributes& b) {
    return Same(std::exchange(a.type, b.type), b.type) &&
           in_a_.variables[std::exchange(a.var, b.var)] == in_b_.variables[b.var] &&
           in_a_.functions[std::exchange(a.callee, b.callee)] == in_b_.functions[b.callee] && a == b;
  }

  const ir::Shader& a_;
  const ir::Shader& b_;
  const ir::Numbering in_a_;
  const ir::Numbering in_b_;
  ir::IdMap<TypeId, TypeId> matched_types_;
  std::string difference_ = "the functions' outline";
};

}  // namespace

std::optional<std::string> FindDifference(const ir::Shader& a, const ir::Shader& b) { return Comparer(a, b).Run(); }

}  // namespace shrike::validate
