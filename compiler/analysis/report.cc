#include "compiler/analysis/report.h"

#include <fmt/format.h>

#include <string_view>

#include "compiler/analysis/analyses.h"
#include "compiler/analysis/divergence.h"
#include "compiler/analysis/gather_info.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/numbering.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::NodeId;

class Reporter {
 public:
  explicit Reporter(const ir::Shader& shader) : shader_(shader), numbers_(shader), analyses_(shader) {}

  std::string Describe() {
    const ShaderUsage usage = GatherInfo(shader_);
    text_ = fmt::format("stage: {}\ninstructions: {}\n", StageName(shader_.info.stage), usage.instructions);
    for (const ir::VarId var : usage.read) text_ += fmt::format("reads {}\n", NameOf(var));
    for (const ir::VarId var : usage.written) text_ += fmt::format("writes {}\n", NameOf(var));
    List("memory read", usage.modes_read, ir::ModeName);
    List("memory written", usage.modes_written, ir::ModeName);
    List("system values", usage.system_values,
         [](ir::SystemValue value) { return Info(ir::Attribute::kValue).value_names[static_cast<size_t>(value)]; });
    List("integer bits", usage.integer_bits, std::identity());
    List("float bits", usage.float_bits, std::identity());
    for (const auto& [is_used, name] : {std::pair(usage.derivatives, "derivatives"),
                                        {usage.subgroup_ops, "subgroup operations"},
                                        {usage.barriers, "barriers"},
                                        {usage.atomics, "atomics"},
                                        {usage.discards, "discards"},
                                        {usage.prints, "prints"}}) {
      if (is_used) text_ += fmt::format("uses {}\n", name);
    }
    auto loop = analyses_.loops().all().begin();
    for (const NodeId block : analyses_.dominance().blocks()) {
      const NodeId next = shader_[block].next;
      if (!next || !analyses_.dominance().reachable(block)) continue;
      const bool is_loop = shader_[next].kind == ir::NodeKind::kLoop;
      text_ +=
          fmt::format("@f{} {} after b{}: {}", numbers_.functions[shader_[EnclosingBody(shader_, block)].function] - 1,
                      is_loop ? "loop" : "if", numbers_.blocks[block] - 1,
                      analyses_.divergence().divergent(next) ? "divergent" : "uniform");
      if (is_loop) DescribeLoop(*loop++);
      text_ += '\n';
    }
    return text_;
  }

  std::string Draw(bool dominators) {
    const Dominance& dominance = analyses_.dominance();
    text_ = "digraph shader {\n  node [shape=box];\n";
    for (const ir::FunctionId function : shader_.functions.ids()) {
      const uint32_t number = numbers_.functions[function] - 1;
      text_ +=
          fmt::format("  subgraph cluster_{0} {{\n    label=\"@f{0} {1}\";\n", number, AsLabel(shader_[function].name));
      for (const NodeId block : Blocks(shader_, shader_[function].body)) {
        text_ += fmt::format("    n{} [label=\"{}\"{}];\n", dominance.index(block), LabelOf(block),
                             dominance.reachable(block) ? "" : ", style=dashed");
        if (dominators) {
          DrawEdge(dominance.immediate_dominator(block), block, "");
          for (const NodeId other : dominance.frontier(block))
            DrawEdge(block, other, " [style=dotted, constraint=false]");
        } else {
          const auto [first, second] = Successors(shader_, block);
          DrawEdge(block, first, second ? " [label=\"then\"]" : "");
          DrawEdge(block, second, " [label=\"else\"]");
        }
      }
      text_ += "  }\n";
    }
    return text_ + "}\n";
  }

 private:
  // Graphviz gives a meaning to backslashes and to HTML's entities, even between quotes.
  static std::string AsLabel(std::string_view name) {
    std::string label;
    for (const char c : fmt::format("{:?}", name)) {
      if (c == '\\' || c == '"') label += '\\';
      label += c;
      if (c == '&') label += "amp;";
    }
    return label;
  }

  std::string LabelOf(NodeId block) const {
    std::string label = fmt::format("b{}", numbers_.blocks[block] - 1);
    const NodeId next = shader_[block].next;
    if (const ir::InstrId jump = JumpOf(shader_, block)) label += fmt::format("\\n{}", shader_[jump].info().name);
    if (next && shader_[next].condition)
      label += fmt::format("\\nif %{}", numbers_.values[ConditionOf(shader_, next)] - 1);
    return label;
  }

  void DrawEdge(NodeId from, NodeId to, std::string_view style) {
    const Dominance& dominance = analyses_.dominance();
    if (from && to) text_ += fmt::format("    n{} -> n{}{};\n", dominance.index(from), dominance.index(to), style);
  }

  std::string NameOf(ir::VarId var) const {
    const ir::Variable& variable = shader_[var];
    std::string name = fmt::format("@{} {:?}: {}", numbers_.variables[var] - 1, variable.name, ModeName(variable.mode));
    if (HasDescriptor(variable.mode)) return name + fmt::format(", set {}, binding {}", variable.set, variable.binding);
    return variable.mode == ir::Mode::kPush ? name : name + fmt::format(", byte {}", variable.offset);
  }

  template <typename T, typename Namer>
  void List(std::string_view title, const std::set<T>& items, Namer name_of) {
    if (items.empty()) return;
    text_ += fmt::format("{}:", title);
    for (const T& item : items) text_ += fmt::format(" {}", name_of(item));
    text_ += '\n';
  }

  void DescribeLoop(const Loop& loop) {
    if (loop.limit)
      text_ += fmt::format(", repeats {}{} times", loop.exact ? "" : "at most ", loop.limit->iteration.value_or(0));
    for (const InductionVariable& counter : loop.inductions) {
      text_ += fmt::format(", %{} steps by {}", numbers_.values[counter.phi] - 1,
                           ir::SignExtend(counter.step, shader_.shape(counter.phi).bits));
    }
  }

  const ir::Shader& shader_;
  const ir::Numbering numbers_;
  Analyses analyses_;
  std::string text_;
};

}  // namespace

std::string DescribeShader(const ir::Shader& shader) { return Reporter(shader).Describe(); }
std::string DrawControlFlow(const ir::Shader& shader) { return Reporter(shader).Draw(false); }
std::string DrawDominators(const ir::Shader& shader) { return Reporter(shader).Draw(true); }

}  // namespace shrike::analysis
