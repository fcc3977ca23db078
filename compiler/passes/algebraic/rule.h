// An algebraic rule, which is one line of text:
//
//   [licence ...] PATTERN => REPLACEMENT [if CONDITION ...]
//
// A term is `(op term ...)`, a variable `a` to `z`, or a literal: an integer, a float with a point, `true`, `false`,
// `smin`, `smax` or `inf`. In a pattern, `#a` matches only a constant, and commutative operands match in either order.
// `(op:once ...)` matches only a value with one use, and `(op:summed ...)` one that only sums use.
//
// Bit sizes are inferred, and a rule applies at every size at which all its terms are well typed. `a@32` or
// `(u2u@32 a)` fixes a size. `a@N` names it, with any capital letter, and `N` is then a literal.
//
// A condition is a Boolean term made of constants. Any such term in a replacement is folded too. A condition may also
// ask what compiler/analysis/value_ranges.h knows about a variable, which holds unless that is undefined:
//
//   (ulo a) (uhi a) (ilo a) (ihi a)   its bounds as an unsigned and as a signed integer
//   (zeros a) (ones a)                the bits known to be 0, and to be 1
//   (flo a) (fhi a) (whole a)         unless it is a NaN: its bounds as a float; whether it is an integer or infinite
//   (number a)                        whether it is never a NaN
//
// A rule without a licence gives the same bits for every input. The others never touch an `exact` instruction.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/ir/op.h"
#include "runtime/base/error.h"

namespace shrike::passes {

namespace licence {
// "nan": the result may differ where a NaN or an infinity is taken or made.
inline constexpr uint8_t kNan = 1 << 0;
// "zero": a zero may have the other sign.
inline constexpr uint8_t kZero = 1 << 1;
// "round": sums and products may be fused, regrouped and distributed, and a quotient may use the reciprocal.
inline constexpr uint8_t kRound = 1 << 2;
}  // namespace licence

// A position in Rule::terms.
using TermIndex = uint8_t;
inline constexpr size_t kMaxTerms = 48;
inline constexpr size_t kMaxVariables = 26;

enum class Fact : uint8_t { kUlo, kUhi, kIlo, kIhi, kZeros, kOnes, kFlo, kFhi, kWhole, kNumber };
inline constexpr auto kFactNames =
    std::to_array<std::string_view>({"ulo", "uhi", "ilo", "ihi", "zeros", "ones", "flo", "fhi", "whole", "number"});

struct Term {
  enum class Kind : uint8_t { kOp, kVariable, kInteger, kFloat, kSignedMin, kSignedMax, kSize, kFact };
  enum class Uses : uint8_t { kAny, kOnce, kSummed };

  Kind kind = Kind::kOp;
  // Whether the term is made of literals, facts and `#` variables alone.
  bool constant = false;
  // The first of the terms that must have the same bit size as this one.
  TermIndex size_class = 0;
  // In that first term, the sizes allowed, or-ed together.
  uint8_t sizes = 1 | 8 | 16 | 32 | 64;

  ir::Op op = ir::Op::kMov;
  Uses uses = Uses::kAny;
  // Of the variable that is its operand.
  Fact fact = Fact::kUlo;
  std::array<TermIndex, 4> operands = {};
  // An integer's bits, a variable's number, or for a size, a term that has it.
  uint64_t number = 0;
  double real = 0;

  std::span<const TermIndex> children() const {
    return std::span(operands).first(kind == Kind::kOp ? Info(op).num_srcs : kind == Kind::kFact);
  }
};

struct Rule {
  std::string_view text;
  uint8_t licences = 0;
  // In the order of the text. So term 0 is the pattern, whose terms are those before `replacement`.
  std::vector<Term> terms;
  TermIndex replacement = 0;
  std::vector<TermIndex> conditions;
};

// The rule refers to `line`.
Result<Rule> ParseRule(std::string_view line);
// One rule a line. Blank lines and those that start with `;` are skipped.
Result<std::vector<Rule>> ParseRules(std::string_view table);

// The bit size of each size class, in one application of a rule.
using TermSizes = std::array<uint8_t, kMaxTerms>;

// The bits of a term that is no op, variable or fact.
uint64_t LiteralBits(const Rule& rule, const Term& literal, const TermSizes& sizes);

}  // namespace shrike::passes
