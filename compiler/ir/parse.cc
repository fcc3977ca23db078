// Recursive descent. Only phis and calls may name what comes later: phis are finished at the end of their function,
// and a first look over the text declares the functions.
#include <algorithm>
#include <bit>
#include <sstream>
#include <unordered_map>

#include "compiler/ir/body_reader.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/lexer.h"
#include "compiler/ir/query.h"
#include "compiler/ir/text.h"

namespace shrike::ir {
namespace {

using Kind = Lexer::Kind;

template <typename T>
class NameTable {
 public:
  void Define(std::string_view name, T id) {
    if (!ids_.emplace(name, id).second) Reject("{} is defined twice", name);
  }
  T Find(std::string_view name) const {
    const auto found = ids_.find(name);
    if (found == ids_.end()) Reject("{} is not defined", name);
    return found->second;
  }

 private:
  std::unordered_map<std::string_view, T> ids_;
};

template <typename Float>
Float ParseFloat(std::string_view text) {
  // libc++ 19 has no std::from_chars for floats.
  std::istringstream digits{std::string(text)};
  Float value = 0;
  if (!(digits >> value) || !digits.eof()) Reject("{:?} is not a float of this size", text);
  return value;
}

uint64_t ParseConstant(std::string_view text, uint32_t bits) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (text.contains('.')) {
    if (bits == 64) return std::bit_cast<uint64_t>(ParseFloat<double>(text));
    if (bits == 32) return std::bit_cast<uint32_t>(ParseFloat<float>(text));
    if (bits == 16) return std::bit_cast<uint16_t>(static_cast<_Float16>(ParseFloat<double>(text)));
    Reject("no float has {} bits", bits);
  }
  const bool negative = text.starts_with('-');
  const uint64_t magnitude = ParseUnsigned(text.substr(negative ? 1 : 0));
  if (magnitude > (negative ? uint64_t{1} << (bits - 1) : BitMask(bits)))
    Reject("{} does not fit in {} bits", text, bits);
  return (negative ? 0 - magnitude : magnitude) & BitMask(bits);
}

// Splits "32x4" or "f32" at its x. The count is 1 if there is none.
std::pair<std::string_view, uint64_t> SplitCount(std::string_view text) {
  const size_t times = text.find('x');
  return {text.substr(0, times), times == std::string_view::npos ? 1 : ParseUnsigned(text.substr(times + 1))};
}

class Parser {
 public:
  explicit Parser(Lexer& lexer) : lexer_(lexer) {}

  Shader Run() {
    lexer_.SkipNewlines();
    lexer_.Expect("shrike-ir");
    if (const uint32_t version = lexer_.ExpectNumber(); version != kTextVersion) {
      Unsupported("this is version {} of the text form; this release reads version {}", version, kTextVersion);
    }
    DeclareFunctions();
    for (EndLine(); lexer_.Peek().kind != Kind::kEnd; EndLine()) ParseDeclaration();
    return std::move(shader_);
  }

 private:
  struct ParsedSrc {
    Value value;
    std::string_view swizzle;
  };
  struct PhiSrc {
    InstrId phi;
    // Where "label: %value" stands.
    Lexer place;
  };

  void EndLine() {
    if (lexer_.Peek().kind != Kind::kEnd) lexer_.Expect(Kind::kNewline, "the end of the line");
    lexer_.SkipNewlines();
  }

  void DeclareFunctions() {
    const Lexer start = lexer_;
    while (lexer_.Peek().kind != Kind::kEnd) {
      if (lexer_.Take().text == "function" && lexer_.Peek().text.starts_with('@')) {
        functions_.Define(lexer_.Take().text, AddFunction(shader_, ""));
      }
    }
    lexer_ = start;
  }

