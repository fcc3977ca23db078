// A buffer gets one more variable at its binding for each size of access, and so does shared memory if it must.
// Scratch, constants and push constants are arrays of words. A 64-bit scalar is only aligned to four bytes, so it moves
// in halves.
//
// The address of a buffer is made up: a tag for the binding, the element, and then 32 bits of offset. An access through
// an address that may be such a one switches on the tag.
#include "compiler/spirv/writer/flat_memory.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using enum spv::Op;
using ir::Mode;
using ir::Op;
using spv::StorageClass;

// In the high word of a made-up address. No device has real addresses with these tags.
constexpr uint32_t kElementBits = 16;
constexpr uint32_t kFirstTag = 0x4000;
// The high word of an address in shared memory, which keeps it from being null.
constexpr uint32_t kSharedTag = 1;
// For a uniform buffer that ends in a runtime array, which SPIR-V does not have.
constexpr uint32_t kUnsizedUniformBytes = 1 << 16;

uint32_t CountIn(uint32_t bytes, uint32_t bits) { return std::max((bytes + bits / 8 - 1) / (bits / 8), 1u); }

}  // namespace

StorageClass StorageClassOf(Mode mode) {
  switch (mode) {
    case Mode::kFunction:
      return StorageClass::Function;
    case Mode::kShared:
      return StorageClass::Workgroup;
    case Mode::kPush:
      return StorageClass::PushConstant;
    case Mode::kUniform:
      return StorageClass::Uniform;
    case Mode::kStorage:
      return StorageClass::StorageBuffer;
    default:
      return StorageClass::Private;
  }
}

FlatMemory::FlatMemory(Context& context, const MemorySurvey& survey)
    : context_(context), module_(context.module), code_(context.code), survey_(survey) {
  for (const ir::VarId var : context.shader.variables.ids()) {
    const ir::Variable& variable = context.shader[var];
    const ir::Type& type = context.shader[variable.type];
    if (variable.mode == Mode::kPush) push_bytes_ = std::max(push_bytes_, type.size);
    if (variable.mode != Mode::kUniform && variable.mode != Mode::kStorage) continue;
    Buffer& buffer = buffers_[BindingOf(variable)];
    if (variable.mode == Mode::kStorage) buffer.mode = Mode::kStorage;
    buffer.count = buffer.count == 0 || variable.count == 0 ? 0 : std::max(buffer.count, variable.count);
    buffer.bytes = std::max({buffer.bytes, type.size, type.unsized ? kUnsizedUniformBytes : 0});
    buffer.scalar_sizes |= context.types.ScalarSizes(variable.type);
  }
}

const FlatMemory::Buffer& FlatMemory::BufferAt(Binding binding) const {
  const auto found = buffers_.find(binding);
  if (found == buffers_.end())
    Unsupported("set {} binding {} is not declared as a buffer", binding.set, binding.binding);
  return found->second;
}

FlatMemory::View FlatMemory::DeclareBufferView(Binding binding, uint32_t bits) {
  const Buffer& buffer = BufferAt(binding);
  const bool is_storage = buffer.mode == Mode::kStorage;
  context_.types.RequireAccess(StorageClassOf(buffer.mode), bits);
  const Id block = context_.types.BlockOfIntegers(bits, is_storage ? 0 : CountIn(buffer.bytes, bits));
  const Id variable = context_.AddDescriptorVariable(StorageClassOf(buffer.mode), block, binding, buffer.count);
  if (is_storage) AddStorageVariable(variable);
  return {variable, block};
}

