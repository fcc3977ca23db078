// Image instructions. Their descriptors must be in scalar registers, so where lanes may have different handles, a
// waterfall loop serves the first lane that is awake, and all that agree with it, until none is left.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/backend/select/cube.h"
#include "compiler/backend/select/selector.h"
#include "compiler/ir/atomics.h"
#include "compiler/isa/descriptor_fields.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using ir::Op;

struct TexelAtomicRow {
  ir::AtomicOp op;
  isa::Opcode image;
  isa::Opcode buffer;
  isa::Opcode wide_buffer;
};

constexpr auto kTexelAtomics = std::to_array<TexelAtomicRow>({
    {ir::AtomicOp::kAdd, kImageAtomicAdd, kBufferAtomicAdd, kBufferAtomicAddX2},
    {ir::AtomicOp::kImin, kImageAtomicSmin, kBufferAtomicSmin, kBufferAtomicSminX2},
    {ir::AtomicOp::kUmin, kImageAtomicUmin, kBufferAtomicUmin, kBufferAtomicUminX2},
    {ir::AtomicOp::kImax, kImageAtomicSmax, kBufferAtomicSmax, kBufferAtomicSmaxX2},
    {ir::AtomicOp::kUmax, kImageAtomicUmax, kBufferAtomicUmax, kBufferAtomicUmaxX2},
    {ir::AtomicOp::kAnd, kImageAtomicAnd, kBufferAtomicAnd, kBufferAtomicAndX2},
    {ir::AtomicOp::kOr, kImageAtomicOr, kBufferAtomicOr, kBufferAtomicOrX2},
    {ir::AtomicOp::kXor, kImageAtomicXor, kBufferAtomicXor, kBufferAtomicXorX2},
    {ir::AtomicOp::kExchange, kImageAtomicSwap, kBufferAtomicSwap, kBufferAtomicSwapX2},
    {ir::AtomicOp::kCompareExchange, kImageAtomicCmpswap, kBufferAtomicCmpswap, kBufferAtomicCmpswapX2},
});

// By the number of channels.
constexpr std::array kTexelBufferLoads = {kBufferLoadFormatX, kBufferLoadFormatXy, kBufferLoadFormatXyz,
                                          kBufferLoadFormatXyzw};
constexpr std::array kTexelBufferStores = {kBufferStoreFormatX, kBufferStoreFormatXy, kBufferStoreFormatXyz,
                                           kBufferStoreFormatXyzw};

// The device's maxSamplerLodBias.
constexpr float kLargestBias = 16;

Opcode FindSampleOpcode(uint32_t traits) {
  for (const isa::OpcodeInfo& info : isa::Opcodes().subspan(std::to_underlying(kImageSample))) {
    if (info.traits == (traits | isa::kLoad)) return info.opcode;
  }
  SHRIKE_FAIL("no instruction samples with the traits {:#x}", traits);
}

class Texture {
 public:
  Texture(Selector& selector, ir::InstrId id)
      : selector_(selector), out_(selector.out), id_(id), instr_(selector.shader[id]) {
    image_ = selector.SourceWord(id, ir::kTexImage);
    machine_.srcs.resize(kFirstAddressWord);
    machine_.dim = Dim(instr_.attrs.arrayed);
    machine_.dmask = ir::BitMask(result_words());
  }

  // The words of the result.
  Words Select() {
    if (Has(ir::kTexProjector)) RejectUnlowered(selector_.shader, id_);
    switch (instr_.op) {
      case Op::kTexSample:
      case Op::kTexGather:
      case Op::kTexLod:
        sampler_ = selector_.SourceWord(id_, ir::kTexSampler);
        return instr_.op == Op::kTexLod && is_cube() ? QueryCubeLod() : Sample();
      case Op::kTexSize:
      case Op::kTexLevels:
        return QuerySize();
      case Op::kTexSamples:
        return {selector_.LoadDescriptor(image_, abi::descriptor::kSamples, 1)};
      default:
        return AccessTexel();
    }
  }

 private:
  bool Has(ir::TexSrc position) const { return static_cast<bool>(selector_.shader.operand(id_, position)); }
  Words Source(ir::TexSrc position) { return selector_.Source(id_, position); }
  bool is_cube() const { return instr_.attrs.dim == ImageDim::kCube; }
  bool is_buffer() const { return instr_.attrs.dim == ImageDim::kBuffer; }
  bool IsZero(ir::TexSrc position) { return Has(position) && Source(position).front() == Constant(0); }

