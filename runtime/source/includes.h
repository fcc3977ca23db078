// Joins a shader and the files that it includes into one text, with #line directives that keep each line's origin.
//
// glslang's C interface follows includes only as it preprocesses, and what it prints then is not quite the source: it
// loses the escapes in strings and the blanks in pragmas. So the preprocessor is only asked which #include lines run.
// It gets each file with numbers in place of the headers' names, and calls back with the number and depth of each line
// that it meets. The file is spliced in at that very line, and the parser gets the result. An #include that remains
// lies in a branch that is not taken.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/directives.h"

namespace shrike {

// A path as it can stand between the quotes of a #line directive.
std::string LineName(std::string_view path);

// Errors abandon the enclosing Guard.
class IncludeSplicer {
 public:
  // A file for the preprocessor, with its headers numbered. It lives as long as the splicer.
  struct Numbered {
    std::string name;
    std::string text;
  };

  // `folders` must outlive it. Messages count the shader's own lines from `first_line`.
  IncludeSplicer(std::string_view text, std::string_view path, size_t first_line, std::span<const std::string> folders);

  const Numbered& shader() const { return numbered_.front(); }
  // `depth` is 1 for an #include of the shader itself.
  const Numbered& Include(std::string_view number, size_t depth);
  std::string Finish() &&;

 private:
  struct OpenFile {
    std::filesystem::path path;
    std::string text;
    std::vector<Directive> directives;
    // How much of the text is spliced, and the line that this has reached.
    size_t done = 0;
    size_t line = 1;
  };

  const Numbered& Open(std::filesystem::path path, std::string text);
  void Close();
  // Moves on in the innermost file, and returns the text that was passed.
  std::string_view Advance(size_t offset);
  std::string LineDirective() const;
  std::filesystem::path Find(std::string_view argument) const;
  std::string Read(const std::filesystem::path& path);

  std::span<const std::string> folders_;
  size_t first_line_;
  // Before GLSL 3.30, #line numbers its own line instead of the next.
  bool numbers_own_line_ = false;
  // The innermost is last.
  std::vector<OpenFile> open_;
  std::deque<Numbered> numbered_;
  // The files that have said `#pragma once`.
  std::set<std::filesystem::path> once_;
  size_t bytes_ = 0;
  std::string spliced_;
};

}  // namespace shrike
