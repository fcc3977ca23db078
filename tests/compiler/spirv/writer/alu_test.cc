// Every ALU op at every size, on edge values, must give what the op table's folding gives.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/text.h"
#include "runtime/base/random.h"
#include "tests/compiler/spirv/writer/written.h"

namespace shrike::testing {
namespace {

using ir::Op;

constexpr uint32_t kRows = 324;
// A row has 16 bytes for each of four operands, and 32 for the result.
constexpr uint32_t kFieldBytes = 16;
constexpr uint32_t kRowBytes = 6 * kFieldBytes;

enum class Variant : uint8_t { kScalar, kVector, kConstants, kBesideNearest };

std::vector<uint64_t> Edges(const ir::OperandType& type, uint32_t bits) {
  if (bits == 1) return {0, 1};
  const uint64_t sign = uint64_t{1} << (bits - 1);
  std::vector<uint64_t> edges = {0, 1, sign, sign - 1, sign + 1};
  if (type.is_float()) {
    for (const double value :
         {0.5, 1.0, -1.0, -2.5, 1.0 / 3, -1e-6, 255.5, 0x1p15, -0x1p31, 0x1p64, 1 + 0x1p-10, -HUGE_VAL}) {
      edges.push_back(ir::EncodeFloat(value, bits));
    }
    edges.push_back(ir::EncodeFloat(HUGE_VAL, bits) - 1);
  } else {
    for (const int64_t value : {-1, -7, 3, 7, 8, 16, 31, 32, 63, 64, -150, 1030, 0x1234'5679}) {
      edges.push_back(value & ir::BitMask(bits));
    }
  }
  return edges;
}

class AluCase {
 public:
  AluCase(const ir::OpInfo& info, uint32_t size, uint32_t result_size, Variant variant)
      : info_(info), size_(size), result_size_(result_size), variant_(variant) {}

  void Check() {
    Bytes buffer(size_t{kRows} * kRowBytes);
    for (uint32_t row = 0; row < kRows; ++row) Fill(row, buffer);
    const Bytes after = RunWritten(ir::Parse(Text(buffer)).value(), buffer);
    for (uint32_t row = 0; row < kRows; ++row) {
      for (uint32_t component = 0; component < Count(info_.result); ++component) {
        std::vector<ir::FoldOperand> operands;
        std::string place =
            fmt::format("{} to {} bits, variant {}, of", info_.name, result_size_, static_cast<int>(variant_));
        for (uint32_t i = 0; i < info_.num_srcs; ++i) {
          operands.push_back(
              {Field(buffer, IsConstant(i) ? kConstantRow : row, i, component % Count(info_.srcs[i]), Size(i)),
               Size(i)});
          place += fmt::format(" {:#x}:{}", operands.back().value, Size(i));
        }
        const uint64_t expected = FoldAlu(info_.op, result_size_, operands, component);
        const uint64_t actual = Field(after, row, 4, component, result_size_);
        if (!Agree(operands, expected, actual))
          FAIL() << place << fmt::format(" is {:#x}, not {:#x}", actual, expected);
      }
    }
  }

 private:
  static constexpr uint32_t kConstantRow = 8;

  uint32_t Size(uint32_t i) const { return info_.srcs[i].has_shared_size() ? size_ : info_.srcs[i].fixed_size(); }
  uint32_t Count(const ir::OperandType& type) const {
    return type.components != 0 ? type.components : variant_ == Variant::kVector ? 2 : 1;
  }
  bool IsConstant(uint32_t i) const { return variant_ == Variant::kConstants && i > 0; }
  static size_t Offset(uint32_t row, uint32_t field, uint32_t component, uint32_t bits) {
    return row * kRowBytes + field * kFieldBytes + component * ir::MemoryBytes(bits);
  }
  static uint64_t Field(const Bytes& buffer, uint32_t row, uint32_t field, uint32_t component, uint32_t bits) {
    return LoadBits(buffer, Offset(row, field, component, bits), ir::MemoryBytes(bits));
  }

  // The first components go through all pairs of edges for the first two operands.
  void Fill(uint32_t row, Bytes& buffer) {
    for (uint32_t i = 0, rest = row; i < info_.num_srcs; ++i) {
      const std::vector<uint64_t> edges = Edges(info_.srcs[i], Size(i));
      for (uint32_t component = 0; component < Count(info_.srcs[i]); ++component) {
        uint64_t value = component == 0 && i < 2 ? edges[rest % edges.size()] : random_.Pick(edges);
        if (component == 1 && random_.OneIn(2)) value = random_.Next() & ir::BitMask(Size(i));
        StoreBits(buffer, Offset(row, i, component, Size(i)), ir::MemoryBytes(Size(i)), value);
      }
      rest /= edges.size();
    }
  }

  static std::string TypeName(uint32_t bits, uint32_t count) {
    return (bits == 1 ? "bool" : fmt::format("u{}", bits)) + (count > 1 ? fmt::format("x{}", count) : "");
  }

  std::string Text(const Bytes& buffer) const {
    std::string members;
    std::string body;
    std::string sources;
    for (uint32_t i = 0; i < info_.num_srcs; ++i) {
      const uint32_t count = Count(info_.srcs[i]);
      members += fmt::format("{}: {}, ", i * kFieldBytes, TypeName(Size(i), count));
      body +=
          fmt::format("%p{0} = deref_member %row index={0}\n%a{0}:{1} = ", i, FormatShape(ir::Shape(Size(i), count)));
      body += IsConstant(i) ? fmt::format("const {:#x}\n", Field(buffer, kConstantRow, i, 0, Size(i)))
                            : fmt::format("load_deref %p{}\n", i);
      sources += fmt::format("{}%a{}", i == 0 ? "" : ", ", i);
    }
    const std::string shape = FormatShape(ir::Shape(result_size_, Count(info_.result)));
    body += fmt::format("%r:{} = {} {} exact\n", shape, info_.name, sources);
    if (variant_ == Variant::kBesideNearest) body += fmt::format("%nearest:{} = fadd %r, %r\n", shape);
    return fmt::format(R"(shrike-ir 1
        shader stage=compute workgroup_size=({}, 1, 1)
        type $row = {{{}64: {}}}
        var @rows: [$row]/{} mode=storage
        entry function @main "main" () {{
          %zero:32 = const 0
          %lane:32 = system_value value=local_invocation_index
          %rows = deref_var %zero var=@rows
          %row = deref_array %rows, %lane
          {}
          %out = deref_member %row index={}
          store_deref %out, %r
        }})",
                       kRows, members, TypeName(result_size_, Count(info_.result)), kRowBytes, body, info_.num_srcs);
  }

  // NaNs may have any payload. Approximate ops need only be close on tame values.
  bool Agree(const std::vector<ir::FoldOperand>& operands, uint64_t expected, uint64_t actual) const {
    if (expected == actual || !info_.result.is_float()) return expected == actual;
    const double want = ir::DecodeFloat(expected, result_size_);
    const double got = ir::DecodeFloat(actual, result_size_);
    if (!info_.is(ir::op_property::kApproximate)) return std::isnan(want) && std::isnan(got);
    const bool tame = std::ranges::all_of(operands, [](const ir::FoldOperand& operand) {
      const double value = ir::DecodeFloat(operand.value, operand.bits);
      return value > 0.25 && value < 3;
    });
    return !tame || std::abs(want - got) < 0.01;
  }

  const ir::OpInfo& info_;
  const uint32_t size_;
  const uint32_t result_size_;
  const Variant variant_;
  Random random_{1};
};

void CheckAllSizes(const ir::OpInfo& info, Variant variant) {
  const auto shared = std::ranges::find_if(info.srcs, &ir::OperandType::has_shared_size);
  for (const uint32_t size : {1, 8, 16, 32, 64}) {
    if (shared == info.srcs.end() ? size != 32 : (shared->sizes & size) == 0) continue;
    for (const uint32_t result : {1, 8, 16, 32, 64}) {
      if ((info.result.sizes & result) == 0 || (info.result.has_shared_size() && result != size)) continue;
      const bool is_product = info.op == Op::kFmulRtz || info.op == Op::kFfmaRtz;
      if (variant == Variant::kBesideNearest && is_product && size == 64) continue;
      AluCase(info, size, result, variant).Check();
    }
  }
}

void CheckAllOps(Variant variant, bool (*chosen)(const ir::OpInfo&)) {
  for (const ir::OpInfo& info : ir::AllOps()) {
    if (info.kind == ir::OpKind::kAlu && chosen(info)) CheckAllSizes(info, variant);
  }
}

TEST(WrittenAlu, Scalars) {
  CheckAllOps(Variant::kScalar, [](const ir::OpInfo&) { return true; });
}

TEST(WrittenAlu, Vectors) {
  CheckAllOps(Variant::kVector, [](const ir::OpInfo& info) { return !IsVec(info.op); });
}

TEST(WrittenAlu, ConstantOperands) {
  CheckAllOps(Variant::kConstants, [](const ir::OpInfo& info) { return info.num_srcs > 1; });
}

TEST(WrittenAlu, TowardZeroBesideNearest) {
  CheckAllOps(Variant::kBesideNearest, [](const ir::OpInfo& info) { return info.name.ends_with("_rtz"); });
}

}  // namespace
}  // namespace shrike::testing
