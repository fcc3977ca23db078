// The target of both machines' decoders. An input is the line "shrike-code 1 ISA", and then code. What is accepted must
// encode to the same bytes and disassemble, and the emulator may fault on it but not crash.
#include <algorithm>

#include "compiler/isa/decoder.h"
#include "compiler/isa/encoder.h"
#include "compiler/isa/vec4/encoding.h"
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/targets/target.h"
#include "validate/judge/machine.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

using validate::Isa;

constexpr std::array kIsas = {Isa::kGfx10, Isa::kVec4};

struct Code {
  Isa isa = Isa::kGfx10;
  Bytes bytes;
};

std::string OpeningOf(Isa isa) { return fmt::format("shrike-code 1 {}\n", IsaName(isa)); }

std::optional<Code> ReadCode(ByteSpan input) {
  for (const Isa isa : kIsas) {
    if (const std::string opening = OpeningOf(isa); AsText(input).starts_with(opening))
      return Code{isa, Bytes(input.begin() + std::ssize(opening), input.end())};
  }
  return std::nullopt;
}

Bytes StoreCode(const Code& code) {
  const std::string text = OpeningOf(code.isa).append(AsText(code.bytes));
  return {text.begin(), text.end()};
}

Bytes Reencode(const Code& code) {
  if (code.isa == Isa::kVec4) return vec4::Encode(Unwrap(vec4::Decode(code.bytes)));
  Bytes bytes;
  for (const isa::DecodedInstruction& decoded : Unwrap(isa::Decode(code.bytes))) Encode(decoded.instruction, bytes);
  return bytes;
}

validate::Report TestCode(ByteSpan input) {
  return TestReading(validate::step::kDecoder, [&](validate::Blame& blame) {
    const std::optional<Code> code = ReadCode(input);
    if (!code) Reject("the first line names no machine");
    if (Reencode(*code) != code->bytes)
      blame.Fail(validate::FindingKind::kRoundTrip, "encoding", "the instructions encode to other bytes");
    const abi::Kernel kernel = {.code = code->bytes,
                                .workgroup_size = {40, 1, 1},
                                .vgprs = abi::kMaxVgprs,
                                .sgprs = abi::kMaxSgprs,
                                .lds_bytes = 256,
                                .scratch_bytes = 64,
                                .constant_data = Bytes(64, 1),
                                .bindings = {{0, 0}}};
    Unwrap(DisassembleKernel(code->isa, kernel));
    blame.Enter(validate::step::kEmulator);
    LoadKernel(code->isa, kernel)(Case(), {.fuel = 16});
  });
}

std::vector<Bytes> CodeSeeds(const validate::Job& job) {
  std::vector<Bytes> seeds;
  for (const Isa isa : kIsas) {
    if (const Result<validate::Compiled> compiled =
            validate::CompileUnchecked({job.program, {}, {validate::PassesUse(), {std::string(IsaName(isa))}}}))
      seeds.push_back(StoreCode({isa, compiled->emitted.machine->kernel.code}));
  }
  return seeds;
}

// One bad instruction makes a decoder refuse all, so edits keep to whole words, and often to one bit.
void EditWords(Bytes& bytes, Random& random) {
  const auto pick = [&] { return bytes.begin() + ptrdiff_t{4} * random.Below(bytes.size() / 4); };
  const auto place = pick();
  const auto end = place + std::min<ptrdiff_t>(ptrdiff_t{4} * random.Between(1, 6), bytes.end() - place);
  if (random.OneIn(8)) {
    bytes.erase(random.OneIn(4) ? bytes.begin() : place, end);
  } else if (random.OneIn(8)) {
    const Bytes words(place, end);
    bytes.insert(pick(), words.begin(), words.end());
  } else {
    place[random.Below(4)] ^= random.OneIn(2) ? 1 << random.Below(8) : random.Below(256);
  }
}

Bytes MutateCode(ByteSpan input, Random& random, const ByteMutator& mutate_bytes) {
  std::optional<Code> code = ReadCode(input);
  if (!code || random.OneIn(4096)) {
    const std::vector<Bytes> seeds = CodeSeeds(GenerateJob(random, Repertoire::kWords));
    return seeds.empty() ? Bytes() : random.Pick(seeds);
  }
  if (code->bytes.size() < 4 || random.OneIn(8)) {
    mutate_bytes(code->bytes);
  } else {
    EditWords(code->bytes, random);
  }
  return StoreCode(*code);
}

}  // namespace

bool LooksLikeCode(ByteSpan input) { return ReadCode(input).has_value(); }

const Target kCodeReaderTarget = {.name = "code_reader", .test = TestCode, .mutate = MutateCode, .seeds = CodeSeeds};

}  // namespace shrike::fuzz
