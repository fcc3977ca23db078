// A recursive-descent parser for rules, which infers bit sizes by merging the classes of terms that must agree.
#include "compiler/passes/algebraic/rule.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <ranges>
#include <string>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/type.h"

namespace shrike::passes {
namespace {

using Kind = Term::Kind;

constexpr uint8_t kIntegerSizes = 8 | 16 | 32 | 64;
constexpr uint8_t kFloatSizes = 16 | 32 | 64;

constexpr auto kLicences = std::to_array<std::pair<std::string_view, uint8_t>>(
    {{"nan", licence::kNan}, {"zero", licence::kZero}, {"round", licence::kRound}});

constexpr auto kNamedLiterals = std::to_array<std::pair<std::string_view, Term>>({
    {"false", {.kind = Kind::kInteger, .sizes = 1}},
    {"true", {.kind = Kind::kInteger, .sizes = 1, .number = 1}},
    {"smin", {.kind = Kind::kSignedMin, .sizes = kIntegerSizes}},
    {"smax", {.kind = Kind::kSignedMax, .sizes = kIntegerSizes}},
});

bool IsLetter(std::string_view word, char first) {
  return word.size() == 1 && word[0] >= first && word[0] < first + 26;
}

// Removes what follows `separator` in a word, and gives it.
std::string_view TakeSuffix(std::string_view& word, char separator) {
  const size_t position = word.find(separator);
  if (position == std::string_view::npos) return {};
  return std::exchange(word, word.substr(0, position)).substr(position + 1);
}

Term ParseNumber(std::string_view word) {
  const std::string text(word);
  char* end = nullptr;
  const Term term = word.contains('.') || word.ends_with("inf")
                        ? Term{.kind = Kind::kFloat, .sizes = kFloatSizes, .real = std::strtod(text.c_str(), &end)}
                        : Term{.kind = Kind::kInteger, .number = std::strtoull(text.c_str(), &end, 0)};
  if (text.empty() || *end != '\0') Reject("expected a term, but found \"{}\"", word);
  return term;
}

class RuleParser {
 public:
  explicit RuleParser(std::string_view line) : rest_(line), rule_{.text = line} {}

  Rule Parse() {
    while (TakeLicence()) {
    }
    if (term(ParseTerm()).kind != Kind::kOp) Reject("the pattern must be an op");
    if (!Take("=>")) Reject("expected \"=>\"");
    in_pattern_ = false;
    rule_.replacement = ParseTerm();
    Unify(0, rule_.replacement);
    if (Take("if")) {
      in_condition_ = true;
      while (!Peek().empty()) ParseCondition();
    }
    if (!Peek().empty()) Reject("expected \"if\" or the end of the rule");
    FinishSizes();
    return std::move(rule_);
  }

 private:
  Term& term(TermIndex index) { return rule_.terms[index]; }

  std::string_view Peek() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    return rest_.substr(0, std::max<size_t>(rest_.find_first_of(" ()"), 1));
  }

