// What the commands print.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "cli/commands.h"

namespace shrike::cli {

using JsonFields = std::vector<std::pair<std::string, std::variant<std::string, uint64_t, double>>>;

// One JSON object on one line, with its end. Bytes that are not UTF-8 are replaced.
std::string JsonLine(const JsonFields& fields);

// Where text for people goes.
inline std::FILE* TextStream(const CommonArguments& common) { return common.json ? stderr : stdout; }

// Writes and flushes.
void Write(std::FILE* stream, std::string_view text);

// With control characters, and bytes that are not UTF-8, spelled as in C++. So no name can steer a terminal.
std::string Printable(std::string_view text);
// Writes lines for people, each made printable.
void Say(std::FILE* stream, std::string_view lines);

// What became of one input.
struct Outcome {
  ExitStatus status = ExitStatus::kSuccess;
  // The word under which the summary counts it.
  std::string verdict;
  // Whole lines: the JSON object, and the same for people.
  std::string json;
  std::string text;
  // Whether anything of it was checked.
  bool checked = false;
};

// A failure outranks bad input, which outranks success.
ExitStatus Worse(ExitStatus a, ExitStatus b);

}  // namespace shrike::cli
