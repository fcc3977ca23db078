// Code on the features that few compilers have.
#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include <bit>
#include <string_view>

#include "fuzz/spirv/generate.h"
#include "runtime/device/cooperative_matrix.h"

namespace shrike::fuzz::edit {
namespace {

using spv::Capability;

Id GenerateTrinary(Values& values) {
  constexpr std::string_view kName = "SPV_AMD_shader_trinary_minmax";
  Editor& editor = values.editor;
  Random& random = values.random;
  editor.Require(Capability::Shader, kName);
  // Each of min, max and mid has a float, an unsigned and a signed form, in this order.
  const uint32_t form = random.Below(3);
  const uint32_t number =
      form + random.Pick<uint32_t>({AMD_shader_trinary_minmaxFMin3AMD, AMD_shader_trinary_minmaxFMax3AMD,
                                    AMD_shader_trinary_minmaxFMid3AMD});
  const Id scalar = form == 0 ? editor.Float(values.FloatBits()) : editor.Int(values.IntBits(), form == 2);
  const Id type = editor.Vector(scalar, random.Between(1, 4));
  return values.Fold(values.code.Emit(
      OpExtInst, type, {editor.Import(kName), number, values.Make(type), values.Make(type), values.Make(type)}));
}

Id BfloatType(Editor& editor) {
  editor.Require(Capability::BFloat16TypeKHR, "SPV_KHR_bfloat16");
  return editor.Intern(OpTypeFloat, 0, {16, Raw(spv::FPEncoding::BFloat16KHR)});
}

Id GenerateBfloat(Values& values) {
  Editor& editor = values.editor;
  Random& random = values.random;
  const uint32_t count = random.Between(1, 4);
  const Id bfloat = BfloatType(editor);
  const auto make = [&] {
    const Id type = editor.Vector(bfloat, count);
    if (random.OneIn(2))
      return values.code.Emit(OpFConvert, type, {values.Make(editor.Vector(editor.Float(values.FloatBits()), count))});
    // One of over 8 bits must be rounded.
    const Id integer = values.code.WithConstant(OpBitwiseAnd, values.Make(editor.Vector(editor.Int(), count)),
                                                random.Pick({7, 0x3ff}));
    return values.code.Emit(random.Pick({OpConvertUToF, OpConvertSToF}), type, {integer});
  };
  Id result = make();
  if (count > 1 && random.OneIn(2)) {
    editor.Require(Capability::BFloat16DotProductKHR);
    result = values.code.Emit(OpDot, bfloat, {result, make()});
  }
  return values.Fold(
      values.code.Emit(OpConvertFToS, editor.Like(editor.TypeOf(result), editor.Int(32, true)), {result}));
}

// All invocations share the words, which start as small floats.
Id GenerateFloatAtomic(Values& values) {
  constexpr uint32_t kWords = 4;
  Editor& editor = values.editor;
  const bool is_wide = values.random.OneIn(4);
  const Id type = editor.Float(is_wide ? 64 : 32);
  const spv::Op op = values.random.Pick({OpAtomicFAddEXT, OpAtomicFAddEXT, OpAtomicFMinEXT, OpAtomicFMaxEXT});
  if (op == OpAtomicFAddEXT) {
    editor.Require(is_wide ? Capability::AtomicFloat64AddEXT : Capability::AtomicFloat32AddEXT,
                   "SPV_EXT_shader_atomic_float_add");
  } else {
    editor.Require(is_wide ? Capability::AtomicFloat64MinMaxEXT : Capability::AtomicFloat32MinMaxEXT,
                   "SPV_EXT_shader_atomic_float_min_max");
  }
  const uint32_t bytes = editor.Bits(type) / 8;
  Bytes contents(size_t{kWords} * bytes);
  for (uint32_t i = 0; i < kWords; ++i) {
    const double number = values.random.Between(-8, 8) / 4.0;
    StoreBits(contents, size_t{i} * bytes, bytes,
              is_wide ? std::bit_cast<uint64_t>(number) : std::bit_cast<uint32_t>(static_cast<float>(number)));
  }
  const Id pointer = values.code.Emit(OpAccessChain, editor.Pointer(spv::StorageClass::StorageBuffer, type),
                                      {AddTable(editor, type, kWords, contents), editor.Word(0), values.Index(kWords)});
  values.code.Emit(op, type, {pointer, editor.Word(Raw(editor.LaunchScope())), editor.Word(0), values.Make(type)});
  return values.Word();
}

// The numbers use all their 24 bits, so that fusing or regrouping changes the last ones. None can overflow.
Id GenerateStrictArithmetic(Values& values) {
  Editor& editor = values.editor;
  const Id type = editor.Float();
  const auto operand = [&] {
    const Id word = values.code.WithConstant(OpIMul, values.Word(), 0x9e3779b1);
    return values.code.Emit(OpConvertSToF, type, {values.code.WithConstant(OpShiftRightArithmetic, word, 8)});
  };
  Id result = operand();
  for (int count = values.random.Between(2, 3); count > 0; --count) {
    const Id other = values.random.OneIn(4) ? values.Constant(type) : operand();
    result = values.code.Binary(values.random.Pick({OpFAdd, OpFSub, OpFMul, OpFMul}), result, other);
    ForbidRewrites(editor, result, values.random);
  }
  return values.code.Emit(OpBitcast, editor.Int(), {result});
}

class CooperativeCode {
 public:
  explicit CooperativeCode(Values& values)
      : values_(values), code_(values.code), editor_(values.editor), random_(values.random) {}

