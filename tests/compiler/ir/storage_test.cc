// The text and binary forms. samples/ holds one file of each released version, and never changes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/ir/binary.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/text.h"
#include "runtime/base/file.h"
#include "tests/support/ir_text.h"

namespace shrike::ir {
namespace {

using shrike::testing::IsValid;
using shrike::testing::WithMain;
using ::testing::HasSubstr;

Bytes Sample(const std::string& name) { return ReadFile("tests/compiler/ir/samples/" + name).value(); }
std::string SampleText() { return DecodeText(Sample("version1.sir")); }

TEST(StorageTest, TextPrintsAsItWasParsed) {
  const Shader shader = Parse(SampleText()).value();
  EXPECT_TRUE(IsValid(shader));
  EXPECT_EQ(Print(shader), SampleText());
}

TEST(StorageTest, BinaryVersion1Opens) { EXPECT_EQ(Print(Deserialize(Sample("version1.sirb")).value()), SampleText()); }

TEST(StorageTest, BinaryIsCanonical) {
  Shader shader = Parse(SampleText()).value();
  const Bytes bytes = Serialize(shader);
  shader.Erase(shader.Create(Op::kUndef, {8, 1}, 0));
  shader.types.Holding({8, 3});
  EXPECT_EQ(Serialize(Shader(shader)), bytes);
  Sweep(shader);
  EXPECT_EQ(Serialize(shader), bytes);
  EXPECT_EQ(Print(Deserialize(bytes).value()), SampleText());
}

TEST(StorageTest, EveryTruncatedBinaryIsAnError) {
  const Bytes bytes = Serialize(Parse(SampleText()).value());
  for (size_t size = 0; size < bytes.size(); ++size) {
    const Result<Shader> shader = Deserialize(std::span(bytes).first(size));
    ASSERT_FALSE(shader) << size;
    EXPECT_THAT(shader.error().message, ::testing::StartsWith("byte "));
  }
}

TEST(StorageTest, LaterVersionsAreUnsupported) {
  EXPECT_EQ(Parse("shrike-ir 2\n").error().kind, Error::Kind::kUnsupported);
  EXPECT_EQ(Deserialize(AsBytes("SIRB\x02")).error().kind, Error::Kind::kUnsupported);
}

TEST(StorageTest, TextErrorsGivePlaceAndCause) {
  for (const auto& [body, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"%a:32 = frobnicate", "line 4, column 9: there is no op \"frobnicate\""},
           {"%a:32 = ineg %b", "line 4, column 14: %b is not defined"},
           {"%a:8 = const 256", "line 4, column 14: 256 does not fit in 8 bits"},
           {"%a:33 = undef", "line 4, column 4: a value has 1 to 4 components"},
           {"%a:32 = undef\n%a:32 = undef", "line 5, column 9: %a is defined twice"},
           {"%a:32 = undef exact", "undef has no attribute \"exact\""},
           {"%a:32 = undef\n%b:32x2 = mov %a.x", "the swizzle \"x\" must be 2 of the letters"},
           {"return\nreturn", "nothing may follow a jump"},
           {"loop {\n%a:32 = phi top: %a\n}", "line 5, column 16: top is not defined"},
           {"barrier scope=galaxy", "'scope' is one of: none, subgroup, workgroup"},
           {"loop {", "but the text ends"},
       }) {
    EXPECT_THAT(Parse(WithMain(body)).error().message, HasSubstr(message)) << body;
  }
}

TEST(StorageTest, DeepNestingIsRefused) {
  std::string body;
  for (uint32_t i = 0; i <= kMaxNesting; ++i) body += "loop {\n";
  EXPECT_EQ(Parse(WithMain(body)).error().kind, Error::Kind::kUnsupported);
  EXPECT_EQ(Parse(WithMain("", "var @v: " + std::string(100000, '['))).error().kind, Error::Kind::kUnsupported);
}

}  // namespace
}  // namespace shrike::ir
