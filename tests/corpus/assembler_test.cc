// LLVM as the judge of our encoder and disassembler.
#include <gtest/gtest.h>

#include "compiler/isa/disassembler.h"
#include "runtime/base/file.h"
#include "tests/compiler/isa/llvm.h"
#include "validate/job/load.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike {
namespace {

TEST(AssemblerTest, LlvmAssemblesOurDisassemblyOfTheCorpusToOurBytes) {
  size_t kernels = 0;
  for (const std::string& path : validate::ListInputs("corpus")) {
    for (validate::Job& job : validate::LoadJobs(path, ReadFile(path).value()).value_or(std::vector<validate::Job>{})) {
      // Every other kernel gets the fewest registers, to bring in spill code.
      const backend::Options fewest = {backend::kMinVgprs, backend::kMinSgprs};
      job.subjects = {validate::PassesUse(), validate::Gfx10Use(kernels % 2 == 0 ? backend::Options() : fewest)};
      const Result<validate::Compiled> compiled = CompileUnchecked(job);
      if (!compiled) continue;
      const Bytes& code = compiled->emitted.machine->kernel.code;
      EXPECT_TRUE(isa::AssembleWithLlvm(isa::Disassemble(code).value()) == code) << path;
      ++kernels;
    }
  }
  EXPECT_GE(kernels, 80);
}

}  // namespace
}  // namespace shrike