  isa::Dim Dim(bool arrayed) const {
    switch (instr_.attrs.dim) {
      case ImageDim::k2D:
        if (Has(ir::kTexSample)) return arrayed ? isa::Dim::k2DMsaaArray : isa::Dim::k2DMsaa;
        return arrayed ? isa::Dim::k2DArray : isa::Dim::k2D;
      case ImageDim::k3D:
        return isa::Dim::k3D;
      case ImageDim::kCube:
        return isa::Dim::kCube;
      default:
        return arrayed ? isa::Dim::k1DArray : isa::Dim::k1D;
    }
  }

  void AddAddress(const Words& words) {
    for (const Operand& word : words) machine_.srcs.push_back(out_.InVgpr(word));
  }

  Operand PackOffset() {
    Operand packed = Constant(0);
    uint32_t shift = 0;
    for (const Operand& offset : Source(ir::kTexOffset)) {
      if (offset.is_constant() && packed.is_constant()) {
        packed.bits |= (offset.bits & 0x3f) << shift;
      } else {
        packed =
            out_.Vector(kVBfiB32, Constant(0x3f << shift), out_.Vector(kVLshlrevB32, Constant(shift), offset), packed);
      }
      shift += 8;
    }
    return packed;
  }

  // An implicit LOD reads the coordinates of the whole quad. A sleeping lane's must not be poison, nor be overwritten
  // by an earlier round of a waterfall, so they move to registers that no other value shares.
  void ShareWithQuad(std::span<Operand> coordinates) {
    if (selector_.whole_quads && !image_.is_vector() && !sampler_.is_vector()) return;
    const Operand awake = out_.Scalar(kSMovB32, kExec);
    out_.Assign(kExec, kSWqmB32, kExec);
    for (uint32_t i = 0; i < coordinates.size(); ++i) out_.Emit(kVMovB32, {out_.WholeWave(i)}, {Constant(0)});
    out_.Assign(kExec, kSMovB32, awake);
    for (uint32_t i = 0; i < coordinates.size(); ++i) {
      out_.Emit(kVMovB32, {out_.WholeWave(i)}, {coordinates[i]});
      coordinates[i] = out_.WholeWave(i);
    }
  }

  Words QuerySize() {
    if (is_buffer()) {
      return {selector_.LoadDescriptor(image_, abi::descriptor::kImage + 4 * isa::buffer_descriptor::kRecords.word, 1)};
    }
    machine_.opcode = kImageGetResinfo;
    if (instr_.op == Op::kTexLevels) machine_.dmask = 0b1000;
    AddAddress(Has(ir::kTexLod) ? Source(ir::kTexLod) : Words{Constant(0)});
    Words size = Run();
    // The hardware counts faces. The factor is a sixth of 2^32, rounded up.
    if (is_cube() && size.size() == 3) size[2] = out_.Vector(kVMulHiU32, size[2], Constant(0x2aaaaaab));
    return size;
  }

  Operand FromQuad(Operand word, uint16_t control) {
    const Operand moved = out_.Vector(kVMovB32, out_.InVgpr(word));
    out_.last().dpp = control;
    return moved;
  }

  // The gradients on a cube's face, along x and y. The hardware's own would be differences of the projected points,
  // which is not what Vulkan's formula gives where the direction's length changes, so implicit ones are computed too.
  std::array<Words, 2> CubeGradients(CubeFace& face, const Words& direction) {
    if (Has(ir::kTexDdx)) return {face.Gradient(Source(ir::kTexDdx)), face.Gradient(Source(ir::kTexDdy))};
    const auto across = [&](uint16_t to, uint16_t from) {
      Words change;
      for (const Operand& word : std::span(direction).first(3)) {
        const Operand far = FromQuad(word, to);
        change.push_back(SubtractFloats(out_, 32, far, FromQuad(word, from)));
      }
      return face.Gradient(change);
    };
    return {across(isa::Dpp::QuadPermute(1, 1, 3, 3), isa::Dpp::QuadPermute(0, 0, 2, 2)),
            across(isa::Dpp::QuadPermute(2, 3, 2, 3), isa::Dpp::QuadPermute(0, 1, 0, 1))};
  }

