// Writes the text form. It prints invalid IR too, since the validator shows its errors in the text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <map>

#include "compiler/ir/fields.h"
#include "compiler/ir/numbering.h"
#include "compiler/ir/query.h"
#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"

namespace shrike::ir {
namespace {

std::string Quote(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c < 0x7f && c != '"' && c != '\\';
    quoted += plain ? std::string(1, c) : fmt::format("\\{:02x}", c);
  }
  return quoted + '"';
}

std::string FormatFields(const std::vector<Field>& fields) {
  std::string text;
  for (const Field& field : fields) {
    std::vector<std::string> items;
    items.reserve(field.numbers.size() + field.strings.size());
    for (const uint32_t number : field.numbers) items.push_back(std::to_string(number));
    for (const std::string& item : field.strings) {
      items.push_back(field.style == Field::Style::kBare  ? item
                      : field.style == Field::Style::kHex ? fmt::format("x\"{:02x}\"", fmt::join(AsBytes(item), ""))
                                                          : Quote(item));
    }
    text += items.size() == 1 ? fmt::format(" {}={}", field.name, items[0])
                              : fmt::format(" {}=({})", field.name, fmt::join(items, ", "));
  }
  return text;
}

// Bits have no type, so this guesses: a small integer, an ordinary float, or neither.
std::string FormatConstant(uint64_t value, uint32_t bits) {
  if (bits == 1) return value != 0 ? "true" : "false";
  if (const int64_t number = SignExtend(value, bits); number >= -4096 && number <= 65536) return std::to_string(number);
  const float single = std::bit_cast<float>(static_cast<uint32_t>(value));
  const double real = bits == 32 ? single : std::bit_cast<double>(value);
  if (bits < 32 || !(std::abs(real) >= 1e-4 && std::abs(real) <= 1e7)) return fmt::format("{:#x}", value);
  const std::string text = bits == 32 ? fmt::to_string(single) : fmt::to_string(real);
  return text.contains('.') ? text : text + ".0";
}

std::string FormatName(std::string_view prefix, uint32_t number) {
  return std::string(prefix).append(number == 0 ? "?" : fmt::format_int(number - 1).c_str());
}

class Printer {
 public:
  Printer(const Shader& shader, const std::vector<Note>& notes) : shader_(shader), numbers_(shader) {
    for (const Note& note : notes) notes_.emplace(note.instr, &note);
  }

  std::string Run() {
    for (const VarId var : shader_.variables.ids()) PrintVariable(var);
    for (const FunctionId function : shader_.functions.ids()) PrintFunction(function);
    std::string head = fmt::format("shrike-ir {}\nshader{}\n", kTextVersion, FormatFields(FieldsOf(shader_.info)));
    for (const FeedbackOutput& output : shader_.info.feedback)
      head += "feedback" + FormatFields(FieldsOf(output)) + '\n';
    for (const PrintFormat& format : shader_.info.print_formats) {
      head += "print_format" + FormatFields(FieldsOf(format)) + '\n';
    }
    return head + structs_ + text_;
  }

 private:
  std::string TypeName(TypeId id) {
    if (!shader_.types.alive(id)) return "?";
    const Type& type = shader_[id];
    if (type.kind == Type::Kind::kStruct) return StructName(id);
    if (type.kind == Type::Kind::kScalar) {
      return type.bits == 1 ? "bool" : fmt::format("{}{}", "uif"[static_cast<int>(type.scalar)], type.bits);
    }
    const std::string element = TypeName(type.element);
    const std::string stride = type.stride == shader_[type.element].size ? "" : fmt::format("/{}", type.stride);
    if (type.kind == Type::Kind::kVector) return fmt::format("{}x{}{}", element, type.length, stride);
    return type.length == 0 ? fmt::format("[{}]{}", element, stride)
                            : fmt::format("[{}; {}]{}", element, type.length, stride);
  }

  std::string StructName(TypeId id) {
    if (struct_numbers_[id] == 0) {
      std::vector<std::string> members;
      for (const Member& member : shader_[id].members) {
        members.push_back(fmt::format("{}: {}", member.offset, TypeName(member.type)));
      }
      structs_ += fmt::format("type ${} = {{{}}}\n", num_structs_, fmt::join(members, ", "));
      struct_numbers_[id] = ++num_structs_;
    }
    return FormatName("$", struct_numbers_[id]);
  }

  std::string Name(Value value) const { return value ? FormatName("%", numbers_.values[value]) : "_"; }
  std::string Name(NodeId block) const { return FormatName("b", numbers_.blocks[block]); }
  std::string Name(VarId var) const { return FormatName("@", numbers_.variables[var]); }
  std::string Name(FunctionId function) const { return FormatName("@f", numbers_.functions[function]); }

  void PrintVariable(VarId id) {
    const Variable& var = shader_[id];
    text_ += fmt::format("var {}: {}{}{}\n", Name(id), TypeName(var.type),
                         var.function ? " in " + Name(var.function) : "", FormatFields(FieldsOf(var)));
  }

  void PrintFunction(FunctionId id) {
    const Function& function = shader_[id];
    std::vector<std::string> params;
    params.reserve(function.params.size());
    for (const Param& param : function.params) {
      params.push_back(param.shape == kPointer ? fmt::format("{} {}", ModeName(param.mode), TypeName(param.type))
                                               : FormatShape(param.shape));
    }
    text_ += fmt::format("\n{}function {} {} ({}) {{\n", id == shader_.entry ? "entry " : "", Name(id),
                         Quote(function.name), fmt::join(params, ", "));
    PrintList(function.body, 0, 2);
    text_ += "}\n";
  }

