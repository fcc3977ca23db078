// Runs the outside judge, and measures what it would notice.
//
// An emulator that skips an opcode, or mistakes it for another, acts as a right one does on code with that change. So
// each such fault is planted in LLVM's code. An opcode is covered if the judge notices one: it ran, and it mattered.
#include "tests/compiler/emulator/judge/judge.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "compiler/isa/decoder.h"
#include "compiler/isa/encoder.h"
#include "runtime/base/file.h"

namespace shrike::emulator::judge {
namespace {

using isa::Opcode;
using isa::OpcodeInfo;
using Names = std::set<std::string>;

bool IsAlike(isa::Type a, isa::Type b) {
  return isa::SizeInBytes(a) == isa::SizeInBytes(b) && isa::IsFloat(a) == isa::IsFloat(b);
}

// s_nop, and the other opcodes that take the same operands.
std::vector<Opcode> StandIns(const OpcodeInfo& row) {
  constexpr uint32_t kIgnored = isa::kCommutative | isa::kClamp | isa::kHighHalf | isa::kReadsScc;
  std::vector<Opcode> opcodes = {Opcode::kSNop};
  if (row.dst == isa::Type::kNone && row.src[0] == isa::Type::kNone && !row.Has(isa::kBranch)) return opcodes;
  for (const OpcodeInfo& other : isa::Opcodes()) {
    if (other.encoding == row.encoding && other.opcode != row.opcode &&
        ((other.traits ^ row.traits) & ~kIgnored) == 0 && IsAlike(other.dst, row.dst) &&
        std::ranges::equal(other.src, row.src, IsAlike)) {
      opcodes.push_back(other.opcode);
    }
  }
  return opcodes;
}

// Nothing, if the stand-in fits none of the places.
std::optional<Bytes> Replace(const Bytes& code, std::span<const isa::DecodedInstruction> places, Opcode stand_in) {
  std::optional<Bytes> changed;
  for (auto [instruction, offset, size] : places) {
    Bytes bytes;
    if (stand_in == Opcode::kSNop) {
      while (bytes.size() < size) isa::Encode({stand_in}, bytes);
    } else if (instruction.opcode = stand_in; isa::FindViolation(instruction).empty()) {
      isa::Encode(instruction, bytes);
    }
    if (bytes.size() != size) continue;
    if (!changed) changed = code;
    std::ranges::copy(bytes, changed->begin() + offset);
  }
  return changed;
}

// For each opcode and stand-in that was tried, whether some kernel showed the difference.
using Noticed = std::map<Opcode, std::map<Opcode, bool>>;

void PlantFaults(const CompiledKernel& kernel, Noticed& noticed) {
  const Judge judge(kernel);
  ASSERT_EQ(judge.FindDifference(kernel.code), std::nullopt) << kernel.name;
  std::map<Opcode, std::vector<isa::DecodedInstruction>> places;
  const std::vector<isa::DecodedInstruction> decoded = isa::Decode(kernel.code).value();
  for (const isa::DecodedInstruction& one : decoded) places[one.instruction.opcode].push_back(one);
  for (const auto& [opcode, instances] : places) {
    std::map<Opcode, bool>& row = noticed[opcode];
    for (const Opcode stand_in : StandIns(isa::Info(opcode))) {
      if (row.contains(stand_in) && row[stand_in]) continue;
      const std::optional<Bytes> code = Replace(kernel.code, instances, stand_in);
      if (code) row[stand_in] = judge.FindDifference(*code).has_value();
    }
  }
}

// The file must list exactly these lines, apart from its comments.
void ExpectListed(const std::string& file, Names measured) {
  std::istringstream lines(DecodeText(ReadFile("tests/compiler/emulator/judge/" + file).value()));
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    EXPECT_EQ(measured.erase(line), 1U) << file << " no longer needs: " << line;
  }
  for (const std::string& line : measured) ADD_FAILURE() << file << " lacks: " << line;
}

TEST(OutsideJudge, LlvmCodeAgreesWithTheHost) {
  for (const CompiledKernel& kernel : Kernels()) {
    const std::optional<std::string> difference = Judge(kernel).FindDifference(kernel.code);
    EXPECT_FALSE(difference) << kernel.name << ": " << *difference;
  }
}

TEST(OutsideJudge, NoticesEveryPlantedFaultButThoseListed) {
  Noticed noticed;
  for (const CompiledKernel& kernel : Kernels()) PlantFaults(kernel, noticed);
  Names uncovered;
  Names unnoticed;
  size_t planted = 0;
  for (const OpcodeInfo& info : isa::Opcodes()) {
    const std::map<Opcode, bool>& row = noticed[info.opcode];
    if (std::ranges::none_of(row, [](const auto& fault) { return fault.second; })) {
      uncovered.emplace(info.name);
      continue;
    }
    planted += row.size();
    for (const auto& [stand_in, seen] : row) {
      if (!seen) unnoticed.insert(fmt::format("{} as {}", info.name, isa::Info(stand_in).name));
    }
  }
  ExpectListed("uncovered.txt", uncovered);
  ExpectListed("unnoticed.txt", unnoticed);
  fmt::print("{} kernels cover {} of {} opcodes, and show {} of the {} faults planted in those\n", Kernels().size(),
             isa::Opcodes().size() - uncovered.size(), isa::Opcodes().size(), planted - unnoticed.size(), planted);
}

}  // namespace
}  // namespace shrike::emulator::judge