  void ParseDeclaration() {
    if (lexer_.Accept("shader")) return ParseFields(shader_.info);
    if (lexer_.Accept("feedback")) return ParseFields(shader_.info.feedback.emplace_back());
    if (lexer_.Accept("print_format")) return ParseFields(shader_.info.print_formats.emplace_back());
    if (lexer_.Accept("type")) return ParseStruct();
    if (lexer_.Accept("var")) return ParseVariable();
    ParseFunction();
  }

  // Calls `parse_item` for each item of a list whose opening bracket has been taken.
  void ParseItems(std::string_view closing, auto parse_item) {
    if (lexer_.Accept(closing)) return;
    do {
      parse_item();
    } while (lexer_.Accept(","));
    lexer_.Expect(closing);
  }

  template <typename Record>
  void ParseFields(Record& record) {
    while (lexer_.Peek().kind == Kind::kWord) {
      Field field{.name = std::string(lexer_.Take().text)};
      if (!lexer_.Accept("=")) {
        field.numbers = {1};
      } else if (lexer_.Accept("(")) {
        ParseItems(")", [&] { ParseFieldItem(field); });
      } else {
        ParseFieldItem(field);
      }
      SetField(record, field);
    }
  }

  void ParseFieldItem(Field& field) {
    const std::string_view text = lexer_.Peek().text;
    if (lexer_.Peek().kind == Kind::kString) {
      field.strings.push_back(lexer_.ExpectString());
    } else if (text.starts_with("0x") || text.find_first_not_of("0123456789") == std::string_view::npos) {
      field.numbers.push_back(lexer_.ExpectNumber());
    } else {
      field.strings.emplace_back(lexer_.Expect(Kind::kWord, "a value"));
    }
  }

  void ParseStruct() {
    const std::string_view name = lexer_.ExpectName('$');
    lexer_.Expect("=");
    lexer_.Expect("{");
    std::vector<Member> members;
    ParseItems("}", [&] {
      const uint32_t offset = lexer_.ExpectNumber();
      lexer_.Expect(":");
      members.push_back({offset, ParseType()});
    });
    structs_.Define(name, shader_.types.Struct(std::move(members)));
  }

  TypeId ParseType(uint32_t depth = 0) {
    if (depth > kMaxTypeDepth) Unsupported("a type is nested deeper than the limit of {}", kMaxTypeDepth);
    if (lexer_.Peek().kind == Kind::kName) return structs_.Find(lexer_.ExpectName('$'));
    if (lexer_.Accept("[")) {
      const TypeId element = ParseType(depth + 1);
      const uint32_t length = lexer_.Accept(";") ? lexer_.ExpectNumber() : 0;
      lexer_.Expect("]");
      return shader_.types.Array(element, length, ParseStride());
    }
    const auto [name, count] = SplitCount(lexer_.Expect(Kind::kWord, "a type"));
    const size_t kind = std::string_view("uif").find(name.substr(0, 1));
    if (name != "bool" && (name.empty() || kind == std::string_view::npos)) Reject("there is no type {:?}", name);
    const Shape shape = ReadShape(name == "bool" ? 1 : ParseUnsigned(name.substr(1)), count);
    const TypeId scalar =
        shader_.types.Scalar(name == "bool" ? ScalarKind::kBool : static_cast<ScalarKind>(kind), shape.bits);
    return shader_.types.Vector(scalar, shape.components, ParseStride());
  }

  uint32_t ParseStride() { return lexer_.Accept("/") ? lexer_.ExpectNumber() : 0; }

  Shape ParseShape() {
    const auto [bits, count] = SplitCount(lexer_.Expect(Kind::kWord, "a shape, such as 32 or 16x4"));
    return ReadShape(ParseUnsigned(bits), count);
  }

  void ParseVariable() {
    const VarId var = shader_.variables.Add({});
    variables_.Define(lexer_.ExpectName('@'), var);
    lexer_.Expect(":");
    shader_[var].type = ParseType();
    if (lexer_.Accept("in")) shader_[var].function = functions_.Find(lexer_.ExpectName('@'));
    ParseFields(shader_[var]);
  }

