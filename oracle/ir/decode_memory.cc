// Variables, registers and derefs. A deref becomes arithmetic on an offset, and a flag for an index out of range, so
// that every form of the IR reaches memory through the same scalar loads, stores and atomics.
#include <algorithm>

#include "compiler/ir/query.h"
#include "oracle/ir/decoder.h"

namespace shrike::oracle::flat {
namespace {

using ir::Mode;
using ir::Op;

constexpr uint64_t kMaxMemoryBytes = 1 << 24;
constexpr size_t kMaxDeclared = 1 << 20;

// Takes `size` bytes at the end of a memory of `total` bytes.
uint32_t Reserve(uint32_t& total, uint32_t size) {
  const uint64_t start = (uint64_t{total} + 7) / 8 * 8;
  if (start + size > kMaxMemoryBytes) Unsupported("more than the limit of {} bytes of variables", kMaxMemoryBytes);
  total = start + size;
  return start;
}

// `visit` is given each scalar's offset and width.
template <typename Visit>
void ForEachScalar(const ir::Shader& shader, ir::Member part, const Visit& visit) {
  const ir::Type& type = shader[part.type];
  if (type.kind == ir::Type::Kind::kScalar) return visit(part.offset, type.bits);
  for (uint32_t index = 0; type.scalars != 0 && index < type.num_children(); ++index) {
    ForEachScalar(shader, {part.offset + type.child(index).offset, type.child(index).type}, visit);
  }
}

// Lists the scalars of a variable that lies at `start`.
void Declare(const ir::Shader& shader, const ir::Variable& variable, uint32_t start, std::vector<Declared>& scalars) {
  if (scalars.size() + shader[variable.type].scalars > kMaxDeclared)
    Unsupported("more than the limit of {} scalars in outputs and initializers", kMaxDeclared);
  for (const auto [offset, bytes] : ListScalars(shader, variable.type)) {
    const bool initialized = offset + bytes <= variable.initializer.size();
    scalars.push_back({variable.mode, start + offset, static_cast<uint8_t>(bytes), initialized,
                       initialized ? LoadBits(variable.initializer, offset, bytes) : 0});
  }
}

// An element of a runtime array is out of range, at the latest, before its offset wraps.
uint32_t IndexLimit(const ir::Type& type) {
  return type.length != 0 ? type.length : INT32_MAX / std::max(type.stride, 1U);
}

Mode StorageOf(Mode mode) { return ir::IsLocal(mode) || KeepsDerefs(mode) ? Mode::kScratch : mode; }

}  // namespace

std::vector<ByteRange> ListScalars(const ir::Shader& shader, ir::TypeId type) {
  std::vector<ByteRange> scalars;
  ForEachScalar(shader, {0, type},
                [&](uint32_t offset, uint32_t bits) { scalars.push_back({offset, ir::MemoryBytes(bits)}); });
  return scalars;
}

void Decoder::PlaceVariables() {
  Reserve(program_.local_bytes, shader_.info.scratch_bytes);
  Reserve(program_.shared_bytes, shader_.info.shared_bytes);
  const std::vector<ir::VarId> ids = shader_.variables.ids();
  uint32_t aliased_bytes = 0;
  for (const ir::VarId id : ids) {
    if (shader_[id].aliased) aliased_bytes = std::max(aliased_bytes, shader_[shader_[id].type].size);
  }
  const uint32_t aliased_start = Reserve(program_.shared_bytes, aliased_bytes);
  for (const ir::VarId id : ids) {
    const ir::Variable& variable = shader_[id];
    const uint32_t size = shader_[variable.type].size;
    uint32_t& start = variable_offsets_[id];
    if (ir::IsLocal(variable.mode)) {
      start = Reserve(program_.local_bytes, size);
      locals_[variable.mode == Mode::kFunction ? variable.function : shader_.entry].push_back(id);
    } else if (variable.mode == Mode::kCallData) {
      start = Reserve(program_.local_bytes, size);
    } else if (variable.mode == Mode::kRayQuery) {
      constexpr uint32_t kStateBytes = 4 * kRayQueryWords;
      start = (Reserve(program_.local_bytes, size * kRayQueryWords + kStateBytes) + kStateBytes - 1) / kStateBytes * 4;
    } else if (variable.mode == Mode::kShared) {
      start = variable.aliased ? aliased_start : Reserve(program_.shared_bytes, size);
    } else if (ir::IsStageInput(variable.mode) || ir::IsStageOutput(variable.mode)) {
      start = variable.offset;
    }
    if (ir::IsStageOutput(variable.mode) || (variable.mode == Mode::kShared && !variable.initializer.empty())) {
      Declare(shader_, variable, start, program_.declared);
    }
  }
}

// All of local memory starts undefined, so only a function that may be called again must forget its variables.
void Decoder::StartVariable(ir::VarId id) {
  const ir::Variable& variable = shader_[id];
  const uint32_t start = variable_offsets_[id];
  if (!variable.initializer.empty()) {
    std::vector<Declared> scalars;
    Declare(shader_, variable, start, scalars);
    for (const Declared& scalar : scalars) {
      StoreScalar({.type = variable.type, .base = scalar.offset}, {}, Literal(scalar.bits, 8 * scalar.bytes));
    }
  } else if (function_ != shader_.entry) {
    EmitAccess(Op::kUndef, {}, {.base = start, .limit = start + shader_[variable.type].size}, 0);
  }
}

Decoder::Pointer Decoder::PointAtVariable(ir::InstrId id) {
  const ir::VarId variable_id = shader_[id].attrs.var;
  const ir::Variable& variable = shader_[variable_id];
  Pointer pointer = {.mode = StorageOf(variable.mode),
                     .type = variable.type,
                     .selector = Operand(id, 0),
                     .base = variable_offsets_[variable_id]};
  if (ir::HasDescriptor(variable.mode)) {
    const auto detail = static_cast<uint32_t>(program_.attributes.size());
    program_.attributes.push_back({.set = variable.set, .binding = variable.binding});
    pointer.selector = Emit({.op = Op::kDescriptor, .sources = {pointer.selector}, .detail = detail}, 32);
  }
  return pointer;
}

Decoder::Pointer Decoder::PointAtAddress(ir::InstrId id) {
  const Register address = Operand(id, 0);
  Pointer pointer = {.mode = shader_[id].attrs.mode, .type = shader_[id].attrs.type, .offset = address};
  if (pointer.mode == Mode::kShared) {
    const auto half = [&](Op op) {
      return Emit({.op = op, .width = 64, .opacity = Opacity::kTrusted, .sources = {address}}, 32);
    };
    pointer.offset = half(Op::kUnpack64Low);
    pointer.stray = Compute(Op::kIne, {half(Op::kUnpack64High), Literal(kSharedAddress >> 32)}, 1);
  }
  return pointer;
}

Decoder::Pointer Decoder::Child(Pointer parent, uint32_t index) const {
  const ir::Member child = shader_[parent.type].child(index);
  parent.type = child.type;
  parent.base += child.offset;
  return parent;
}

Decoder::Pointer Decoder::PointAtElement(Pointer array, ir::Value index) {
  const std::optional<uint64_t> constant = ir::AsConstant(shader_, index);
  if (constant && *constant < IndexLimit(shader_[array.type])) return Child(array, *constant);
  return PointAtPosition(array, values_[index.index][0]);
}

Decoder::Pointer Decoder::PointAtPosition(Pointer array, Register position) {
  const ir::Type& type = shader_[array.type];
  const unsigned width = array.mode == Mode::kGlobal ? 64 : 32;
  const Register wide = width == 64 ? Compute(Op::kI2i, {position}, 64) : position;
  const Register distance = Compute(Op::kImul, {wide, Literal(type.stride, width)});
  const Register stray = Compute(Op::kUge, {position, Literal(IndexLimit(type))}, 1);
  array.type = type.element;
  array.offset = array.offset == 0 ? distance : Compute(Op::kIadd, {array.offset, distance});
  array.stray = array.stray == 0 ? stray : Compute(Op::kIor, {array.stray, stray});
  return array;
}

// It has no type.
Decoder::Pointer Decoder::LoweredPointer(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  const bool interpolates = instr.op == Op::kInterpolate;
  const Mode mode = interpolates ? Mode::kInput : instr.attrs.mode;
  const bool needs_variable = ir::IsStageIo(mode) && !ir::AsConstant(shader_, shader_.operand(id, 0));
  if (needs_variable && program_.stage_scalars.empty()) {
    for (const ir::VarId var : shader_.variables.ids()) {
      const ir::Variable& variable = shader_[var];
      if (ir::IsStageIo(variable.mode)) Declare(shader_, variable, variable.offset, program_.stage_scalars);
    }
  }
  return {.mode = mode,
          .selector = interpolates ? 0 : Operand(id, 1),
          .offset = Operand(id, 0),
          .base = instr.attrs.base,
          .needs_variable = needs_variable};
}

Decoder::Pointer Decoder::ComponentOf(Pointer pointer, uint32_t component, unsigned width) const {
  if (pointer.type && shader_[pointer.type].kind == ir::Type::Kind::kVector) return Child(pointer, component);
  pointer.base += component * ir::MemoryBytes(width);
  return pointer;
}

Register Decoder::OffsetOf(const Pointer& pointer) {
  if (pointer.base == 0) return pointer.offset;
  const Register base = Literal(pointer.base, program_.widths[pointer.offset]);
  return pointer.offset == 0 ? base : Compute(Op::kIadd, {pointer.offset, base});
}

Register Decoder::AddressOf(const Pointer& pointer) {
  if (pointer.mode == Mode::kGlobal) return OffsetOf(pointer);
  const Register start =
      pointer.mode == Mode::kShared ? Literal(kSharedAddress, 64) : Compute(Op::kBufferAddress, {pointer.selector}, 64);
  const Register address = Compute(Op::kIadd, {start, Compute(Op::kI2i, {OffsetOf(pointer)}, 64)});
  // The offset of an element that is out of range may wrap, and so look valid.
  return pointer.stray == 0 ? address : Compute(Op::kBcsel, {pointer.stray, Undefined(64), address});
}

Register Decoder::LengthOf(const Pointer& array) {
  const Register size = Compute(Op::kBufferSize, {array.selector});
  const Register bytes = Compute(Op::kIsub, {size, Compute(Op::kUmin, {size, OffsetOf(array)})});
  return Compute(Op::kUdiv, {bytes, Literal(shader_[array.type].stride)});
}

Access Decoder::AccessAt(const Pointer& pointer, const ir::Attributes& attributes) const {
  const uint32_t all = pointer.mode == Mode::kShared ? program_.shared_bytes : program_.local_bytes;
  const uint32_t lowered = pointer.mode == Mode::kShared ? shader_.info.shared_bytes : shader_.info.scratch_bytes;
  return {.mode = pointer.mode,
          .order = attributes.access,
          .atomic = attributes.atomic,
          .base = pointer.base,
          .limit = pointer.type ? all : lowered,
          .stray = pointer.stray,
          .needs_variable = pointer.needs_variable};
}

Register Decoder::EmitAccess(Op op, const Pointer& pointer, const Access& access, unsigned width, Register data,
                             Register comparand) {
  const Step step = {.op = op,
                     .width = static_cast<uint8_t>(width),
                     .sources = {pointer.offset, pointer.selector, data, comparand},
                     .detail = static_cast<uint32_t>(program_.accesses.size())};
  Use(access.stray);
  program_.accesses.push_back(access);
  if (op != Op::kLoad && access.mode != Mode::kScratch && access.mode != Mode::kOutput) {
    program_.writes_shared_state = true;
  }
  return Emit(step, op == Op::kStore ? 0 : width);
}

Register Decoder::LoadScalar(const Pointer& pointer, const ir::Attributes& attributes, unsigned width) {
  if (pointer.mode == Mode::kImage) return pointer.selector;
  const Register loaded = EmitAccess(Op::kLoad, pointer, AccessAt(pointer, attributes), 8 * ir::MemoryBytes(width));
  return width == 1 ? Compute(Op::kIne, {loaded, 0}, 1) : loaded;
}

// A Boolean is stored as 0 or 1. A lowered store of another word may leave that word, or the 1 that it stands for.
Register Decoder::WordLeftAt(const Pointer& pointer, Register data) {
  if (pointer.type || program_.widths[data] != 32) return data;
  if (!ir::IsStageOutput(pointer.mode) && pointer.mode != Mode::kPayload) return data;
  const auto [entry, is_new] = booleans_.try_emplace(pointer.mode);
  std::vector<uint32_t>& places = entry->second;
  for (const ir::VarId id : is_new ? shader_.variables.ids() : std::vector<ir::VarId>()) {
    if (shader_[id].mode != pointer.mode) continue;
    ForEachScalar(shader_, {variable_offsets_[id], shader_[id].type}, [&](uint32_t offset, uint32_t bits) {
      if (bits == 1) places.push_back(offset);
    });
  }
  if (places.empty()) return data;
  const Register offset = OffsetOf(pointer);
  Register is_boolean = Literal(0, 1);
  for (const uint32_t place : places)
    is_boolean = Compute(Op::kIor, {is_boolean, Compute(Op::kIeq, {offset, Literal(place)}, 1)});
  const Register is_other = Compute(Op::kIand, {is_boolean, Compute(Op::kUlt, {Literal(1), data}, 1)});
  return Compute(Op::kBcsel, {is_other, Undefined(32), data});
}

void Decoder::StoreScalar(const Pointer& pointer, const ir::Attributes& attributes, Register data) {
  if (program_.widths[data] == 1) data = Compute(Op::kB2i, {data}, 32);
  EmitAccess(Op::kStore, pointer, AccessAt(pointer, attributes), program_.widths[data], WordLeftAt(pointer, data));
}

Register Decoder::Interpolate(const Pointer& pointer, ir::InstrId id) {
  const unsigned width = shader_[id].shape.bits;
  const auto load = [&](uint8_t keep, uint8_t set) {
    Access access = AccessAt(pointer, {});
    access.quad_keep = keep;
    access.quad_set = set;
    return EmitAccess(Op::kLoad, pointer, access, width);
  };
  Register value = load(3, 0);
  for (const uint8_t axis : {0, 1}) {
    const uint8_t keep = 2 >> axis;
    const Register slope = Compute(Op::kFsub, {load(keep, 1 << axis), load(keep, 0)});
    const Register distance = width == 32 ? Operand(id, 1, axis) : Compute(Op::kF2f, {Operand(id, 1, axis)}, width);
    value = Compute(Op::kFfma, {slope, distance, value});
  }
  program_.steps.back().approximate = true;
  return value;
}

// An array lies in local memory. Any other register is written as a phi is, so it too can carry a handle.
void Decoder::DeclareRegister(ir::InstrId id) {
  const ir::TypeId type = shader_[id].attrs.type;
  if (!shader_[type].is_leaf()) {
    pointers_[id.index] = {.type = type, .base = Reserve(program_.local_bytes, shader_[type].size)};
    return;
  }
  const ir::Shape shape = shader_[type].shape();
  values_[id.index] = Allocate(shape);
  for (uint32_t index = 0; index < shape.components; ++index) Move(values_[id.index][index], Undefined(shape.bits));
}

void Decoder::AccessRegister(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  Pointer element = pointers_[shader_.operand(id, 0).index];
  if (shader_.operand(id, 1)) {
    element = PointAtPosition(element, Compute(Op::kIadd, {Operand(id, 1), Literal(instr.attrs.base)}));
  } else if (element.type) {
    element = Child(element, instr.attrs.base);
  }
  const ir::Shape shape = shader_.shape(instr.op == Op::kLoadReg ? id : shader_.operand(id, 2));
  for (uint32_t index = 0; index < shape.components; ++index) {
    if ((instr.attrs.keep >> index & 1) != 0) continue;
    const Pointer part = ComponentOf(element, index, shape.bits);
    if (instr.op == Op::kLoadReg) {
      values_[id.index][index] =
          element.type ? LoadScalar(part, {}, shape.bits) : Compute(Op::kMov, {Operand(id, 0, index)});
    } else if (element.type) {
      StoreScalar(part, {}, Operand(id, 2, index));
    } else {
      Move(Operand(id, 0, index), Operand(id, 2, index));
    }
  }
}

bool Decoder::DecodeMemory(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  const bool lowered =
      instr.op == Op::kLoad || instr.op == Op::kStore || instr.op == Op::kAtomic || instr.op == Op::kInterpolate;
  const bool through_deref = instr.info().srcs[0].kind == ir::OperandType::Kind::kDeref;
  if (!lowered && !through_deref && instr.kind() != ir::OpKind::kDeref) return false;
  const Pointer pointer = lowered         ? LoweredPointer(id)
                          : through_deref ? pointers_[shader_.operand(id, 0).index]
                                          : Pointer{};
  const uint32_t data = lowered ? 2 : 1;
  Components& result = values_[id.index];
  switch (instr.op) {
    case Op::kDerefVar:
      pointers_[id.index] = PointAtVariable(id);
      break;
    case Op::kDerefCast:
      pointers_[id.index] = PointAtAddress(id);
      break;
    case Op::kDerefParam: {
      const ir::Param& param = shader_[function_].params[instr.attrs.index];
      const Components parts = ParamsOf(function_)[instr.attrs.index];
      pointers_[id.index] = {StorageOf(param.mode), param.type, parts[0], parts[1], parts[2]};
      break;
    }
    case Op::kDerefMember:
      pointers_[id.index] = Child(pointer, instr.attrs.index);
      break;
    case Op::kDerefArray:
      pointers_[id.index] = PointAtElement(pointer, shader_.operand(id, 1));
      break;
    case Op::kDerefAddress:
      result[0] = AddressOf(pointer);
      break;
    case Op::kArrayLength:
      result[0] = LengthOf(pointer);
      break;
    case Op::kCopyDeref:
      DecodeCopy(id);
      break;
    case Op::kAtomic:
    case Op::kAtomicDeref:
      result[0] = EmitAccess(Op::kAtomic, pointer, AccessAt(pointer, instr.attrs), instr.shape.bits, Operand(id, data),
                             Operand(id, data + 1));
      program_.accesses.back().result_used = shader_.has_uses(id);
      break;
    case Op::kStore:
    case Op::kStoreDeref: {
      const ir::Shape shape = shader_.shape(shader_.operand(id, data));
      for (uint32_t index = 0; index < shape.components; ++index) {
        StoreScalar(ComponentOf(pointer, index, shape.bits), instr.attrs, Operand(id, data, index));
      }
      break;
    }
    default:
      for (uint32_t index = 0; index < instr.shape.components; ++index) {
        const Pointer part = ComponentOf(pointer, index, instr.shape.bits);
        const bool loads = instr.op == Op::kLoad || instr.op == Op::kLoadDeref;
        result[index] = loads ? LoadScalar(part, instr.attrs, instr.shape.bits) : Interpolate(part, id);
      }
  }
  return true;
}

}  // namespace shrike::oracle::flat