  // No instruction takes both gradients and a bias, so the bias scales them. It is first cut to what it adds to the
  // sampler's own, since the limit holds for their sum.
  void ApplyBias(std::array<Words, 2>& gradients) {
    constexpr isa::DescriptorField kField = isa::sampler_descriptor::kLodBias;
    const Operand word = selector_.LoadDescriptor(sampler_, abi::descriptor::kSampler + 4 * kField.word, 1);
    const Operand steps =
        out_.Vector(kVCvtF32I32, out_.Vector(kVBfeI32, word, Constant(kField.low), Constant(kField.width)));
    const Operand own = out_.Vector(kVMulF32, FloatConstant(1.0F / isa::sampler_descriptor::kLodSteps), steps);
    const auto limited = [&](Operand bias) {
      return out_.Vector(kVMed3F32, bias, FloatConstant(-kLargestBias), FloatConstant(kLargestBias));
    };
    const Operand sum = limited(out_.Vector(kVAddF32, Source(ir::kTexBias).front(), own));
    const Operand factor = out_.Vector(kVExpF32, SubtractFloats(out_, 32, sum, limited(own)));
    for (Words& gradient : gradients) {
      for (Operand& step : gradient) step = out_.Vector(kVMulF32, step, factor);
    }
  }

  // image_get_lod takes no gradients. So it runs once for each lane of the quad, with that lane at the origin and its
  // neighbours at the ends of its gradients.
  Words QueryCubeLod() {
    const Words direction = Source(ir::kTexCoord);
    CubeFace face(out_, direction);
    auto [along_x, along_y] = CubeGradients(face, direction);
    for (Operand& step : along_x) step = FromQuad(step, isa::Dpp::QuadPermute(1, 0, 3, 2));
    for (Operand& step : along_y) step = FromQuad(step, isa::Dpp::QuadPermute(2, 3, 0, 1));
    const auto in_lane = [&](uint32_t lane, Operand chosen, Operand elsewhere) {
      return out_.Vector(kVCndmaskB32, elsewhere, chosen, Constant(0x11111111U << lane));
    };
    machine_.opcode = kImageGetLod;
    Words result(instr_.shape.components, Constant(0));
    for (uint32_t lane = 0; lane < 4; ++lane) {
      Words point = {{}, {}, Constant(0)};
      for (uint32_t i = 0; i < 2; ++i)
        point[i] = in_lane(lane ^ 1, along_x[i], in_lane(lane ^ 2, along_y[i], Constant(0)));
      ShareWithQuad(point);
      machine_.srcs.resize(kFirstAddressWord);
      AddAddress(point);
      const Words lod = Run();
      for (size_t i = 0; i < result.size(); ++i) result[i] = in_lane(lane, lod[i], result[i]);
    }
    return result;
  }

  Words Sample() {
    const bool has_layer = instr_.attrs.arrayed && instr_.op != Op::kTexLod;
    const bool has_gradients = instr_.op != Op::kTexGather && !Has(ir::kTexLod);
    machine_.dim = Dim(has_layer);
    Words coordinates = Source(ir::kTexCoord);
    std::array<Words, 2> gradients = {Source(ir::kTexDdx), Source(ir::kTexDdy)};
    uint32_t traits = 0;
    const auto add = [&](uint32_t trait, const Words& words) {
      if (!words.empty()) traits |= trait;
      AddAddress(words);
    };

    if (is_cube()) {
      CubeFace face(out_, coordinates);
      if (has_gradients) gradients = CubeGradients(face, coordinates);
      if (Has(ir::kTexBias)) ApplyBias(gradients);
      coordinates = face.Coordinates(has_layer ? coordinates.back() : Operand());
    } else {
      if (Has(ir::kTexOffset)) add(isa::kOffset, {PackOffset()});
      add(isa::kBias, Source(ir::kTexBias));
    }
    add(isa::kCompare, Source(ir::kTexCompare));
    for (const Words& gradient : gradients) add(isa::kGradients, gradient);
    if (has_gradients && gradients[0].empty()) {
      ShareWithQuad(std::span(coordinates).first(ir::SpatialComponents(instr_.attrs.dim)));
    }
    AddAddress(coordinates);
    if (instr_.op == Op::kTexGather) {
      traits |= isa::kGather | isa::kLodZero;
      machine_.dmask = Has(ir::kTexCompare) ? 1 : 1 << instr_.attrs.index;
    } else if (IsZero(ir::kTexLod)) {
      traits |= isa::kLodZero;
    } else {
      add(isa::kLod, Source(ir::kTexLod));
      add(isa::kMinLod, Source(ir::kTexMinLod));
    }
    machine_.opcode = instr_.op == Op::kTexLod ? kImageGetLod : FindSampleOpcode(traits);
    return Run();
  }

