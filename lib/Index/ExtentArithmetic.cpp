//===- ExtentArithmetic.cpp - Arithmetic on extents -----------------------===//
//
// The rules aim at making the extents of real programs meet again: the volume
// of a reshape, a pooling and its transpose, or the parts of a cat.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/Extent.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <numeric>

using namespace tuff;
using Kind = ExtentAtom::Kind;
using llvm::divideFloorSigned;

/// Stops short of the value that stands for an unknown extent.
static int64_t narrow(__int128 value) {
  return static_cast<int64_t>(
      std::clamp<__int128>(value, INT64_MIN + 1, INT64_MAX));
}

/// The terms of `value`, with its offset as one that has no atoms.
static std::vector<ExtentTerm> getAllTerms(const Extent &value) {
  std::vector<ExtentTerm> terms = value.terms().vec();
  if (value.offset() != 0)
    terms.push_back({value.offset(), {}});
  return terms;
}

/// The atom that `value` is, apart from its offset.
static const ExtentAtom *getOnlyAtom(const Extent &value, int64_t factor = 1) {
  llvm::ArrayRef<ExtentTerm> terms = value.terms();
  return terms.size() == 1 && terms[0].factor == factor &&
                 terms[0].atoms.size() == 1
             ? terms[0].atoms.data()
             : nullptr;
}

Extent tuff::operator+(const Extent &lhs, const Extent &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return Extent::unknown();
  int64_t offset = narrow(static_cast<__int128>(lhs.offset()) + rhs.offset());
  if (lhs.isStatic() && rhs.isStatic())
    return offset;
  std::vector<ExtentTerm> terms = lhs.terms().vec();
  llvm::append_range(terms, rhs.terms());
  return Extent::sum(std::move(terms), offset);
}

Extent tuff::operator*(const Extent &lhs, const Extent &rhs) {
  if (lhs.isStatic() && rhs.isStatic())
    return narrow(static_cast<__int128>(lhs.offset()) * rhs.offset());
  if (lhs == 0 || rhs == 0)
    return 0;
  if (lhs.isUnknown() || rhs.isUnknown())
    return Extent::unknown();
  std::vector<ExtentTerm> terms;
  for (const ExtentTerm &left : getAllTerms(lhs)) {
    for (ExtentTerm term : getAllTerms(rhs)) {
      term.factor = narrow(static_cast<__int128>(term.factor) * left.factor);
      llvm::append_range(term.atoms, left.atoms);
      terms.push_back(std::move(term));
    }
  }
  return Extent::sum(std::move(terms), 0);
}

/// Writes `value` as `divisor * first + second`, leaving in `second` the terms
/// that `divisor` does not divide and an offset in [0, divisor).
static std::pair<Extent, Extent> split(const Extent &value, int64_t divisor) {
  std::vector<ExtentTerm> whole, rest;
  for (const ExtentTerm &term : value.terms()) {
    if (term.factor % divisor == 0)
      whole.push_back({term.factor / divisor, term.atoms});
    else
      rest.push_back(term);
  }
  return {Extent::sum(whole, divideFloorSigned(value.offset(), divisor)),
          Extent::sum(rest, llvm::mod(value.offset(), divisor))};
}

static Extent divideByNumber(const Extent &value, int64_t divisor) {
  if (value.isStatic())
    return divideFloorSigned(value.offset(), divisor);
  auto [whole, rest] = split(value, divisor);
  // (2 * a + 1) / 4 is a / 2.
  int64_t common = std::gcd((rest - rest.offset()).getKnownDivisor(), divisor);
  if (common > 1)
    return whole + divideByNumber(split(rest, common).first, divisor / common);
  if (const ExtentAtom *inner = getOnlyAtom(rest);
      inner && inner->kind == Kind::FloorDiv && inner->rhs.isStatic() &&
      inner->rhs.offset() <= INT64_MAX / divisor)
    return whole + divideByNumber(inner->lhs + inner->rhs * rest.offset(),
                                  inner->rhs.offset() * divisor);
  return whole + ExtentAtom{Kind::FloorDiv, "", rest, divisor}.toExtent();
}