  Id Product() {
    using enum spv::CooperativeMatrixUse;
    const auto extent = [&] { return random_.Pick<uint32_t>({1, 2, 3, 4, 4, 8, 8}); };
    const uint32_t rows = extent();
    const uint32_t columns = extent();
    const uint32_t inner = extent();
    const bool on_floats = random_.OneIn(2);
    const Id sum = on_floats ? editor_.Float() : editor_.Int();
    Id factor = on_floats ? editor_.Float(random_.Pick({16, 32})) : editor_.Int(random_.Pick({8, 16, 32}));
    if (on_floats && random_.OneIn(4)) {
      factor = BfloatType(editor_);
      editor_.Require(Capability::BFloat16CooperativeMatrixKHR);
    }
    Ids operands = {Make(factor, {rows, inner}, MatrixAKHR), Make(factor, {inner, columns}, MatrixBKHR),
                    Make(sum, {rows, columns}, MatrixAccumulatorKHR)};
    const Id type = editor_.TypeOf(operands[2]);
    // The flags for signs, and for saturation if no product can overflow.
    if (!on_floats)
      operands.push_back(editor_.Bits(factor) == 8 && random_.OneIn(2) ? random_.Pick({0x10, 0x1f})
                                                                       : random_.Below(16));
    Id result = code_.Emit(OpCooperativeMatrixMulAddKHR, type, operands);
    if (random_.OneIn(2)) result = code_.Emit(OpMatrixTimesScalar, type, {result, values_.Constant(sum)});
    if (random_.OneIn(2)) result = code_.Binary(on_floats ? OpFSub : OpISub, result, operands[2]);
    // Two subgroups would race.
    if (editor_.InvocationsInRow() == kCooperativeLanes && random_.OneIn(2)) {
      Ids place = Place(sum, {rows, columns});
      place.insert(place.begin() + 1, result);
      code_.Do(OpCooperativeMatrixStoreKHR, place);
    }
    const uint32_t component = random_.Below(CooperativeShape{rows, columns}.components());
    const Id digest = values_.Fold(code_.Emit(OpCompositeExtract, sum, {result, component}));
    return values_.Mix(digest, code_.Emit(OpCooperativeMatrixLengthKHR, editor_.Int(), {type}));
  }

 private:
  Id TypeOf(Id component, CooperativeShape shape, spv::CooperativeMatrixUse use) {
    return editor_.Intern(OpTypeCooperativeMatrixKHR, 0,
                          {component, editor_.Word(Raw(spv::Scope::Subgroup)), editor_.Word(shape.rows),
                           editor_.Word(shape.columns), editor_.Word(Raw(use))});
  }

  // The pointer into a new buffer, the layout and the stride.
  Ids Place(Id unit, CooperativeShape shape) {
    const bool column_major = random_.OneIn(2);
    const uint32_t stride = random_.Pick({8, 12});
    const uint32_t first = random_.Pick({0, 4});
    const Id table = AddTable(values_, unit, first + stride * (column_major ? shape.columns : shape.rows));
    return {code_.Emit(OpAccessChain, editor_.Pointer(spv::StorageClass::StorageBuffer, unit),
                       {table, editor_.Word(0), editor_.Word(first)}),
            editor_.Word(column_major ? 1 : 0), editor_.Word(stride)};
  }

  // Floats are made from integers below 8, so that no sum rounds.
  Id Make(Id component, CooperativeShape shape, spv::CooperativeMatrixUse use) {
    const bool is_float = editor_.Is(component, OpTypeFloat);
    const Id loaded_type = TypeOf(is_float ? editor_.Int() : component, shape, use);
    const Id loaded = code_.Emit(OpCooperativeMatrixLoadKHR, loaded_type, Place(editor_.Int(), shape));
    if (!is_float) return loaded;
    const Id divisor = code_.Emit(OpCompositeConstruct, loaded_type, {editor_.Word(1 << 29)});
    return code_.Emit(OpConvertUToF, TypeOf(component, shape, use), {code_.Binary(OpUDiv, loaded, divisor)});
  }

  Values& values_;
  Code& code_;
  Editor& editor_;
  Random& random_;
};

}  // namespace

Id GenerateRareFeature(Values& values) {
  return values.random.Pick({GenerateTrinary, GenerateBfloat, GenerateFloatAtomic, GenerateStrictArithmetic})(values);
}

void ForbidRewrites(Editor& editor, Id result, Random& random) {
  if (!editor.Declares(Capability::FloatControls2) && random.OneIn(2))
    return editor.Decorate(result, spv::Decoration::NoContraction);
  // Any flags would loosen a module that has float controls.
  editor.Require(Capability::FloatControls2, "SPV_KHR_float_controls2");
  editor.Decorate(result, spv::Decoration::FPFastMathMode, {0});
}

Id GenerateCooperativeProduct(Values& values) {
  values.editor.Require(Capability::CooperativeMatrixKHR, "SPV_KHR_cooperative_matrix");
  return CooperativeCode(values).Product();
}

}  // namespace shrike::fuzz::edit
