// At the end of the entry point, each colour output is read back, combined with the attachment's texel, and written
// again. The hardware that is left only converts it to the attachment's format.
#include <array>

#include "compiler/passes/state/bindings.h"
#include "compiler/passes/state/records.h"
#include "compiler/passes/state/state.h"
#include "runtime/image/format.h"

namespace shrike::passes {
namespace {

class AttachmentLowering {
 public:
  AttachmentLowering(ir::Builder& builder, const DeviceState& state, const Attachment& attachment)
      : b_(builder),
        state_(state),
        attachment_(attachment),
        format_(*image::FindFormat(attachment.format)),
        numeric_(format_.channels[0].numeric) {}

  // Returns whether there was anything to do.
  bool Run() {
    std::array<ir::Operand, 4> results;
    for (uint32_t c = 0; c < format_.channel_count; ++c) results[c] = Result(c);
    bool wrote = false;
    for (uint32_t c = 0; c < format_.channel_count; ++c) {
      if (!results[c].value) continue;
      StoreOutputWords(b_, LocationOffset(attachment_.location, c), results[c]);
      wrote = true;
    }
    if (!wrote) return false;
    using enum ir::ScalarKind;
    const ir::ScalarKind kind = format_.kind == TexelKind::kFloat ? kFloat
                                : format_.kind == TexelKind::kInt ? kInt
                                                                  : kUint;
    Redeclare(b_.shader,
              {.name = "color",
               .mode = ir::Mode::kOutput,
               .type = WordVector(b_.shader, kind, 4),
               .offset = LocationOffset(attachment_.location)},
              kBytesInLocation);
    return true;
  }

  bool reads_constants() const { return static_cast<bool>(inputs_[kConstants]); }

 private:
  enum Input : uint8_t { kSource, kDestination, kConstants, kSecondSource, kNumInputs };
  using enum image::Numeric;

  bool is_float() const { return numeric_ == kSfloat || numeric_ == kUfloat; }

  // Absent if the channel stays as the shader wrote it.
  ir::Operand Result(uint32_t c) {
    if ((attachment_.masked >> c & 1) != 0) return Read(kDestination, c);
    if (attachment_.logic) return is_float() || numeric_ == kSrgb ? ir::Operand() : Combine(*attachment_.logic, c);
    const std::optional<BlendEquation>& equation = c < 3 ? attachment_.color : attachment_.alpha;
    return equation && format_.kind == TexelKind::kFloat ? Blend(*equation, c) : ir::Operand();
  }

  ir::Value Saturate(ir::Operand value) {
    if (is_float() || format_.kind != TexelKind::kFloat) return b_.Materialize(value);
    if (numeric_ != kSnorm) return b_.Fsat(value);
    const ir::Value floored = b_.Fmax(value, b_.Float(-1));
    return b_.Fmin(floored, b_.Float(1));
  }

  ir::Value LoadDestination() {
    ir::Shader& shader = b_.shader;
    const uint32_t binding = driver_binding::kFirstAttachment + attachment_.location;
    Redeclare(shader,
              {.name = "frag_coord",
               .mode = ir::Mode::kInput,
               .type = WordVector(shader, ir::ScalarKind::kFloat, 4),
               .offset = slot::kPosition},
              16);
    shader.variables.Add({.name = "attachment",
                          .mode = ir::Mode::kImage,
                          .type = shader.types.Holding({32, 1}),
                          .set = state_.driver_set,
                          .binding = binding,
                          .usage = ir::ImageUsage::kAttachment,
                          .dim = ImageDim::k2D,
                          .texel = format_.kind});
    ir::TexOperands operands;
    operands[ir::kTexImage] = DriverHandle(b_, state_, binding);
    operands[ir::kTexCoord] = b_.Convert(ir::Op::kF2i, LoadRecordWords(b_, ir::Mode::kInput, slot::kPosition, 2), 32);
    return b_.Emit(ir::Op::kImageLoad, {32, 4}, operands, {.dim = ImageDim::k2D, .texel = format_.kind});
  }

  ir::Value Load(Input input) {
    if (input == kDestination) return LoadDestination();
    if (input == kConstants)
      return Saturate(LoadDriverWords(b_, state_, driver_binding::kBlendConstants, b_.Int(0), 4));
    const uint32_t location = attachment_.location + (input == kSecondSource ? kSecondSourceLocation : 0);
    return Saturate(LoadRecordWords(b_, ir::Mode::kOutput, LocationOffset(location), 4));
  }

  // Within the format's range.
  ir::Operand Read(Input input, uint32_t c) {
    if (!inputs_[input]) inputs_[input] = Load(input);
    return ir::Channel(inputs_[input], c);
  }

  ir::Value OneMinus(ir::Operand value) {
    const ir::Value rest = b_.Fsub(b_.Float(1), value);
    return numeric_ == kSnorm ? b_.Fmin(rest, b_.Float(1)) : rest;
  }

