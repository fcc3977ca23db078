// The targets that read bytes and execute nothing.
#include <algorithm>
#include <cstring>
#include <ranges>

#include "compiler/ir/binary.h"
#include "compiler/ir/text.h"
#include "compiler/spirv/translate.h"
#include "fuzz/generate/generator.h"
#include "fuzz/mutate/ir_mutator.h"
#include "fuzz/spirv/mutator.h"
#include "fuzz/targets/target.h"
#include "runtime/source/spirv.h"
#include "validate/ir/validator.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/round_trip.h"

namespace shrike::fuzz {
namespace {

using validate::Report;
using validate::StageListener;

Bytes ToBytes(ByteSpan bytes) { return {bytes.begin(), bytes.end()}; }

Report TestReader(std::string_view stage, const StageListener& listener,
                  const std::function<Result<ir::Shader>()>& read) {
  validate::Blame blame(listener);
  Report report{.verdict = validate::Verdict::kPass};
  const std::optional<validate::Finding> finding = blame.Catch([&] {
    blame.Enter(stage);
    Result<ir::Shader> shader = read();
    if (!shader) {
      report = validate::ReportOf(shader.error());
      return;
    }
    RequireValid(*shader, stage, blame);
    CheckTextRoundTrip(*shader, blame);
    RoundTrip(*shader, blame);
  });
  return finding ? ReportOf(*finding) : report;
}

// The first entry point that the words seem to declare.
SpirvProgram GuessProgram(std::vector<uint32_t> words) {
  SpirvProgram program{.words = std::move(words)};
  for (std::span rest = std::span(program.words) | std::views::drop(5); !rest.empty();) {
    const size_t size = std::clamp<size_t>(rest[0] >> spv::WordCountShift, 1, rest.size());
    if ((rest[0] & spv::OpCodeMask) == static_cast<uint32_t>(spv::Op::OpEntryPoint) && size > 3) {
      const std::string_view name = AsText(AsBytes(rest.subspan(3, size - 3)));
      program.entry_point = name.substr(0, name.find('\0'));
      // Stage follows the order of SPIR-V's execution models.
      program.stage = static_cast<Stage>(std::min(rest[1], static_cast<uint32_t>(Stage::kCompute)));
      break;
    }
    rest = rest.subspan(size);
  }
  return program;
}

Report TestFrontEnd(ByteSpan input, const StageListener& listener) {
  return TestReader(validate::stage::kFrontEnd, listener, [&] {
    return Guard([&] { return Unwrap(spirv::Translate(GuessProgram(Unwrap(DecodeSpirv(input))))); });
  });
}

Bytes MutateFrontEndInput(ByteSpan input, Random& random, const ByteMutator& mutate_bytes) {
  std::optional<EditableModule> module = EditableModule::Parse(DecodeSpirv(input).value_or(std::vector<uint32_t>{}));
  if (!module || random.OneIn(8)) {
    Bytes bytes = ToBytes(input);
    mutate_bytes(bytes);
    bytes.resize(bytes.size() / 4 * 4);
    return bytes;
  }
  if (random.OneIn(4) && ValidateSpirv(module->Words())) {
    SpirvProgram program = {.words = module->Words()};
    MutateSpirv(program, {}, random.Pick({Meaning::kKept, Meaning::kChanged}), random);
    module = EditableModule::Parse(program.words).value();
  }
  for (int count = random.Below(3); count > 0; --count) CorruptSpirv(*module, random);
  return ToBytes(AsBytes(module->Words()));
}

std::vector<Bytes> FrontEndSeeds(const validate::Job& job) {
  const auto* program = std::get_if<SpirvProgram>(&job.program);
  if (program == nullptr) return {};
  return {ToBytes(AsBytes(program->words))};
}

Report TestIrReader(ByteSpan input, const StageListener& listener) {
  return TestReader(validate::stage::kIrReader, listener, [&] { return validate::LoadIr(input); });
}

// Overwrites or precedes one word or line of the text with another.
Bytes SpliceText(std::string_view text, Random& random) {
  const std::string_view separators = random.OneIn(3) ? "\n" : " \n,=:";
  const auto pick = [&] {
    const size_t start = text.find_last_of(separators, random.Below(text.size())) + 1;
    return std::pair(start, std::min(text.find_first_of(separators, start), text.size()) - start);
  };
  const auto [to, to_size] = pick();
  const auto [from, from_size] = pick();
  const bool keep = random.OneIn(4) && from + from_size < text.size();
  return ToBytes(AsBytes(std::string(text).replace(to, keep ? 0 : to_size, text.substr(from, from_size + keep))));
}

Bytes MutateIrReaderInput(ByteSpan input, Random& random, const ByteMutator& mutate_bytes) {
  Bytes bytes = ToBytes(input);
  if (input.empty() || random.OneIn(8)) {
    ir::Shader shader = validate::LoadIr(input).value_or(GenerateShader(random));
    MutateIr(shader, random);
    if (!validate::ValidateIr(shader)) bytes = random.OneIn(2) ? Serialize(shader) : ToBytes(AsBytes(Print(shader)));
  }
  if (!bytes.empty() && !ir::LooksLikeBinary(bytes) && !random.OneIn(3)) return SpliceText(AsText(bytes), random);
  mutate_bytes(bytes);
  return bytes;
}

std::vector<Bytes> IrReaderSeeds(const validate::Job& job) {
  const Result<ir::Shader> shader = validate::ToIr(job.program);
  if (!shader || validate::ValidateIr(*shader)) return {};
  return {Serialize(*shader), ToBytes(AsBytes(Print(*shader)))};
}

}  // namespace

const Target kFrontEndTarget = {"front_end", 1, false, TestFrontEnd, MutateFrontEndInput, FrontEndSeeds};
const Target kIrReaderTarget = {"ir_reader", 1, false, TestIrReader, MutateIrReaderInput, IrReaderSeeds};

}  // namespace shrike::fuzz
