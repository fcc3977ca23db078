// A module sorted into its sections, for one entry point. Nothing is translated yet.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/spirv/decorations.h"
#include "compiler/spirv/instruction.h"
#include "runtime/device/case.h"

namespace shrike::spirv {

enum class ExtendedSet : uint8_t { kGlsl, kTrinary, kDebugPrintf, kNonSemantic };

// From OpFunction to just before OpFunctionEnd.
using FunctionCode = std::span<const Instruction>;

inline bool IsVariable(const Instruction& instruction) {
  return instruction.opcode == spv::Op::OpVariable || instruction.opcode == spv::Op::OpUntypedVariableKHR;
}

class Module {
 public:
  // Refuses capabilities and instruction sets that the front end lacks.
  Module(const SpirvProgram& program, Place& place);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Decorations decorations;
  // Types, constants and global variables, in order.
  std::vector<const Instruction*> declarations;
  const Instruction* entry_point = nullptr;
  std::span<const Id> interface;
  // Before SPIR-V 1.4, an entry point lists only its inputs and outputs.
  bool lists_all = false;
  std::vector<const Instruction*> execution_modes;
  // Whether the entry point's workgroup variables are blocks, as either all or none must be. The capability alone
  // gives them no layout.
  bool explicit_workgroup_layout = false;

  Id entry_function() const { return (*entry_point)[1]; }
  // One more than the largest id that is defined.
  Id id_limit() const { return definitions_.size(); }
  const Instruction& DefinitionOf(Id id) const;
  FunctionCode FunctionOf(Id id) const;
  ExtendedSet SetOf(Id id) const;
  const std::string& StringOf(Id id) const;
  // Its OpName, shortened if it is long, or nothing.
  std::string DebugName(Id id) const;

 private:
  void ReadGlobal(const Instruction& instruction, const SpirvProgram& program);
  void ReadEntryPoint(const Instruction& instruction, const SpirvProgram& program);
  bool IsWorkgroupBlock(const Instruction& declaration) const;

  std::vector<Instruction> instructions_;
  std::vector<const Instruction*> definitions_;
  std::unordered_map<Id, FunctionCode> functions_;
  std::unordered_map<Id, ExtendedSet> sets_;
  std::unordered_map<Id, std::string> strings_;
  std::unordered_map<Id, std::string> names_;
};

}  // namespace shrike::spirv