  // For any but zero and one.
  ir::Operand Factor(BlendFactor factor, uint32_t c) {
    if (factor == BlendFactor::kSrcAlphaSaturate) {
      const ir::Operand alpha = Read(kSource, 3);
      return b_.Fmin(alpha, OneMinus(Read(kDestination, 3)));
    }
    struct Row {
      BlendFactor plain;
      BlendFactor inverted;
      Input input;
      bool alpha;
    };
    using enum BlendFactor;
    static constexpr auto kRows = std::to_array<Row>({
        {kSrcColor, kOneMinusSrcColor, kSource, false},
        {kSrcAlpha, kOneMinusSrcAlpha, kSource, true},
        {kDstColor, kOneMinusDstColor, kDestination, false},
        {kDstAlpha, kOneMinusDstAlpha, kDestination, true},
        {kConstantColor, kOneMinusConstantColor, kConstants, false},
        {kConstantAlpha, kOneMinusConstantAlpha, kConstants, true},
        {kSrc1Color, kOneMinusSrc1Color, kSecondSource, false},
        {kSrc1Alpha, kOneMinusSrc1Alpha, kSecondSource, true},
    });
    const Row& row =
        *std::ranges::find_if(kRows, [&](const Row& r) { return r.plain == factor || r.inverted == factor; });
    const ir::Operand value = Read(row.input, row.alpha ? 3 : c);
    return factor == row.plain ? value : OneMinus(value);
  }

  ir::Operand Weigh(Input input, BlendFactor factor, uint32_t c) {
    if (factor == BlendFactor::kZero) return b_.Float(0);
    const ir::Operand value = Read(input, c);
    if (factor == BlendFactor::kOne || (factor == BlendFactor::kSrcAlphaSaturate && c == 3)) return value;
    return b_.Fmul(value, Factor(factor, c));
  }

  ir::Value Blend(const BlendEquation& equation, uint32_t c) {
    const bool weighs = equation.op != BlendOp::kMin && equation.op != BlendOp::kMax;
    const ir::Operand s = Weigh(kSource, weighs ? equation.src : BlendFactor::kOne, c);
    const ir::Operand d = Weigh(kDestination, weighs ? equation.dst : BlendFactor::kOne, c);
    if (!weighs) return equation.op == BlendOp::kMin ? b_.Fmin(s, d) : b_.Fmax(s, d);
    if (equation.op == BlendOp::kAdd) return Saturate(b_.Fadd(s, d));
    return Saturate(equation.op == BlendOp::kSubtract ? b_.Fsub(s, d) : b_.Fsub(d, s));
  }

  // An op's number is its truth table, from the row where both bits are set down to the row where neither is.
  ir::Value SumOfProducts(LogicOp op, ir::Operand s, ir::Operand d) {
    const auto row = [&](uint32_t bits) -> ir::Operand {
      return bits == 0 ? b_.Int(0) : bits == 1 ? d : bits == 2 ? b_.Inot(d) : b_.Int(UINT32_MAX);
    };
    const ir::Value where_set = b_.Iand(s, row(std::to_underlying(op) & 3));
    const ir::Value clear = b_.Inot(s);
    return b_.Ior(where_set, b_.Iand(clear, row(std::to_underlying(op) >> 2)));
  }

  ir::Value Combine(LogicOp op, uint32_t c) {
    const uint32_t bits = format_.channels[c].bits;
    const bool is_signed = numeric_ == kSnorm || numeric_ == kSint;
    const bool is_normalized = format_.kind == TexelKind::kFloat;
    const auto largest = static_cast<double>(ir::BitMask(bits - (is_signed ? 1 : 0)));
    const auto code = [&](Input input) -> ir::Operand {
      const ir::Operand value = Read(input, c);
      return is_normalized ? b_.Convert(ir::Op::kF2i, b_.FroundEven(b_.Fmul(value, b_.Float(largest))), 32) : value;
    };
    const ir::Operand source = code(kSource);
    ir::Value result = SumOfProducts(op, source, code(kDestination));
    if (bits < 32) {
      const ir::Value zero = b_.Int(0);
      result = is_signed ? b_.Ibfe(result, zero, b_.Int(bits)) : b_.Ubfe(result, zero, b_.Int(bits));
    }
    if (!is_normalized) return result;
    const ir::Value number = b_.Convert(ir::Op::kI2f, result, 32);
    return Saturate(b_.Fdiv(number, b_.Float(largest)));
  }

  ir::Builder& b_;
  const DeviceState& state_;
  const Attachment& attachment_;
  const image::FormatInfo& format_;
  image::Numeric numeric_;
  std::array<ir::Value, kNumInputs> inputs_;
};

}  // namespace

bool LowerBlend(PassContext& context) {
  ir::Shader& shader = context.shader;
  ir::Builder b = AtEntryEnd(shader);
  bool progress = false;
  bool reads_constants = false;
  for (const Attachment& attachment : context.state->attachments) {
    AttachmentLowering lowering(b, *context.state, attachment);
    progress |= lowering.Run();
    reads_constants |= lowering.reads_constants();
  }
  if (reads_constants) {
    DeclareDriverBuffer(
        shader, *context.state,
        {.name = "blend_constants", .mode = ir::Mode::kUniform, .binding = driver_binding::kBlendConstants},
        WordVector(shader, ir::ScalarKind::kFloat, 4), 1);
  }
  return progress;
}

}  // namespace shrike::passes