/// The term that gives `dividend` when it is multiplied by `divisor`.
static std::optional<Extent> divideTerm(ExtentTerm dividend,
                                        const ExtentTerm &divisor) {
  if (dividend.factor % divisor.factor != 0)
    return std::nullopt;
  dividend.factor /= divisor.factor;
  for (const ExtentAtom &atom : divisor.atoms) {
    auto found = llvm::find(dividend.atoms, atom);
    if (found == dividend.atoms.end())
      return std::nullopt;
    dividend.atoms.erase(found);
  }
  return Extent::sum({dividend}, 0);
}

/// Long division of polynomials, if it leaves nothing.
static std::optional<Extent> divideExactly(Extent dividend,
                                           const Extent &divisor) {
  // Terms of one degree are in lexicographic order, which products keep.
  auto getLeadingTerm = [](const Extent &value) {
    return std::ranges::max(getAllTerms(value), {}, [](const ExtentTerm &term) {
      return term.atoms.size();
    });
  };
  ExtentTerm leading = getLeadingTerm(divisor);
  Extent quotient = 0;
  // The bound ends a division whose factors have saturated.
  for (int step = 0; step < 256 && dividend != 0; ++step) {
    std::optional<Extent> part = divideTerm(getLeadingTerm(dividend), leading);
    if (!part)
      return std::nullopt;
    quotient += *part;
    dividend = dividend - *part * divisor;
  }
  return dividend == 0 ? std::optional(quotient) : std::nullopt;
}

Extent tuff::floorDiv(const Extent &lhs, const Extent &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return Extent::unknown();
  if (rhs.isStatic())
    return rhs.offset() <= 1 ? lhs : divideByNumber(lhs, rhs.offset());
  if (std::optional<Extent> quotient = divideExactly(lhs, rhs))
    return *quotient;
  return ExtentAtom{Kind::FloorDiv, "", lhs, rhs}.toExtent();
}

Extent tuff::ceilDiv(const Extent &lhs, const Extent &rhs) {
  if (!rhs.isStatic() && mod(lhs, rhs) == 0)
    return floorDiv(lhs, rhs);
  return floorDiv(lhs + (max(rhs, 1) - 1), rhs);
}

Extent tuff::mod(const Extent &lhs, const Extent &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return Extent::unknown();
  if (!rhs.isStatic())
    return divideExactly(lhs, rhs)
               ? Extent(0)
               : ExtentAtom{Kind::Mod, "", lhs, rhs}.toExtent();
  int64_t divisor = std::max<int64_t>(rhs.offset(), 1);
  Extent rest = split(lhs, divisor).second;
  if (rest.min() >= 0 && rest.max() < divisor)
    return rest;
  return ExtentAtom{Kind::Mod, "", rest, divisor}.toExtent();
}

/// Whether `value` is at least 0, trying up to `depth` times to put a bound in
/// the place of an atom.
static bool isKnownNonNegative(const Extent &value, int depth) {
  if (value.min() >= 0 || value.max() < 0 || depth == 0)
    return value.min() >= 0;
  for (const ExtentTerm &term : value.terms()) {
    if (term.atoms.size() != 1 || term.atoms[0].kind == Kind::Symbol)
      continue;
    const ExtentAtom &atom = term.atoms[0];
    Extent others = value - atom.toExtent() * term.factor;
    auto holdsWith = [&](const Extent &stand) {
      return isKnownNonNegative(others + stand * term.factor, depth - 1);
    };
    if (atom.kind == Kind::Min || atom.kind == Kind::Max) {
      if ((atom.kind == Kind::Min) == (term.factor < 0)
              ? holdsWith(atom.lhs) || holdsWith(atom.rhs)
              : holdsWith(atom.lhs) && holdsWith(atom.rhs))
        return true;
    } else if (atom.kind == Kind::FloorDiv && atom.rhs.isStatic()) {
      // d * (x / d) lies in (x - d, x].
      Extent scaled = term.factor < 0 ? atom.lhs : atom.lhs - (atom.rhs - 1);
      if (isKnownNonNegative(others * atom.rhs + scaled * term.factor +
                                 (atom.rhs - 1),
                             depth - 1))
        return true;
    }
  }
  return false;
}

bool tuff::isKnownAtMost(const Extent &lhs, const Extent &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return false;
  if (lhs.isStatic() && rhs.isStatic())
    return lhs.offset() <= rhs.offset();
  return isKnownNonNegative(rhs - lhs, 3);
}

