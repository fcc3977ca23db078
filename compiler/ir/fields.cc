#include "compiler/ir/fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <type_traits>

#include "runtime/base/error.h"

namespace shrike::ir {
namespace {

// Each calls `visit` with the name of each field and a pointer to its member.
void ForEachField(const ShaderInfo&, auto visit) {
  visit("stage", &ShaderInfo::stage);
  visit("name", &ShaderInfo::name);
  visit("label", &ShaderInfo::label);
  visit("workgroup_size", &ShaderInfo::workgroup_size);
  visit("input_vertices", &ShaderInfo::input_vertices);
  visit("output_vertices", &ShaderInfo::output_vertices);
  visit("output_primitives", &ShaderInfo::output_primitives);
  visit("invocations", &ShaderInfo::invocations);
  visit("modes", &ShaderInfo::modes);
  visit("shared_bytes", &ShaderInfo::shared_bytes);
  visit("scratch_bytes", &ShaderInfo::scratch_bytes);
  visit("constant_data", &ShaderInfo::constant_data);
}

void ForEachField(const Variable&, auto visit) {
  visit("name", &Variable::name);
  visit("mode", &Variable::mode);
  visit("initializer", &Variable::initializer);
  visit("offset", &Variable::offset);
  visit("interpolation", &Variable::interpolation);
  visit("aliased", &Variable::aliased);
  visit("set", &Variable::set);
  visit("binding", &Variable::binding);
  visit("count", &Variable::count);
  visit("sampler", &Variable::sampler);
  visit("usage", &Variable::usage);
  visit("dim", &Variable::dim);
  visit("arrayed", &Variable::arrayed);
  visit("multisampled", &Variable::multisampled);
  visit("depth", &Variable::depth);
  visit("texel", &Variable::texel);
  visit("format", &Variable::format);
}

void ForEachField(const FeedbackOutput&, auto visit) {
  visit("record_offset", &FeedbackOutput::record_offset);
  visit("bytes", &FeedbackOutput::bytes);
  visit("stream", &FeedbackOutput::stream);
  visit("buffer", &FeedbackOutput::buffer);
  visit("buffer_offset", &FeedbackOutput::buffer_offset);
  visit("buffer_stride", &FeedbackOutput::buffer_stride);
}

void ForEachField(const PrintFormat&, auto visit) {
  visit("id", &PrintFormat::id);
  visit("text", &PrintFormat::text);
}

using Names = std::span<const std::string_view>;
constexpr auto kInterpolations = std::to_array<std::string_view>({"smooth", "flat", "no_perspective", "per_primitive"});
constexpr auto kUsages = std::to_array<std::string_view>({"none", "sampled", "storage", "attachment", "scene"});

Names NamesOf(Mode) { return Info(Attribute::kMode).value_names; }
Names NamesOf(ImageDim) { return Info(Attribute::kDim).value_names; }
Names NamesOf(TexelKind) { return Info(Attribute::kTexel).value_names; }
Names NamesOf(Interpolation) { return kInterpolations; }
Names NamesOf(ImageUsage) { return kUsages; }

template <typename T>
concept Named = requires(T value) { NamesOf(value); };
// A Format is stored as its number, which Vulkan fixes.
template <typename T>
concept Number = std::is_integral_v<T> || std::is_same_v<T, Format>;

Field Bare(std::string_view name) { return {.strings = {std::string(name)}, .style = Field::Style::kBare}; }

Field Encode(Number auto value) { return {.numbers = {static_cast<uint32_t>(value)}}; }
Field Encode(Named auto value) { return Bare(NamesOf(value)[static_cast<size_t>(value)]); }
Field Encode(Stage stage) { return Bare(StageName(stage)); }
Field Encode(const std::array<uint32_t, 3>& numbers) { return {.numbers = {numbers.begin(), numbers.end()}}; }
Field Encode(const std::string& text) { return {.strings = {text}}; }
Field Encode(const std::vector<std::string>& texts) { return {.strings = texts}; }
Field Encode(const Bytes& bytes) { return {.strings = {std::string(AsText(bytes))}, .style = Field::Style::kHex}; }

void Expect(const Field& field, size_t numbers, size_t strings) {
  if (field.numbers.size() == numbers && field.strings.size() == strings) return;
  Reject("'{}' takes {} {}", field.name, numbers + strings, numbers > 0 ? "number(s)" : "name(s) or string(s)");
}

const std::string& OneString(const Field& field) {
  Expect(field, 0, 1);
  return field.strings[0];
}

template <Number T>
void Decode(const Field& field, T& value) {
  Expect(field, 1, 0);
  value = static_cast<T>(field.numbers[0]);
}

template <Named T>
void Decode(const Field& field, T& value) {
  const Names names = NamesOf(value);
  const auto found = std::ranges::find(names, OneString(field));
  if (found == names.end()) Reject("'{}' is one of: {}", field.name, fmt::join(names, ", "));
  value = static_cast<T>(found - names.begin());
}

void Decode(const Field& field, Stage& stage) {
  const std::optional<Stage> found = FindStage(OneString(field));
  if (!found) Reject("there is no stage {:?}", field.strings[0]);
  stage = *found;
}

void Decode(const Field& field, std::array<uint32_t, 3>& numbers) {
  Expect(field, numbers.size(), 0);
  std::ranges::copy(field.numbers, numbers.begin());
}

void Decode(const Field& field, std::string& text) { text = OneString(field); }

void Decode(const Field& field, std::vector<std::string>& texts) {
  Expect(field, 0, field.strings.size());
  texts = field.strings;
}

void Decode(const Field& field, Bytes& bytes) {
  const std::string& text = OneString(field);
  bytes.assign(text.begin(), text.end());
}

}  // namespace

template <typename Record>
std::vector<Field> FieldsOf(const Record& record) {
  const Record defaults;
  std::vector<Field> fields;
  fields.reserve(6);
  ForEachField(record, [&](std::string_view name, auto member) {
    if (record.*member != defaults.*member) fields.emplace_back(Encode(record.*member)).name = name;
  });
  return fields;
}

template <typename Record>
void SetField(Record& record, const Field& field) {
  bool known = false;
  ForEachField(record, [&](std::string_view name, auto member) {
    if (name != field.name) return;
    Decode(field, record.*member);
    known = true;
  });
  if (!known) Reject("there is no field {:?} here", field.name);
}

template std::vector<Field> FieldsOf(const ShaderInfo&);
template std::vector<Field> FieldsOf(const Variable&);
template std::vector<Field> FieldsOf(const FeedbackOutput&);
template std::vector<Field> FieldsOf(const PrintFormat&);
template void SetField(ShaderInfo&, const Field&);
template void SetField(Variable&, const Field&);
template void SetField(FeedbackOutput&, const Field&);
template void SetField(PrintFormat&, const Field&);

}  // namespace shrike::ir
