// The commands, each taking its parsed arguments and returning the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shrike::cli {

enum class ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kBadInput = 2 };

// Other compilers, to judge instead of ours.
struct OthersArguments {
  std::string spirv_opt;
  bool spirv_cross = false;
  std::optional<std::string> tool;
  std::string engine;
  std::string device;
  double seconds = 10;
};

struct CommonArguments {
  std::vector<std::string> paths;
  bool json = false;
  bool verbose = false;
  size_t processes = 1;
  OthersArguments others = {};
  std::string stdin_name = {};
};

// How to compile. What is left out stays as the input has it.
struct RecipeArguments {
  std::optional<std::string> passes;
  std::optional<std::string> backend;
};

struct CheckArguments {
  RecipeArguments recipe;
  std::optional<uint64_t> seed;
  bool fast = false;
  bool strict = false;
  std::string findings = "shrike-findings";
};

struct RunArguments {
  std::string engine = "reference";
  std::string device;
  std::string image;
};

struct CompileArguments {
  RecipeArguments recipe;
  std::string emit;
  std::string output;
  std::vector<std::string> print_after;
  std::string entry;
  std::string stage;
  bool stats = false;
};

struct FuzzArguments {
  std::vector<std::string> targets;
  std::optional<std::string> backend;
  double seconds = 0;
  std::string work = "shrike-work";
  std::vector<std::string> corpus;
  std::string known;
  size_t keep = 8;
  bool no_seeds = false;
  bool prune = false;
  bool stop_at_finding = false;
};

struct GateArguments {
  // With a tool, files and folders.
  std::vector<std::string> subjects;
  std::vector<std::string> corpus;
  uint64_t seed = 0;
  std::optional<uint64_t> count;
  std::string junit;
  std::string work;
  std::string findings = "shrike-findings";
};

struct ReduceArguments {
  RecipeArguments recipe;
  std::string output;
  double seconds = 0;
  std::string report = {};
  bool shows_progress = false;
};

struct ReportArguments {
  std::string folder;
  std::string output;
};

struct ReproArguments {
  std::string amber;
  std::string report;
};

// A wrong call abandons the enclosing Guard.
ExitStatus Check(const CommonArguments& common, const CheckArguments& arguments);
ExitStatus Run(const CommonArguments& common, const RunArguments& arguments);
ExitStatus Compile(const CommonArguments& common, const CompileArguments& arguments);
ExitStatus Fuzz(const CommonArguments& common, const FuzzArguments& arguments);
ExitStatus Gate(const CommonArguments& common, const GateArguments& arguments);
ExitStatus Reduce(const CommonArguments& common, const ReduceArguments& arguments);
ExitStatus Report(const CommonArguments& common, const ReportArguments& arguments);
ExitStatus Repro(const CommonArguments& common, const ReproArguments& arguments);
ExitStatus Passes(const CommonArguments& common);

}  // namespace shrike::cli
