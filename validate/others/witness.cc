#include "validate/others/witness.h"

#include <algorithm>
#include <ranges>
#include <regex>
#include <set>

#include "oracle/reference/reference.h"
#include "oracle/spirv/module.h"
#include "runtime/source/spirv.h"

namespace shrike::validate {
namespace {

constexpr size_t kEssentialWords = 7;

[[noreturn]] void Accuse(std::string_view stage, FindingKind kind, std::string check, std::string message,
                         std::span<const uint32_t> words) {
  throw Found{{kind, std::string(stage), std::move(check), std::move(message), DisassembleSpirv(words)}};
}

// GLSL renames every entry point, so the only one of its stage will do.
std::optional<SpirvProgram> FindSuccessor(const SpirvProgram& before, std::span<const uint32_t> words) {
  std::vector<SpirvProgram> programs = Unwrap(ListValidatedPrograms(words));
  std::erase_if(programs, [&](const SpirvProgram& program) { return program.stage != before.stage; });
  const auto found = programs.size() == 1 ? programs.begin()
                                          : std::ranges::find(programs, before.entry_point, &SpirvProgram::entry_point);
  if (found == programs.end()) return std::nullopt;
  found->specialization = before.specialization;
  return std::move(*found);
}

bool EntersReadOnlyMember(const oracle::SpirvModule& module, const oracle::Instruction& chain) {
  const oracle::SpirvType* type = module.TypeOf(chain[0]).element;
  for (const uint32_t index : chain.From(1)) {
    if (type->kind != oracle::SpirvType::Kind::kStruct) {
      type = type->element;
      continue;
    }
    const auto member = static_cast<uint32_t>(module.ScalarConstant(index).value_or(0));
    if (module.MemberDecoration(type->id, member, spv::Decoration::NonWritable)) return true;
    type = type->members[member];
  }
  return false;
}

// Neither spirv-val nor the interpreter minds a write to NonWritable memory, but other compilers may rely on there
// being none. This follows a pointer through access chains and copies.
void RefuseWritesToReadOnlyMemory(const SpirvProgram& program) {
  using enum spv::Op;
  const oracle::SpirvModule module = Unwrap(oracle::SpirvModule::Parse(program));
  std::set<uint32_t> read_only;
  for (const oracle::Instruction& instruction : module.instructions()) {
    const spv::Op op = instruction.op;
    const bool chain = op == OpAccessChain || op == OpInBoundsAccessChain;
    const bool writes = op == OpStore || op == OpCopyMemory || (op >= OpAtomicStore && op <= OpAtomicXor);
    if (writes && read_only.contains(instruction[0]))
      Unsupported("{} writes to memory that is declared NonWritable", instruction.Describe());
    if ((op == OpVariable && module.Decoration(instruction.result, spv::Decoration::NonWritable)) ||
        ((chain || op == OpCopyObject) && read_only.contains(instruction[0])) ||
        (chain && EntersReadOnlyMember(module, instruction))) {
      read_only.insert(instruction.result);
    }
  }
}

}  // namespace

std::string EssenceOf(std::string_view complaint) {
  if (complaint.starts_with("line ") || complaint.starts_with("instruction "))
    complaint.remove_prefix(complaint.find(':') + 1);
  std::string essence;
  size_t count = 0;
  // Quoted words are types and names. Only a lone one, such as a function or an operator, tells bugs apart.
  const std::string text =
      std::regex_replace(std::string(complaint.substr(0, complaint.find(" | "))), std::regex("(^| )' [^']*'"), "");
  for (const auto range : std::views::split(text, ' ')) {
    const std::string_view word(range.begin(), range.end());
    if (word.find_first_of("0123456789_%") != word.npos || word.find_first_not_of("':") == word.npos) continue;
    essence.append(count == 0 ? "" : " ").append(word);
    if (++count == kEssentialWords) break;
  }
  return essence;
}

Witness::Witness(const Job& job, uint64_t fuel) : job_(job) {
  const auto reference = Unwrap(oracle::ReferenceProgram::Load(std::get<SpirvProgram>(job.program)));
  RefuseWritesToReadOnlyMemory(std::get<SpirvProgram>(job.program));
  for (const Case& launch : job.cases) {
    oracle::FirstRun first = reference.Run(launch, {.fuel = fuel, .precision = oracle::Precision::kVulkan});
    if (first.fault || first.envelope.excuses_faults()) {
      cause_ = first.fault ? first.fault->check : first.envelope.cause();
    } else {
      trials_.emplace_back(&launch, std::move(first));
    }
  }
}

SpirvProgram Witness::RequireValid(std::span<const uint32_t> words, std::string_view stage) const {
  using enum FindingKind;
  if (const Result<void> valid = ValidateSpirv(words); !valid) {
    if (valid.error().kind == Error::Kind::kUnsupported) Unwrap(valid, "the output");
    Accuse(stage, kInvalidIr, EssenceOf(valid.error().message), valid.error().message, words);
  }
  const std::optional<SpirvProgram> program = FindSuccessor(std::get<SpirvProgram>(job_.program), words);
  if (!program) Accuse(stage, kInvalidIr, "entry point", "the entry point is gone", words);
  return *program;
}

void Witness::JudgeModule(const SpirvProgram& program, std::string_view stage) const {
  using enum FindingKind;
  const std::vector<uint32_t>& words = program.words;
  const auto reference = Unwrap(oracle::ReferenceProgram::Load(program), "the output");
  for (const auto& [launch, first] : trials_) {
    // Undefined results take garbage, and so leave the envelope.
    const oracle::FirstRun later =
        reference.Run(*launch, {.fuel = 1024 * first.fuel_used + 100'000, .garbage_seed = job_.seed + 1});
    if (later.fault) {
      Accuse(stage, later.fault->kind == Fault::Kind::kHang ? kHang : kWrongResult, later.fault->check,
             "only in the output: " + later.fault->message, words);
    }
    if (const auto mismatch = first.envelope.Check(*launch, later.nominal))
      Accuse(stage, kWrongResult, "envelope", mismatch->Describe(), words);
    // The oracle overlooks the order of atomics while their results are unused, which a dead store may change.
    if (!later.envelope.deterministic() && later.envelope.cause() != "order-dependent atomic") {
      Accuse(stage, kWrongResult, std::string(later.envelope.cause()),
             fmt::format("only the output has undefined behaviour: {}", later.envelope.cause()), words);
    }
  }
}

void Witness::JudgeDriver(Driver& driver, const SpirvProgram& program, std::string_view stage) const {
  using enum FindingKind;
  if (trials_.empty()) return;
  const std::unique_ptr<LoadedProgram> loaded = Unwrap(driver.Load(program));
  for (const auto& [launch, first] : trials_) {
    Contents contents = launch->contents;
    const std::optional<Fault> fault = loaded->Run(*launch, contents);
    if (fault && fault->check == "unsupported") Unsupported("{}", fault->message);
    if (fault)
      Accuse(stage, fault->kind == Fault::Kind::kHang ? kHang : kCrash, fault->check, fault->message, program.words);
    if (const auto mismatch = first.envelope.Check(*launch, contents))
      Accuse(stage, kWrongResult, "envelope", mismatch->Describe(), program.words);
  }
}

Report Witness::Summary() const {
  Report report;
  for (const Trial& trial : trials_) {
    report.compared += trial.first.envelope.compared();
    report.unknown += trial.first.envelope.unknown();
  }
  if (report.compared > 0) {
    report.verdict = Verdict::kPass;
  } else {
    report.message = "no word could be compared: " + (cause_.empty() ? "it writes none that Vulkan fixes" : cause_);
  }
  return report;
}

}  // namespace shrike::validate