  Param ParseParam() {
    const std::optional<uint32_t> mode = FindAttributeValue(Attribute::kMode, lexer_.Peek().text);
    if (!mode) return {.shape = ParseShape()};
    lexer_.Take();
    return {kPointer, static_cast<Mode>(*mode), ParseType()};
  }

  void ParseFunction() {
    const bool is_entry = lexer_.Accept("entry");
    if (is_entry && shader_.entry) Reject("there is already an entry function");
    lexer_.Expect("function");
    const FunctionId function = functions_.Find(lexer_.ExpectName('@'));
    if (is_entry) shader_.entry = function;
    if (lexer_.Peek().kind == Kind::kString) shader_[function].name = lexer_.ExpectString();
    if (lexer_.Accept("(")) ParseItems(")", [&] { shader_[function].params.push_back(ParseParam()); });
    lexer_.Expect("{");

    values_ = {};
    labels_ = {};
    BodyReader body(shader_, function);
    do {
      EndLine();
    } while (ParseStatement(body));
    FinishPhis();
  }

  // Returns false after the brace that closes the function.
  bool ParseStatement(BodyReader& body) {
    if (lexer_.Accept("}")) {
      const bool was_then =
          shader_[shader_[body.block()].parent].kind == NodeKind::kIf && shader_[body.block()].arm == kThen;
      if (!body.EndList()) return false;
      if (was_then && !lexer_.Accept("else")) return body.EndList();
      if (was_then) lexer_.Expect("{");
    } else if (lexer_.Accept("if")) {
      body.BeginIf(values_.Find(lexer_.ExpectName('%')));
      lexer_.Expect("{");
    } else if (lexer_.Accept("loop")) {
      body.BeginLoop();
      lexer_.Expect("{");
    } else if (AtLabel()) {
      labels_.Define(TakeLabel(), body.block());
    } else {
      ParseInstr(body);
    }
    return true;
  }

  bool AtLabel() const { return lexer_.Peek().kind == Kind::kWord && lexer_.PeekSecond().text == ":"; }

  std::string_view TakeLabel() {
    const std::string_view label = lexer_.Expect(Kind::kWord, "a label");
    lexer_.Expect(":");
    return label;
  }

  void ParseInstr(BodyReader& body) {
    std::string_view name;
    Shape shape;
    if (lexer_.Peek().kind == Kind::kName) {
      name = lexer_.ExpectName('%');
      shape = lexer_.Accept(":") ? ParseShape() : kPointer;
      lexer_.Expect("=");
    }
    const OpInfo& info = Info(ReadOp(lexer_.Expect(Kind::kWord, "an instruction or '}'")));
    if (HasStatedShape(info) != (shape.bits != 0) || (info.kind == OpKind::kDeref) != (shape == kPointer)) {
      Reject("write '{}{}'",
             HasStatedShape(info)          ? "%name:shape = "
             : info.kind == OpKind::kDeref ? "%name = "
                                           : "",
             info.name);
    }
    const std::vector<ParsedSrc> srcs = info.op == Op::kPhi ? std::vector<ParsedSrc>{} : ParseSrcs(info);
    const InstrId instr = body.Append(info.op, shape, srcs.size());
    for (uint32_t i = 0; i < srcs.size(); ++i)
      shader_.SetSrc(instr, i, srcs[i].value, ToSwizzle(instr, i, srcs[i].swizzle));
    if (info.op == Op::kPhi) ParsePhiSrcs(instr);
    for (uint32_t i = 0; info.op == Op::kConst && i < shape.components; ++i) {
      if (i > 0) lexer_.Expect(",");
      shader_[instr].constant[i] = ParseConstant(lexer_.Expect(Kind::kWord, "a constant"), shape.bits);
    }
    while (lexer_.Peek().kind == Kind::kWord) ParseAttribute(shader_[instr]);
    if (!name.empty()) values_.Define(name, instr);
  }

