#include "validate/ir/validator.h"

#include "compiler/ir/binary.h"
#include "compiler/ir/numbering.h"
#include "compiler/ir/text.h"
#include "runtime/base/file.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

constexpr size_t kMaxErrors = 50;

IrErrors Report(const ir::Shader& shader, const ErrorList& errors, bool printable) {
  const ir::Note& first = errors.notes().front();
  IrErrors report{.check = std::string(errors.first_rule()), .message = first.text};
  for (const ir::Note& note : errors.notes()) {
    if (!note.instr || !printable) report.listing += fmt::format("# {}\n", note.text);
  }
  if (!printable) return report;
  report.listing += Print(shader, errors.notes());
  if (first.instr) {
    const ir::Numbering numbers(shader);
    const ir::Instr& instr = shader[first.instr];
    const ir::NodeId block = instr.op == ir::Op::kCondition ? shader[instr.block].previous : instr.block;
    report.message = fmt::format("{} in block b{}: {}", instr.info().name, numbers.blocks[block] - 1, first.text);
  }
  return report;
}

}  // namespace

void ErrorList::Add(Subject subject, fmt::string_view rule, fmt::format_args args) {
  if (notes_.empty()) first_rule_ = {rule.data(), rule.size()};
  if (notes_.size() < kMaxErrors) notes_.push_back({subject.instr, subject.src, fmt::vformat(rule, args)});
}

std::optional<IrErrors> ValidateIr(const ir::Shader& shader) {
  ErrorList errors;
  const Outline outline = CheckTree(shader, errors);
  if (!errors.empty()) return Report(shader, errors, /*printable=*/false);
  for (const auto check : {CheckUseLists, CheckDeclarations, CheckFlow, CheckShapes, CheckIntrinsics, CheckTextures}) {
    check(shader, outline, errors);
    if (!errors.empty()) return Report(shader, errors, /*printable=*/true);
  }
  return std::nullopt;
}

Result<ir::Shader> LoadIr(ByteSpan bytes) {
  return Guard([&] {
    ir::Shader shader = Unwrap(ir::LooksLikeBinary(bytes) ? ir::Deserialize(bytes) : ir::Parse(DecodeText(bytes)));
    if (const std::optional<IrErrors> errors = ValidateIr(shader)) Reject("invalid IR: {}", errors->message);
    return shader;
  });
}

}  // namespace shrike::validate
