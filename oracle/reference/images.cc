// Image instructions. An image or sampler is the index of its descriptor, and oracle/image does the work.
#include <algorithm>
#include <array>
#include <utility>

#include "oracle/image/access.h"
#include "oracle/image/sample.h"
#include "oracle/machine/bound_image.h"
#include "oracle/reference/components.h"
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory.h"
#include "oracle/reference/relaxed.h"
#include "oracle/spirv/table.h"
#include "oracle/value/conversion.h"
#include "oracle/value/integer.h"
#include "runtime/device/opcodes.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;

// Flags.
enum SampleKind : uint8_t { kImplicit = 1, kReference = 2, kProjective = 4, kGather = 8, kQueryLod = 16 };

constexpr std::pair<spv::Op, int> kSampleKinds[] = {
    {OpImageSampleImplicitLod, kImplicit},
    {OpImageSampleExplicitLod, 0},
    {OpImageSampleDrefImplicitLod, kImplicit | kReference},
    {OpImageSampleDrefExplicitLod, kReference},
    {OpImageSampleProjImplicitLod, kImplicit | kProjective},
    {OpImageSampleProjExplicitLod, kProjective},
    {OpImageSampleProjDrefImplicitLod, kImplicit | kProjective | kReference},
    {OpImageSampleProjDrefExplicitLod, kProjective | kReference},
    {OpImageGather, kGather},
    {OpImageDrefGather, kGather | kReference},
    {OpImageQueryLod, kImplicit | kQueryLod},
};

// An image instruction's operands. Those that are absent have no registers.
struct ImageOperands {
  DeclaredImage declared;
  bool attachment = false;
  Ordering ordering;
  // The image, then any sampler.
  Registers handles;
  Registers coordinate;
  // The depth reference, or the component to gather.
  Registers extra;
  Registers bias, lod, dx, dy, offset, offsets, sample, min_lod;
};

DeclaredImage Declare(const SpirvType& image, const SpirvType& texel) {
  if (!image.IsOpaque() || texel.bits < 8) Unsupported("image type %{} with texels of type %{}", image.id, texel.id);
  return {image.image.Dim(), image.image.arrayed, texel.Scalar().kind == SpirvType::Kind::kFloat, texel.bits};
}

ImageOperands ReadOperands(Decoder& decoder, const Instruction& instruction, const SpirvType& texel) {
  using Mask = spv::ImageOperandsMask;
  const SpirvType& image = decoder.module().TypeOf(instruction[0]);
  ImageOperands operands = {.declared = Declare(image, texel),
                            .attachment = image.image.dim == spv::Dim::SubpassData,
                            .handles = decoder.Operand(instruction[0]),
                            .coordinate = decoder.Operand(instruction[1])};
  const size_t first = ImageOperandsAt(instruction.op).value_or(instruction.operands.size());
  operands.ordering = decoder.memory_model().OfTexel(decoder.SourceOf(instruction[0]),
                                                     first < instruction.operands.size() ? instruction[first] : 0,
                                                     instruction.op == OpImageWrite);
  if (first >= instruction.operands.size()) return operands;
  Registers scope;
  size_t next = first + 1;
  for (const auto& [mask, registers] : std::initializer_list<std::pair<Mask, Registers*>>{
           {Mask::Bias, &operands.bias},
           {Mask::Lod, &operands.lod},
           {Mask::Grad, &operands.dx},
           {Mask::Grad, &operands.dy},
           {Mask::ConstOffset, &operands.offset},
           {Mask::Offset, &operands.offset},
           {Mask::ConstOffsets, &operands.offsets},
           {Mask::Sample, &operands.sample},
           {Mask::MinLod, &operands.min_lod},
           {Mask::MakeTexelAvailable, &scope},
           {Mask::MakeTexelVisible, &scope},
           {Mask::Offsets, &operands.offsets},
       }) {
    if ((instruction[first] & std::to_underlying(mask)) != 0) *registers = decoder.Operand(instruction[next++]);
  }
  return operands;
}

bool GivesResidency(const Instruction& instruction) { return WithoutResidency(instruction.op) != instruction.op; }

const SpirvType& TexelTypeOf(const Decoder& decoder, const Instruction& instruction) {
  const SpirvType& type = decoder.ResultType(instruction);
  if (!GivesResidency(instruction)) return type;
  if (type.members.size() != 2 || type.members[0]->scalars != 1) Reject("{}: a wrong result", instruction.Describe());
  return *type.members[1];
}

