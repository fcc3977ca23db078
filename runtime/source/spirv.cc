#include "runtime/source/spirv.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/base/limits.h"
#include "runtime/source/instructions.h"
#include "runtime/source/module_limits.h"
#include "runtime/source/surplus_layouts.h"
#include "runtime/source/text.h"

namespace shrike {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<spv_context_t> MakeContext(spv_target_env environment) {
  return {spvContextCreate(environment), spvContextDestroy};
}

// Why a call to SPIRV-Tools failed, and where.
struct Diagnostic {
  spv_position_t position = {};
  std::string message = "malformed module";
};

// Takes ownership. The library's message may span lines; ours does not.
Diagnostic TakeDiagnostic(spv_diagnostic raw) {
  if (raw == nullptr) return {};
  const Owned<spv_diagnostic_t> owned(raw, spvDiagnosticDestroy);
  Diagnostic diagnostic = {.position = raw->position, .message = ""};
  for (const auto range : std::views::split(std::string_view(raw->error), '\n')) {
    std::string_view line(range.begin(), range.end());
    line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
    if (!line.empty()) diagnostic.message.append(diagnostic.message.empty() ? "" : " | ").append(line);
  }
  return diagnostic;
}

// From the first comment that reads "; Version: 1.N", with any blanks.
std::optional<SpirvVersion> DeclaredVersion(std::string_view text) {
  constexpr std::string_view kLabel = "Version:";
  for (size_t at = 0; (at = text.find(kLabel, at + 1)) != std::string_view::npos;) {
    const size_t before = text.find_last_not_of(" \t", at - 1);
    const std::string_view number =
        text.substr(std::min(text.find_first_not_of(" \t", at + kLabel.size()), text.size()), 3);
    if (before == std::string_view::npos || text[before] != ';' || !number.starts_with("1.")) continue;
    if (number < "1.0" || number > "1.6") Unsupported("SPIR-V version {}", number);
    return static_cast<SpirvVersion>(number[2] - '0');
  }
  return std::nullopt;
}

// What is left to check without the validator: enough for SplitInstructions and ListEntryPoints.
std::optional<Diagnostic> FindMalformation(std::span<const uint32_t> words) {
  bool has_entry_point = false;
  for (size_t start = kSpirvHeaderWords, number = 1; start < words.size(); ++number) {
    const size_t length = words[start] >> spv::WordCountShift;
    if (length == 0 || length > words.size() - start)
      return Diagnostic{{.index = number}, fmt::format("it cannot have {} words", length)};
    if (static_cast<spv::Op>(words[start] & spv::OpCodeMask) == spv::Op::OpEntryPoint) {
      if (length < 4 || !AsText(AsBytes(words.subspan(start + 3, length - 3))).contains('\0'))
        return Diagnostic{{.index = number}, "the entry point has no name"};
      has_entry_point = true;
    }
    start += length;
  }
  return has_entry_point ? std::nullopt : std::optional(Diagnostic{.message = "the module has no entry point"});
}

// The validator lets a string or an instruction set stand for a value, and may then crash in looking for its type.
std::optional<Diagnostic> FindTypelessOperand(std::span<const uint32_t> words) {
  struct Search {
    size_t instruction = 0;
    bool in_functions = false;
    std::unordered_set<uint32_t> typeless;
    std::optional<Diagnostic> found;
  } search;
  const auto read = [](void* data, const spv_parsed_instruction_t* parsed) {
    using enum spv::Op;
    auto& [instruction, in_functions, typeless, found] = *static_cast<Search*>(data);
    const auto op = static_cast<spv::Op>(parsed->opcode);
    ++instruction;
    in_functions |= op == OpFunction;
    if (op == OpString || op == OpExtInstImport || op == OpDecorationGroup) typeless.insert(parsed->result_id);
    const bool may_name_them = op == OpLine || op == OpExtInst || op == OpExtInstWithForwardRefsKHR;
    if (may_name_them || (!in_functions && parsed->type_id == 0)) return SPV_SUCCESS;
    for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
      const uint32_t id = parsed->words[operand.offset];
      if (operand.type != SPV_OPERAND_TYPE_ID || !typeless.contains(id)) continue;
      found = {{.index = instruction},
               fmt::format("operand %{} of Op{} is not a value", id, spvOpcodeString(parsed->opcode))};
      return SPV_REQUESTED_TERMINATION;
    }
    return SPV_SUCCESS;
  };
  // What cannot be parsed is left to the validator.
  spvBinaryParse(MakeContext(SPV_ENV_UNIVERSAL_1_6).get(), &search, words.data(), words.size(), nullptr, read, nullptr);
  return search.found;
}

