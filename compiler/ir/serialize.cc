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

class Writer {
 public:
  explicit Writer(const Shader& shader) : shader_(shader), numbers_(shader), op_names_(AllOps().size()) {}

  Bytes Run() {
    bytes_.reserve(1024 + 16 * size_t{shader_.instr_limit()});
    bytes_.assign(binary::kMagic.begin(), binary::kMagic.end());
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
    return std::move(bytes_);
  }

 private:
  void Number(uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes_.push_back(number | 0x80);
    bytes_.push_back(number);
  }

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
    bytes_.insert(bytes_.end(), text.begin(), text.end());
    auto* const kept = static_cast<char*>(arena_.allocate(text.size(), 1));
    return strings_.emplace(std::string_view(kept, text.copy(kept, text.size())), strings_.size() + 1).first->second;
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
    if (uint32_t& name = op_names_[static_cast<size_t>(instr.op)]; name != 0) {
      Number(name);
    } else {
      name = String(info.name);
    }
    if (HasStatedShape(info)) {
      Number(instr.shape.bits);
      Number(instr.shape.components);
    }
    for (uint32_t i = 0; instr.op == Op::kConst && i < instr.shape.components; ++i) Number(instr.constant[i]);
    uint32_t given = instr.num_srcs;
    while (given > 0 && !shader_.operand(id, given - 1)) --given;
    Number(given);
    for (uint32_t i = 0; i < given; ++i) {
      const Src& src = shader_[instr.src_id(i)];
      Number(numbers_.values[src.value]);
      if (instr.op == Op::kPhi) Number(numbers_.blocks[src.predecessor]);
      if (info.kind == OpKind::kAlu) Number(PackSwizzle(src.swizzle, ComponentsRead(instr, i)));
    }
    AttributeList(instr);
  }

  static uint32_t PackSwizzle(const Swizzle& swizzle, uint32_t count) {
    uint32_t packed = 0;
    for (uint32_t i = 0; i < count; ++i) packed |= swizzle[i] << (2 * i);
    return packed;
  }

  void AttributeList(const Instr& instr) {
    std::array<Attribute, 32> present;
    size_t count = 0;
    for (uint32_t row = instr.info().attributes; row != 0; row &= row - 1) {
      const auto attribute = static_cast<Attribute>(std::countr_zero(row));
      if (instr.attrs.Get(attribute) != kDefaults.Get(attribute)) present[count++] = attribute;
    }
    List(std::span(present).first(count), [&](Attribute attribute) {
      const AttributeInfo& info = Info(attribute);
      String(info.name);
      if (attribute == Attribute::kVar) return Number(numbers_.variables[instr.attrs.var]);
      if (attribute == Attribute::kCallee) return Number(numbers_.functions[instr.attrs.callee]);
      if (attribute == Attribute::kType) return TypeRef(instr.attrs.type);
      if (info.value_names.empty()) return Number(instr.attrs.Get(attribute));
      String(info.value_names[instr.attrs.Get(attribute)]);
    });
  }

  static constexpr Attributes kDefaults{};

  const Shader& shader_;
  const Numbering numbers_;
  Bytes bytes_;
  std::pmr::monotonic_buffer_resource arena_{8192};
  std::pmr::unordered_map<std::string_view, uint32_t> strings_{128, &arena_};
  // The number of each op's name, to spare the look-up.
  std::vector<uint32_t> op_names_;
  IdMap<TypeId, uint32_t> types_;
  uint32_t num_types_ = 0;
};

}  // namespace

Bytes Serialize(const Shader& shader) { return Writer(shader).Run(); }

}  // namespace shrike::ir
