// In the IR any integer may be divided by any other, so passes hoist divisions out of their guards. In SPIR-V a divisor
// of zero, or of -1 under the least integer, is undefined behaviour. These tests look at the divisor itself.
#include <gtest/gtest.h>

#include <regex>

#include "compiler/ir/text.h"
#include "oracle/reference/reference.h"
#include "runtime/source/spirv.h"
#include "tests/compiler/spirv/writer/written.h"

namespace shrike::testing {
namespace {

// Writes `op` on the least integer and `divisor`, and gives what the written division divides by.
uint64_t WrittenDivisor(std::string_view op, uint32_t bits, uint64_t divisor, bool is_constant) {
  const std::string text =
      fmt::format(R"(shrike-ir 1
      shader stage=compute workgroup_size=(1, 1, 1)
      type $pair = {{0: u{0}, 8: u{0}}}
      var @pair: $pair mode=storage
      entry function @main "main" () {{
        %zero:32 = const 0
        %pair = deref_var %zero var=@pair
        %first = deref_member %pair index=0
        %second = deref_member %pair index=1
        %a:{0} = load_deref %first
        %b:{0} = {1}
        %r:{0} = {2} %a, %b
        store_deref %first, %r
      }})",
                  bits, is_constant ? fmt::format("const {:#x}", divisor) : "load_deref %second", op);
  std::string assembly = AssemblyOf(ir::Parse(text).value());
  std::smatch division;
  if (!std::regex_search(assembly, division, std::regex(R"(Op(UDiv|SDiv|UMod|SMod|SRem) %\w+ %\w+ (%\w+))"))) {
    throw std::runtime_error("no division in\n" + assembly);
  }
  assembly = std::regex_replace(assembly, std::regex(R"((OpStore %\w+) %\w+)"), "$1 " + division.str(2));

  Bytes buffer(16);
  StoreBits(buffer, 0, bits / 8, uint64_t{1} << (bits - 1));
  StoreBits(buffer, 8, bits / 8, divisor);
  Case launch;
  launch.descriptors = {{.memory = launch.AddMemory(buffer), .size = 16}};
  const SpirvProgram program = {.words = AssembleSpirv(assembly).value(), .entry_point = "main"};
  return LoadBits(oracle::ReferenceProgram::Load(program).value().Run(launch, {}).nominal[0], 0, bits / 8);
}

TEST(WrittenDivision, NeverHasAnUndefinedDivisor) {
  for (const std::string_view op : {"udiv", "umod", "idiv", "irem", "imod"}) {
    for (const uint32_t bits : {8, 16, 32, 64}) {
      for (const bool is_constant : {false, true}) {
        SCOPED_TRACE(fmt::format("{} of {} bits, constant: {}", op, bits, is_constant));
        const uint64_t minus_one = ir::BitMask(bits);
        EXPECT_EQ(WrittenDivisor(op, bits, 7, is_constant), 7);
        EXPECT_EQ(WrittenDivisor(op, bits, 0, is_constant), 1);
        EXPECT_EQ(WrittenDivisor(op, bits, minus_one, is_constant), op.starts_with('i') ? 1 : minus_one);
      }
    }
  }
}

}  // namespace
}  // namespace shrike::testing
