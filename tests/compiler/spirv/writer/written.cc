#include "tests/compiler/spirv/writer/written.h"

#include <stdexcept>

#include "compiler/spirv/writer/write.h"
#include "oracle/reference/reference.h"
#include "runtime/source/spirv.h"
#include "tests/support/ir_text.h"

namespace shrike::testing {
namespace {

SpirvProgram WriteValid(const ir::Shader& shader) {
  if (const auto valid = IsValid(shader); !valid) throw std::runtime_error(valid.message());
  const Result<SpirvProgram> program = spirv::Write(shader);
  if (!program) throw std::runtime_error(program.error().message);
  if (const Result<void> valid = ValidateSpirv(program->words); !valid) {
    throw std::runtime_error(valid.error().message + "\n" + DisassembleSpirv(program->words));
  }
  return *program;
}

}  // namespace

Bytes RunWritten(const ir::Shader& shader, const Bytes& buffer) {
  Case launch;
  launch.descriptors = {{.memory = launch.AddMemory(buffer), .size = static_cast<uint32_t>(buffer.size())}};
  const oracle::FirstRun run =
      oracle::ReferenceProgram::Load(WriteValid(shader)).value().Run(launch, {.garbage_seed = 7});
  if (run.fault) throw std::runtime_error(run.fault->message);
  return run.nominal[0];
}

std::string AssemblyOf(const ir::Shader& shader) { return DisassembleSpirv(WriteValid(shader).words); }

}  // namespace shrike::testing
