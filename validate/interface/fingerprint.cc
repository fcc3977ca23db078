#include "validate/interface/fingerprint.h"

#include <utility>

#include "runtime/base/random.h"

namespace shrike::validate::interface {
namespace {

uint64_t Mix(uint64_t hash, uint64_t word) { return Random(Random(hash).Next() ^ word).Next(); }

uint64_t HashNumber(uint64_t number) { return Mix(std::to_underlying(spv::Op::OpConstant), number); }

}  // namespace

Fingerprints::Fingerprints(const Module& module, const Flow& flow)
    : module_(module), hashes_(module.instructions().size()) {
  const auto hash_of = [&](const Instruction& instruction) -> uint64_t& {
    return hashes_[module.IndexOf(instruction)];
  };
  for (const Instruction& declaration : module.declarations()) {
    if (declaration.type != 0) hash_of(declaration) = Hash(declaration);
  }
  std::span<const Access> accesses = flow.accesses();
  for (const Step& step : flow.steps()) {
    const Instruction& instruction = *step.instruction;
    hash_of(instruction) = Hash(instruction);
    for (; !accesses.empty() && accesses[0].instruction == &instruction; accesses = accesses.subspan(1)) {
      if (instruction.op != spv::Op::OpStore || accesses[0].places.size() != 1) continue;
      const Place& place = accesses[0].places[0];
      if (module.Has(place.variable->result, spv::Decoration::Binding)) continue;
      hash_of(*place.variable) = place.indices.empty() ? (*this)[instruction.ids[1]] : hash_of(instruction);
    }
  }
}

uint64_t Fingerprints::Hash(const Instruction& instruction) const {
  using enum spv::Op;
  if (const std::optional<uint64_t> value = module_.ValueOf(instruction.result)) return HashNumber(*value);
  std::span<const Id> ids = instruction.ids;
  uint64_t hash = std::to_underlying(instruction.op);
  switch (instruction.op) {
    case OpVariable:
      return HashVariable(instruction);
    case OpCopyObject:
    case OpBitcast:
    case OpLoad:
      return (*this)[ids[0]];
    // A part of a loaded value is the same as a load of that part.
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpCompositeExtract:
      hash = (*this)[ids[0]];
      ids = ids.subspan(1);
      break;
    case OpExtInst:
      hash = Mix(hash, instruction.operands[1]);
      break;
    default:
      break;
  }
  for (const Id id : ids) hash = Mix(hash, (*this)[id]);
  if (instruction.op == OpCompositeExtract || instruction.op == OpCompositeInsert ||
      instruction.op == OpVectorShuffle) {
    for (const uint32_t index : instruction.operands.subspan(instruction.ids.size()))
      hash = Mix(hash, HashNumber(index));
  }
  return hash;
}

uint64_t Fingerprints::HashVariable(const Instruction& variable) const {
  using enum spv::Decoration;
  if (const std::optional<Id> initializer = InitializerOf(variable)) return (*this)[*initializer];
  uint64_t hash = module_.Has(variable.result, Binding) ? 0 : variable.operands[0];
  for (const spv::Decoration decoration : {DescriptorSet, Binding, Location, Component, BuiltIn}) {
    hash = Mix(hash, module_.Find(variable.result, decoration).value_or(UINT32_MAX));
  }
  return hash;
}

}  // namespace shrike::validate::interface
