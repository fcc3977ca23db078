#include "oracle/machine/history.h"

#include <gtest/gtest.h>

namespace shrike::oracle {
namespace {

constexpr ByteRange kWord = {8, 4};

// Subgroups have 4 invocations and workgroups 8. The times are those of the last barriers.
Accessor Invocation(uint32_t number, uint32_t subgroup_barrier = 0, uint32_t workgroup_barrier = 0) {
  return {number,
          std::max(subgroup_barrier, workgroup_barrier),
          {number & ~3U, 4, subgroup_barrier},
          {number & ~7U, 8, workgroup_barrier}};
}

TEST(AccessHistory, OrdersAReadAfterAWriteOnlyWithinABarriersReach) {
  const std::pair<Accessor, bool> readers[] = {
      {Invocation(0), false},   {Invocation(1), true},        {Invocation(1, 1), false},
      {Invocation(4, 1), true}, {Invocation(4, 0, 1), false}, {Invocation(8, 0, 1), true},
  };
  for (const auto& [reader, races] : readers) {
    AccessHistory history;
    history.Write(Invocation(0), kWord, AtomicOp::kExchange, true);
    EXPECT_EQ(history.Read(reader, kWord, kPlainRead), races) << reader.invocation;
  }
}

TEST(AccessHistory, ReportsTheKindsOfEarlierReads) {
  AccessHistory history;
  history.Read(Invocation(0), kWord, kAtomicRead);
  EXPECT_EQ(history.Write(Invocation(1), kWord, AtomicOp::kExchange, false).with_reads, 0);
  EXPECT_EQ(history.Write(Invocation(1), kWord, AtomicOp::kExchange, true).with_reads, kAtomicRead);
}

TEST(AccessHistory, LetsOnlyCommutingWritesPass) {
  using enum AtomicOp;
  const std::tuple<AtomicOp, AtomicOp, bool, bool> pairs[] = {
      {kExchange, kExchange, false, false},
      {kExchange, kExchange, true, true},
      {kAdd, kAdd, true, false},
      {kAdd, kXor, true, true},
      {kSMin, kUMin, true, true},
      {kExchange, kAdd, false, true},
      {kCompareExchange, kCompareExchange, false, true},
  };
  for (const auto& [first, second, changes, conflicts] : pairs) {
    AccessHistory history;
    history.Write(Invocation(0), kWord, first, true);
    EXPECT_EQ(history.Write(Invocation(1), kWord, second, changes).with_writes, conflicts);
  }
}

TEST(AccessHistory, TellsTheBytesOfAWordApart) {
  AccessHistory history;
  EXPECT_FALSE(history.Write(Invocation(0), {8, 1}, AtomicOp::kExchange, true).with_writes);
  EXPECT_FALSE(history.Write(Invocation(1), {10, 2}, AtomicOp::kExchange, true).with_writes);
  EXPECT_FALSE(history.Read(Invocation(2), {9, 1}, kPlainRead));
  EXPECT_TRUE(history.Read(Invocation(2), kWord, kPlainRead));
}

TEST(AccessHistory, RemembersForOtherWorkgroupsWhatABarrierOrdered) {
  AccessHistory history;
  history.Write(Invocation(0), kWord, AtomicOp::kExchange, true);
  EXPECT_FALSE(history.Write(Invocation(1, 0, 1), kWord, AtomicOp::kAdd, true).with_writes);
  EXPECT_FALSE(history.Write(Invocation(5, 0, 1), kWord, AtomicOp::kAdd, true).with_writes);
  EXPECT_TRUE(history.Write(Invocation(8), kWord, AtomicOp::kAdd, true).with_writes);
}

}  // namespace
}  // namespace shrike::oracle