  void PrintList(NodeId parent, uint32_t arm, uint32_t indent) {
    for (const NodeId id : Children(shader_, parent, arm)) {
      const Node& node = shader_[id];
      if (node.kind == NodeKind::kBlock) {
        PrintLine(indent, Name(id) + ':');
        for (const InstrId instr : Instrs(shader_, id)) PrintInstr(instr, indent + 2);
        continue;
      }
      if (node.kind == NodeKind::kIf) {
        PrintLine(indent + 2, fmt::format("if {} {{", Name(ConditionOf(shader_, id))));
        PrintNotes(node.condition, indent + 2, {3});
        PrintList(id, kThen, indent + 4);
      }
      PrintLine(indent + 2, node.kind == NodeKind::kIf ? "} else {" : "loop {");
      PrintList(id, NumArms(node) - 1, indent + 4);
      PrintLine(indent + 2, "}");
    }
  }

  void PrintInstr(InstrId id, uint32_t indent) {
    const Instr& instr = shader_[id];
    std::string line;
    if (instr.shape != kNoResult)
      line = Name(id) + (instr.shape == kPointer ? "" : ':' + FormatShape(instr.shape)) + " = ";
    line += instr.info().name;
    std::string_view separator = " ";
    for (uint32_t i = 0; instr.op == Op::kConst && i < std::min<uint32_t>(instr.shape.components, kMaxComponents);
         ++i) {
      (line += std::exchange(separator, ", ")) += FormatConstant(instr.constant[i], instr.shape.bits);
    }
    uint32_t given = instr.num_srcs;
    while (given > 0 && !shader_.operand(id, given - 1)) --given;
    std::vector<size_t> columns(given);
    for (uint32_t i = 0; i < given; ++i) {
      if (instr.kind() == OpKind::kTexture && !shader_.operand(id, i)) continue;
      line += std::exchange(separator, ", ");
      columns[i] = line.size();
      line += FormatSrc(id, i);
    }
    if (instr.attrs != Attributes()) {
      for (const AttributeInfo& attribute : AllAttributes()) {
        if (instr.attrs.Get(attribute.attribute) != Attributes().Get(attribute.attribute))
          line += FormatAttribute(instr.attrs, attribute);
      }
    }
    PrintLine(indent, line);
    PrintNotes(id, indent, columns);
  }

  std::string FormatSrc(InstrId id, uint32_t position) const {
    const Instr& instr = shader_[id];
    const Src& src = shader_.src(id, position);
    std::string text = Name(src.value);
    if (instr.op == Op::kPhi) return fmt::format("{}: {}", Name(src.predecessor), text);
    if (position >= instr.info().num_srcs || !shader_.alive(src.value)) return text;
    if (instr.kind() == OpKind::kTexture) return fmt::format("{}: {}", TexSrcName(position), text);
    if (instr.kind() != OpKind::kAlu) return text;
    const auto read = std::span(src.swizzle).first(std::min(ComponentsRead(instr, position), kMaxComponents));
    if (read.size() == shader_.shape(src.value).components &&
        std::equal(read.begin(), read.end(), kIdentitySwizzle.begin())) {
      return text;
    }
    text += '.';
    for (const uint8_t component : read) text += "xyzw?"[std::min<uint32_t>(component, kMaxComponents)];
    return text;
  }

  std::string FormatAttribute(const Attributes& attrs, const AttributeInfo& info) {
    const uint32_t value = attrs.Get(info.attribute);
    if (info.value_names.empty() && info.max == 1) return fmt::format(" {}", info.name);
    const std::string text = info.attribute == Attribute::kVar      ? Name(attrs.var)
                             : info.attribute == Attribute::kCallee ? Name(attrs.callee)
                             : info.attribute == Attribute::kType   ? TypeName(attrs.type)
                             : value < info.value_names.size()      ? std::string(info.value_names[value])
                                                                    : std::to_string(value);
    return fmt::format(" {}={}", info.name, text);
  }

  void PrintNotes(InstrId instr, uint32_t indent, const std::vector<size_t>& columns) {
    const auto [first, last] = notes_.equal_range(instr);
    for (auto entry = first; entry != last; ++entry) {
      const Note& note = *entry->second;
      const size_t column = note.src >= 0 && std::cmp_less(note.src, columns.size()) ? columns[note.src] : 0;
      text_ += fmt::format("#{:>{}} {}\n", '^', indent + column, note.text);
    }
  }

  void PrintLine(uint32_t indent, std::string_view line) { (text_.append(indent, ' ') += line) += '\n'; }

  const Shader& shader_;
  const Numbering numbers_;
  std::multimap<InstrId, const Note*> notes_;
  IdMap<TypeId, uint32_t> struct_numbers_;
  uint32_t num_structs_ = 0;
  std::string structs_;
  std::string text_;
};

}  // namespace

std::string FormatShape(Shape shape) {
  return shape.components == 1 ? std::to_string(shape.bits) : fmt::format("{}x{}", shape.bits, shape.components);
}

std::string Print(const Shader& shader, const std::vector<Note>& notes) { return Printer(shader, notes).Run(); }

}  // namespace shrike::ir
