// Writes the binary form, whose grammar is in binary_layout.h.
#include <algorithm>
#include <bit>
#include <memory_resource>
#include <string>
#include <unordered_map>

#include "compiler/ir/binary.h"
#include "compiler/ir/binary_layout.h"
#include "compiler/ir/body_reader.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/numbering.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::ir {
namespace {

constexpr size_t kMaxNumberBytes = 10;

// Returns the end of the number.
uint8_t* Put(uint8_t* at, uint64_t number) {
  for (; number >= 0x80; number >>= 7) *at++ = number | 0x80;
  *at = number;
  return at + 1;
}

// For the numbers of values, where one byte and two are equally common, so that no branch tells them apart.
uint8_t* PutEvenly(uint8_t* at, uint32_t number) {
  if (number >= 0x4000) return Put(at, number);
  const uint32_t more = number >= 0x80 ? 1 : 0;
  at[0] = number | more << 7;
  at[1] = number >> 7;
  return at + 1 + more;
}

// A bit for each attribute that differs from its default.
uint32_t PresentAttributes(const Attributes& attrs) {
  constexpr Attributes kDefaults{};
  uint32_t present = 0;
#define SHRIKE_NOTE(name, field, type) \
  present |= uint32_t{attrs.field != kDefaults.field} << static_cast<int>(Attribute::k##name);
  SHRIKE_ATTRIBUTES(SHRIKE_NOTE)
#undef SHRIKE_NOTE
  return present;
}

class Writer {
 public:
  explicit Writer(const Shader& shader) : shader_(shader), numbers_(shader), op_names_(AllOps().size()) {}

  Bytes Run() {
    Append(binary::kMagic);
    Number(kBinaryVersion);
    Fields(FieldsOf(shader_.info));
    List(shader_.info.feedback, [&](const FeedbackOutput& output) { Fields(FieldsOf(output)); });
    List(shader_.info.print_formats, [&](const PrintFormat& format) { Fields(FieldsOf(format)); });
    List(shader_.functions.ids(), [&](FunctionId function) { Signature(shader_[function]); });
    Number(numbers_.functions[shader_.entry]);
    List(shader_.variables.ids(), [&](VarId var) {
      TypeRef(shader_[var].type);
      Number(numbers_.functions[shader_[var].function]);
      Fields(FieldsOf(shader_[var]));
    });
    for (const FunctionId function : shader_.functions.ids()) Code(shader_[function].body, 0);
    bytes_.resize(size_);
    return std::move(bytes_);
  }

 private:
  uint8_t* Reserve(size_t count) {
    if (size_ + count > bytes_.size()) [[unlikely]] {
      bytes_.resize(std::max(2 * size_, size_t{4} * shader_.instr_limit()) + count + 1024);
    }
    return bytes_.data() + size_;
  }

  void Append(std::string_view text) {
    std::ranges::copy(text, Reserve(text.size()));
    size_ += text.size();
  }

  void Number(uint64_t number) { size_ = Put(Reserve(kMaxNumberBytes), number) - bytes_.data(); }

  void List(const auto& items, auto write_item) {
    Number(items.size());
    for (const auto& item : items) write_item(item);
  }

  uint32_t String(std::string_view text) {
    if (const auto found = strings_.find(text); found != strings_.end()) {
      Number(found->second);
      return found->second;
    }
    Number(0);
    Number(text.size());
    Append(text);
    auto* const kept = static_cast<char*>(arena_.allocate(text.size(), 1));
    return strings_.emplace(std::string_view(kept, text.copy(kept, text.size())), strings_.size() + 1).first->second;
  }

  // For a string whose number the caller keeps, to spare the look-up.
  void String(std::string_view text, uint32_t& number) {
    if (number == 0) {
      number = String(text);
    } else {
      Number(number);
    }
  }

  void Fields(const std::vector<Field>& fields) {
    List(fields, [&](const Field& field) {
      String(field.name);
      List(field.numbers, [&](uint32_t number) { Number(number); });
      List(field.strings, [&](const std::string& text) { String(text); });
    });
  }

  void TypeRef(TypeId id) {
    Number(types_[id]);
    if (types_[id] != 0) return;
    const Type& type = shader_[id];
    String(binary::kTypeKinds[static_cast<size_t>(type.kind)]);
    if (type.kind == Type::Kind::kScalar) {
      String(binary::kScalarKinds[static_cast<size_t>(type.scalar)]);
      Number(type.bits);
    } else if (type.kind == Type::Kind::kStruct) {
      List(type.members, [&](const Member& member) {
        Number(member.offset);
        TypeRef(member.type);
      });
    } else {
      TypeRef(type.element);
      Number(type.length);
      Number(type.stride);
    }
    types_[id] = ++num_types_;
  }

  void Signature(const Function& function) {
    String(function.name);
    List(function.params, [&](const Param& param) {
      Number(param.shape.bits);
      if (param.shape != kPointer) return Number(param.shape.components);
      String(ModeName(param.mode));
      TypeRef(param.type);
    });
  }

  void Code(NodeId parent, uint32_t arm) {
    for (const NodeId id : Children(shader_, parent, arm)) {
      const Node& node = shader_[id];
      for (const InstrId instr : Instrs(shader_, id)) Instruction(instr);
      if (node.kind != NodeKind::kBlock) Number(node.kind == NodeKind::kIf ? binary::kIf : binary::kLoop);
      if (node.kind == NodeKind::kIf) Number(numbers_.values[ConditionOf(shader_, id)]);
      for (uint32_t inner = 0; inner < NumArms(node); ++inner) Code(id, inner);
    }
    Number(binary::kEnd);
  }

  void Instruction(InstrId id) {
    const Instr& instr = shader_[id];
    const OpInfo& info = instr.info();
    Number(binary::kInstr);
    String(info.name, op_names_[static_cast<size_t>(instr.op)]);
    uint8_t* at = Reserve(kMaxNumberBytes * (3 + kMaxComponents + size_t{2} * instr.num_srcs));
    if (HasStatedShape(info)) at = Put(Put(at, instr.shape.bits), instr.shape.components);
    for (uint32_t i = 0; instr.op == Op::kConst && i < instr.shape.components; ++i) at = Put(at, instr.constant[i]);
    uint32_t given = instr.num_srcs;
    while (given > 0 && !shader_[instr.src_id(given - 1)].value) --given;
    at = Put(at, given);
    for (uint32_t i = 0; i < given; ++i) {
      const Src& src = shader_[instr.src_id(i)];
      at = PutEvenly(at, numbers_.values[src.value]);
      if (instr.op == Op::kPhi) at = PutEvenly(at, numbers_.blocks[src.predecessor]);
      if (info.kind == OpKind::kAlu) at = Put(at, PackSwizzle(src.swizzle, ComponentsRead(instr, i)));
    }
    size_ = at - bytes_.data();
    AttributeList(instr);
  }

  static uint32_t PackSwizzle(const Swizzle& swizzle, uint32_t count) {
    const uint32_t packed = (swizzle[0] & 3) | (swizzle[1] & 3) << 2 | (swizzle[2] & 3) << 4 | (swizzle[3] & 3) << 6;
    return packed & BitMask(2 * count);
  }

  void AttributeList(const Instr& instr) {
    const uint32_t row = instr.info().attributes;
    const uint32_t present = row == 0 ? 0 : row & PresentAttributes(instr.attrs);
    Number(std::popcount(present));
    for (uint32_t rest = present; rest != 0; rest &= rest - 1) {
      AttributeOf(instr.attrs, static_cast<Attribute>(std::countr_zero(rest)));
    }
  }

  void AttributeOf(const Attributes& attrs, Attribute attribute) {
    const AttributeInfo& info = Info(attribute);
    String(info.name, attribute_names_[static_cast<size_t>(attribute)]);
    if (attribute == Attribute::kVar) return Number(numbers_.variables[attrs.var]);
    if (attribute == Attribute::kCallee) return Number(numbers_.functions[attrs.callee]);
    if (attribute == Attribute::kType) return TypeRef(attrs.type);
    if (info.value_names.empty()) return Number(attrs.Get(attribute));
    String(info.value_names[attrs.Get(attribute)]);
  }

  const Shader& shader_;
  const Numbering numbers_;
  // Only the first `size_` are written.
  Bytes bytes_;
  size_t size_ = 0;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::unordered_map<std::string_view, uint32_t> strings_{128, &arena_};
  std::vector<uint32_t> op_names_;
  std::array<uint32_t, 32> attribute_names_ = {};
  IdMap<TypeId, uint32_t> types_;
  uint32_t num_types_ = 0;
};

}  // namespace

Bytes Serialize(const Shader& shader) { return Writer(shader).Run(); }

}  // namespace shrike::ir
