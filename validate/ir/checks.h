// The parts of the validator. Each may rely on all those before it having found nothing.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/ir/text.h"

namespace shrike::validate {

// What an error is about: an instruction, one of its sources, or (by default) the shader as a whole.
struct Subject {
  Subject() = default;
  Subject(ir::InstrId whole) : instr(whole) {}
  Subject(ir::InstrId user, uint32_t position) : instr(user), src(static_cast<int>(position)) {}

  ir::InstrId instr;
  int src = -1;
};

class ErrorList {
 public:
  // Returns `holds`. The unformatted `rule` names the check.
  template <typename... Args>
  bool Require(bool holds, Subject subject, fmt::format_string<Args...> rule, Args&&... args) {
    if (!holds) [[unlikely]] {
      Add(subject, rule.str, fmt::make_format_args(args...));
    }
    return holds;
  }

  bool empty() const { return notes_.empty(); }
  const std::vector<ir::Note>& notes() const { return notes_; }
  std::string_view first_rule() const { return first_rule_; }

 private:
  void Add(Subject subject, fmt::string_view rule, fmt::format_args args);

  std::vector<ir::Note> notes_;
  std::string_view first_rule_;
};

// The control-flow tree and the instruction lists: what printing needs.
void CheckTree(const ir::Shader& shader, ErrorList& errors);
void CheckUseLists(const ir::Shader& shader, ErrorList& errors);
void CheckDeclarations(const ir::Shader& shader, ErrorList& errors);
// Jumps, phis and dominance.
void CheckFlow(const ir::Shader& shader, ErrorList& errors);
// Each instruction against its op's row.
void CheckShapes(const ir::Shader& shader, ErrorList& errors);
// What rows cannot say about derefs, memory accesses, registers, calls and intrinsics.
void CheckIntrinsics(const ir::Shader& shader, ErrorList& errors);
void CheckTextures(const ir::Shader& shader, ErrorList& errors);

// Whether shaders of this stage have such memory.
bool StageHasMode(Stage stage, ir::Mode mode);

}  // namespace shrike::validate
