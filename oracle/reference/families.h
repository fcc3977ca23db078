// The families of instructions, one file each. A Decode function returns false for an instruction of another family.
#pragma once

#include "oracle/machine/memory.h"
#include "oracle/reference/decoder.h"
#include "oracle/reference/observer.h"
#include "oracle/spirv/instruction.h"

namespace shrike::oracle::reference {

bool DecodeArithmetic(Decoder& decoder, const Instruction& instruction);
bool DecodeAtomic(Decoder& decoder, const Instruction& instruction);
bool DecodeComposite(Decoder& decoder, const Instruction& instruction);
bool DecodeCooperative(Decoder& decoder, const Instruction& instruction);
bool DecodeExtended(Decoder& decoder, const Instruction& instruction);
bool DecodeImage(Decoder& decoder, const Instruction& instruction);
bool DecodeMemory(Decoder& decoder, const Instruction& instruction);
bool DecodeOnBfloats(Decoder& decoder, const Instruction& instruction);
bool DecodePointer(Decoder& decoder, const Instruction& instruction);
bool DecodeRay(Decoder& decoder, const Instruction& instruction);
bool DecodeStage(Decoder& decoder, const Instruction& instruction);
bool DecodeSubgroup(Decoder& decoder, const Instruction& instruction);
bool DecodeUntyped(Decoder& decoder, const Instruction& instruction);
bool DecodeVariable(Decoder& decoder, const Instruction& instruction);

// obligations.cc: the steps that come before an instruction, and lose the lanes in which Vulkan leaves it undefined.
void EmitObligations(Decoder& decoder, const Instruction& instruction);

// untyped.cc: gives the instruction's untyped pointers the layouts that it takes them to have.
void TypeUntypedOperands(Decoder& decoder, const Instruction& instruction);

// rays.cc: the step that gives an intersection shader's RayTmaxKHR its first value.
void EmitRayTmax(Decoder& decoder);

// cooperative.cc: how many bytes from its pointer a load or store of a matrix reaches. Null for other instructions.
std::function<uint64_t(Interpreter&)> ReachOfMatrixAccess(Decoder& decoder, const Instruction& instruction);

// observer.cc: the step that shows an instruction to the run's Observer.
void EmitObservation(Decoder& decoder, const Instruction& instruction, const Watch& watch);

// variables.cc: the variables outside functions, and the steps that give them their first values.
void DeclareGlobals(Decoder& decoder);
void InitializeGlobals(Decoder& decoder);
// The registers that hold the built-in HelperInvocation.
Registers HelperBuiltIns(Decoder& decoder);

// stage.cc. `site` tells the program's barriers apart.
void EmitWorkgroupBarrier(Decoder& decoder, MemoryClasses classes, uint32_t site);

}  // namespace shrike::oracle::reference