FlatMemory::View FlatMemory::DeclareWords(Mode mode) {
  const ir::ShaderInfo& info = context_.shader.info;
  if (mode == Mode::kPush) {
    const Id block = context_.types.BlockOfIntegers(32, CountIn(push_bytes_, 32));
    const Id variable = module_.AddGlobal(StorageClass::PushConstant, block);
    module_.ListInInterface(variable, StorageClass::PushConstant);
    return {variable, block};
  }
  Bytes data = info.constant_data;
  const uint32_t bytes = mode == Mode::kShared    ? survey_.shared_bytes
                         : mode == Mode::kScratch ? info.scratch_bytes
                                                  : data.size();
  const Id array = module_.ArrayOf(module_.TypeOf(kWord), CountIn(bytes, 32));
  Id initializer = 0;
  if (mode == Mode::kConstant) {
    data.resize(size_t{4} * CountIn(bytes, 32));
    Words words;
    for (size_t at = 0; at < data.size(); at += 4) words.emplace_back(module_.Constant(kWord, {LoadBits(data, at, 4)}));
    initializer = module_.Constant(OpConstantComposite, array, words);
  } else if (mode == Mode::kScratch && survey_.narrow_scratch_stores) {
    // Such a store reads its word first.
    initializer = module_.Constant(OpConstantNull, array);
  }
  return {module_.AddGlobal(StorageClassOf(mode), array, initializer)};
}

const FlatMemory::View& FlatMemory::ViewOf(const Place& place, uint32_t bits) {
  const bool is_buffer = HasDescriptor(place.mode);
  View& view = views_[{is_buffer ? Mode::kStorage : place.mode, place.binding, bits}];
  if (view.variable != 0) return view;
  if (is_buffer) return view = DeclareBufferView(place.binding, bits);
  if (place.mode != Mode::kShared || !survey_.shared_views) return view = DeclareWords(place.mode);
  module_.Require(spv::Capability::WorkgroupMemoryExplicitLayoutKHR);
  context_.types.RequireAccess(StorageClass::Workgroup, bits);
  view.block = context_.types.BlockOfIntegers(bits, CountIn(survey_.shared_bytes, bits));
  view.variable = module_.AddGlobal(StorageClass::Workgroup, view.block);
  module_.Decorate(view.variable, spv::Decoration::Aliased);
  return view;
}

Id FlatMemory::BufferChain(Mode mode, Id variable, Id pointee, const Term& element, std::vector<Term> indices) {
  using enum spv::Capability;
  if (element) indices.insert(indices.begin(), element);
  const Id pointer = code_.Chain(StorageClassOf(mode), pointee, variable, indices);
  if (mode == Mode::kStorage) {
    context_.MarkNonUniform(pointer, element, StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing);
  } else {
    context_.MarkNonUniform(pointer, element, UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing);
  }
  return pointer;
}

Term FlatMemory::ElementOf(const Place& place) const {
  return HasDescriptor(place.mode) && BufferAt(place.binding).count != 1 ? place.selector : Term{};
}

Cell FlatMemory::CellAt(const Place& place, uint32_t bits) {
  const Form form = FormOf({bits, 1});
  const View& view = ViewOf(place, bits);
  std::vector<Term> indices = {code_.Compute(Op::kUshr, place.offset, std::countr_zero(bits / 8))};
  if (view.block != 0) indices.insert(indices.begin(), Number(0));
  const Mode mode = HasDescriptor(place.mode) ? BufferAt(place.binding).mode : place.mode;
  return {BufferChain(mode, view.variable, module_.TypeOf(form), ElementOf(place), indices), form,
          StorageClassOf(mode)};
}

Term FlatMemory::AccessHalves(const Place& place, const Access& access) {
  Access halves = access;
  halves.shape = {32, 2};
  if (access.data) halves.data = code_.Emit(OpBitcast, FormOf(halves.shape), {access.data});
  const Term result = ByComponent(code_, halves, [&](uint32_t half, const Access& part) {
    Place word = place;
    word.offset = code_.Compute(Op::kIadd, place.offset, uint64_t{4} * half);
    return AccessAt(word, part);
  });
  return result ? code_.Emit(OpBitcast, kAddress, {result}) : result;
}

Term FlatMemory::AccessWithinWord(const Place& place, const Access& access) {
  const Cell cell = CellAt(place, 32);
  const Term word = Perform(context_, cell, {.shape = kWord.shape});
  const Term shift = code_.Compute(Op::kIshl, code_.Compute(Op::kIand, place.offset, 4 - access.shape.bits / 8), 3);
  if (!access.data) return code_.Resize(code_.Compute(Op::kUshr, word, shift), access.shape.bits);
  const Term merged = code_.Emit(OpBitFieldInsert, kWord,
                                 {word, code_.Resize(code_.Bits(access.data), 32), shift, Number(access.shape.bits)});
  return Perform(context_, cell, {.kind = Access::Kind::kStore, .shape = kWord.shape, .data = merged});
}