// The residency code, which comes before the texel, is 1 for resident texels and 0 for others.
Registers TexelResults(Decoder& decoder, const Instruction& instruction) {
  if (TexelTypeOf(decoder, instruction).scalars > 4) Reject("{}: too many components", instruction.Describe());
  Registers results = decoder.Result(instruction);
  if (!GivesResidency(instruction)) return results;
  decoder.Emit([image = decoder.Operand(instruction[0])[0], code = results.front()](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) in.at(code, lane) = ResidencyOf(in.subgroup().launch(), in.at(image, lane));
  });
  results.erase(results.begin());
  return results;
}

std::optional<Value> ScalarOf(Interpreter& in, const Registers& registers, uint32_t lane) {
  return registers.empty() ? std::nullopt : std::optional(in.at(registers[0], lane));
}

TrackedVector VectorOf(Interpreter& in, std::span<const Register> registers, uint32_t lane) {
  TrackedVector vector;
  for (size_t i = 0; i < std::min(registers.size(), vector.size()); ++i) vector[i] = in.at(registers[i], lane);
  return vector;
}

class Sampling {
 public:
  Sampling(Decoder& decoder, const Instruction& instruction, int kind)
      : kind_(kind), context_(decoder.ContextOf(instruction)) {
    operands_ = ReadOperands(decoder, instruction, TexelTypeOf(decoder, instruction));
    if (Is(kReference) || Is(kGather)) operands_.extra = decoder.Operand(instruction[2], 1);
    // The coordinate of a query has no layer.
    if (Is(kQueryLod)) operands_.declared.arrayed = false;
    if (operands_.handles.size() != 2) Reject("{}: the image has no sampler", instruction.Describe());
    arrayed_ = decoder.module().TypeOf(instruction[0]).image.arrayed;
    results_ = TexelResults(decoder, instruction);
  }

  void operator()(Interpreter& in) const {
    std::vector<TrackedRequest> requests(in.lanes().back() + 1);
    for (const uint32_t lane : in.lanes()) requests[lane] = RequestOf(in, lane);
    DeclaredImage declared = operands_.declared;
    declared.arrayed = arrayed_;
    for (const uint32_t lane : in.lanes()) {
      if (Is(kImplicit)) requests[lane].gradients = GradientsOf(in, requests, lane);
      BoundImage bound(in.subgroup(), lane, in.at(operands_.handles[0], lane), declared);
      const SamplerState sampler = bound.Sampler(in.at(operands_.handles[1], lane));
      TrackedTexel texel = bound.Finish(Perform(in, lane, bound.image(), sampler, requests[lane]));
      if (Is(kImplicit) && !in.HasDerivativeGroup(lane)) {
        for (Value& channel : texel) channel = in.subgroup().Undefined(channel.width, channel.bits);
      }
      in.Scatter(results_, lane, texel);
    }
  }

 private:
  bool Is(SampleKind flag) const { return (kind_ & flag) != 0; }

  TrackedRequest RequestOf(Interpreter& in, uint32_t lane) const {
    const std::optional<Value> reference = Is(kReference) ? ScalarOf(in, operands_.extra, lane) : std::nullopt;
    TrackedRequest request = MakeRequest(in.Complete(context_), operands_.declared,
                                         in.Gather(operands_.coordinate, lane), reference, Is(kProjective));
    request.lod = ScalarOf(in, operands_.lod, lane).value_or(Value());
    request.bias = ScalarOf(in, operands_.bias, lane).value_or(Value());
    request.min_lod = ScalarOf(in, operands_.min_lod, lane);
    request.offset = VectorOf(in, operands_.offset, lane);
    if (!operands_.dx.empty()) request.gradients = {VectorOf(in, operands_.dx, lane), VectorOf(in, operands_.dy, lane)};
    return request;
  }

  // Whether these two lanes are known to use one image and one sampler.
  bool SharesHandles(Interpreter& in, uint32_t lane, uint32_t other) const {
    return std::ranges::all_of(operands_.handles, [&](const auto handle) {
      return in.at(handle, other).exact() && in.at(handle, other).bits == in.at(handle, lane).bits;
    });
  }

