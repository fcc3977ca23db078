// Nodes are taken apart by structured bindings, so that a new member cannot be forgotten here.
#include "validate/ir/untouched.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace shrike::validate {
namespace {

auto MembersOf(const ir::Src& src) {
  const auto& [value, swizzle, predecessor, user, previous_use, next_use] = src;
  return std::tuple(value, std::bit_cast<uint32_t>(swizzle), predecessor, user, previous_use, next_use);
}

auto MembersOf(const ir::Instr& instr) {
  const auto& [op, shape, attrs, constant, block, previous, next, first_use, first_src, num_srcs] = instr;
  return std::tie(op, shape, attrs, constant[0], constant[1], constant[2], constant[3], block, previous, next,
                  first_use, first_src, num_srcs);
}

auto MembersOf(const ir::Node& node) {
  const auto& [kind, arm, parent, previous, next, first_instr, last_instr, arms, condition, function] = node;
  return std::tie(kind, arm, parent, previous, next, first_instr, last_instr, arms[0].first, arms[0].last,
                  arms[1].first, arms[1].last, condition, function);
}

auto MembersOf(const ir::Param& param) {
  const auto& [shape, mode, type] = param;
  return std::tie(shape, mode, type);
}

template <typename T>
bool IsSameNode(const ir::Shader& a, const ir::Shader& b, ir::Id<T> id) {
  return a.alive(id) == b.alive(id) && (!a.alive(id) || MembersOf(a[id]) == MembersOf(b[id]));
}

bool HaveSameDeclarations(const ir::Shader& a, const ir::Shader& b) {
  const std::vector<ir::VarId> variables = a.variables.ids();
  const std::vector<ir::FunctionId> functions = a.functions.ids();
  const auto same_param = [](const ir::Param& x, const ir::Param& y) { return MembersOf(x) == MembersOf(y); };
  const auto same_function = [&](ir::FunctionId id) {
    const auto& [name, params, body] = a[id];
    return name == b[id].name && body == b[id].body && std::ranges::equal(params, b[id].params, same_param);
  };
  return a.info == b.info && a.entry == b.entry && variables == b.variables.ids() && functions == b.functions.ids() &&
         std::ranges::all_of(variables, [&](ir::VarId var) { return a[var] == b[var]; }) &&
         std::ranges::all_of(functions, same_function);
}

}  // namespace

bool IsUntouched(const ir::Shader& copy, const ir::Shader& shader) {
  if (copy.instr_limit() != shader.instr_limit() || copy.node_limit() != shader.node_limit()) return false;
  for (ir::NodeId node = {0}; node.index < copy.node_limit(); ++node.index) {
    if (!IsSameNode(copy, shader, node)) return false;
  }
  for (ir::InstrId instr = {0}; instr.index < copy.instr_limit(); ++instr.index) {
    if (!IsSameNode(copy, shader, instr)) return false;
    for (uint32_t i = 0; copy.alive(instr) && i < copy[instr].num_srcs; ++i) {
      if (!IsSameNode(copy, shader, copy[instr].src_id(i))) return false;
    }
  }
  return HaveSameDeclarations(copy, shader);
}

}  // namespace shrike::validate
