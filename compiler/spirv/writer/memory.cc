// Derefs write no code. An access follows its chain of them, and makes one access chain if the variable has kept its
// type, or else adds up a byte offset. A variable loses its type only where SPIR-V leaves no choice: a layout that
// decorations cannot give, an integer atomic on a float, shared memory that is aliased or has addresses.
#include "compiler/spirv/writer/memory.h"

#include <algorithm>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::spirv::writer {
namespace {

using ir::InstrId;
using ir::Mode;
using ir::Op;
using ir::Value;
using ir::VarId;

bool IsBlock(Mode mode) { return mode == Mode::kUniform || mode == Mode::kStorage || mode == Mode::kPush; }

}  // namespace

Memory::Memory(Context& context, Records& records)
    : context_(context),
      shader_(context.shader),
      code_(context.code),
      records_(records),
      survey_(SurveyMemory(context)),
      flat_(context, survey_) {
  std::optional<VarId> attributes;
  for (const InstrId id : AllInstrs(shader_)) {
    const Op op = shader_[id].op;
    if (op != Op::kTraceRay && op != Op::kCallShader && op != Op::kReportHit) continue;
    const VarId var = shader_.operand(id, 0) ? shader_[shader_.operand(id, 0)].attrs.var : VarId();
    if (op == Op::kReportHit && std::exchange(attributes, var).value_or(var) != var)
      Unsupported("hits with different variables for their attributes");
    if (var && std::exchange(callers_[var], op).value_or(op) != op) Unsupported("call data for two kinds of call");
  }
  for (const VarId var : shader_.variables.ids()) Declare(var);
}

Id Memory::InitializerOf(const ir::Variable& variable) {
  return variable.initializer.empty() ? 0 : context_.types.Constant(variable.type, variable.initializer);
}

spv::StorageClass Memory::StorageOfVariable(VarId var) const {
  using enum spv::StorageClass;
  if (const std::optional<Op> caller = callers_.Get(var))
    return caller == Op::kTraceRay ? RayPayloadKHR : caller == Op::kCallShader ? CallableDataKHR : HitAttributeKHR;
  return shader_[var].set == kDeviceSet ? ShaderRecordBufferKHR : StorageClassOf(shader_[var].mode);
}

Id Memory::TypeOfQueries(ir::TypeId type) {
  context_.module.Require(spv::Capability::RayQueryKHR);
  return shader_[type].is_leaf() ? context_.module.Type(spv::Op::OpTypeRayQueryKHR)
                                 : context_.module.ArrayOf(TypeOfQueries(shader_[type].element), shader_[type].length);
}

void Memory::Declare(VarId var) {
  const ir::Variable& variable = shader_[var];
  const Mode mode = variable.mode;
  const spv::StorageClass storage = StorageOfVariable(var);
  MemoryTypes& types = context_.types;
  Id id = 0;
  if (mode == Mode::kFunction) {
    locals_[variable.function].push_back(var);
  } else if (mode == Mode::kRayQuery) {
    id = context_.module.AddGlobal(storage, TypeOfQueries(variable.type));
  } else if (mode == Mode::kPrivate || mode == Mode::kCallData || (mode == Mode::kShared && !survey_.flat_shared)) {
    id = context_.module.AddGlobal(storage, types.Logical(variable.type), InitializerOf(variable));
  } else if (IsBlock(mode) && types.FitsBlock(variable.type) &&
             (storage != spv::StorageClass::Uniform || !shader_[variable.type].unsized)) {
    types.RequireAccess(variable.set == kDeviceSet ? spv::StorageClass::StorageBuffer : storage,
                        types.ScalarSizes(variable.type));
    blocks_[var] = types.Block(variable.type);
    id = mode == Mode::kPush || variable.set == kDeviceSet
             ? context_.module.AddGlobal(storage, blocks_[var])
             : context_.AddDescriptorVariable(storage, blocks_[var], BindingOf(variable), variable.count);
    if (mode == Mode::kStorage) flat_.AddStorageVariable(id);
  }
  if (id == 0) return;
  context_.module.Name(id, variable.name);
  if (IsBlock(mode) && (survey_.is_flat[var] || (mode == Mode::kPush && survey_.flat_push))) return;
  variables_[var] = id;
  if (var == survey_.used_push) context_.module.ListInInterface(id, storage);
}

void Memory::DeclareLocals(ir::FunctionId function) {
  constexpr spv::StorageClass kStorage = spv::StorageClass::Function;
  for (const VarId var : locals_[function]) {
    const ir::Variable& variable = shader_[var];
    Operands operands = {kStorage};
    if (const Id initializer = InitializerOf(variable)) operands.emplace_back(initializer);
    const Id type = context_.module.PointerTo(kStorage, context_.types.Logical(variable.type));
    variables_[var] = code_.Make(spv::Op::OpVariable, type, operands);
    context_.module.Name(variables_[var], variable.name);
  }
}

