// Each detector of races and undefined behaviour fires when it should, and costs no more than it must.
#include <gtest/gtest.h>

#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

TEST(Races, AreFound) {
  ExpectAll({
      {.body = "o[0] = i; p[i] = i;", .expected = "? 0 | 0 1 2 3", .cause = "race"},
      {.body = "p[i] = o[i + 1]; o[i] = 5;", .expected = "5 5 5 5 | ? ? ? 0", .cause = "race"},
      {.body = "if (i == 0) p[0] = o[0]; if (i == 3) o[0] = 5;",
       .expected = "5 | ?",
       .cause = "race",
       .invocations = 1,
       .workgroups = 4},
      {.body = "s[i] = i + 1; o[i] = s[3 - i];",
       .expected = "? ? ? ?",
       .cause = "race",
       .declarations = "shared uint s[4];"},
      {.body = "p[i] = i + 1; barrier(); o[i] = p[3 - i];", .expected = "? ? ? ? | 1 2 3 4", .cause = "race"},
      {.body = "p[i] = i + 1; memoryBarrierBuffer(); barrier(); o[i] = p[i ^ 2];",
       .expected = "? ? ? ?",
       .cause = "race",
       .invocations = 2,
       .workgroups = 2},
      {.body = "s[i] = i + 1; subgroupBarrier(); o[i] = s[i ^ 1]; p[i] = s[i ^ 2];",
       .expected = "2 1 ? ? | ? ? ? ?",
       .cause = "race",
       .declarations = "shared uint s[4];",
       .subgroup_size = 2},
      {.body = "if (i == 0 && o[0] == 0) p[1] = 1; if (i == 3) o[0] = 5;", .expected = "5 | 0 ? 0", .cause = "race"},
  });
}

TEST(Races, AreNotImagined) {
  ExpectAll({
      {.body = "o[0] = 7; o[i + 1] += i; o[i + 1] *= 2;", .expected = "7 0 2 4 6"},
      {.body = "p[i] = i + 1; memoryBarrierBuffer(); barrier(); o[i] = p[3 - i];",
       .expected = "4 3 2 1",
       .subgroup_size = 1},
      {.body = "s[i] = i + 1; subgroupBarrier(); o[i] = s[i ^ 1];",
       .expected = "2 1 4 3",
       .declarations = "shared uint s[4];",
       .subgroup_size = 2},
      {.body = "bytes[i] = uint8_t(i);",
       .expected = "50462976",
       .declarations = "layout(binding = 0) buffer B { uint8_t bytes[]; };"},
      {.body = "if (i % 2 == 0) s = 0; barrier(); atomicAdd(s, i); barrier(); o[i] = s;",
       .expected = "1 1 5 5",
       .declarations = "shared uint s;",
       .invocations = 2,
       .workgroups = 2},
  });
}

TEST(Atomics, DependOnOrderOnlyWhereTheyMust) {
  ExpectAll({
      {.body = "atomicAdd(o[0], i);", .expected = "6"},
      // The numbers of these two extended instructions are also the ids of an atomic and its pointer.
      {.body = "EIGHT EIGHT EIGHT EIGHT float f = i; f = fma(f, f, smoothstep(0.0, 1.0, f));",
       .expected = "128",
       .declarations = "\n#define TWO atomicAdd(o[0], 1); atomicAdd(o[0], 1);\n#define EIGHT TWO TWO TWO TWO\n"},
      {.body = "p[i] = atomicAdd(o[0], i + 1);", .expected = "10 | ? ? ? ?", .cause = "order-dependent atomic"},
      {.body = "atomicAdd(o[0], 1); atomicAnd(o[0], 2); atomicOr(o[1], i);",
       .expected = "? 3",
       .cause = "order-dependent atomic"},
      {.body = "atomicCompSwap(o[0], 0, i + 1);", .expected = "?", .cause = "order-dependent atomic"},
  });
}

