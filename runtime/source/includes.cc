#include "runtime/source/includes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "runtime/base/file.h"
#include "runtime/base/limits.h"
#include "runtime/source/text.h"

namespace shrike {
namespace {

// glslang's longest token has 1,024 characters.
constexpr size_t kLongestName = 1000;

bool NamesHeader(const Directive& directive) {
  const std::string& name = directive.argument;
  return directive.name == "include" && name.size() > 2 &&
         ((name.front() == '"' && name.back() == '"') || (name.front() == '<' && name.back() == '>'));
}

}  // namespace

std::string LineName(std::string_view path) {
  std::string name(path.substr(path.size() - std::min(path.size(), kLongestName)));
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' ' || letter == '"' || letter == '\\'; }, '_');
  return name;
}

IncludeSplicer::IncludeSplicer(std::string_view text, std::string_view path, size_t first_line,
                               std::span<const std::string> folders)
    : folders_(folders), first_line_(first_line), bytes_(text.size()) {
  Open(path, std::string(text));
}

const IncludeSplicer::Numbered& IncludeSplicer::Open(std::filesystem::path path, std::string text) {
  text += '\n';
  std::vector<Directive> directives = FindDirectives(text);
  const OpenFile& file = open_.emplace_back(std::move(path), std::move(text), std::move(directives));
  Numbered& numbered = numbered_.emplace_back(LineName(file.path.native()));
  // Nothing may come before #version.
  const auto version = std::ranges::find(file.directives, "version", &Directive::name);
  if (open_.size() == 1 && version != file.directives.end()) {
    numbers_own_line_ = version->argument.starts_with('1');
    spliced_ = numbered.text = Advance(std::min(version->end + 1, file.text.size()));
  }
  spliced_ += LineDirective();
  if (open_.size() == 1) numbered.text += LineDirective();
  size_t done = file.done;
  for (size_t index = 0; index < file.directives.size(); ++index) {
    const Directive& directive = file.directives[index];
    if (!NamesHeader(directive) || directive.begin < done) continue;
    const std::string_view whole = std::string_view(file.text).substr(directive.begin, directive.end - directive.begin);
    numbered.text.append(file.text, done, directive.begin - done);
    numbered.text.append(fmt::format("#include \"{}\"", index)).append(std::ranges::count(whole, '\n'), '\n');
    done = directive.end;
  }
  numbered.text.append(file.text, done);
  return numbered;
}

void IncludeSplicer::Close() {
  spliced_ += Advance(open_.back().text.size());
  open_.pop_back();
  if (!open_.empty()) spliced_ += '\n' + LineDirective();
}

std::string_view IncludeSplicer::Advance(size_t offset) {
  OpenFile& file = open_.back();
  const std::string_view passed = std::string_view(file.text).substr(file.done, offset - file.done);
  file.line += std::ranges::count(passed, '\n');
  file.done = offset;
  return passed;
}

std::string IncludeSplicer::LineDirective() const {
  const OpenFile& file = open_.back();
  return fmt::format("#line {} \"{}\"\n", file.line - numbers_own_line_, LineName(file.path.native()));
}

const IncludeSplicer::Numbered& IncludeSplicer::Include(std::string_view number, size_t depth) {
  while (open_.size() > std::max<size_t>(depth, 1)) Close();
  const OpenFile& file = open_.back();
  size_t index = SIZE_MAX;
  std::from_chars(number.begin(), number.end(), index);
  if (index >= file.directives.size() || !NamesHeader(file.directives[index]) ||
      file.directives[index].begin < file.done)
    Reject("#include {:?} must stand whole on a line of its own, after #version", number);
  const Directive& directive = file.directives[index];
  spliced_ += Advance(directive.begin);
  const std::string place = open_.size() == 1 ? fmt::format("line {}", first_line_ - 1 + file.line)
                                              : fmt::format("{}:{}", LineName(file.path.native()), file.line);
  Advance(std::min(directive.end + 1, file.text.size()));
  const auto read = [&] {
    if (depth > kMaxIncludeDepth) Unsupported("includes are nested past the limit of {}", kMaxIncludeDepth);
    const std::filesystem::path path = Find(directive.argument);
    return std::pair(path, Unwrap(Guard([&] { return Read(path); }), LineName(path.native())));
  };
  auto [path, text] = Unwrap(Guard(read), place);
  spliced_ += '\n';
  return Open(std::move(path), std::move(text));
}

// As glslang does, it looks beside each of the open files for a name in quotes, from the innermost out.
std::filesystem::path IncludeSplicer::Find(std::string_view argument) const {
  std::string name(argument.substr(1, argument.size() - 2));
  std::ranges::replace(name, '\\', '/');
  std::vector<std::string> folders;
  for (const OpenFile& file : std::views::reverse(open_)) {
    const std::string folder = file.path.has_parent_path() ? file.path.parent_path() : ".";
    if (argument.starts_with('"') && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  folders.insert(folders.end(), folders_.begin(), folders_.end());
  for (const std::string& folder : folders) {
    std::filesystem::path path = std::filesystem::path(folder == "." ? "" : folder) / name;
    if (std::error_code absent; exists(path, absent) && !is_directory(path, absent)) return path;
  }
  Reject("#include {}: there is no such file{}{}; name its folder with -I", argument, folders.empty() ? "" : " in ",
         fmt::join(folders, ", "));
}

std::string IncludeSplicer::Read(const std::filesystem::path& path) {
  std::error_code reported_by_read;
  const std::filesystem::path real = canonical(path, reported_by_read);
  if (once_.contains(real)) return "";
  std::string text = DecodeText(ReadNamedFile(path, kMaxGlslBytes));
  RejectZeroBytes(text, 1);
  CheckLimit("the size in bytes of the source with its includes", bytes_ += text.size() + path.native().size(),
             kMaxGlslBytes);
  for (const Directive& directive : FindDirectives(text)) {
    if (directive.name == "pragma" && directive.argument == "once") once_.insert(real);
  }
  return text;
}

std::string IncludeSplicer::Finish() && {
  while (!open_.empty()) Close();
  return std::move(spliced_);
}

}  // namespace shrike
