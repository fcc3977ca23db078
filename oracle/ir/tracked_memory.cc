// Turns the steps that reach memory and images into the machine's accesses.
#include <algorithm>

#include "compiler/ir/atomics.h"
#include "oracle/image/sample.h"
#include "oracle/ir/tracked.h"
#include "oracle/machine/bound_image.h"
#include "oracle/value/integer.h"

namespace shrike::oracle::flat {
namespace {

using ir::Mode;
using ir::Op;

struct TrackedAtomic {
  ir::AtomicOp op;
  AtomicOp tracked;
};

constexpr auto kTrackedAtomics = std::to_array<TrackedAtomic>({
    {ir::AtomicOp::kAdd, AtomicOp::kAdd},
    {ir::AtomicOp::kImin, AtomicOp::kSMin},
    {ir::AtomicOp::kUmin, AtomicOp::kUMin},
    {ir::AtomicOp::kImax, AtomicOp::kSMax},
    {ir::AtomicOp::kUmax, AtomicOp::kUMax},
    {ir::AtomicOp::kAnd, AtomicOp::kAnd},
    {ir::AtomicOp::kOr, AtomicOp::kOr},
    {ir::AtomicOp::kXor, AtomicOp::kXor},
    {ir::AtomicOp::kExchange, AtomicOp::kExchange},
    {ir::AtomicOp::kCompareExchange, AtomicOp::kCompareExchange},
    {ir::AtomicOp::kFadd, AtomicOp::kFAdd},
    {ir::AtomicOp::kFmin, AtomicOp::kFMin},
    {ir::AtomicOp::kFmax, AtomicOp::kFMax},
});

Region Prefix(Region region, uint32_t size) {
  region.size = std::min(region.size, size);
  return region;
}

bool MissesItsVariable(const Program& program, const Step& step, const Address& address) {
  const Access& access = program.accesses[step.detail];
  return access.needs_variable && std::ranges::none_of(program.stage_scalars, [&](const Declared& scalar) {
           return scalar.mode == access.mode && scalar.offset == address.offset && 8 * scalar.bytes == step.width;
         });
}

// A lane's values for the sources of a texture step. Absent ones are exact zeros.
using TextureOperands = std::array<TrackedTexel, ir::kNumTexSrcs>;

TrackedRequest RequestOf(const Texture& texture, const TextureOperands& operands) {
  const uint32_t axes = ir::SpatialComponents(texture.attributes.dim);
  const auto vector = [&](ir::TexSrc source) {
    TrackedVector values;
    std::copy_n(operands[source].begin(), axes, values.begin());
    return values;
  };
  TrackedRequest request = {.coordinate = vector(ir::kTexCoord),
                            .layer = operands[ir::kTexCoord][axes],
                            .lod = operands[ir::kTexLod][0],
                            .bias = operands[ir::kTexBias][0],
                            .offset = vector(ir::kTexOffset)};
  if (texture.counts[ir::kTexDdx] != 0) request.gradients = {vector(ir::kTexDdx), vector(ir::kTexDdy)};
  if (texture.counts[ir::kTexMinLod] != 0) request.min_lod = operands[ir::kTexMinLod][0];
  if (texture.counts[ir::kTexCompare] != 0) request.reference = operands[ir::kTexCompare][0];
  return request;
}

// For the ops that only read.
TexelResult ReadImage(Op op, const Texture& texture, const TextureOperands& operands, const TexelPlace& place,
                      BoundImage& bound) {
  const TrackedImage& image = bound.image();
  if (op == Op::kImageLoad) return ReadTexel(image, place);
  if (op == Op::kTexSize) return {QueryImageSize(image.state, place.level, 32)};
  if (op == Op::kTexLevels) return {{Value::Exact(image.state.levels, 32)}};
  if (op == Op::kTexSamples) return {{Value::Exact(image.state.samples, 32)}};
  const SamplerState sampler = bound.Sampler(operands[ir::kTexSampler][0]);
  const TrackedRequest request = RequestOf(texture, operands);
  if (op == Op::kTexSample) return SampleImage(image, sampler, request);
  if (op == Op::kTexLod) return QueryImageLod(image, sampler, request);
  return GatherImage(image, sampler, request, Value::Exact(texture.attributes.index, 32));
}

}  // namespace

// Shared zeros are the machine's work. It takes other initializers of shared memory for a race with their readers.
void TrackedSubgroup::InitializeVariables() {
  for (const Declared& scalar : program().declared) {
    if (!scalar.initialized || (scalar.mode == Mode::kShared && scalar.bits == 0)) continue;
    const bool for_each_lane = scalar.mode == Mode::kOutput || scalar.mode == Mode::kVertexOutput;
    const Access access = {.mode = for_each_lane ? Mode::kOutput : scalar.mode, .limit = UINT32_MAX};
    for (const uint32_t lane : EachLane(for_each_lane ? active() : LaneMask{subgroup_->index() == 0})) {
      subgroup_->Store(lane, {RegionOf(access, 0, lane), scalar.offset}, Value::Exact(scalar.bits, 8 * scalar.bytes));
    }
  }
}

Value TrackedSubgroup::DescriptorAt(Register handle, uint32_t lane) {
  const Value& value = At(handle, lane);
  return value.exact() ? Value::Exact(DescriptorOf(value.bits), 32) : Value::Unknown(DescriptorOf(value.bits), 32);
}

Region TrackedSubgroup::RegionOf(const Access& access, uint64_t selector, uint32_t lane) const {
  const Memory& memory = subgroup_->memory();
  switch (access.mode) {
    case Mode::kShared:
      return Prefix(memory.workgroup(), access.limit);
    case Mode::kInput:
      return subgroup_->Inputs((lane & (~3U | access.quad_keep)) | access.quad_set);
    case Mode::kVertexInput:
      return subgroup_->VertexInputs(lane, selector);
    case Mode::kOutput:
      return subgroup_->Outputs(lane);
    case Mode::kVertexOutput:
      return subgroup_->VertexOutputs(lane, selector);
    case Mode::kPatchOutput:
      return subgroup_->PatchOutputs(lane);
    case Mode::kPrimitiveOutput:
      return subgroup_->PrimitiveOutputs(selector);
    case Mode::kPayload:
      return subgroup_->Payload(lane);
    case Mode::kPush:
      return memory.push_constants();
    case Mode::kUniform:
    case Mode::kStorage:
      return memory.OfDescriptor(DescriptorOf(selector), MemoryClass::kBuffer);
    case Mode::kConstant:
      return {.size = static_cast<uint32_t>(program().constant_data.size())};
    default:
      return Prefix(subgroup_->Private(lane), access.limit);
  }
}

Address TrackedSubgroup::AddressOf(const Step& step, uint32_t lane) {
  const Access& access = program().accesses[step.detail];
  const Value& selector = At(step.sources[kSelector], lane);
  const Value& stray = At(access.stray, lane);
  const Value& start = At(step.sources[kOffset], lane);
  const Value offset = IAdd(start, Value::Exact(access.base, start.width));
  Address address = access.mode == Mode::kGlobal ? subgroup_->AtDeviceAddress(offset)
                                                 : Address{RegionOf(access, selector.bits, lane), offset.bits};
  if (!offset.exact() || !stray.exact()) address.doubt = std::max(address.doubt, Address::Doubt::kOffset);
  if (!selector.exact()) address.doubt = Address::Doubt::kRegion;
  const uint32_t bytes = step.width / 8;
  const bool reserved = (ir::IsStageInput(access.mode) || ir::IsStageOutput(access.mode)) &&
                        address.offset + bytes > slot::kFirstDeviceWord && address.offset < kBuiltInBytes;
  if (stray.bits != 0 || reserved || address.offset % std::min(bytes, 4U) != 0 ||
      (step.op == Op::kStore && MissesItsVariable(program(), step, address)))
    address.offset = Address::kOutOfBounds;
  return address;
}

void TrackedSubgroup::AccessMemory(const Step& step, uint32_t lane) {
  const Access& access = program().accesses[step.detail];
  const Address address = AddressOf(step, lane);
  if (step.op == Op::kStore) return subgroup_->Store(lane, address, Shown(step, step.sources[kData], lane));
  Value& result = At(step.result, lane);
  if (step.op == Op::kAtomic) {
    result = subgroup_->Atomic(lane, address, RowOfAtomic(kTrackedAtomics, access.atomic).tracked,
                               Shown(step, step.sources[kData], lane), Shown(step, step.sources[kComparand], lane),
                               access.result_used);
  } else if (access.mode == Mode::kConstant) {
    result = subgroup_->Admit(lane, address, step.width / 8, false)
                 ? Value::Exact(LoadBits(program().constant_data, address.offset, step.width / 8), step.width)
                 : subgroup_->Undefined(step.width);
    if (address.doubt != Address::Doubt::kNone) result = Forget(result);
  } else {
    result = subgroup_->Load(lane, address, step.width);
    if (MissesItsVariable(program(), step, address)) result = Forget(result);
    // A load that wrongly claims read-only memory may be moved past any store.
    if (access.order != ir::Access::kReadOnly || result.unknown()) return;
    const bool own = access.mode == Mode::kScratch || ir::IsStageOutput(access.mode);
    if (own || subgroup_->memory().IsContested(address.region.memory)) result = Forget(result);
  }
}

Value TrackedSubgroup::QueryBuffer(const Step& step, uint32_t lane) {
  const unsigned width = program().widths[step.result];
  const Value descriptor = DescriptorAt(step.sources[0], lane);
  const Region region = subgroup_->memory().OfDescriptor(descriptor.bits, MemoryClass::kBuffer);
  const Address address = {region, region.memory == Region::kNowhere ? Address::kOutOfBounds : 0,
                           descriptor.exact() ? Address::Doubt::kNone : Address::Doubt::kRegion};
  if (!subgroup_->Admit(lane, address, 0, false)) return subgroup_->Undefined(width);
  const uint64_t bits = step.op == Op::kBufferSize ? region.size : MemoryAddress(region.memory) + region.offset;
  return descriptor.exact() ? Value::Exact(bits, width) : Value::Unknown(bits, width);
}

void TrackedSubgroup::RunTexture(const Step& step, uint32_t lane) {
  const Texture& texture = program().textures[step.detail];
  const ir::Attributes& attributes = texture.attributes;
  TextureOperands operands;
  for (uint32_t position = ir::kTexCoord; position < ir::kNumTexSrcs; ++position) {
    for (uint32_t index = 0; index < texture.counts[position]; ++index) {
      operands[position][index] = Shown(step, texture.sources[position][index], lane);
    }
  }
  operands[ir::kTexSampler][0] = DescriptorAt(texture.sources[ir::kTexSampler][0], lane);
  TrackedTexel coordinate = operands[ir::kTexCoord];
  for (uint32_t axis = 0; axis < texture.counts[ir::kTexOffset]; ++axis) {
    coordinate[axis] = IAdd(coordinate[axis], operands[ir::kTexOffset][axis]);
  }
  const TexelPlace place = {coordinate, operands[ir::kTexLod][0], operands[ir::kTexSample][0]};
  const bool floating = attributes.texel == TexelKind::kFloat && step.op != Op::kImageAtomic;
  BoundImage bound(*subgroup_, lane, DescriptorAt(texture.sources[ir::kTexImage][0], lane),
                   {attributes.dim, attributes.arrayed, floating, step.width});
  if (step.op == Op::kImageStore) return bound.Write(place, operands[ir::kTexData]);
  if (step.op == Op::kImageAtomic) {
    At(step.result, lane) =
        subgroup_->Atomic(lane, bound.Locate(place), RowOfAtomic(kTrackedAtomics, attributes.atomic).tracked,
                          operands[ir::kTexData][0], operands[ir::kTexComparand][0], texture.result_used);
    return;
  }
  TrackedTexel texel = bound.Finish(ReadImage(step.op, texture, operands, place, bound));
  if (attributes.residency)
    texel.fill(ResidencyOf(subgroup_->launch(), DescriptorAt(texture.sources[ir::kTexImage][0], lane)));
  // As with a buffer, the claim that the image is read-only may be wrong.
  const Region region =
      subgroup_->memory().OfDescriptor(DescriptorAt(texture.sources[ir::kTexImage][0], lane).bits, MemoryClass::kImage);
  const bool movable = attributes.access == ir::Access::kReadOnly || texture.counts[ir::kTexSampler] != 0;
  const bool written = movable && region.memory != Region::kNowhere && subgroup_->memory().IsContested(region.memory);
  for (uint32_t index = 0; index < texture.results; ++index) {
    At(step.result + index, lane) = written ? Forget(texel[index]) : texel[index];
  }
}

}  // namespace shrike::oracle::flat