std::optional<Diagnostic> RunValidator(std::span<const uint32_t> words, spv_target_env environment, bool relaxed) {
  const Owned<spv_validator_options_t> options(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetSkipBlockLayout(options.get(), relaxed);
  spvValidatorOptionsSetRelaxLogicalPointer(options.get(), relaxed);
  spvValidatorOptionsSetRelaxStoreStruct(options.get(), relaxed);
  const auto context = MakeContext(environment);
  // Naming every id takes as long as validating, and only a message needs the names.
  for (const bool friendly_names : {false, true}) {
    spvValidatorOptionsSetFriendlyNames(options.get(), friendly_names);
    spv_const_binary_t binary = {words.data(), words.size()};
    spv_diagnostic raw = nullptr;
    std::optional<spv_result_t> result;
    try {
      result = spvValidateWithOptions(context.get(), options.get(), &binary, &raw);
    } catch (const std::out_of_range&) {
      // The validator reads the parts of some operands before it has checked their kinds.
      result = std::nullopt;
    }
    Diagnostic diagnostic = TakeDiagnostic(raw);
    if (!result) return Diagnostic{.message = "an operand is of the wrong kind, and spirv-val cannot say which"};
    if (result == SPV_SUCCESS) break;
    if (friendly_names) return diagnostic;
  }
  // A library without an entry point is valid outside Vulkan.
  return environment == SPV_ENV_VULKAN_1_3 ? std::nullopt : FindMalformation(words);
}

std::optional<Diagnostic> ValidateWithoutSurplusLayouts(std::span<const uint32_t> words) {
  const auto [kept, old_numbers] = StripSurplusLayouts(words);
  std::optional<Diagnostic> violation = RunValidator(kept, SPV_ENV_VULKAN_1_3, /*relaxed=*/false);
  if (violation) violation->position.index = old_numbers[std::min(violation->position.index, old_numbers.size() - 1)];
  return violation;
}

// The validator's complaint, if any. Its position's index counts instructions from 1, and is 0 for the whole module.
std::optional<Diagnostic> FindViolation(std::span<const uint32_t> words, Validation validation) {
  if (validation == Validation::kOff) return FindMalformation(words);
  if (std::optional<Diagnostic> violation = FindTypelessOperand(words)) return violation;
  const bool relaxed = validation == Validation::kRelaxed;
  if (!relaxed) {
    std::optional<Diagnostic> violation = RunValidator(words, SPV_ENV_VULKAN_1_3, relaxed);
    if (violation && IsSurplusLayout(violation->message, words)) violation = ValidateWithoutSurplusLayouts(words);
    // A type that a buffer shares keeps its layout, and the validator stops there.
    if (!violation || !IsSurplusLayout(violation->message, words)) return violation;
  }
  return RunValidator(words, SPV_ENV_UNIVERSAL_1_6, relaxed);
}

// `name_place` is given the number of an instruction, from 1.
void Validate(std::span<const uint32_t> words, Validation validation,
              const std::function<std::string(size_t)>& name_place) {
  if (words.size() < kSpirvHeaderWords) Reject("the module ends inside its header");
  if (words[0] != spv::MagicNumber) Reject("not a SPIR-V module: the magic number is {:#010x}", words[0]);
  const auto prefix = [&](size_t instruction) { return instruction == 0 ? "" : name_place(instruction) + ": "; };
  if (const std::optional<Excess> excess = FindExcess(words))
    Unsupported("{}{}", prefix(excess->instruction), excess->message);
  if (const std::optional<Diagnostic> violation = FindViolation(words, validation))
    Reject("{}{}", prefix(violation->position.index), violation->message);
}

// The line, from 0, of instruction `number`, from 1: that of the number'th word outside comments and strings that is
// spelled like an opcode.
size_t LineOfInstruction(std::string_view text, size_t number) {
  size_t at = 0;
  for (; at < text.size(); ++at) {
    if (text[at] == ';') {
      at = std::min(text.find('\n', at), text.size() - 1);
    } else if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\';
    } else if ((at == 0 || kBlanks.contains(text[at - 1])) && text.substr(at).starts_with("Op")) {
      const std::string_view letter = text.substr(at + 2, 1);
      if (letter >= "A" && letter <= "Z" && --number == 0) break;
    }
  }
  return std::ranges::count(text.substr(0, at), '\n');
}

