// Each access computes its own offset from the whole chain, and leaves it to opt_cse to share the arithmetic.
#include "compiler/passes/common/lower_derefs.h"

#include <ranges>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/scalar.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

using ir::Mode;
using ir::Op;
using ir::Operand;
using ir::Value;

// The high word of every address in shared memory, which keeps it from being null.
constexpr uint32_t kSharedAddressTag = 1;

// A sum of `bits` bits that wraps: a value, which may be absent, and a constant.
struct Offset {
  uint32_t bits = 32;
  Value variable;
  uint64_t constant = 0;
};

// Lowers one instruction whose first source is a deref.
class AccessLowering {
 public:
  AccessLowering(ir::Shader& shader, ir::InstrId access, const VariableOffsets& offsets)
      : shader_(shader),
        builder_(ir::Builder::Replacing(shader, access)),
        access_(access),
        offsets_(offsets),
        pointee_(PointeeOf(shader, shader.operand(access, 0))),
        type_(shader[pointee_.type]) {}

  // Builds the replacement, and gives its result if it has one.
  Value Lower() {
    switch (shader_[access_].op) {
      case Op::kLoadDeref:
        return Load();
      case Op::kStoreDeref:
        Store();
        return {};
      case Op::kAtomicDeref:
        return Atomic();
      case Op::kInterpolateDeref:
        return Interpolate();
      case Op::kDerefAddress:
        return Address();
      case Op::kArrayLength:
        return ArrayLength();
      default:
        SHRIKE_FAIL("cannot lower a {} of a deref", shader_[access_].info().name);
    }
  }

 private:
  // The operands and attributes that load, store and atomic have in common.
  struct Place {
    Value offset;
    Value selector;
    ir::Attributes attrs;
  };

  Value source(uint32_t position) const { return shader_.operand(access_, position); }
  uint32_t memory_bits() const { return ir::MemoryBytes(type_.bits) * 8; }
  // The components that one lowered access can move.
  uint32_t consecutive() const { return type_.stride == ir::MemoryBytes(type_.bits) ? type_.length : 1; }

  Value Load() {
    Place place = Locate();
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < type_.shape().components; i += consecutive(), place.attrs.base += type_.stride) {
      parts.emplace_back(
          builder_.Emit(Op::kLoad, {memory_bits(), consecutive()}, {place.offset, place.selector}, place.attrs));
    }
    const Value value = builder_.Vec(parts);
    return type_.bits == 1 ? builder_.Ine(value, builder_.Int(0)) : value;
  }

  void Store() {
    Place place = Locate();
    const Value value = type_.bits == 1 ? builder_.Convert(Op::kB2i, source(1), 32) : source(1);
    for (uint32_t i = 0; i < type_.shape().components; i += consecutive(), place.attrs.base += type_.stride) {
      builder_.Emit(Op::kStore, ir::kNoResult, {place.offset, place.selector, Channels(value, i, consecutive())},
                    place.attrs);
    }
  }

  Value Atomic() {
    const Place place = Locate();
    return builder_.Emit(Op::kAtomic, type_.shape(), {place.offset, place.selector, source(1), source(2)}, place.attrs);
  }

  Value Interpolate() {
    const Place place = Locate();
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < type_.shape().components; ++i) {
      parts.emplace_back(builder_.Emit(Op::kInterpolate, {type_.bits, 1}, {place.offset, source(1)},
                                       {.base = place.attrs.base + i * type_.stride}));
    }
    return builder_.Vec(parts);
  }

  Value Address() {
    if (pointee_.mode == Mode::kShared) {
      const Value offset = Total(ComputeOffset(32));
      return builder_.Pack64(offset, builder_.Int(kSharedAddressTag));
    }
    Offset address = ComputeOffset(64);
    if (HasDescriptor(pointee_.mode)) Add(address, builder_.Emit(Op::kBufferAddress, {64, 1}, {Selector()}));
    return Total(address);
  }

  Value ArrayLength() {
    const Value start = Total(ComputeOffset(32));
    const Value size = builder_.Emit(Op::kBufferSize, {32, 1}, {Selector()});
    const Value bytes = builder_.Isub(builder_.Umax(size, start), start);
    return builder_.Udiv(bytes, builder_.Int(type_.stride));
  }

  Place Locate() {
    Offset offset = ComputeOffset(pointee_.mode == Mode::kGlobal ? 64 : 32);
    // The base has 32 bits, and needs room for the components' offsets too.
    if (offset.constant > INT32_MAX) offset = {offset.bits, Total(offset)};
    Place place{offset.variable ? offset.variable : builder_.Int(0, offset.bits), Selector(), shader_[access_].attrs};
    place.attrs.mode = IsLocal(pointee_.mode) ? Mode::kScratch : pointee_.mode;
    place.attrs.base = static_cast<uint32_t>(offset.constant);
    return place;
  }

  Value Selector() {
    if (!HasSelector(pointee_.mode)) return {};
    const Value selector = shader_.operand(pointee_.root, 0);
    if (!HasDescriptor(pointee_.mode)) return selector;
    const ir::Variable& variable = shader_[pointee_.var];
    return builder_.Emit(Op::kDescriptor, {32, 1}, {selector}, {.set = variable.set, .binding = variable.binding});
  }

  Offset ComputeOffset(uint32_t bits) {
    Offset offset{.bits = bits};
    if (pointee_.var) {
      offset.constant = offsets_[pointee_.var];
    } else {
      const Value address = shader_.operand(pointee_.root, 0);
      offset.variable = bits == 64 ? address : builder_.Unpack64Low(address);
    }
    for (const auto [deref, parent] : DerefSteps(shader_, source(0))) {
      if (shader_[deref].op == Op::kDerefMember) {
        offset.constant += parent->members[shader_[deref].attrs.index].offset;
      } else if (const std::optional<uint64_t> index = ResolveConstant(shader_, shader_.operand(deref, 1))) {
        offset.constant += *index * parent->stride;
      } else {
        const Value wide = builder_.Convert(Op::kU2u, shader_.operand(deref, 1), bits);
        Add(offset, builder_.Imul(wide, builder_.Int(parent->stride, bits)));
      }
    }
    return offset;
  }

  void Add(Offset& offset, Value term) {
    offset.variable = offset.variable ? builder_.Iadd(offset.variable, term) : term;
  }

  Value Total(Offset offset) {
    if (offset.constant != 0 || !offset.variable) Add(offset, builder_.Int(offset.constant, offset.bits));
    return offset.variable;
  }

  ir::Shader& shader_;
  ir::Builder builder_;
  ir::InstrId access_;
  const VariableOffsets& offsets_;
  ir::Pointee pointee_;
  const ir::Type& type_;
};

}  // namespace

bool LowerDerefs(ir::Shader& shader, bool (*chosen)(Mode), const VariableOffsets& offsets) {
  const auto is_chosen = [&](Value value) {
    return value && shader.shape(value) == ir::kPointer && chosen(PointeeOf(shader, value).mode);
  };
  std::vector<Value> derefs;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    if (is_chosen(instr)) {
      derefs.push_back(instr);
    } else if (shader[instr].num_srcs > 0 && is_chosen(shader.operand(instr, 0))) {
      if (const Value result = AccessLowering(shader, instr, offsets).Lower()) shader.ReplaceUses(instr, result);
      shader.Erase(instr);
    }
  }
  for (const Value deref : std::views::reverse(derefs)) shader.Erase(deref);
  return !derefs.empty();
}

}  // namespace shrike::passes