  bool Take(std::string_view word) {
    if (Peek() != word) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool TakeLicence() {
    return std::ranges::any_of(kLicences, [&](const auto& entry) {
      if (!Take(entry.first)) return false;
      rule_.licences |= entry.second;
      return true;
    });
  }

  void ParseCondition() {
    const TermIndex condition = ParseTerm();
    if (!term(condition).constant) Reject("a condition may use only constants and facts");
    Restrict(condition, 1);
    rule_.conditions.push_back(condition);
  }

  TermIndex ParseTerm() {
    if (rule_.terms.size() == kMaxTerms) Reject("a rule has at most {} terms", kMaxTerms);
    const auto index = static_cast<TermIndex>(rule_.terms.size());
    rule_.terms.push_back({.size_class = index});
    const bool is_op = Take("(");
    std::string_view word = Peek();
    Take(word);
    const std::string_view size = TakeSuffix(word, '@');
    if (IsLetter(size, 'A')) {
      Unify(index, Define(size[0], index));
    } else if (!size.empty()) {
      Restrict(index, ParseNumber(size).number);
    }
    if (const auto* fact = std::ranges::find(kFactNames, word); is_op && fact != kFactNames.end()) {
      ParseFact(index, static_cast<Fact>(fact - kFactNames.begin()));
    } else if (is_op) {
      ParseOp(index, word);
    } else if (word.starts_with('#') || IsLetter(word, 'a')) {
      ParseVariable(index, word);
    } else {
      ParseLiteral(index, word);
    }
    return index;
  }

  void ParseOp(TermIndex index, std::string_view word) {
    const std::string_view uses = TakeSuffix(word, ':');
    if (!uses.empty() && uses != "once" && uses != "summed") Reject("\"{}\" is no condition on uses", uses);
    if (!uses.empty()) term(index).uses = uses == "once" ? Term::Uses::kOnce : Term::Uses::kSummed;
    const std::optional<ir::Op> op = ir::FindOp(word);
    if (!op || Info(*op).kind != ir::OpKind::kAlu || IsVec(*op)) Reject("\"{}\" is no component-wise ALU op", word);
    term(index).op = *op;
    term(index).constant = !in_pattern_;

    const ir::OpInfo& info = Info(*op);
    std::optional<TermIndex> shared;
    const auto constrain = [&](TermIndex operand, ir::OperandType type) {
      Restrict(operand, type.sizes);
      if (!type.has_shared_size()) return;
      if (shared) Unify(*shared, operand);
      shared = operand;
    };
    constrain(index, info.result);
    for (uint32_t i = 0; i < info.num_srcs; ++i) {
      const TermIndex operand = ParseTerm();
      term(index).operands[i] = operand;
      term(index).constant &= term(operand).constant;
      constrain(operand, info.srcs[i]);
    }
    if (!Take(")")) Reject("{} takes {} operands", info.name, info.num_srcs);
  }

  void ParseFact(TermIndex index, Fact fact) {
    if (!in_condition_) Reject("a fact may stand only in a condition");
    const TermIndex variable = ParseTerm();
    if (term(variable).kind != Kind::kVariable || !Take(")")) Reject("a fact is about one variable");
    term(index).kind = Kind::kFact;
    term(index).fact = fact;
    term(index).operands[0] = variable;
    term(index).constant = true;
    if (fact >= Fact::kFlo) Restrict(variable, kFloatSizes);
    if (fact >= Fact::kWhole) return Restrict(index, 1);
    Unify(index, variable);
  }

  void ParseVariable(TermIndex index, std::string_view word) {
    const bool marked = word.starts_with('#');
    if (!IsLetter(word.substr(marked), 'a')) Reject("a variable is one small letter, not \"{}\"", word);
    const TermIndex first = Define(word.back(), index);
    term(index).kind = Kind::kVariable;
    term(index).number = word.back() - 'a';
    if (marked && first != index) Reject("only the first {} takes a #", word.back());
    term(index).constant = marked || term(first).constant;
    Unify(index, first);
  }

  void ParseLiteral(TermIndex index, std::string_view word) {
    const auto* named = std::ranges::find(kNamedLiterals, word, [](const auto& entry) { return entry.first; });
    Term literal{.kind = Kind::kSize, .sizes = kIntegerSizes};
    if (IsLetter(word, 'A')) {
      if (!names_.contains(word[0])) Reject("the pattern does not define {}", word);
      literal.number = names_[word[0]];
    } else {
      literal = named != kNamedLiterals.end() ? named->second : ParseNumber(word);
    }
    term(index).kind = literal.kind;
    term(index).number = literal.number;
    term(index).real = literal.real;
    term(index).constant = true;
    Restrict(index, literal.sizes);
  }

  // The first term that had this name, which is `index` if the name is new.
  TermIndex Define(char name, TermIndex index) {
    if (!in_pattern_ && !names_.contains(name)) Reject("the pattern does not define {}", name);
    return names_.try_emplace(name, index).first->second;
  }

  void Restrict(TermIndex index, uint64_t sizes) {
    uint8_t& allowed = term(term(index).size_class).sizes;
    allowed &= sizes;
    if (allowed == 0) Reject("no bit size suits every term");
  }

  void Unify(TermIndex a, TermIndex b) {
    const TermIndex kept = std::min(term(a).size_class, term(b).size_class);
    const TermIndex merged = std::max(term(a).size_class, term(b).size_class);
    Restrict(kept, term(merged).sizes);
    for (Term& other : rule_.terms) {
      if (other.size_class == merged) other.size_class = kept;
    }
  }

  // A size that neither the pattern nor an op decides is 32.
  void FinishSizes() {
    for (TermIndex index = rule_.replacement; index < static_cast<TermIndex>(rule_.terms.size()); ++index) {
      if (term(index).size_class == index && !std::has_single_bit(term(index).sizes)) Restrict(index, 32);
    }
  }

  std::string_view rest_;
  Rule rule_;
  bool in_pattern_ = true;
  bool in_condition_ = false;
  std::map<char, TermIndex> names_;
};

}  // namespace

Result<Rule> ParseRule(std::string_view line) {
  return Guard([&] { return RuleParser(line).Parse(); });
}

Result<std::vector<Rule>> ParseRules(std::string_view table) {
  return Guard([&] {
    std::vector<Rule> rules;
    for (const auto piece : std::views::split(table, '\n')) {
      const std::string_view line(piece.begin(), piece.end());
      if (!line.empty() && !line.starts_with(';')) rules.push_back(Unwrap(ParseRule(line), line));
    }
    return rules;
  });
}

uint64_t LiteralBits(const Rule& rule, const Term& literal, const TermSizes& sizes) {
  const uint32_t bits = sizes[literal.size_class];
  switch (literal.kind) {
    case Kind::kFloat:
      return ir::EncodeFloat(literal.real, bits);
    case Kind::kSignedMin:
      return ir::BitMask(bits - 1) + 1;
    case Kind::kSignedMax:
      return ir::BitMask(bits - 1);
    case Kind::kSize:
      return sizes[rule.terms[literal.number].size_class];
    default:
      return literal.number & ir::BitMask(bits);
  }
}

}  // namespace shrike::passes
