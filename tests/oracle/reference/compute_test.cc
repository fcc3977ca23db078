// Well-defined compute shaders give the right words.
#include <gtest/gtest.h>

#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

TEST(Compute, ControlFlow) {
  ExpectAll({
      {.body = "for (uint k = 0; k < 9; ++k) { if (k == 1) continue; if (k > i) break; o[i] += k + 1; }",
       .expected = "1 1 4 8"},
      {.body = "switch (i) { case 1: o[i] += 1; default: o[i] += 10; case 0: o[i] += 100; break; "
               "case 3: o[i] = 5; }",
       .expected = "100 111 110 5"},
      {.body = "o[i] = f(i) + f(3 - i);",
       .expected = "108 103 103 108",
       .declarations = "uint f(uint x) { for (uint k = 0; k < 2; ++k) { if (k == x) return 100; } return x * x - 1; "
                       "}"},
      {.body = "uint a = i, b = 7; swap(a, b); o[i] = a * 10 + b;",
       .expected = "70 71 72 73",
       .declarations = "void swap(inout uint a, inout uint b) { uint t = a; a = b; b = t; }"},
      {.body = "o[i] = gl_WorkGroupID.x * 100 + gl_LocalInvocationIndex * 10 + gl_NumWorkGroups.x;",
       .expected = "2 12 102 112",
       .invocations = 2,
       .workgroups = 2},
  });
}

TEST(Compute, Composites) {
  ExpectAll({
      {.body = "uint a[4] = uint[](5, 6, 7, 8); a[i] = 0; o[i] = a[3 - i] + a[i];", .expected = "8 7 6 5"},
      {.body = "uvec4 v = uvec4(1, 2, 3, 4).wzyx; v[i] += 10; o[i] = v.x + (v + 1)[i];", .expected = "29 18 17 16"},
      {.body = "mat3x2 m = mat3x2(1, 2, 3, 4, 5, 6); o[0] = uint((m * vec3(1, i + 2, 3)).y); "
               "o[1] = uint((vec2(1, 2) * m).z); o[2] = uint((m * transpose(m))[0][1]); "
               "o[3] = uint(outerProduct(m[0], vec3(3, 4, 5))[2][1]);",
       .expected = "28 17 44 10",
       .invocations = 1},
      {.body = "m[1] = vec2(1, 2); o[0] = uint(m[1][1]);",
       .expected = "2 | 0 1065353216 0 1073741824",
       .declarations = "layout(binding = 1, row_major, std430) buffer M { mat2 m; };",
       .invocations = 1},
      {.body = "o[0] = p.length(); o[1] = tail.length();",
       .expected = "16 7",
       .declarations = "layout(binding = 1) buffer T { uint head; uvec2 tail[]; };",
       .invocations = 1},
  });
}

TEST(Compute, Numbers) {
  ExpectAll({
      {.body = "o[0] = uaddCarry(~i, 3, o[1]); umulExtended(~i, 4, o[2], o[3]);",
       .expected = "2 1 3 4294967292",
       .invocations = 1},
      {.body = "o[i] = bitfieldInsert(255, i, 2, 2) + bitfieldExtract(0x1200u, 8, int(i) + 2) * 1000;",
       .expected = "2243 2247 2251 18255"},
      {.body =
           "o[i] = uint(uint8_t(i + 254)) + uint((uint64_t(i) << 40) >> 30) + uint(int16_t(-1) / int16_t(i + 1) + 1);",
       .expected = "254 1280 2049 3074"},
      {.body = "int e; float whole; o[0] = uint(frexp(12.0 + i, e) * 4); o[1] = e; "
               "o[2] = uint(modf(2.5 + i, whole) * 2); o[3] = uint(whole);",
       .expected = "3 4 1 2",
       .invocations = 1},
      {.body = "o[0] = floatBitsToUint(sqrt(2.0 + i)); o[1] = packHalf2x16(vec2(1 + i, 2)); o[2] = 7 / i;",
       .expected = "~ 1073757184 ?",
       .invocations = 1},
  });
}

TEST(Compute, Memory) {
  ExpectAll({
      {.body = "s[i] = i * i; barrier(); o[i] = s[3 - i];",
       .expected = "9 4 1 0",
       .declarations = "shared uint s[4];",
       .subgroup_size = 2},
      {.body = "o[i] = i < 2 ? zeroed[i] : raw[i];",
       .expected = "0 0 ? ?",
       .declarations = "shared uint zeroed[4] = {}; shared uint raw[4];"},
      {.body = "a.bytes[i] = uint8_t(i + 1); barrier(); o[i] = b.word;",
       .expected = "67305985 67305985",
       .declarations = "shared A { uint8_t bytes[4]; } a; shared B { uint word; } b;"},
      {.body = "R r = R(uint64_t(2) << 32); r.words[i] = i + 5;",
       .expected = "0 | 5 6 7 8",
       .declarations = "layout(buffer_reference) buffer R { uint words[4]; };"},
      {.body = "atomicMax(o[0], i); atomicXor(o[1], i + 1); o[4 + i] = atomicCompSwap(p[i], i & 2, 9) + 1;",
       .expected = "3 4 0 0 1 1 1 1 | 9 9 0 0"},
  });
}

}  // namespace
}  // namespace shrike::oracle
