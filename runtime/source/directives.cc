#include "runtime/source/directives.h"

#include <algorithm>

namespace shrike {
namespace {

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

// The size of the comment or continuation that the text starts with, or 0.
size_t CommentSize(std::string_view text) {
  if (text.starts_with("\\\n")) return 2;
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with("//")) return 0;
  size_t end = text.find('\n');
  while (end != std::string_view::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

}  // namespace

std::string WithoutComments(std::string_view text) {
  std::string code(text);
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const size_t size = quoted ? 0 : CommentSize(text.substr(at)); size != 0) {
      std::fill_n(&code[at], size, ' ');
      at += size - 1;
    } else if (quoted && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"' || text[at] == '\n') {
      quoted = !quoted && text[at] == '"';
    }
  }
  return code;
}

std::vector<Directive> FindDirectives(std::string_view text) {
  const std::string code = WithoutComments(text);
  std::vector<Directive> directives;
  for (size_t start = 0, end = 0; start < code.size(); start = end + 1) {
    end = std::min(code.find('\n', start), code.size());
    const std::string_view line = Trimmed(std::string_view(code).substr(start, end - start));
    if (!line.starts_with('#')) continue;
    const std::string_view rest = Trimmed(line.substr(1));
    const std::string_view name = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    directives.emplace_back(code.find('#', start), end, std::string(name),
                            std::string(Trimmed(rest.substr(name.size()))));
  }
  return directives;
}

}  // namespace shrike