  TrackedGradients GradientsOf(Interpreter& in, std::span<const TrackedRequest> requests, uint32_t lane) const {
    const RunOptions& options = in.subgroup().options();
    const Tangle tangle = in.QuadTangle();
    const uint32_t first = lane & ~3U;
    const LaneMask lanes = LanesBelow(4) << first;
    bool whole = (tangle.active & lanes) == lanes;
    if (!options.device.mixes_images_in_quads) {
      for (uint32_t other = first; other < first + 4; ++other) whole = whole && SharesHandles(in, lane, other);
    }
    std::array<TrackedVector, 4> quad;
    for (uint32_t i = 0; i < quad.size(); ++i) {
      quad[i] = requests[HasLane(tangle.active, first + i) ? first + i : lane].coordinate;
      for (Value& value : quad[i]) {
        if (!whole) value = Value::Undefined(value.bits, value.width);
        if ((tangle.doubtful & lanes) != 0) value = Forget(value);
      }
    }
    TrackedGradients gradients = ImplicitGradients(options.precision, quad, lane - first);
    gradients.projects_first = !options.device.subtracts_directions;
    return gradients;
  }

  TexelResult Perform(Interpreter& in, uint32_t lane, const TrackedImage& image, const SamplerState& sampler,
                      TrackedRequest& request) const {
    if (Is(kQueryLod)) return QueryImageLod(image, sampler, request);
    if (!Is(kGather)) return SampleImage(image, sampler, request);
    const Value component = Is(kReference) ? Value() : in.at(operands_.extra[0], lane);
    if (operands_.offsets.size() != 8) return GatherImage(image, sampler, request, component);
    TexelResult result;
    for (size_t i = 0; i < result.texel.size(); ++i) {
      request.offset = VectorOf(in, std::span(operands_.offsets).subspan(2 * i, 2), lane);
      const TexelResult one = GatherImage(image, sampler, request, component);
      result.texel[i] = one.texel[3];
      result.access = std::max(result.access, one.access);
    }
    return result;
  }

  int kind_;
  InstructionContext context_;
  ImageOperands operands_;
  bool arrayed_ = false;
  Registers results_;
};

// An integer coordinate, with any offset added. That of an input attachment counts from the fragment's pixel.
class IntegerPlace {
 public:
  IntegerPlace(Interpreter& in, const ImageOperands& operands, uint32_t lane) {
    const size_t count = std::min(operands.coordinate.size(), coordinate_.size());
    for (size_t axis = 0; axis < count; ++axis) {
      Value& value = coordinate_[axis] = in.at(operands.coordinate[axis], lane);
      if (axis < operands.offset.size()) value = IAdd(value, SConvert(in.at(operands.offset[axis], lane), value.width));
      if (!operands.attachment || axis >= 2) continue;
      const Value centre = in.subgroup().Load(lane, {in.subgroup().Inputs(lane), slot::kPosition + 4 * axis}, 32);
      value = IAdd(value, ConvertFToS({}, centre, value.width));
    }
    place_ = {Values(coordinate_).first(count), ScalarOf(in, operands.lod, lane).value_or(Value()),
              ScalarOf(in, operands.sample, lane).value_or(Value())};
  }
  IntegerPlace(const IntegerPlace&) = delete;
  IntegerPlace& operator=(const IntegerPlace&) = delete;

  const TexelPlace& get() const { return place_; }

 private:
  std::array<Value, 4> coordinate_;
  TexelPlace place_;
};

// A relaxed image variable relaxes the instructions that use it.
bool IsRelaxedImage(const Decoder& decoder, Id image) {
  const GlobalVariable* source = decoder.SourceOf(image);
  return IsRelaxed(decoder.module(), image) || (source != nullptr && IsRelaxed(decoder.module(), source->id));
}

void DecodeRead(Decoder& decoder, const Instruction& instruction) {
  decoder.Emit([operands = ReadOperands(decoder, instruction, TexelTypeOf(decoder, instruction)),
                results = TexelResults(decoder, instruction)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      BoundImage bound(in.subgroup(), lane, in.at(operands.handles[0], lane), operands.declared, operands.ordering);
      in.Scatter(results, lane, bound.Finish(ReadTexel(bound.image(), IntegerPlace(in, operands, lane).get())));
    }
  });
}

void DecodeWrite(Decoder& decoder, const Instruction& instruction) {
  NoteImageWrite(decoder, decoder.SourceOf(instruction[0]));
  const SpirvType& type = decoder.module().TypeOf(instruction[2]);
  const Registers texel = AfterMoves(
      decoder, type,
      RelaxValue(decoder, type, decoder.Operand(instruction[2]), IsRelaxedImage(decoder, instruction[0])), false);
  decoder.Emit([operands = ReadOperands(decoder, instruction, type), texel](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      BoundImage bound(in.subgroup(), lane, in.at(operands.handles[0], lane), operands.declared, operands.ordering);
      bound.Write(IntegerPlace(in, operands, lane).get(), in.Gather(texel, lane));
    }
  });
}