static Extent getExtremum(Kind kind, const Extent &lhs, const Extent &rhs) {
  if (lhs.isUnknown() || rhs.isUnknown())
    return Extent::unknown();
  if (isKnownAtMost(lhs, rhs))
    return kind == Kind::Min ? lhs : rhs;
  if (isKnownAtMost(rhs, lhs))
    return kind == Kind::Min ? rhs : lhs;
  // max(max(n - 1, 0) - 1, 0) is max(n - 2, 0), so slices of slices stay flat.
  for (const auto &[nested, other] :
       {std::pair(lhs, rhs), std::pair(rhs, lhs)}) {
    const ExtentAtom *inner = getOnlyAtom(nested);
    if (!inner || inner->kind != kind)
      continue;
    Extent first = inner->lhs + nested.offset(),
           second = inner->rhs + nested.offset();
    for (const auto &[kept, idle] :
         {std::pair(first, second), std::pair(second, first)})
      if (kind == Kind::Max ? isKnownAtMost(idle, other)
                            : isKnownAtMost(other, idle))
        return getExtremum(kind, kept, other);
  }
  // A common factor stays outside, where isMultipleOf() sees it.
  int64_t common = std::gcd(lhs.getKnownDivisor(), rhs.getKnownDivisor());
  Extent first = floorDiv(lhs, common), second = floorDiv(rhs, common);
  if (Extent::compare(first, second) > 0)
    std::swap(first, second);
  return ExtentAtom{kind, "", first, second}.toExtent() * common;
}

Extent tuff::min(const Extent &lhs, const Extent &rhs) {
  return getExtremum(Kind::Min, lhs, rhs);
}

Extent tuff::max(const Extent &lhs, const Extent &rhs) {
  return getExtremum(Kind::Max, lhs, rhs);
}

namespace {
/// Rebuilds only what changes, and each shared operand once.
class Substitution {
public:
  using Rule = llvm::function_ref<std::optional<Extent>(const ExtentAtom &)>;
  explicit Substitution(Rule replacement) : replacement(replacement) {}

  /// These two give nothing for what stays as it is.
  std::optional<Extent> rewrite(const Extent &value) {
    if (value.terms().empty())
      return std::nullopt;
    if (auto found = known.find(value.terms().data()); found != known.end())
      return found->second;
    std::vector<ExtentTerm> kept;
    std::optional<Extent> changed;
    for (const ExtentTerm &term : value.terms()) {
      ExtentTerm rest{term.factor, {}};
      std::optional<Extent> product;
      for (const ExtentAtom &atom : term.atoms) {
        if (std::optional<Extent> next = rewrite(atom))
          product = product ? *product * *next : *next;
        else
          rest.atoms.push_back(atom);
      }
      if (!product) {
        kept.push_back(std::move(rest));
        continue;
      }
      if (rest.factor != 1 || !rest.atoms.empty())
        *product *= Extent::sum({std::move(rest)}, 0);
      changed = changed ? *changed + *product : *product;
    }
    if (changed && (!kept.empty() || value.offset() != 0))
      *changed += Extent::sum(std::move(kept), value.offset());
    return known[value.terms().data()] = changed;
  }

  std::optional<Extent> rewrite(const ExtentAtom &atom) {
    if (std::optional<Extent> value = replacement(atom))
      return value;
    std::optional<Extent> first = rewrite(atom.lhs), second = rewrite(atom.rhs);
    if (!first && !second)
      return std::nullopt;
    Extent lhs = first.value_or(atom.lhs), rhs = second.value_or(atom.rhs);
    if (atom.kind == Kind::FloorDiv)
      return floorDiv(lhs, rhs);
    return atom.kind == Kind::Mod ? mod(lhs, rhs)
                                  : getExtremum(atom.kind, lhs, rhs);
  }

private:
  Rule replacement;
  /// By their terms, which copies of an extent share.
  llvm::SmallDenseMap<const ExtentTerm *, std::optional<Extent>> known;
};
} // namespace

Extent Extent::substitute(
    llvm::function_ref<std::optional<Extent>(const ExtentAtom &)> replacement)
    const {
  return Substitution(replacement).rewrite(*this).value_or(*this);
}

Extent tuff::getVolume(llvm::ArrayRef<Extent> extents) {
  Extent volume = 1;
  for (const Extent &extent : extents)
    volume *= extent;
  return volume;
}

bool tuff::isStatic(llvm::ArrayRef<Extent> extents) {
  return llvm::all_of(extents, std::mem_fn(&Extent::isStatic));
}
