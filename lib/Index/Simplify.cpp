//===- Simplify.cpp - Arithmetic on index expressions ---------------------===//
//
// The operators of IndexExpr, which simplify with the ranges of variables.
// The rules aim at one thing: when a flat position is split into coordinates
// and joined again, neighbouring positions should differ by a constant.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/IndexExpr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cassert>
#include <numeric>

using namespace tuff;
using llvm::divideFloorSigned;

namespace {
/// A value written as `divisor * whole + rest`.
struct Split {
  IndexExpr whole, rest;
};

/// A value written as `factor * whole + rest`, with `rest` in [0, factor).
struct Digits {
  Extent factor;
  IndexExpr whole, rest;
};
} // namespace

static bool divides(const Extent &divisor, const Extent &value) {
  if (divisor.isStatic())
    return value.isMultipleOf(divisor.getStatic());
  // A divisor of 0 counts as 1, and then cancels nothing.
  return divisor.min() > 0 && mod(value, divisor) == 0;
}

/// Takes out of `value` the terms that `divisor` divides, and so much of a
/// static offset that what is left of it lies in [0, divisor).
static Split split(IndexExpr value, const Extent &divisor) {
  llvm::SmallVector<IndexTerm> whole, rest;
  for (const auto &[factor, atom] : value.terms()) {
    if (divides(divisor, factor))
      whole.push_back({floorDiv(factor, divisor), atom});
    else
      rest.push_back({factor, atom});
  }
  const Extent &offset = value.offset();
  Extent quotient;
  if (divisor.isStatic())
    quotient = divideFloorSigned(offset.offset(), divisor.getStatic());
  if (!offset.isStatic()) {
    if (Extent part = offset - offset.offset(); divides(divisor, part))
      quotient += floorDiv(part, divisor);
  }
  return {value.context().sum(whole, quotient),
          value.context().sum(rest, offset - quotient * divisor)};
}

/// Looks for a factor of `divisor` below which `value` never carries. With
/// `lane` in [0, 3], `4 * t + lane` has the digits t and lane for a divisor of
/// 12, so its quotient is t / 3 and its remainder 4 * (t % 3) + lane.
static std::optional<Digits> findDigits(IndexExpr value,
                                        const Extent &divisor) {
  Extents factors;
  if (divisor.min() > 0)
    factors.push_back(divisor);
  int64_t known = divisor.min() > 0 ? divisor.getKnownDivisor() : 1;
  int64_t common = known;
  for (const IndexTerm &term : value.terms()) {
    if (!term.factor.isStatic() && divisor.min() > 0 &&
        divides(term.factor, divisor))
      factors.push_back(term.factor);
    factors.push_back(std::gcd(known, term.factor.getKnownDivisor()));
    common = std::gcd(common, term.factor.getKnownDivisor());
  }
  factors.push_back(common);
  llvm::sort(factors, [](const Extent &a, const Extent &b) {
    return a.estimate() > b.estimate();
  });
  for (const Extent &factor : factors) {
    if (factor == 1)
      continue;
    auto [whole, rest] = split(value, factor);
    int64_t carry =
        factor.isStatic() ? divideFloorSigned(rest.min(), factor.min()) : 0;
    if (factor.isStatic() ? carry == divideFloorSigned(rest.max(), factor.min())
                          : rest.isNonNegative() && rest.isBelow(factor))
      return Digits{factor, whole + carry, rest - factor * carry};
  }
  return std::nullopt;
}

/// Rewrites `c * d * (x / d) + c * (x % d)` within `sum` as `c * x`.
static IndexExpr rejoinDigits(IndexExpr sum) {
  for (const auto &[factor, atom] : sum.terms()) {
    if (atom.kind() != IndexKind::Mod || !atom.rhs().isUniform() ||
        atom.rhs().min() <= 0)
      continue;
    const Extent &divisor = atom.rhs().offset();
    Extent scale = factor * divisor;
    IndexExpr quotient = floorDiv(atom.lhs(), divisor);
    if (llvm::none_of(sum.terms(), [&](const IndexTerm &term) {
          return term.atom == quotient && term.factor == scale;
        }))
      continue;
    llvm::SmallVector<IndexTerm> terms(sum.terms());
    terms.append({{-factor, atom}, {-scale, quotient}});
    return sum.context().sum(terms, sum.offset()) + atom.lhs() * factor;
  }
  return sum;
}

IndexExpr tuff::operator+(IndexExpr lhs, IndexExpr rhs) {
  llvm::SmallVector<IndexTerm> terms(lhs.terms());
  llvm::append_range(terms, rhs.terms());
  return rejoinDigits(lhs.context().sum(terms, lhs.offset() + rhs.offset()));
}

