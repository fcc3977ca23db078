// The report in words. report_graphs.cc has the drawings.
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

 private:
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

}  // namespace shrike::analysis
