// Tactics for a job's cases: fewer of them, fewer invocations, less data.
#include <algorithm>

#include "fuzz/triage/reduce/tactic.h"
#include "validate/judge/judge.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

using Table = std::optional<RecordTable>;

std::vector<Table*> TablesOf(Case& launch) {
  std::vector<Table*> tables;
  for (const auto table : Case::Tables()) tables.push_back(&(launch.*table));
  return tables;
}

// Every place at which a case names a memory.
std::vector<MemoryId*> MemoryNames(Case& launch) {
  std::vector<MemoryId*> names;
  for (Table* table : TablesOf(launch)) {
    if (*table) names.push_back(&(*table)->memory);
  }
  if (launch.push_constants) names.push_back(&*launch.push_constants);
  for (Descriptor& descriptor : launch.descriptors) {
    if (descriptor.memory) names.push_back(&*descriptor.memory);
  }
  return names;
}

// Seeded cases would change with the program's interface.
void AdoptSeededCases(Attempt& attempt) {
  if (attempt.job().cases.empty() && attempt.Take()) attempt.job().cases = SeededCases(attempt.job());
}

void KeepOneCase(Attempt& attempt) {
  std::vector<Case>& cases = attempt.job().cases;
  for (size_t index = 0; cases.size() > 1 && index < cases.size(); ++index) {
    if (attempt.Take()) cases = {cases[index]};
  }
}

void DropWorkgroups(Attempt& attempt, Case& launch) {
  for (uint32_t& count : launch.workgroups) {
    for (uint32_t fewer = 1; fewer < count; fewer *= 2) {
      if (attempt.Take()) count = fewer;
    }
  }
}

// Drops vertices, quads or primitives, with their records.
void DropInvocations(Attempt& attempt, Case& launch) {
  const uint32_t size = launch.stage == Stage::kFragment ? 4 : launch.invocations_per_primitive;
  const std::array<uint32_t, 6> records = {size, launch.vertices_per_primitive,      size,
                                           1,    size * launch.max_emitted_vertices, size};
  for (size_t group = launch.invocations / size; group-- > 0;) {
    if (!attempt.Take() || launch.invocations == size) continue;
    launch.invocations -= size;
    for (size_t index = 0; index < records.size(); ++index) {
      const Table& table = *TablesOf(launch)[index];
      if (!table) continue;
      Bytes& memory = launch.contents[table->memory];
      const size_t bytes = size_t{records[index]} * table->stride;
      memory.erase(memory.begin() + group * bytes, memory.begin() + (group + 1) * bytes);
    }
  }
}

void DropState(Attempt& attempt, Case& launch) {
  if (!launch.state.empty() && attempt.Take()) launch.state = {};
}

// Only what the program no longer declares, so that the case still suits it on a real device.
void DropResources(Attempt& attempt, Case& launch) {
  const oracle::Interface interface = Unwrap(validate::InterfaceOf(attempt.job().program));
  std::erase_if(launch.descriptors, [&](const Descriptor& descriptor) {
    const auto declares = [&](const oracle::ResourceNeed& need) {
      return need.set == descriptor.set && need.binding == descriptor.binding &&
             (need.count == 0 || descriptor.element < need.count);
    };
    return launch.state.empty() && std::ranges::none_of(interface.resources, declares) && attempt.Take();
  });
  if (launch.push_constants && interface.push_constants.empty() && attempt.Take()) launch.push_constants.reset();
  if (launch.print_log && !interface.prints && attempt.Take()) launch.print_log.reset();
}

void DropMemories(Attempt& attempt, Case& launch) {
  const std::vector<MemoryId*> names = MemoryNames(launch);
  for (MemoryId memory = launch.contents.size(); memory-- > 0;) {
    if (std::ranges::any_of(names, [&](const MemoryId* name) { return *name == memory; }) || !attempt.Take()) continue;
    launch.contents.erase(launch.contents.begin() + memory);
    for (MemoryId* name : names) *name -= *name > memory;
  }
}

// A table or an image that is cut short makes the case invalid.
void TrimMemories(Attempt& attempt, Case& launch) {
  for (MemoryId memory = 0; memory < launch.contents.size(); ++memory) {
    for (uint32_t size = 4; size < launch.contents[memory].size(); size *= 2) {
      if (!attempt.Take()) continue;
      launch.contents[memory].resize(size);
      for (Descriptor& descriptor : launch.descriptors) {
        if (descriptor.memory == memory) descriptor.size = std::min(descriptor.size, size - descriptor.offset);
      }
    }
  }
}

// A site is a word, or more where that would make too many.
void ZeroData(Attempt& attempt, Case& launch) {
  constexpr size_t kMaxSites = 128;
  for (Bytes& memory : launch.contents) {
    const size_t set_bytes = memory.size() - std::ranges::count(memory, 0);
    const size_t step = 4 * (set_bytes / (4 * kMaxSites) + 1);
    for (size_t start = 0; start < memory.size(); start += step) {
      const std::span piece = std::span(memory).subspan(start, std::min(step, memory.size() - start));
      if (std::ranges::any_of(piece, std::identity()) && attempt.Take()) std::ranges::fill(piece, 0);
    }
  }
}

Tactic OnCases(void (*edit)(Attempt&, Case&), Tactic::Pace pace = Tactic::Pace::kHalving) {
  return {[edit](Attempt& attempt) {
            for (Case& launch : attempt.job().cases) edit(attempt, launch);
          },
          pace};
}

}  // namespace

Tactics LaunchTactics() {
  using enum Tactic::Pace;
  return {{AdoptSeededCases, kSingly},
          {KeepOneCase, kSingly},
          OnCases(DropState),
          OnCases(DropWorkgroups, kSingly),
          OnCases(DropInvocations)};
}

Tactics DataTactics() {
  return {OnCases(DropResources), OnCases(DropMemories), OnCases(TrimMemories, Tactic::Pace::kSingly),
          OnCases(ZeroData)};
}

}  // namespace shrike::fuzz
