#include "oracle/envelope/envelope.h"

#include <gtest/gtest.h>

#include <bit>

#include "oracle/value/detour.h"
#include "oracle/value/float.h"

namespace shrike::oracle {
namespace {

uint32_t Bits(float number) { return std::bit_cast<uint32_t>(number); }
Value Between(float nominal, double low, double high) { return Value::BoundedFloat(Bits(nominal), 32, {low, high}); }

TEST(TrackedBytes, KeepsBoundsUntilAByteIsOverwritten) {
  TrackedBytes bytes(Bytes(8));
  const Value bounded = Between(1, 0.5, 1.5);
  bytes.Store(4, bounded);
  EXPECT_EQ(bytes.Load(4, 32), bounded);
  EXPECT_EQ(bytes.Load(6, 16), Value::Unknown(0x3f80, 16));
  EXPECT_TRUE(bytes.Load(0, 64).unknown());

  bytes.Store(5, Value::Exact(7, 8));
  EXPECT_EQ(bytes.Load(4, 32), Value::Unknown(0x3f800700, 32));
  EXPECT_EQ(bytes.Load(5, 8), Value::Exact(7, 8));
}

TEST(TrackedBytes, KeepsPoisonAndCountsItAsUnknown) {
  Value poison = Value::Unknown(1, 32);
  poison.poison = true;
  const auto holding = [](const Value& value) {
    TrackedBytes bytes(Bytes(4));
    bytes.Store(0, value);
    return bytes;
  };
  EXPECT_EQ(holding(poison).Load(0, 32), poison);
  EXPECT_EQ(holding(poison).Count().unknown, 1);
  EXPECT_TRUE(holding(Value::Exact(1, 32)).FindLoss(holding(poison), false));
  EXPECT_FALSE(holding(poison).FindLoss(holding(Value::Arbitrary(1, 32)), true));
}

TEST(TrackedBytes, JoinsExactBytesAndSpreadsUndefinedOnes) {
  TrackedBytes bytes(Bytes{1, 2, 3, 4});
  bytes.Store(2, Value::Exact(0xbbaa, 16));
  EXPECT_EQ(bytes.Load(0, 32), Value::Exact(0xbbaa0201, 32));
  bytes.Undefine({3, 1});
  EXPECT_TRUE(bytes.Load(0, 32).undefined);
  EXPECT_EQ(bytes.Load(1, 16), Value::Exact(0xaa02, 16));
}

TEST(TrackedBytes, AProductCopiedInHalvesMayStillBeRegrouped) {
  TrackedBytes bytes(Bytes(8));
  bytes.Store(0, FMul({}, Value::Float(3, 32), Value::Float(3, 32)));
  for (const uint32_t half : {0, 2}) bytes.Store(4 + half, bytes.Load(half, 16));
  EXPECT_EQ(bytes.Load(4, 32).bits, Bits(9));
  EXPECT_FALSE(AsFloatOperand(bytes.Load(4, 32)).plain());
}

TEST(TrackedBytes, CopiesWhatIsKnown) {
  TrackedBytes from(Bytes(12));
  from.Store(0, Between(1, 0.5, 1.5));
  from.Store(4, Value::Exact(9, 32));
  from.Undefine({8, 4});
  TrackedBytes to(Bytes(16));
  to.CopyFrom(from, {0, 12}, 4);
  EXPECT_EQ(to.Load(4, 32), from.Load(0, 32));
  EXPECT_EQ(to.Load(8, 32), Value::Exact(9, 32));
  EXPECT_TRUE(to.Load(12, 32).undefined);
}

// Memory 0 has the words: exact, tight, loose, unknown, undefined, left alone. Memory 1 is untouched.
class EnvelopeTest : public testing::Test {
 protected:
  EnvelopeTest() {
    launch_.descriptors = {{.binding = 3, .memory = launch_.AddMemory(Bytes(24)), .size = 24}};
    launch_.AddMemory(Bytes(4));
    TrackedBytes bytes(launch_.contents[0]);
    bytes.Store(0, Value::Exact(5, 32));
    bytes.Store(4, Between(1, 0.9999, 1.0001));
    bytes.Store(8, Between(1, 0.5, 2));
    bytes.Store(12, Value::Unknown(0, 32));
    bytes.Undefine({16, 4});
    nominal_ = {bytes.nominal(), launch_.contents[1]};
    envelope_ = Envelope({bytes, std::nullopt}, "");
  }

  std::string Judge(MemoryId memory, uint32_t offset, uint32_t word) const {
    Contents later = nominal_;
    StoreBits(later[memory], offset, 4, word);
    const std::optional<Mismatch> mismatch = envelope_.Check(launch_, later);
    return mismatch ? mismatch->Describe() : "inside";
  }

  Case launch_;
  Contents nominal_;
  Envelope envelope_;
};

TEST_F(EnvelopeTest, AdmitsWhatIsAllowed) {
  EXPECT_EQ(Judge(0, 0, 5), "inside");
  EXPECT_EQ(Judge(0, 4, Bits(0.99995F)), "inside");
  EXPECT_EQ(Judge(0, 8, Bits(2)), "inside");
  EXPECT_EQ(Judge(0, 12, 77), "inside");
  EXPECT_EQ(Judge(0, 16, 77), "inside");
}

TEST_F(EnvelopeTest, NamesWhatIsNot) {
  EXPECT_EQ(Judge(0, 0, 0x105), "set 0 binding 3 offset 0: expected 0x5 (5), got 0x105 (261)");
  EXPECT_EQ(Judge(0, 4, Bits(2)), "set 0 binding 3 offset 4: expected [0.9999, 1.0001], got 0x40000000 (2)");
  EXPECT_EQ(Judge(0, 8, Bits(-1)), "set 0 binding 3 offset 8: expected [0.5, 2], got 0xbf800000 (-1)");
  EXPECT_EQ(Judge(0, 20, 1), "set 0 binding 3 offset 20: expected 0x0 (0), got 0x1 (1)");
  EXPECT_EQ(Judge(1, 0, 1), "address 0x200000000: expected 0x0 (0), got 0x1 (1)");
}

TEST_F(EnvelopeTest, CountsOnlyWrittenWords) {
  EXPECT_EQ(envelope_.compared(), 2);
  EXPECT_EQ(envelope_.unknown(), 2);
  EXPECT_FALSE(envelope_.excuses_faults());
}

}  // namespace
}  // namespace shrike::oracle