Stage StageOf(spv::ExecutionModel model, std::string_view entry_point) {
  if (const std::optional<Stage> stage = FindStage(model)) return *stage;
  // No other model is valid for Vulkan.
  Unsupported("entry point \"{}\" needs the capability MeshShadingNV", entry_point);
}

}  // namespace

Result<std::vector<uint32_t>> DecodeSpirv(ByteSpan bytes) {
  return Guard([&] {
    CheckLimit("the module's size in bytes", bytes.size(), kMaxModuleBytes);
    if (bytes.size() < 4 * kSpirvHeaderWords) Reject("not a SPIR-V module: it has only {} bytes", bytes.size());
    const uint32_t magic = LoadBits(bytes, 0, 4);
    const bool swapped = magic == std::byteswap(spv::MagicNumber);
    if (!swapped && magic != spv::MagicNumber) Reject("not a SPIR-V module: the magic number is {:#010x}", magic);
    if (bytes.size() % 4 != 0) Reject("the module ends inside a word, at byte {}", bytes.size());
    std::vector<uint32_t> words(bytes.size() / 4);
    for (size_t i = 0; i < words.size(); ++i) {
      const uint32_t word = LoadBits(bytes, 4 * i, 4);
      words[i] = swapped ? std::byteswap(word) : word;
    }
    return words;
  });
}

Result<std::vector<uint32_t>> AssembleSpirv(std::string_view text, std::optional<SpirvVersion> version,
                                            size_t first_line) {
  constexpr std::array kEnvironments = {SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2,
                                        SPV_ENV_UNIVERSAL_1_3, SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5,
                                        SPV_ENV_UNIVERSAL_1_6};
  return Guard([&] {
    CheckLimit("the assembly's size in bytes", text.size(), kMaxModuleBytes);
    RejectZeroBytes(text, first_line);
    if (!version) version = DeclaredVersion(text);
    const auto context = MakeContext(kEnvironments[std::to_underlying(version.value_or(SpirvVersion::k10))]);
    // The assembler may read one character past the length that it is given.
    const std::string terminated(text);
    spv_binary binary = nullptr;
    spv_diagnostic raw = nullptr;
    const spv_result_t result = spvTextToBinary(context.get(), terminated.c_str(), terminated.size(), &binary, &raw);
    const Owned<spv_binary_t> owned(binary, spvBinaryDestroy);
    const Diagnostic diagnostic = TakeDiagnostic(raw);
    if (result != SPV_SUCCESS) Reject("line {}: {}", first_line + diagnostic.position.line, diagnostic.message);
    return std::vector<uint32_t>(binary->code, binary->code + binary->wordCount);
  });
}

