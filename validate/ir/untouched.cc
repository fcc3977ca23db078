// Nodes are compared as bytes, and declarations are taken apart by structured bindings or have a defaulted operator==,
// so that a new member cannot be forgotten here.
#include "validate/ir/untouched.h"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace shrike::validate {
namespace {

auto MembersOf(const ir::Param& param) {
  const auto& [shape, mode, type] = param;
  return std::tie(shape, mode, type);
}

bool IsSameFunction(const ir::Function& a, const ir::Function& b) {
  const auto& [name, params, body] = a;
  return name == b.name && body == b.body && std::ranges::equal(params, b.params, {}, MembersOf, MembersOf);
}

}  // namespace

template <typename T>
Snapshot::Image<T>::Image(const ir::Shader& shader, ir::Id<T> node) : id(node) {
  static_assert(sizeof(words) == sizeof(T));
  std::memcpy(words.data(), &shader[node], sizeof(T));
}

[[gnu::flatten]] Snapshot::Snapshot(const ir::Shader& shader)
    : info_(shader.info), entry_(shader.entry), instr_limit_(shader.instr_limit()), node_limit_(shader.node_limit()) {
  const std::vector<ir::VarId> variables = shader.variables.ids();
  variables_.reserve(variables.size());
  for (const ir::VarId var : variables) variables_.emplace_back(var, shader[var]);
  for (const ir::FunctionId function : shader.functions.ids()) functions_.emplace_back(function, shader[function]);

  nodes_.reserve(node_limit_);
  for (ir::NodeId node = {0}; node.index < node_limit_; ++node.index) {
    if (shader.alive(node)) nodes_.emplace_back(shader, node);
  }
  // Many slots may be erased, in no pattern, so they are passed over without a branch.
  std::vector<ir::InstrId> instrs(instr_limit_);
  size_t alive = 0;
  for (ir::InstrId instr = {0}; instr.index < instr_limit_; ++instr.index) {
    instrs[alive] = instr;
    alive += shader.alive(instr) ? 1 : 0;
  }
  instrs.resize(alive);
  instrs_.reserve(alive);
  srcs_.reserve(2 * alive);
  for (const ir::InstrId id : instrs) {
    const ir::Instr& instr = shader[id];
    instrs_.emplace_back(shader, id);
    for (uint32_t i = 0; i < instr.num_srcs; ++i) srcs_.emplace_back(shader, instr.src_id(i));
  }
}

template <typename T>
bool Snapshot::AreUntouched(const std::vector<Image<T>>& images, const ir::Shader& shader) {
  uint64_t changed = 0;
  constexpr size_t kLookAhead = 16;
  for (size_t index = 0; index < images.size(); ++index) {
    const auto& [id, words] = images[index];
    if (!shader.alive(id)) return false;
    if (index + kLookAhead < images.size() && shader.alive(images[index + kLookAhead].id)) {
      __builtin_prefetch(&shader[images[index + kLookAhead].id]);
    }
    const Image<T> now(shader, id);
    for (size_t i = 0; i < words.size(); ++i) changed |= words[i] ^ now.words[i];
  }
  return changed == 0;
}

bool Snapshot::IsUntouched(const ir::Shader& shader) const {
  const auto same_variable = [&](const auto& old, ir::VarId id) { return old.first == id && old.second == shader[id]; };
  const auto same_function = [&](const auto& old, ir::FunctionId id) {
    return old.first == id && IsSameFunction(old.second, shader[id]);
  };
  return instr_limit_ == shader.instr_limit() && node_limit_ == shader.node_limit() && info_ == shader.info &&
         entry_ == shader.entry && std::ranges::equal(variables_, shader.variables.ids(), same_variable) &&
         std::ranges::equal(functions_, shader.functions.ids(), same_function) && AreUntouched(nodes_, shader) &&
         AreUntouched(instrs_, shader) && AreUntouched(srcs_, shader);
}

}  // namespace shrike::validate
