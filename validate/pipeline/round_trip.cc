#include "validate/pipeline/round_trip.h"

#include "compiler/ir/clone.h"
#include "compiler/ir/text.h"
#include "validate/ir/difference.h"
#include "validate/ir/validator.h"

namespace shrike::validate {
namespace {

void RequireSame(const ir::Shader& original, const ir::Shader& copy, const Blame& blame) {
  if (const std::optional<std::string> part = FindDifference(original, copy)) {
    blame.Fail(FindingKind::kRoundTrip, *part, "the copy differs in " + *part,
               Print(original) + "# became\n" + Print(copy));
  }
}

ir::Shader Reread(Result<ir::Shader> copy, const ir::Shader& original, const Blame& blame) {
  if (!copy)
    blame.Fail(FindingKind::kRoundTrip, "unreadable", "the copy cannot be read: " + copy.error().message,
               Print(original));
  RequireSame(original, *copy, blame);
  return *std::move(copy);
}

}  // namespace

void RequireValid(const ir::Shader& shader, std::string_view producer, Blame& blame) {
  blame.Enter(step::kValidator);
  const std::optional<IrErrors> errors = ValidateIr(shader);
  blame.Enter(producer);
  if (errors) blame.Fail(FindingKind::kInvalidIr, errors->check, errors->message, errors->listing);
}

Bytes RoundTrip(ir::Shader& shader, Blame& blame, const Serializer& serialize) {
  blame.Enter(step::kClone);
  ir::Shader copy = shader;
  RequireSame(shader, copy, blame);

  blame.Enter(step::kSweep);
  Sweep(copy);
  RequireSame(shader, copy, blame);

  blame.Enter(step::kSerialize);
  Bytes bytes = serialize(copy);
  if (serialize(shader) != bytes) {
    blame.Fail(FindingKind::kRoundTrip, "not canonical", "equal shaders gave different bytes", Print(shader));
  }
  shader = Reread(ir::Deserialize(bytes), shader, blame);
  return bytes;
}

void CheckTextRoundTrip(const ir::Shader& shader, Blame& blame) {
  blame.Enter(step::kPrint);
  Reread(ir::Parse(Print(shader)), shader, blame);
}

}  // namespace shrike::validate