  std::vector<ParsedSrc> ParseSrcs(const OpInfo& info) {
    std::vector<ParsedSrc> srcs;
    if (lexer_.Peek().kind != Kind::kName && lexer_.Peek().text != "_" && !AtLabel()) return srcs;
    do {
      const size_t position = info.kind == OpKind::kTexture ? ParseTexSrcName() : srcs.size();
      srcs.resize(std::max(srcs.size(), position + 1));
      if (lexer_.Accept("_")) continue;
      srcs[position].value = values_.Find(lexer_.ExpectName('%'));
      if (lexer_.Accept(".")) srcs[position].swizzle = lexer_.Expect(Kind::kWord, "a swizzle");
    } while (lexer_.Accept(","));
    return srcs;
  }

  uint32_t ParseTexSrcName() {
    const std::string_view name = TakeLabel();
    for (uint32_t position = 0; position < kNumTexSrcs; ++position) {
      if (TexSrcName(position) == name) return position;
    }
    Reject("there is no texture source {:?}", name);
  }

  Swizzle ToSwizzle(InstrId instr, uint32_t position, std::string_view letters) const {
    Swizzle swizzle = kIdentitySwizzle;
    if (letters.empty()) return swizzle;
    if (shader_[instr].kind() != OpKind::kAlu) Reject("only ALU sources have a swizzle");
    const uint32_t count = ComponentsRead(shader_[instr], position);
    if (letters.size() != count || letters.find_first_not_of("xyzw") != std::string_view::npos) {
      Reject("the swizzle {:?} must be {} of the letters xyzw", letters, count);
    }
    std::ranges::transform(letters, swizzle.begin(), [](char letter) { return std::string_view("xyzw").find(letter); });
    return swizzle;
  }

  void ParsePhiSrcs(InstrId phi) {
    if (!AtLabel()) return;
    do {
      phi_srcs_.push_back({phi, lexer_});
      TakeLabel();
      lexer_.ExpectName('%');
    } while (lexer_.Accept(","));
  }

  void FinishPhis() {
    const Lexer end = lexer_;
    for (const PhiSrc& src : std::exchange(phi_srcs_, {})) {
      lexer_ = src.place;
      const NodeId predecessor = labels_.Find(TakeLabel());
      shader_.AddPhiSrc(src.phi, predecessor, values_.Find(lexer_.Take().text));
    }
    lexer_ = end;
  }

  void ParseAttribute(Instr& instr) {
    const Attribute attribute = ReadAttribute(instr.op, lexer_.Take().text);
    const AttributeInfo& info = Info(attribute);
    if (info.value_names.empty() && info.max == 1) return instr.attrs.Set(attribute, 1);
    lexer_.Expect("=");
    if (attribute == Attribute::kVar) {
      instr.attrs.var = variables_.Find(lexer_.ExpectName('@'));
    } else if (attribute == Attribute::kCallee) {
      instr.attrs.callee = functions_.Find(lexer_.ExpectName('@'));
    } else if (attribute == Attribute::kType) {
      instr.attrs.type = ParseType();
    } else if (info.value_names.empty()) {
      instr.attrs.Set(attribute, ReadAttributeValue(attribute, lexer_.ExpectNumber()));
    } else {
      instr.attrs.Set(attribute, ReadAttributeValue(attribute, lexer_.Expect(Kind::kWord, "a value")));
    }
  }

  Lexer& lexer_;
  Shader shader_;
  NameTable<TypeId> structs_;
  NameTable<VarId> variables_;
  NameTable<FunctionId> functions_;
  // Of the current function.
  NameTable<Value> values_;
  NameTable<NodeId> labels_;
  std::vector<PhiSrc> phi_srcs_;
};

}  // namespace

Result<Shader> Parse(std::string_view text) {
  Lexer lexer(text);
  Result<Shader> shader = Guard([&] { return Parser(lexer).Run(); });
  if (!shader) shader.error().message = fmt::format("{}: {}", lexer.place(), shader.error().message);
  return shader;
}

}  // namespace shrike::ir
