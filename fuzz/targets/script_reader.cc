// The target of the AmberScript and VkScript parsers. A script that is accepted, and asks for little work, also runs on
// an engine that executes nothing, since its commands are fitted to its buffers only then.
#include <ranges>

#include "fuzz/targets/target.h"
#include "fuzz/targets/text_edits.h"
#include "runtime/amber/run.h"
#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

class IdleProgram : public LoadedProgram {
 public:
  std::optional<Fault> Run(const Case&, Contents&) override { return std::nullopt; }
};

class IdleEngine : public Engine {
 public:
  Result<std::unique_ptr<LoadedProgram>> Load(const SpirvProgram&) override { return std::make_unique<IdleProgram>(); }
};

double VerticesOf(const amber::Action& action) {
  if (const auto* draw = std::get_if<amber::DrawArray>(&action)) return 1.0 * draw->count * draw->instance_count;
  const auto* grid = std::get_if<amber::DrawRectangle>(&action);
  return grid != nullptr && grid->cells ? 6.0 * (*grid->cells)[0] * (*grid->cells)[1] : 0;
}

// Work is counted in bytes, and any command may touch every buffer.
bool IsLittleWork(const amber::Script& script) {
  constexpr double kBytesPerVertex = 1024;
  double bytes = 4096;
  for (const amber::Buffer& buffer : script.buffers) bytes += static_cast<double>(buffer.bytes.size());
  double work = 0;
  for (const amber::Block& block : script.blocks) {
    for (const amber::Command& command : block.commands)
      work += block.repeats * (bytes + kBytesPerVertex * VerticesOf(command.action));
  }
  return work < 8 << 20;
}

validate::Report TestScript(ByteSpan input) {
  return TestReading(validate::step::kLoad, [&](validate::Blame&) {
    const amber::Script script = Unwrap(amber::ParseScript(DecodeText(input)));
    IdleEngine engine;
    if (IsLittleWork(script)) Unwrap(RunScript(script, engine));
  });
}

// What a script hands to glslang and the SPIR-V assembler.
std::string ShaderText(std::string_view script) {
  std::string shaders;
  bool inside = false;
  for (const auto piece : std::views::split(script, '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    if (line.starts_with("END") || line.starts_with('[')) inside = false;
    if (inside) shaders += line;
    inside |= (line.starts_with("SHADER ") && !line.contains("PASSTHROUGH") && !line.contains("VIRTUAL_FILE")) ||
              line.starts_with("VIRTUAL_FILE") || (line.starts_with('[') && line.contains("shader"));
  }
  return shaders;
}

// Mutants keep their shaders, whose parsers are not ours.
Bytes MutateScript(ByteSpan input, Random& random, const ByteMutator& mutate_bytes) {
  const std::string_view text =
      input.empty() ? "#!amber\nBUFFER b DATA_TYPE uint32 DATA 1 2 END\nEXPECT b IDX 4 EQ 2\n" : AsText(input);
  const std::string shaders = ShaderText(text);
  for (int attempt = 0; attempt < 64; ++attempt) {
    const std::string mutant = EditText(text, " \n", random, mutate_bytes);
    const std::string kept = ShaderText(mutant);
    if (kept == shaders || kept.empty()) return {mutant.begin(), mutant.end()};
  }
  return {text.begin(), text.end()};
}

}  // namespace

const Target kScriptReaderTarget = {
    .name = "script_reader", .test = TestScript, .mutate = MutateScript, .takes_file = amber::IsScriptFile};

}  // namespace shrike::fuzz
