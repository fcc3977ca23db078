// The control-flow graph and the dominator tree, drawn for Graphviz.
#include <fmt/format.h>

#include <string_view>

#include "compiler/analysis/dominance.h"
#include "compiler/analysis/report.h"
#include "compiler/ir/numbering.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::NodeId;

class GraphDrawer {
 public:
  explicit GraphDrawer(const ir::Shader& shader) : shader_(shader), numbers_(shader), dominance_(shader) {}

  std::string Draw(bool dominators) {
    text_ = "digraph shader {\n  node [shape=box];\n";
    for (const ir::FunctionId function : shader_.functions.ids()) {
      const uint32_t number = numbers_.functions[function] - 1;
      text_ +=
          fmt::format("  subgraph cluster_{0} {{\n    label=\"@f{0} {1}\";\n", number, AsLabel(shader_[function].name));
      for (const NodeId block : Blocks(shader_, shader_[function].body)) {
        text_ += fmt::format("    n{} [label=\"{}\"{}];\n", dominance_.index(block), LabelOf(block),
                             dominance_.reachable(block) ? "" : ", style=dashed");
        if (dominators) {
          DrawEdge(dominance_.immediate_dominator(block), block, "");
          for (const NodeId other : dominance_.frontier(block))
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
    if (from && to) text_ += fmt::format("    n{} -> n{}{};\n", dominance_.index(from), dominance_.index(to), style);
  }

  const ir::Shader& shader_;
  const ir::Numbering numbers_;
  const Dominance dominance_;
  std::string text_;
};

}  // namespace

std::string DrawControlFlow(const ir::Shader& shader) { return GraphDrawer(shader).Draw(/*dominators=*/false); }
std::string DrawDominators(const ir::Shader& shader) { return GraphDrawer(shader).Draw(/*dominators=*/true); }

}  // namespace shrike::analysis
