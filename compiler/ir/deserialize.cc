#include <algorithm>
#include <bit>
#include <string>

#include "compiler/ir/binary.h"
#include "compiler/ir/binary_layout.h"
#include "compiler/ir/body_reader.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/fields.h"
#include "runtime/base/limits.h"

namespace shrike::ir {
namespace {

template <typename T>
T& Numbered(std::vector<T>& table, uint64_t number, std::string_view what) {
  if (number == 0 || number > table.size()) Reject("there is no {} number {}", what, number);
  return table[number - 1];
}

class Reader {
 public:
  explicit Reader(ByteSpan bytes) : bytes_(bytes) {}

  size_t offset() const { return offset_; }

  Shader Run() {
    if (!LooksLikeBinary(bytes_)) Reject("binary IR starts with \"{}\"", binary::kMagic);
    offset_ = binary::kMagic.size();
    if (const uint64_t version = Number(); version != kBinaryVersion) {
      Unsupported("this is version {} of the binary form; this release reads version {}", version, kBinaryVersion);
    }
    Fields(shader_.info);
    List([&] { Fields(shader_.info.feedback.emplace_back()); });
    List([&] { Fields(shader_.info.print_formats.emplace_back()); });
    List([&] { Signature(); });
    shader_.entry = Optional(functions_, "function");
    List([&] {
      Variable variable{.type = TypeRef(), .function = Optional(functions_, "function")};
      Fields(variable);
      variables_.push_back(shader_.variables.Add(std::move(variable)));
    });
    for (const FunctionId function : functions_) Body(function);
    if (offset_ != bytes_.size()) Reject("bytes follow the end of the shader");
    return std::move(shader_);
  }

 private:
  struct StoredString {
    std::string_view text;
    // Filled when the string first names one.
    std::optional<Op> op;
    std::optional<Attribute> attribute;
  };
  struct PhiSrc {
    SrcId src;
    uint64_t value;
    uint64_t block;
  };

  [[gnu::always_inline]] uint64_t Number() {
    return offset_ < bytes_.size() && bytes_[offset_] < 0x80 ? bytes_[offset_++] : LongNumber();
  }

  // For the numbers of values, where one byte and two are equally common, so that no branch tells them apart.
  [[gnu::always_inline]] uint64_t NumberEvenly() {
    if (bytes_.size() - offset_ < 2 || (bytes_[offset_] & bytes_[offset_ + 1]) >= 0x80) return LongNumber();
    const uint32_t more = bytes_[offset_] >> 7;
    const uint32_t number = (bytes_[offset_] & 0x7fU) | (bytes_[offset_ + 1] * more) << 7;
    offset_ += 1 + more;
    return number;
  }

  [[gnu::noinline]] uint64_t LongNumber() {
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 64; shift += 7) {
      if (offset_ == bytes_.size()) Reject("the file ends early");
      const uint8_t byte = bytes_[offset_++];
      number |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return number;
    }
    Reject("a number has more than 64 bits");
  }

  [[gnu::always_inline]] uint32_t Word() {
    const uint64_t number = Number();
    if (number > UINT32_MAX) Reject("{} does not fit in 32 bits", number);
    return static_cast<uint32_t>(number);
  }

  // Of items that take at least a byte each.
  [[gnu::always_inline]] uint32_t Count() {
    const uint32_t count = Word();
    if (count > bytes_.size() - offset_) Reject("the file ends before the {} items announced", count);
    return count;
  }

  void List(auto read_item) {
    for (uint32_t count = Count(); count > 0; --count) read_item();
  }

  template <typename T>
  T Optional(std::vector<T>& table, std::string_view what) {
    const uint64_t number = Number();
    return number == 0 ? T{} : Numbered(table, number, what);
  }

  StoredString& StringEntry() {
    if (const uint64_t number = Number(); number != 0) return Numbered(strings_, number, "string");
    const uint32_t size = Count();
    offset_ += size;
    return strings_.emplace_back(AsText(bytes_.subspan(offset_ - size, size)));
  }

  std::string_view Name() { return StringEntry().text; }

  std::string Text() {
    const std::string_view text = Name();
    copied_bytes_ += text.size();
    if (copied_bytes_ > kMaxIrStringBytes) Unsupported("the strings pass the limit of {} MiB", kMaxIrStringBytes >> 20);
    return std::string(text);
  }

  template <typename Enum>
  Enum Choice(std::span<const std::string_view> names) {
    const std::string_view name = Name();
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) Reject("there is no kind of type {:?}", name);
    return static_cast<Enum>(found - names.begin());
  }

  template <typename Record>
  void Fields(Record& record) {
    List([&] {
      Field field{.name = Text()};
      List([&] { field.numbers.push_back(Word()); });
      List([&] { field.strings.push_back(Text()); });
      SetField(record, field);
    });
  }

  TypeId TypeRef(uint32_t depth = 0) {
    if (const TypeId known = Optional(types_, "type")) return known;
    if (depth > kMaxTypeDepth) Unsupported("a type is nested deeper than the limit of {}", kMaxTypeDepth);
    const TypeId type = NewType(depth + 1);
    return types_.emplace_back(type);
  }