  uint32_t result_words() const { return instr_.shape.components * WordsPerComponent(instr_.shape.bits); }

  Words AccessTexel() {
    Words coordinates = Source(ir::kTexCoord);
    const Words offsets = Source(ir::kTexOffset);
    for (size_t i = 0; i < offsets.size(); ++i) coordinates[i] = out_.Vector(kVAddNcU32, coordinates[i], offsets[i]);
    const bool has_level = Has(ir::kTexLod) && !IsZero(ir::kTexLod);
    if (is_buffer()) {
      machine_.srcs[0] = out_.InVgpr(coordinates.front());
    } else {
      AddAddress(coordinates);
      AddAddress(Source(ir::kTexSample));
      if (has_level) AddAddress(Source(ir::kTexLod));
    }
    machine_.coherent = IsCoherent(instr_.attrs.access);
    if (instr_.op == Op::kImageLoad) {
      machine_.opcode = is_buffer() ? kTexelBufferLoads.at(result_words() - 1) : has_level ? kImageLoadMip : kImageLoad;
      return Run();
    }

    Words data = Source(ir::kTexData);
    std::ranges::copy(Source(ir::kTexComparand), std::back_inserter(data));
    machine_.dmask = ir::BitMask(data.size());
    if (instr_.op == Op::kImageStore) {
      machine_.opcode = is_buffer() ? kTexelBufferStores.at(data.size() - 1) : kImageStore;
      machine_.srcs[1] = out_.Tuple(data);
      return Run();
    }
    // An atomic overwrites its data, which is therefore a copy.
    const TexelAtomicRow& row = RowOfAtomic(kTexelAtomics, instr_.attrs.atomic);
    machine_.opcode = !is_buffer() ? row.image : result_words() == 2 ? row.wide_buffer : row.buffer;
    machine_.srcs[1] = out_.Accumulator(out_.Collect(data));
    machine_.defs = {machine_.srcs[1]};
    if (is_buffer()) machine_.defs[0].size = result_words();
    Words old = Run();
    old.resize(result_words());
    return old;
  }

  Words Run() {
    if (Info(machine_.opcode).Has(isa::kLoad)) machine_.defs = {out_.NewRegister(File::kVector, result_words())};
    if (image_.is_vector() || sampler_.is_vector()) {
      RunWaterfall();
    } else {
      RunOnce(image_, sampler_);
    }
    return machine_.defs.empty() ? Words{} : Split(machine_.defs[0]);
  }

  void RunOnce(Operand image, Operand sampler) {
    machine_.srcs[is_buffer() ? 2 : 0] = selector_.LoadDescriptor(image, abi::descriptor::kImage, is_buffer() ? 4 : 8);
    if (sampler.present()) machine_.srcs[2] = selector_.LoadDescriptor(sampler, abi::descriptor::kSampler, 4);
    if (instr_.info().is(ir::op_property::kWritesMemory)) {
      selector_.WithoutHelpers([&] { out_.Emit(machine_); });
    } else {
      out_.Emit(machine_);
    }
  }

  void RunWaterfall() {
    out_.RepeatWhileAwake([&] {
      const Operand unserved = out_.Scalar(kSMovB32, kExec);
      const Operand image = ServeFirstLane(image_);
      RunOnce(image, sampler_ == image_ ? image : ServeFirstLane(sampler_));
      out_.Assign(kExec, kSAndn2B32, unserved, kExec);
    });
  }

  // The first lane's handle. The lanes that have another fall asleep.
  Operand ServeFirstLane(Operand handle) {
    if (!handle.is_vector()) return handle;
    const Operand first = out_.Vector(kVReadfirstlaneB32, handle);
    out_.Assign(kExec, kSAndB32, kExec, out_.Vector(kVCmpEqU32, first, handle));
    return first;
  }

  Selector& selector_;
  Emitter& out_;
  ir::InstrId id_;
  const ir::Instr& instr_;
  Instr machine_;
  // Handles.
  Operand image_;
  Operand sampler_;
};

}  // namespace

void SelectTexture(Selector& selector, ir::InstrId instr) {
  Words result = Texture(selector, instr).Select();
  if (!result.empty()) selector.Define(instr, std::move(result));
}

}  // namespace shrike::backend
