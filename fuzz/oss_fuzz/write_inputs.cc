// write_inputs SOURCES FOLDER: writes each target's seeds to FOLDER/TARGET, its dictionary to FOLDER/TARGET.dict, and
// libFuzzer's options to FOLDER/options.
#include <filesystem>

#include "compiler/ir/op.h"
#include "compiler/passes/pass.h"
#include "fuzz/campaign/seeds.h"
#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

std::string Dictionary(const Target& target) {
  std::string text;
  const auto add = [&](std::string_view word) { text += fmt::format("\"{}\"\n", word); };
  if (&target == &kCodeReaderTarget) {
    for (const char* word : {R"(shrike-code 1 gfx10\x0a)", R"(shrike-code 1 vec4\x0a)"}) add(word);
    return text;
  }
  if (&target == &kScriptReaderTarget) {
    for (const char* word : {"#!amber", "BUFFER", "IMAGE", "PIPELINE", "RUN", "EXPECT", "END", "[test]"}) add(word);
    return text;
  }
  if (target.executes || &target == &kCaseReaderTarget) {
    for (const passes::Pass& pass : passes::AllPasses()) add(pass.name);
  }
  if (&target == &kFrontEndTarget || &target == &kSpirvTarget) {
    for (const char* word : {R"(\x03\x02\x23\x07)", "GLSL.std.450", "NonSemantic.DebugPrintf", "main"}) add(word);
    return text;
  }
  for (const ir::OpInfo& op : ir::AllOps()) add(op.name);
  for (const ir::AttributeInfo& attribute : ir::AllAttributes()) {
    add(fmt::format("{}=", attribute.name));
    for (const std::string_view value : attribute.value_names) add(value);
  }
  return text;
}

void WriteInputs(const fs::path& sources, const fs::path& folder) {
  const auto write = [](const fs::path& path, const std::string& text) {
    Unwrap(WriteFile(path, AsBytes(text)), path.native());
  };
  for (const Target* target : AllTargets()) {
    fs::create_directories(folder / target->name);
    write((folder / target->name) += ".dict", Dictionary(*target));
  }
  write(folder / "options", fmt::format("[libfuzzer]\nmax_len = {}\n", kMaxInputBytes));
  WriteSeeds({&sources, 1}, AllTargets(), folder);
}

}  // namespace
}  // namespace shrike::fuzz

int main(int argc, char** argv) {
  const shrike::Result<void> written = shrike::Guard([&] {
    if (argc != 3) shrike::Reject("usage: write_inputs SOURCES FOLDER");
    shrike::fuzz::WriteInputs(argv[1], argv[2]);
  });
  if (!written) fmt::print(stderr, "{}\n", written.error().message);
  return written ? 0 : 2;
}
