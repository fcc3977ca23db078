#include "validate/ir/validator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/ir/walk.h"
#include "tests/support/ir_text.h"

namespace shrike::validate {
namespace {

using shrike::testing::ParseMain;
using ::testing::HasSubstr;

std::string FirstError(const ir::Shader& shader) { return ValidateIr(shader).value_or(IrErrors{}).message; }

TEST(ValidatorTest, CatchesEachKindOfMistake) {
  constexpr std::string_view kDeclarations = R"(
    type $s = {0: u32}
    var @word: u32
    var @struct: $s
    var @pushed: u32 mode=push
    function @callee (32) {
    })";
  constexpr std::string_view kValues =
      "%c:1 = undef\n%w:32 = undef\n%h:16 = undef\n%v:32x2 = undef\n%p = deref_var var=@word\n";
  EXPECT_EQ(FirstError(ParseMain(kValues, kDeclarations)), "");
  for (const auto& [body, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {"%a:32 = iadd %w, %h", "this source cannot be 16x1"},
           {"%a:8 = fneg %h", "the result cannot be 8x1"},
           {"%a:32 = mov %v.z", "the swizzle reads past"},
           {"%a:32 = iadd %w", "a source is missing"},
           {"%a:32 = mov %p", "this source cannot be 0x1"},
           {"if %w {\n}", "this source cannot be 32x1"},
           {"if %c {\n%a:32 = undef\n}\nprint %a", "the definition must dominate"},
           {"if %c {\nyes:\n}\n%a:32 = phi yes: %w", "one source for each predecessor"},
           {"if %c {\nyes:\n%a:32 = undef\n} else {\nno:\n}\n%b:32 = phi yes: %a, no: %a", "must dominate"},
           {"if %c {\nyes:\n} else {\nno:\n}\n%b:32 = phi yes: %w, no: %h", "this source cannot be 16x1"},
           {"if %c {\nyes:\n}\n%a:32 = phi yes: %w, yes: %w", "one source for each predecessor"},
           {"if %c {\nyes:\n} else {\nno:\nreturn\n}\n%a:32 = phi no: %w", "one source for each predecessor"},
           {"if %c {\n%a:32 = undef\nreturn\n}\nprint %a", "the definition must dominate"},
           {"loop {\nif %c {\nbreak\n}\n%a:32 = undef\n}\nprint %a", "the definition must dominate"},
           {"%a:32 = phi", "phis must come first"},
           {"break", "needs a loop"},
           {"store_deref %p, %v", "the shape of the deref's type"},
           {"%q = deref_var var=@pushed\nstore_deref %q, %w", "read-only"},
           {"%q = deref_var %w var=@word", "a selector exactly if"},
           {"%q = deref_var var=@struct\n%m = deref_member %q index=1", "no such member"},
           {"%q = deref_var var=@struct\ncopy_deref %p, %q", "the same structure"},
           {"%a:32 = atomic_deref %p, %w", "has no atomics"},
           {"%a:32 = load %w mode=global", "an address has 64 bits"},
           {"if %c {\n%r:32 = decl_reg type=u32\n}", "in the entry point's first block"},
           {"%r:32 = decl_reg type=$s", "a register holds"},
           {"%r:32 = decl_reg type=[u32]", "a register holds"},
           {"%r:32 = decl_reg type=[u32x2; 2]/4", "a register holds"},
           {"%r:32 = decl_reg type=u32\nprint %r", "only the first source"},
           {"%r:32 = decl_reg type=u32\nstore_reg %r, _, %r", "only the first source"},
           {"%a:32 = load_reg %w", "must be a register"},
           {"%r:32 = decl_reg type=u32\nstore_reg %r, _, %h", "the register's shape"},
           {"%r:32 = decl_reg type=u32x2\nstore_reg %r, _, %v keep=4", "no such component"},
           {"%r:32 = decl_reg type=u32\n%a:32 = load_reg %r, %w", "no such element"},
           {"%r:32 = decl_reg type=[u32; 2]\n%a:32 = load_reg %r base=2", "no such element"},
           {"call %h callee=@callee", "its parameter's shape"},
           {"call callee=@main", "nothing may call the entry"},
           {"demote", "only a fragment shader"},
           {"%a:32 = reduce %w reduction=isub", "cannot combine"},
           {"%t:32x4 = tex_sample image: %w, sampler: %w, coord: %v dim=2d", "implicit LOD"},
           {"%t:32x4 = image_load image: %w, coord: %v dim=3d", "this source must be 32x3"},
       }) {
    EXPECT_THAT(FirstError(ParseMain(std::string(kValues) + body, kDeclarations)), HasSubstr(message)) << body;
  }
}

TEST(ValidatorTest, AcceptsDominanceThatJumpsGive) {
  for (const std::string body : {"if %c {\n%a:32 = undef\n} else {\nreturn\n}\nprint %a",
                                 "loop {\n%a:32 = undef\nif %c {\nbreak\n}\n}\nprint %a",
                                 "if %c {\n%a:32 = undef\nreturn\n} else {\nreturn\n}\nprint %a"}) {
    EXPECT_EQ(FirstError(ParseMain("%c:1 = undef\n" + body)), "") << body;
  }
}

TEST(ValidatorTest, CatchesBadDeclarations) {
  for (const auto& [declarations, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"shader workgroup_size=(65536, 65536, 1)", "the workgroup must have"},
           {"var @v: u32 mode=input", "cannot have this mode in this stage"},
           {"var @v: u32 mode=function", "must have an owner"},
           {"var @v: [u32]", "cannot hold a runtime array"},
           {"var @v: u32 initializer=x\"00\"", "an initializer of its own size"},
           {"shader stage=vertex\nvar @v: u32 mode=output offset=240", "among the built-ins or the locations"},
           {"function @f {\ncall callee=@f\n}", "may not recurse"},
       }) {
    EXPECT_THAT(FirstError(ParseMain("", declarations)), HasSubstr(message)) << declarations;
  }
}

TEST(ValidatorTest, CatchesCorruptLinks) {
  const ir::Shader sound = ParseMain("%a:32 = undef\n%b:32 = undef\nprint %a");
  const std::vector<ir::InstrId> instrs = AllInstrs(sound);

  ir::Shader shader = sound;
  shader[shader[instrs[2]].src_id(0)].value = instrs[1];
  EXPECT_THAT(FirstError(shader), HasSubstr("the use list"));

  shader = sound;
  shader[instrs[1]].next = instrs[0];
  EXPECT_THAT(FirstError(shader), HasSubstr("an instruction's links"));

  shader = sound;
  shader[shader[instrs[0]].block].next = shader[instrs[0]].block;
  EXPECT_THAT(FirstError(shader), HasSubstr("a node's links"));
}

TEST(ValidatorTest, PointsAtTheOperand) {
  const IrErrors errors = ValidateIr(ParseMain("%w:32 = undef\n%h:16 = undef\n%a:32 = iadd %w, %h")).value();
  EXPECT_EQ(errors.message, "iadd in block b0: this source cannot be 16x1");
  EXPECT_THAT(errors.listing, HasSubstr("    %2:32 = iadd %0, %1\n"
                                        "#                    ^ this source cannot be 16x1\n"));
}

}  // namespace
}  // namespace shrike::validate