Term FlatMemory::AccessGlobal(const Place& place, const Access& access) {
  const auto physically = [&] {
    constexpr StorageClass kPhysical = StorageClass::PhysicalStorageBuffer;
    const Form form = FormOf({8 * ir::MemoryBytes(access.shape.bits), 1});
    context_.types.RequireAccess(kPhysical, form.shape.bits);
    const Id pointer = code_.Make(OpConvertUToPtr, module_.PointerTo(kPhysical, module_.TypeOf(form)), {place.offset});
    Access coherent = access;
    if (context_.communicates) coherent.attrs.access = std::max(access.attrs.access, ir::Access::kVolatile);
    return Perform(context_, {pointer, form, kPhysical}, coherent);
  };
  if (!place.made_up) return physically();
  const Term high = code_.HighHalf(place.offset);
  std::vector<uint32_t> tags(survey_.addressed.size());
  std::iota(tags.begin(), tags.end(), kFirstTag);
  return code_.Switch(code_.Compute(Op::kUshr, high, kElementBits), tags, [&](size_t arm) {
    if (arm == tags.size()) return physically();
    const Binding binding = survey_.addressed[arm];
    // Writing to a uniform buffer is undefined.
    if (access.data && BufferAt(binding).mode != Mode::kStorage) {
      return access.kind == Access::Kind::kStore ? Term{} : Splat(FormOf(access.shape), 0);
    }
    return AccessAt({Mode::kStorage, code_.Resize(place.offset, 32),
                     code_.Compute(Op::kIand, high, ir::BitMask(kElementBits)), binding},
                    access);
  });
}

Term FlatMemory::AccessAt(const Place& place, const Access& access) {
  const uint32_t bits = 8 * ir::MemoryBytes(access.shape.bits);
  const bool has_views =
      place.mode == Mode::kGlobal || HasDescriptor(place.mode) || (place.mode == Mode::kShared && survey_.shared_views);
  if (bits == 64 && !(has_views && access.is_atomic())) return AccessHalves(place, access);
  if (place.mode == Mode::kGlobal) return AccessGlobal(place, access);
  if (bits < 32 && !has_views) return AccessWithinWord(place, access);
  if (access.data && HasDescriptor(place.mode) && BufferAt(place.binding).mode != Mode::kStorage) {
    Unsupported("a write to a binding that is declared as a uniform buffer");
  }
  return Perform(context_, CellAt(place, bits), access);
}

Term FlatMemory::AddressOf(const Place& place) {
  if (place.mode == Mode::kGlobal) return place.offset;
  if (place.mode == Mode::kShared) return code_.Pack(place.offset, Number(kSharedTag));
  const uint32_t tag = kFirstTag + (std::ranges::find(survey_.addressed, place.binding) - survey_.addressed.begin());
  return code_.Pack(place.offset, code_.Compute(Op::kIadd, place.selector, tag << kElementBits));
}

// Counts in the narrowest scalars that the buffer is declared to hold.
Term FlatMemory::SizeOfBuffer(const Place& place) {
  const Buffer& buffer = BufferAt(place.binding);
  if (buffer.mode != Mode::kStorage) Unsupported("the size of a uniform buffer");
  const uint32_t bits = 1u << std::countr_zero(buffer.scalar_sizes | 32);
  const View& view = ViewOf(place, bits);
  const Id block = BufferChain(buffer.mode, view.variable, view.block, ElementOf(place), {});
  return code_.Compute(Op::kImul, code_.Emit(OpArrayLength, kWord, {block, 0u}), bits / 8);
}

void FlatMemory::Finish() {
  const bool may_overlap =
      storage_variables_.size() > 1 || module_.Has(spv::Capability::PhysicalStorageBufferAddresses);
  for (const Id variable : storage_variables_) {
    if (may_overlap) module_.Decorate(variable, spv::Decoration::Aliased);
    if (context_.communicates) module_.Decorate(variable, spv::Decoration::Coherent);
  }
}

}  // namespace shrike::spirv::writer