// The result is the pointer to the image, with the texel's offset.
void DecodeTexelPointer(Decoder& decoder, const Instruction& instruction) {
  const PointerFacts image = decoder.FactsOf(instruction[0]);
  if (image.storage != spv::StorageClass::UniformConstant) Unsupported("a texel pointer into a copy of an image");
  if (image.layout->type->kind != SpirvType::Kind::kImage) Reject("{}: not an image", instruction.Describe());
  const Layout& texel = decoder.module().LayoutIn(spv::StorageClass::Image, *image.layout->type->element);
  const ImageOperands operands = {.declared = Declare(*image.layout->type, *texel.type),
                                  .handles = {decoder.AddressOf(instruction[0])},
                                  .coordinate = decoder.Operand(instruction[1]),
                                  .sample = decoder.Operand(instruction[2])};
  decoder.SetFacts(instruction.result, {.storage = spv::StorageClass::Image, .layout = &texel, .global = image.global});
  decoder.Emit([operands, result = decoder.Result(instruction, 1)[0]](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Value& pointer = in.at(operands.handles[0], lane);
      const BoundImage bound(in.subgroup(), lane, in.DescriptorOf(pointer), operands.declared);
      const Address address = bound.Locate(IntegerPlace(in, operands, lane).get());
      const uint64_t bits = pointer.bits | (address.offset > pointer::kOffsetMask ? pointer::kStray : address.offset);
      in.at(result, lane) = address.doubt == Address::Doubt::kNone ? Value::Exact(bits, 64) : Value::Unknown(bits, 64);
    }
  });
}

void DecodeQuery(Decoder& decoder, const Instruction& instruction) {
  const Register level = instruction.op == OpImageQuerySizeLod ? decoder.Scalar(instruction[1]) : decoder.Constant({});
  decoder.Emit([op = instruction.op, image = decoder.Scalar(instruction[0]), level,
                declared = Declare(decoder.module().TypeOf(instruction[0]), decoder.ResultType(instruction)),
                results = TexelResults(decoder, instruction)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      BoundImage bound(in.subgroup(), lane, in.at(image, lane), declared);
      const ImageState& state = bound.image().state;
      TrackedTexel answer = QueryImageSize(state, in.at(level, lane), declared.width);
      if (op == OpImageQueryLevels) answer[0] = Value::Exact(state.levels, declared.width);
      if (op == OpImageQuerySamples) answer[0] = Value::Exact(state.samples, declared.width);
      in.Scatter(results, lane, bound.Finish({.texel = answer}));
    }
  });
}

}  // namespace

bool DecodeImage(Decoder& decoder, const Instruction& instruction) {
  const spv::Op op = WithoutResidency(instruction.op);
  switch (op) {
    case OpImageSparseTexelsResident:
      decoder.EmitPerLane(instruction, {decoder.Scalar(instruction[0])}, decoder.Result(instruction, 1),
                          [](const FloatContext&, Values in, std::span<Value> out) {
                            out[0] = INotEqual(in[0], Value::Exact(0, in[0].width));
                          });
      return true;
    case OpSampledImage:
      decoder.Alias(instruction, {decoder.Scalar(instruction[0]), decoder.Scalar(instruction[1])});
      decoder.SetSource(instruction.result, decoder.SourceOf(instruction[0]));
      return true;
    case OpImage:
      decoder.Alias(instruction, {decoder.Operand(instruction[0], 2)[0]});
      decoder.SetSource(instruction.result, decoder.SourceOf(instruction[0]));
      return true;
    case OpImageFetch:
    case OpImageRead:
      DecodeRead(decoder, instruction);
      break;
    case OpImageWrite:
      DecodeWrite(decoder, instruction);
      return true;
    case OpImageTexelPointer:
      DecodeTexelPointer(decoder, instruction);
      return true;
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
    case OpImageQueryLevels:
    case OpImageQuerySamples:
      DecodeQuery(decoder, instruction);
      return true;
    default:
      const std::optional<int> kind = LookUp(kSampleKinds, op);
      if (!kind) return false;
      decoder.Emit(Sampling(decoder, instruction, *kind));
  }
  if (IsRelaxedImage(decoder, instruction[0])) RelaxResult(decoder, instruction);
  return true;
}

}  // namespace shrike::oracle::reference