TEST(UndecidedBranches, CostWhatTheyCouldChange) {
  ExpectAll({
      {.body = "uint x = 1, y = 2; if (i == 1 && maybe) x = 3; o[i] = x; p[i] = y;",
       .expected = "1 ? 1 1 | 2 2 2 2",
       .cause = "undecided branch"},
      {.body = "uint x = 1; if (maybe) x = 3; x = 4; o[i] = x;", .expected = "4 4 4 4", .cause = "undecided branch"},
      {.body = "if (i == 1 && maybe) p[2] = 1; o[i] = i; o[4 + i] = p[i];",
       .expected = "0 1 2 3 0 0 ? 0 | 0 0 ? 0",
       .cause = "undecided branch"},
      {.body = "if (i == 1 && maybe) p[i] = 1; o[i] = i;",
       .expected = "0 1 2 3 | ? ? ? ? ?",
       .cause = "undecided branch"},
      {.body = "uint n = 0; for (; n < 3; ++n) { if (i == 0 && maybe) break; } o[i] = n; p[i] = 1;",
       .expected = "? 3 3 3 | 1 1 1 1",
       .cause = "undecided branch"},
      {.body = "uint x = 1; o[i] = f(x); p[i] = x;",
       .expected = "2 2 ? 2 | 5 5 ? 5",
       .cause = "undecided branch",
       .declarations = "uint f(inout uint x) { if (i == 2 && maybe) return 1; x = 5; return 2; }"},
      {.body = "if (i == 3 && maybe) set(); o[i] = g;",
       .expected = "1 1 1 ?",
       .cause = "undecided branch",
       .declarations = "uint g = 1; void set() { g = 2; }"},
      {.body = "uint x = 0; if (i < 2 || maybe) x = subgroupAdd(1); o[i] = x; p[i] = subgroupAdd(1);",
       .expected = "? ? ? ? | 4 4 4 4",
       .cause = "undecided branch"},
      {.body = "o[0] = 1; if (maybe) return; o[1] = 2;",
       .expected = "1 ? 0",
       .cause = "undecided branch",
       .invocations = 1},
      {.body = "o[i] = maybe ? 5 : 5;", .expected = "5 5 5 5"},
  });
}

TEST(UndefinedBehaviour, IsFound) {
  ExpectAll({
      {.body = "uint x; o[i] = i == 0 ? x : 1;", .expected = "? 1 1 1"},
      {.body = "o[i] = p[i + 13];", .expected = "0 0 0 ?", .cause = "out of bounds"},
      {.body = "o[i] = 1; p[i + 13] = 2;", .expected = "1 1 1 1 | ? ?", .cause = "out of bounds"},
      {.body = "o[i] = s.a[i];",
       .expected = "0 0 ? ?",
       .cause = "out of bounds",
       .declarations = "layout(binding = 1) buffer S { uint a[2]; uint b[2]; } s;"},
      {.body = "uint a[3]; a[i] = 1; o[i] = 2;", .expected = "? ? ? ? ? | 0", .cause = "out of bounds"},
      {.body = "o[i] = 1; p[uint(maybe)] = 2;", .expected = "1 1 1 1 | ? ? ?", .cause = "undecided address"},
      {.body = "o[i] = 1; if (i < 2) barrier();", .expected = "? ? ? ? | 0", .cause = "divergent barrier"},
      {.body = "o[i] = 1; if (i < 2) barrier(); else barrier();",
       .expected = "? ? ? ?",
       .cause = "divergent barrier",
       .subgroup_size = 2},
      {.body = "o[i] = 1; while (p[0] == 0) {}", .expected = "? ? ? ? | 0", .cause = "out of fuel"},
  });
}

TEST(Faults, NameTheFirstThingThatWentWrong) {
  EXPECT_FALSE(RunCompute({.body = "o[0] = i;"}).run.fault);
  const Fault stray = RunCompute({.body = "p[i + 14] = 1;"}).run.fault.value();
  EXPECT_EQ(stray.kind, Fault::Kind::kOutOfBounds);
  EXPECT_EQ(stray.message, "write out of bounds in invocation 2, of the object at set 0 binding 1 offset 0");
  EXPECT_EQ(RunCompute({.body = "while (p[0] == 0) {}"}).run.fault.value().kind, Fault::Kind::kHang);
}

TEST(Fuel, CountsBackEdgesAndCallsForEachSubgroup) {
  const Ran ran =
      RunCompute({.body = "for (uint k = 0; k < i; ++k) f();", .declarations = "void f() {}", .subgroup_size = 2});
  EXPECT_EQ(ran.run.fuel_used, 2 * (1 + 3));
}

}  // namespace
}  // namespace shrike::oracle
