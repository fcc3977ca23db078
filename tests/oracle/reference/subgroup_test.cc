// Subgroup operations, and which lanes take part in them.
#include <gtest/gtest.h>

#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

TEST(Subgroups, Operations) {
  ExpectAll({
      {.body = "o[i] = subgroupExclusiveAdd(i + 1); p[i] = subgroupClusteredMul(i + 2, 2);",
       .expected = "0 1 3 6 | 6 6 20 20"},
      {.body = "o[i] = uint(subgroupInclusiveMax(float(i ^ 1) + 1)); "
               "p[i] = uint(subgroupAdd(float(i) + 0.5));",
       .expected = "2 2 4 4 | 8 8 8 8"},
      {.body = "o[i] = subgroupShuffleUp(i + 5, 1); "
               "p[i] = subgroupQuadSwapVertical(i) + subgroupShuffleXor(i, 1) * 10;",
       .expected = "? 5 6 7 | 12 3 30 21"},
      {.body = "o[i] = subgroupBroadcast(i * 3, 2); p[i] = subgroupBroadcast(i, i);", .expected = "6 6 6 6 | ? ? ? ?"},
      {.body = "uvec4 b = subgroupBallot(i != 1); o[i] = b.x; p[i] = subgroupBallotExclusiveBitCount(b);",
       .expected = "13 13 13 13 | 0 1 1 2"},
      {.body = "o[i] = uint(subgroupAll(i < 3)) + 2 * uint(subgroupAny(i == 3)) + 4 * uint(subgroupAllEqual(i / 2));",
       .expected = "5 5 6 6",
       .subgroup_size = 2},
      {.body = "o[i] = gl_SubgroupID * 100 + gl_SubgroupGeMask.x; p[i] = subgroupAdd(1);",
       .expected = "15 14 12 8 115 114 | 4 4 4 4 2 2",
       .invocations = 6,
       .subgroup_size = 4},
      {.body = "if (i == 99) o[0] = subgroupBallot(true).w; uint sum = subgroupAdd(i); "
               "if (i == 0) o[1] = sum;",
       .expected = "8 8128",
       .invocations = 128,
       .subgroup_size = 128},
  });
}

TEST(Subgroups, ReconvergeMaximally) {
  ExpectAll({
      {.body = "if (i % 2 == 0) o[i] = subgroupBallot(true).x; p[i] = subgroupBallot(true).x;",
       .expected = "5 0 5 0 | 15 15 15 15"},
      {.body = "for (uint k = 0;; ++k) { if (k == i / 2) { o[i] = subgroupBallot(true).x; break; } } "
               "p[i] = subgroupAdd(1);",
       .expected = "3 3 12 12 | 4 4 4 4"},
      {.body = "for (uint k = 0; k < 1; k += subgroupAdd(1), o[i] = k) { if (i == 0) continue; "
               "p[i] = subgroupAdd(1); }",
       .expected = "4 4 4 4 | 0 3 3 3"},
      {.body = "switch (i) { case 0: p[i] = 1; case 1: case 2: o[i] = subgroupBallot(true).x; }",
       .expected = "7 7 7 0"},
  });
}

TEST(Subgroups, OtherCompilersNeedNotReconverge) {
  ExpectAll({
      {.body = "if (i % 2 == 0) o[i] = subgroupBallot(true).x; p[i] = subgroupAdd(1);",
       .expected = "? 0 ? 0 | 4 4 4 4",
       .precision = Precision::kVulkan},
      {.body = "switch (i) { case 0: p[i] = 1; default: o[i] = subgroupAdd(1); } p[i] = subgroupAdd(1);",
       .expected = "? ? ? ? | 4 4 4 4",
       .precision = Precision::kVulkan},
  });
}

}  // namespace
}  // namespace shrike::oracle
