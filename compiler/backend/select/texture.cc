// Image instructions. Their descriptors must be in scalar registers, so where lanes may have different handles, a
// waterfall loop serves the first lane that is awake, and all that agree with it, until none is left.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/backend/select/selector.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using ir::Op;

// In the order of ir::AtomicOp.
constexpr std::array kImageAtomics = {kImageAtomicAdd,  kImageAtomicSmin,   kImageAtomicUmin, kImageAtomicSmax,
                                      kImageAtomicUmax, kImageAtomicAnd,    kImageAtomicOr,   kImageAtomicXor,
                                      kImageAtomicSwap, kImageAtomicCmpswap};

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
    machine_.dmask = ir::BitMask(instr_.shape.components);
  }

  // The words of the result.
  Words Select() {
    if (Has(ir::kTexProjector)) RejectUnlowered(selector_.shader, id_);
    switch (instr_.op) {
      case Op::kTexSample:
      case Op::kTexGather:
      case Op::kTexLod:
        return Sample();
      case Op::kTexSize:
      case Op::kTexLevels:
        machine_.opcode = kImageGetResinfo;
        if (instr_.op == Op::kTexLevels) machine_.dmask = 0b1000;
        AddAddress(Has(ir::kTexLod) ? Source(ir::kTexLod) : Words{Constant(0)});
        return Run();
      case Op::kTexSamples:
        return {selector_.LoadDescriptor(image_, abi::descriptor::kSamples, 1)};
      default:
        return AccessTexel();
    }
  }

 private:
  bool Has(ir::TexSrc position) const { return static_cast<bool>(selector_.shader.operand(id_, position)); }
  Words Source(ir::TexSrc position) { return selector_.Source(id_, position); }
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

  Words Sample() {
    sampler_ = selector_.SourceWord(id_, ir::kTexSampler);
    const bool is_cube = instr_.attrs.dim == ImageDim::kCube;
    const bool has_layer = instr_.attrs.arrayed && instr_.op != Op::kTexLod;
    machine_.dim = is_cube ? isa::Dim::k3D : Dim(has_layer);
    Words coordinates = Source(ir::kTexCoord);
    uint32_t traits = 0;
    const auto add = [&](uint32_t trait, const Words& words) {
      if (!words.empty()) traits |= trait;
      AddAddress(words);
    };

    if (is_cube && has_layer) {
      add(isa::kOffset, {coordinates.back()});
      coordinates.pop_back();
    } else if (!is_cube && Has(ir::kTexOffset)) {
      add(isa::kOffset, {PackOffset()});
    }
    add(isa::kBias, Source(ir::kTexBias));
    add(isa::kCompare, Source(ir::kTexCompare));
    add(isa::kGradients, Source(ir::kTexDdx));
    add(isa::kGradients, Source(ir::kTexDdy));
    if (instr_.op != Op::kTexGather && !Has(ir::kTexLod) && !Has(ir::kTexDdx)) {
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

  Words AccessTexel() {
    Words coordinates = Source(ir::kTexCoord);
    const Words offsets = Source(ir::kTexOffset);
    for (size_t i = 0; i < offsets.size(); ++i) coordinates[i] = out_.Vector(kVAddNcU32, coordinates[i], offsets[i]);
    AddAddress(coordinates);
    AddAddress(Source(ir::kTexSample));
    const bool has_level = Has(ir::kTexLod) && !IsZero(ir::kTexLod);
    if (has_level) AddAddress(Source(ir::kTexLod));
    machine_.coherent = IsCoherent(instr_.attrs.access);
    if (instr_.op == Op::kImageLoad) {
      machine_.opcode = has_level ? kImageLoadMip : kImageLoad;
      return Run();
    }

    Words data = Source(ir::kTexData);
    std::ranges::copy(Source(ir::kTexComparand), std::back_inserter(data));
    machine_.dmask = ir::BitMask(data.size());
    if (instr_.op == Op::kImageStore) {
      machine_.opcode = kImageStore;
      machine_.srcs[1] = out_.Tuple(data);
      return Run();
    }
    // An atomic overwrites its data, which is therefore a copy.
    machine_.opcode = kImageAtomics[std::to_underlying(instr_.attrs.atomic)];
    machine_.srcs[1] = out_.Accumulator(out_.Collect(data));
    machine_.defs = {machine_.srcs[1]};
    Run();
    return {machine_.defs[0].Word(0)};
  }

  Words Run() {
    if (Info(machine_.opcode).Has(isa::kLoad))
      machine_.defs = {out_.NewRegister(File::kVector, instr_.shape.components)};
    if (image_.is_vector() || sampler_.is_vector()) {
      RunWaterfall();
    } else {
      RunOnce();
    }
    return machine_.defs.empty() ? Words{} : Split(machine_.defs[0]);
  }

  void RunOnce() {
    machine_.srcs[0] = selector_.LoadDescriptor(image_, abi::descriptor::kImage, 8);
    if (sampler_.present()) machine_.srcs[2] = selector_.LoadDescriptor(sampler_, abi::descriptor::kSampler, 4);
    if (instr_.info().is(ir::op_property::kWritesMemory)) {
      selector_.WithoutHelpers([&] { out_.Emit(machine_); });
    } else {
      out_.Emit(machine_);
    }
  }

  void RunWaterfall() {
    const Operand entered = out_.Scalar(kSMovB32, kExec);
    const Emitter::Label top = out_.NewLabel();
    out_.Continue(top);
    const Operand unserved = out_.Scalar(kSMovB32, kExec);
    const bool combined = image_ == sampler_;
    image_ = ServeFirstLane(image_);
    sampler_ = combined ? image_ : ServeFirstLane(sampler_);
    RunOnce();
    out_.Assign(kExec, kSAndn2B32, unserved, kExec);
    out_.Branch(kSCbranchExecnz, top);
    out_.AddLaneEdge(top);
    out_.Continue(out_.NewLabel());
    out_.Assign(kExec, kSMovB32, entered);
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