Id Memory::PointerTo(Value deref) const {
  return shader_[deref].op == Op::kDerefVar ? variables_[shader_[deref].attrs.var] : context_.terms.Get(deref).id;
}

Id Memory::PointerToWhole(Value deref) {
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  if (pointee.root == deref) return PointerTo(deref);
  return code_.Chain(spv::StorageClass::Private, TypeOfQueries(pointee.type), PointerTo(pointee.root),
                     IndicesOf(deref));
}

std::vector<Value> Memory::StepsTo(Value deref) const {
  std::vector<Value> steps;
  for (; shader_[deref].op == Op::kDerefMember || shader_[deref].op == Op::kDerefArray;
       deref = shader_.operand(deref, 0)) {
    steps.push_back(deref);
  }
  std::ranges::reverse(steps);
  return steps;
}

std::vector<Term> Memory::IndicesOf(Value deref) {
  std::vector<Term> indices;
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  if (IsBlock(pointee.mode) && shader_[shader_[pointee.var].type].kind != ir::Type::Kind::kStruct) {
    indices.push_back(Number(0));
  }
  if (IsStageIo(pointee.mode) && HasSelector(pointee.mode)) indices.push_back(context_.ReadBits(pointee.root, 0));
  for (const Value step : StepsTo(deref)) {
    indices.push_back(shader_[step].op == Op::kDerefMember ? Number(shader_[step].attrs.index)
                                                           : context_.ReadBits(step, 1));
  }
  return indices;
}

// None unless the deref points into an array of descriptors.
Term Memory::ElementOf(Value deref) {
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  return HasDescriptor(pointee.mode) && shader_[pointee.var].count != 1 ? context_.ReadBits(pointee.root, 0) : Term{};
}

bool Memory::IsTyped(Value deref) const {
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  return IsLocal(pointee.mode) || variables_[pointee.var] != 0 || records_.IsWhole(pointee.var);
}

Cell Memory::CellOf(Value deref) {
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  const ir::Type& leaf = shader_[pointee.type];
  const std::vector<Term> indices = IndicesOf(deref);
  if (IsInRecord(pointee.mode)) return records_.Locate(pointee.var, leaf, indices);
  const Form form = IsBlock(pointee.mode) ? VisibleForm(leaf) : Form{leaf.scalar, leaf.shape()};
  const Id type = context_.module.TypeOf(form);
  if (pointee.var && StorageOfVariable(pointee.var) != StorageClassOf(pointee.mode)) {
    const spv::StorageClass storage = StorageOfVariable(pointee.var);
    return {code_.Chain(storage, type, PointerTo(pointee.root), indices), form, storage};
  }
  return {flat_.BufferChain(pointee.mode, PointerTo(pointee.root), type, ElementOf(deref), indices), form,
          StorageClassOf(pointee.mode)};
}

Place Memory::PlaceOf(Value deref) {
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  Place place{.mode = pointee.mode, .made_up = survey_.made_up[deref]};
  if (pointee.var) {
    const ir::Variable& variable = shader_[pointee.var];
    place.offset = Number(IsStageIo(place.mode) ? variable.offset : survey_.shared_offsets[pointee.var]);
    place.selector = context_.ReadBits(pointee.root, 0);
    if (HasDescriptor(place.mode)) place.binding = BindingOf(variable);
  } else {
    place.offset = code_.Resize(context_.ReadBits(pointee.root, 0), place.mode == Mode::kGlobal ? 64 : 32);
  }
  for (const Value step : StepsTo(deref)) {
    const ir::Type& parent = shader_[PointeeOf(shader_, shader_.operand(step, 0)).type];
    const Term bytes = shader_[step].op == Op::kDerefMember
                           ? Splat(place.offset, parent.members[shader_[step].attrs.index].offset)
                           : code_.Compute(Op::kImul, code_.Resize(context_.ReadBits(step, 1), place.offset.shape.bits),
                                           parent.stride);
    place.offset = code_.Compute(Op::kIadd, place.offset, bytes);
  }
  return place;
}

// The start of the buffer whose handle is a source.
Place Memory::BufferOf(InstrId id, uint32_t position) {
  return {Mode::kStorage, Number(0), context_.ReadBits(id, position),
          context_.OriginOf(shader_.operand(id, position)).binding};
}

Term Memory::AccessBytes(const Place& place, uint32_t stride, const Access& access) {
  return ByComponent(code_, access, [&](uint32_t component, const Access& part) {
    Place scalar = place;
    scalar.offset = code_.Compute(Op::kIadd, place.offset, uint64_t{component} * stride);
    return IsInRecord(place.mode) ? records_.AccessAt(place.mode, place.selector, scalar.offset, part)
                                  : flat_.AccessAt(scalar, part);
  });
}