Result<std::vector<uint32_t>> AssembleValidSpirv(std::string_view text, Validation validation) {
  using enum SpirvVersion;
  const auto assemble = [&](Validation rules, SpirvVersion version) {
    std::vector<uint32_t> words = Unwrap(AssembleSpirv(text, version));
    Unwrap(ValidateAssembledSpirv(words, text, 1, rules));
    return words;
  };
  return Guard([&] {
    if (const std::optional<SpirvVersion> declared = DeclaredVersion(text)) return assemble(validation, *declared);
    // Only the validator can tell the version, so it is asked even when it is off.
    const Validation rules = std::min(validation, Validation::kRelaxed);
    auto words = ForLowestVersion({k10, k11, k12, k13, k14, k15, k16}, std::bind_front(assemble, rules));
    return words || rules == validation ? Unwrap(std::move(words)) : assemble(validation, k16);
  });
}

Result<std::vector<uint32_t>> ForLowestVersion(std::initializer_list<SpirvVersion> versions,
                                               const std::function<std::vector<uint32_t>(SpirvVersion)>& make) {
  std::optional<Error> error;
  for (const SpirvVersion version : versions) {
    auto words = Guard([&] { return make(version); });
    if (words || words.error().kind == Error::Kind::kUnsupported) return words;
    if (!error || error->message.contains("SPIR-V 1.") || error->message.contains("SPIR-V version") ||
        error->message.contains("requires one of these extensions"))
      error = std::move(words.error());
  }
  return std::unexpected(error.value_or(Error()));
}

Result<void> ValidateSpirv(std::span<const uint32_t> words, Validation validation) {
  return Guard(
      [&] { Validate(words, validation, [](size_t number) { return fmt::format("instruction {}", number); }); });
}

Result<void> ValidateAssembledSpirv(std::span<const uint32_t> words, std::string_view text, size_t first_line,
                                    Validation validation) {
  const auto name_line = [&](size_t number) {
    return fmt::format("line {}", first_line + LineOfInstruction(text, number));
  };
  return Guard([&] { Validate(words, validation, name_line); });
}

std::string DisassembleSpirv(std::span<const uint32_t> words) {
  constexpr uint32_t kOptions = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  spv_text text = nullptr;
  spv_diagnostic raw = nullptr;
  const spv_result_t result =
      spvBinaryToText(MakeContext(SPV_ENV_UNIVERSAL_1_6).get(), words.data(), words.size(), kOptions, &text, &raw);
  const Owned<spv_text_t> owned(text, spvTextDestroy);
  const Diagnostic diagnostic = TakeDiagnostic(raw);
  return result == SPV_SUCCESS ? std::string(text->str, text->length) : fmt::format("; {}\n", diagnostic.message);
}

Result<std::vector<EntryPoint>> ListEntryPoints(std::span<const uint32_t> words) {
  return Guard([&] {
    std::vector<EntryPoint> entry_points;
    for (const SpirvInstruction& instruction : SplitInstructions(words)) {
      if (instruction.op != spv::Op::OpEntryPoint) continue;
      const std::string_view name = instruction.String(2);
      const std::span<const uint32_t> interface = instruction.operands.subspan(3 + name.size() / 4);
      entry_points.push_back({.name = std::string(name),
                              .stage = StageOf(static_cast<spv::ExecutionModel>(instruction.operands[0]), name),
                              .function = instruction.operands[1],
                              .interface = {interface.begin(), interface.end()}});
    }
    return entry_points;
  });
}

Result<std::vector<SpirvProgram>> ListValidatedPrograms(std::span<const uint32_t> words) {
  return Guard([&] {
    const std::vector<EntryPoint> entry_points = Unwrap(ListEntryPoints(words));
    std::vector<SpirvProgram> programs;
    programs.reserve(entry_points.size());
    for (const EntryPoint& entry : entry_points) {
      programs.push_back({.words = {words.begin(), words.end()}, .entry_point = entry.name, .stage = entry.stage});
    }
    return programs;
  });
}

Result<std::vector<SpirvProgram>> ListPrograms(std::span<const uint32_t> words, Validation validation) {
  return Guard([&] {
    Unwrap(ValidateSpirv(words, validation));
    return Unwrap(ListValidatedPrograms(words));
  });
}

}  // namespace shrike