IndexExpr tuff::operator+(IndexExpr lhs, const Extent &rhs) {
  return rhs == 0 ? lhs : lhs.context().sum(lhs.terms(), lhs.offset() + rhs);
}

IndexExpr tuff::operator*(IndexExpr lhs, const Extent &rhs) {
  if (rhs == 1)
    return lhs;
  llvm::SmallVector<IndexTerm> terms(lhs.terms());
  for (IndexTerm &term : terms)
    term.factor *= rhs;
  return lhs.context().sum(terms, lhs.offset() * rhs);
}

static IndexExpr commutative(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  return lhs.context().binary(kind, std::min(lhs, rhs), std::max(lhs, rhs));
}

IndexExpr tuff::operator*(IndexExpr lhs, IndexExpr rhs) {
  if (lhs.isUniform())
    return rhs * lhs.offset();
  if (rhs.isUniform())
    return lhs * rhs.offset();
  return commutative(IndexKind::Product, lhs, rhs);
}

IndexExpr tuff::floorDiv(IndexExpr lhs, const Extent &rhs) {
  assert(rhs.max() > 0 && "a divisor is positive");
  IndexContext &context = lhs.context();
  if (rhs.max() == 1)
    return lhs;
  if (lhs.isUniform() && rhs.min() > 0)
    return context.constant(floorDiv(lhs.offset(), rhs));
  auto [whole, rest] = split(lhs, rhs);
  if (std::optional<Digits> digits = findDigits(rest, rhs))
    return whole + floorDiv(digits->whole, floorDiv(rhs, digits->factor));
  if (rest.kind() == IndexKind::FloorDiv && rest.rhs().isUniform() &&
      rest.rhs().min() > 0 && rhs.min() > 0)
    return whole + floorDiv(rest.lhs(), rest.rhs().offset() * rhs);
  return whole +
         context.binary(IndexKind::FloorDiv, rest, context.constant(rhs));
}

IndexExpr tuff::mod(IndexExpr lhs, const Extent &rhs) {
  assert(rhs.max() > 0 && "a divisor is positive");
  IndexContext &context = lhs.context();
  if (rhs.max() == 1)
    return context.constant(0);
  IndexExpr rest = split(lhs, rhs).rest;
  if (std::optional<Digits> digits = findDigits(rest, rhs))
    return mod(digits->whole, floorDiv(rhs, digits->factor)) * digits->factor +
           digits->rest;
  if (rest.isUniform())
    return context.constant(mod(rest.offset(), rhs));
  return context.binary(IndexKind::Mod, rest, context.constant(rhs));
}

IndexExpr tuff::ceilDiv(IndexExpr lhs, const Extent &rhs) {
  return floorDiv(lhs + (max(rhs, 1) - 1), rhs);
}

IndexExpr tuff::floorDiv(IndexExpr lhs, IndexExpr rhs) {
  if (rhs.isUniform())
    return floorDiv(lhs, rhs.offset());
  assert(rhs.min() > 0 && "a divisor is positive");
  return lhs.context().binary(IndexKind::FloorDiv, lhs, rhs);
}

IndexExpr tuff::mod(IndexExpr lhs, IndexExpr rhs) {
  if (rhs.isUniform())
    return mod(lhs, rhs.offset());
  assert(rhs.min() > 0 && "a divisor is positive");
  return lhs.min() >= 0 && lhs.max() < rhs.min()
             ? lhs
             : lhs.context().binary(IndexKind::Mod, lhs, rhs);
}

/// The minimum or maximum, which is one operand if their order is known.
static IndexExpr extremum(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  if (lhs.isUniform() && rhs.isUniform())
    return lhs.context().constant(kind == IndexKind::Min
                                      ? min(lhs.offset(), rhs.offset())
                                      : max(lhs.offset(), rhs.offset()));
  IndexExpr difference = lhs - rhs;
  if (difference.isBelow(1))
    return kind == IndexKind::Min ? lhs : rhs;
  if (difference.isNonNegative())
    return kind == IndexKind::Min ? rhs : lhs;
  return commutative(kind, lhs, rhs);
}

IndexExpr tuff::min(IndexExpr lhs, IndexExpr rhs) {
  return extremum(IndexKind::Min, lhs, rhs);
}

IndexExpr tuff::max(IndexExpr lhs, IndexExpr rhs) {
  return extremum(IndexKind::Max, lhs, rhs);
}

IndexExpr tuff::min(IndexExpr lhs, const Extent &rhs) {
  return min(lhs, lhs.context().constant(rhs));
}

IndexExpr tuff::max(IndexExpr lhs, const Extent &rhs) {
  return max(lhs, lhs.context().constant(rhs));
}
