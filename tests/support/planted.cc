#include "tests/support/planted.h"

#include <algorithm>

#include "compiler/ir/walk.h"
#include "validate/ir/validator.h"

namespace shrike::testing {
namespace {

constexpr std::string_view kShader = R"(shrike-ir 1
shader workgroup_size=(8, 1, 1)
type $words = {0: [u32; 8]}
type $floats = {0: [f32; 8]}
var @in: $words mode=storage
var @out: $words mode=storage binding=1
var @reals: $floats mode=storage binding=2
entry function @main {
  %zero:32 = const 0
  %id:32 = system_value value=local_invocation_index
  %in = deref_var %zero var=@in
  %inputs = deref_member %in
  %own = deref_array %inputs, %id
  %first = deref_array %inputs, %zero
  %a:32 = load_deref %own
  %b:32 = load_deref %first
  %dead:32 = ineg %a
  %odd:32 = bit_count %id
  %c:1 = ult %odd, %id
  if %c {
    yes:
      %difference:32 = isub %a, %b
  } else {
    no:
  }
  %picked:32 = phi yes: %difference, no: %a
  %sum:32 = iadd %picked, %id
  %out = deref_var %zero var=@out
  %outputs = deref_member %out
  %result = deref_array %outputs, %id
  store_deref %result, %sum

  %x:32 = u2f %id
  %tenth:32 = const 0.1
  %scaled:32 = fmul %x, %tenth
  %shifted:32 = fadd %scaled, %tenth
  %reals = deref_var %zero var=@reals
  %floats = deref_member %reals
  %real = deref_array %floats, %id
  store_deref %real, %shifted
}
)";

}  // namespace

validate::Job JobWith(const passes::Pass* pass) {
  validate::SubjectOptions steps = {"opt_dce", "opt_cse"};
  if (pass != nullptr) steps.emplace(steps.begin() + 1, pass->name);
  return {.program = validate::LoadIr(kShader).value(),
          .subjects = {validate::PassesUse(steps), validate::Gfx10Use()},
          .outside_pass = pass};
}

ir::InstrId FindInstr(const ir::Shader& shader, ir::Op op) {
  const std::vector<ir::InstrId> instrs = AllInstrs(shader);
  const auto found = std::ranges::find(instrs, op, [&](ir::InstrId instr) { return shader[instr].op; });
  SHRIKE_CHECK(found != instrs.end());
  return *found;
}

}  // namespace shrike::testing