  TypeId NewType(uint32_t depth) {
    const auto kind = Choice<Type::Kind>(binary::kTypeKinds);
    if (kind == Type::Kind::kScalar) {
      const auto scalar = Choice<ScalarKind>(binary::kScalarKinds);
      return shader_.types.Scalar(scalar, Word());
    }
    if (kind == Type::Kind::kStruct) {
      std::vector<Member> members;
      List([&] { members.push_back({Word(), TypeRef(depth)}); });
      return shader_.types.Struct(std::move(members));
    }
    const TypeId element = TypeRef(depth);
    const uint32_t length = Word();
    return kind == Type::Kind::kVector ? shader_.types.Vector(element, length, Word())
                                       : shader_.types.Array(element, length, Word());
  }

  void Signature() {
    std::string name = Text();
    std::vector<Param> params;
    List([&] {
      if (const uint64_t bits = Number(); bits != 0) {
        params.push_back({.shape = ReadShape(bits, Number())});
      } else {
        params.push_back({kPointer, static_cast<Mode>(ReadAttributeValue(Attribute::kMode, Name())), TypeRef()});
      }
    });
    functions_.push_back(AddFunction(shader_, std::move(name), std::move(params)));
  }

  void Body(FunctionId function) {
    BodyReader body(shader_, function);
    std::vector<NodeId> blocks = {body.block()};
    values_.clear();
    while (Item(body)) {
      if (body.block() != blocks.back()) blocks.push_back(body.block());
    }
    for (const PhiSrc& phi : std::exchange(phi_srcs_, {})) {
      shader_.SetValue(phi.src, Numbered(values_, phi.value, "value"));
      shader_[phi.src].predecessor = Numbered(blocks, phi.block, "block");
    }
  }

  // Returns false at the end of the body.
  bool Item(BodyReader& body) {
    switch (const uint64_t item = Number()) {
      case binary::kEnd:
        return body.EndList();
      case binary::kInstr:
        Instruction(body);
        return true;
      case binary::kIf:
        body.BeginIf(Numbered(values_, Number(), "value"));
        return true;
      case binary::kLoop:
        body.BeginLoop();
        return true;
      default:
        Reject("there is no item of kind {}", item);
    }
  }

  void Instruction(BodyReader& body) {
    StoredString& name = StringEntry();
    if (!name.op) name.op = ReadOp(name.text);
    const OpInfo& info = Info(*name.op);
    Shape shape;
    if (HasStatedShape(info)) {
      const uint64_t bits = Number();
      shape = ReadShape(bits, Number());
    }
    const uint32_t constants = info.op == Op::kConst ? shape.components : 0;
    Constant constant = {};
    for (uint32_t i = 0; i < constants; ++i) constant[i] = Number();
    const uint32_t given = Count();
    const InstrId id = body.Append(info.op, shape, given);
    Instr& instr = shader_[id];
    for (uint32_t i = 0; i < constants; ++i) instr.constant[i] = constant[i];
    for (uint32_t i = 0; i < given; ++i) {
      if (info.op == Op::kPhi) {
        phi_srcs_.push_back({instr.src_id(i), NumberEvenly(), NumberEvenly()});
        continue;
      }
      const uint64_t number = NumberEvenly();
      const Value value = number == 0 ? Value{} : Numbered(values_, number, "value");
      shader_.SetSrc(id, i, value, info.kind == OpKind::kAlu ? UnpackSwizzle(Number()) : kIdentitySwizzle);
    }
    List([&] { AttributeOf(instr); });
    if (instr.shape != kNoResult) values_.push_back(id);
  }

  static Swizzle UnpackSwizzle(uint64_t packed) {
    const auto spread =
        static_cast<uint32_t>((packed & 3) | (packed & 12) << 6 | (packed & 48) << 12 | (packed & 192) << 18);
    static_assert(std::endian::native == std::endian::little);
    return std::bit_cast<Swizzle>(spread);
  }

  void AttributeOf(Instr& instr) {
    StoredString& name = StringEntry();
    if (!name.attribute || !instr.info().has(*name.attribute)) name.attribute = ReadAttribute(instr.op, name.text);
    const Attribute attribute = *name.attribute;
    if (attribute == Attribute::kVar) {
      instr.attrs.var = Optional(variables_, "variable");
    } else if (attribute == Attribute::kCallee) {
      instr.attrs.callee = Optional(functions_, "function");
    } else if (attribute == Attribute::kType) {
      instr.attrs.type = TypeRef();
    } else if (Info(attribute).value_names.empty()) {
      instr.attrs.Set(attribute, ReadAttributeValue(attribute, Number()));
    } else {
      instr.attrs.Set(attribute, ReadAttributeValue(attribute, Name()));
    }
  }

  ByteSpan bytes_;
  size_t offset_ = 0;
  size_t copied_bytes_ = 0;
  Shader shader_;
  std::vector<StoredString> strings_;
  std::vector<TypeId> types_;
  std::vector<FunctionId> functions_;
  std::vector<VarId> variables_;
  // Of the current function.
  std::vector<Value> values_;
  std::vector<PhiSrc> phi_srcs_;
};

}  // namespace

bool LooksLikeBinary(ByteSpan bytes) { return AsText(bytes).starts_with(binary::kMagic); }

Result<Shader> Deserialize(ByteSpan bytes) {
  Reader reader(bytes);
  Result<Shader> shader = Guard([&] { return reader.Run(); });
  if (!shader) shader.error().message = fmt::format("byte {}: {}", reader.offset(), shader.error().message);
  return shader;
}

}  // namespace shrike::ir
