// Every ALU op at every width that its row allows, on edge values: from memory, and as constants.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "compiler/ir/float_bits.h"
#include "runtime/base/random.h"
#include "tests/compiler/backend/differential.h"
#include "tests/support/ir_text.h"

namespace shrike::backend {
namespace {

// Each invocation has a row of 8-byte cells: four operands, then its results.
constexpr uint32_t kRowBytes = 128;
constexpr uint32_t kConstantVariants = 6;
constexpr uint32_t kRows = 512;
constexpr std::array<uint32_t, 5> kBitSizes = {1, 8, 16, 32, 64};

uint64_t EdgeInteger(Random& random, uint32_t bits) {
  const uint64_t power = uint64_t{1} << random.Below(bits);
  const uint64_t other = uint64_t{1} << random.Below(bits);
  const uint64_t value =
      random.Pick<uint64_t>({0, 1, random.Below(70), uint64_t{1} << (bits - 1), power, power - 1, power + other,
                             power + other + 1, random.Next(), random.Next() % power});
  return (random.OneIn(4) ? 0 - value : value) & ir::BitMask(bits);
}

uint64_t EdgeFloat(Random& random, uint32_t bits) {
  if (random.OneIn(4)) return EdgeInteger(random, bits);
  const double power = std::ldexp(1.0, random.Pick({-24, -14, -1, 0, 7, 8, 15, 16, 31, 32, 63, 64}));
  // Halfway between two halves or two singles, where rounding twice shows.
  const double tie = power * (1 + random.Pick({0x1p-11, 0x3p-11, 0x1p-24}));
  const double value = random.Pick({0.0, 1.0, power, tie, random.Below(64) / 4.0, random.Below(1000) / 7.0,
                                    std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()});
  const uint64_t nudge = random.Pick<uint64_t>({0, 0, 1, UINT64_MAX});
  return (ir::EncodeFloat(random.OneIn(3) ? -value : value, bits) + nudge) & ir::BitMask(bits);
}

struct Variant {
  const ir::OpInfo& info;
  uint32_t shared_bits;
  uint32_t result_bits;

  uint32_t Bits(uint32_t position) const {
    return info.srcs[position].has_shared_size() ? shared_bits : info.srcs[position].fixed_size();
  }
  uint64_t Edge(Random& random, uint32_t position) const {
    return info.srcs[position].is_float() ? EdgeFloat(random, Bits(position)) : EdgeInteger(random, Bits(position));
  }
};

std::vector<Variant> VariantsOf(const ir::OpInfo& info) {
  uint32_t shared_sizes = 1;
  for (const ir::OperandType& src : info.srcs) shared_sizes = src.has_shared_size() ? src.sizes : shared_sizes;
  std::vector<Variant> variants;
  for (const uint32_t shared : kBitSizes) {
    for (const uint32_t result : kBitSizes) {
      const bool allowed = info.result.has_shared_size() ? result == shared : (info.result.sizes & result) != 0;
      if (allowed && (shared_sizes & shared) != 0) variants.push_back({info, shared, result});
    }
  }
  return variants;
}

std::string Body(const Variant& variant, Random& random) {
  std::string text = fmt::format(R"(
    %zero:32 = const 0
    %row_bytes:32 = const {}
    %buffer:32 = descriptor %zero
    %id:32 = system_value value=local_invocation_id
    %row:32 = imul %id, %row_bytes
  )",
                                 kRowBytes);
  for (uint32_t i = 0; i < variant.info.num_srcs; ++i) {
    const uint32_t bits = variant.Bits(i);
    text += fmt::format("%w{}:{} = load %row, %buffer mode=storage base={}\n", i, bits == 1 ? 32 : bits, 8 * i);
    text += fmt::format(
        bits == 1 ? fmt::runtime("%m{0}:1 = ine %w{0}, %zero\n") : fmt::runtime("%m{0}:{1} = mov %w{0}\n"), i, bits);
  }
  for (uint32_t n = 0; n <= kConstantVariants; ++n) {
    std::string sources;
    for (uint32_t i = 0; i < variant.info.num_srcs; ++i) {
      const bool constant = n > 0 && !random.OneIn(3);
      if (constant) text += fmt::format("%c{}_{}:{} = const {:#x}\n", n, i, variant.Bits(i), variant.Edge(random, i));
      sources += (i == 0 ? "" : ", ") + (constant ? fmt::format("%c{}_{}", n, i) : fmt::format("%m{}", i));
    }
    const bool boolean = variant.result_bits == 1;
    text += fmt::format("%r{}:{} = {} {}\n", n, variant.result_bits, variant.info.name, sources);
    if (boolean) text += fmt::format("%s{0}:32 = b2i %r{0}\n", n);
    text += fmt::format("store %row, %buffer, %{}{} mode=storage base={}\n", boolean ? 's' : 'r', n, 32 + 8 * n);
  }
  return text;
}

std::vector<ir::Op> ScalarAluOps() {
  std::vector<ir::Op> ops;
  for (const ir::OpInfo& info : ir::AllOps()) {
    if (info.kind == ir::OpKind::kAlu && !IsVec(info.op)) ops.push_back(info.op);
  }
  return ops;
}

using AluTest = ::testing::TestWithParam<ir::Op>;

TEST_P(AluTest, AgreesWithTheInterpreter) {
  for (const Variant& variant : VariantsOf(Info(GetParam()))) {
    Random random(variant.shared_bits);
    const std::string body = Body(variant, random);
    Bytes rows(size_t{kRows} * kRowBytes);
    for (uint32_t row = 0; row < kRows; ++row) {
      for (uint32_t i = 0; i < variant.info.num_srcs; ++i) {
        StoreBits(rows, row * kRowBytes + 8 * i, 8, variant.Edge(random, i));
      }
    }
    const ir::Shader shader = testing::ParseMain(body, fmt::format("shader workgroup_size=({}, 1, 1)", kRows));
    EXPECT_TRUE(RunsLikeIr(shader, WithBuffer(std::move(rows)))) << body;
  }
}

INSTANTIATE_TEST_SUITE_P(AllOps, AluTest, ::testing::ValuesIn(ScalarAluOps()),
                         [](const auto& op) { return std::string(Info(op.param).name); });

}  // namespace
}  // namespace shrike::backend