Term Memory::AccessDeref(InstrId id, Access::Kind kind) {
  const Value deref = shader_.operand(id, 0);
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  if (pointee.mode == Mode::kImage) return context_.ReadBits(pointee.root, 0);
  const ir::Type& leaf = shader_[pointee.type];
  Access access{.kind = kind, .shape = leaf.shape(), .attrs = shader_[id].attrs};
  if (kind != Access::Kind::kLoad) access.data = context_.Read(id, 1);
  if (kind == Access::Kind::kAtomic) access.comparand = context_.Read(id, 2);
  if (!IsTyped(deref)) return AccessBytes(PlaceOf(deref), leaf.stride, access);
  const Cell cell = CellOf(deref);
  if (!access.is_atomic() || leaf.kind == ir::Type::Kind::kScalar) return Perform(context_, cell, access);
  return ByComponent(code_, access, [&](uint32_t component, const Access& part) {
    const Form form = cell.form.scalar();
    const Id pointer =
        code_.Chain(cell.storage, context_.module.TypeOf(form), cell.pointer, std::array{Number(component)});
    return Perform(context_, {pointer, form, cell.storage}, part);
  });
}

Term Memory::AccessLowered(InstrId id, Access::Kind kind) {
  const ir::Instr& instr = shader_[id];
  const bool interpolates = kind == Access::Kind::kInterpolate;
  const Mode mode = interpolates ? Mode::kInput : instr.attrs.mode;
  Place place = HasDescriptor(mode) ? BufferOf(id, 1) : Place{.mode = mode};
  if (IsStageIo(mode) && !interpolates) place.selector = context_.ReadBits(id, 1);
  place.offset = code_.Compute(Op::kIadd, context_.ReadBits(id, 0), instr.attrs.base);
  place.made_up = survey_.made_up[shader_.operand(id, 0)];
  Access access{.kind = kind, .shape = instr.shape, .attrs = instr.attrs};
  if (kind != Access::Kind::kLoad) access.data = context_.Read(id, interpolates ? 1 : 2);
  if (kind == Access::Kind::kStore) access.shape = access.data.shape;
  if (kind == Access::Kind::kAtomic) access.comparand = context_.Read(id, 3);
  return AccessBytes(place, access.shape.bits / 8, access);
}

Term Memory::ArrayLength(Value array) {
  const ir::Pointee pointee = PointeeOf(shader_, array);
  if (shader_[pointee.var].set == kDeviceSet) Unsupported("the length of an array in the shader record");
  if (IsTyped(array)) {
    const Id block =
        flat_.BufferChain(pointee.mode, variables_[pointee.var], blocks_[pointee.var], ElementOf(array), {});
    return code_.Emit(spv::Op::OpArrayLength, kWord, {block, shader_[array].attrs.index});
  }
  const Place place = PlaceOf(array);
  const Term end = code_.Compute(Op::kUmax, flat_.SizeOfBuffer(place), place.offset);
  return code_.Compute(Op::kUdiv, code_.Compute(Op::kIsub, end, place.offset), shader_[pointee.type].stride);
}

Term Memory::Write(InstrId id) {
  switch (shader_[id].op) {
    case Op::kLoadDeref:
      return AccessDeref(id, Access::Kind::kLoad);
    case Op::kStoreDeref:
      return AccessDeref(id, Access::Kind::kStore);
    case Op::kAtomicDeref:
      return AccessDeref(id, Access::Kind::kAtomic);
    case Op::kInterpolateDeref:
      return AccessDeref(id, Access::Kind::kInterpolate);
    case Op::kLoad:
      return AccessLowered(id, Access::Kind::kLoad);
    case Op::kStore:
      return AccessLowered(id, Access::Kind::kStore);
    case Op::kAtomic:
      return AccessLowered(id, Access::Kind::kAtomic);
    case Op::kInterpolate:
      return AccessLowered(id, Access::Kind::kInterpolate);
    case Op::kDerefAddress:
      return flat_.AddressOf(PlaceOf(shader_.operand(id, 0)));
    case Op::kArrayLength:
      return ArrayLength(shader_.operand(id, 0));
    case Op::kDescriptor:
      return context_.ReadBits(id, 0);
    case Op::kBufferSize:
      return flat_.SizeOfBuffer(BufferOf(id, 0));
    case Op::kBufferAddress:
      return flat_.AddressOf(BufferOf(id, 0));
    default:
      SHRIKE_FAIL("cannot write a {}", shader_[id].info().name);
  }
}

}  // namespace shrike::spirv::writer
