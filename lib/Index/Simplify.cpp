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
  int64_t factor;
  IndexExpr whole, rest;
};
} // namespace

/// Takes out of `value` the terms that `divisor` divides, and so much of the
/// offset that what is left of it lies in [0, divisor).
static Split split(IndexExpr value, int64_t divisor) {
  llvm::SmallVector<IndexTerm> whole, rest;
  for (auto [factor, atom] : value.terms()) {
    if (factor % divisor == 0)
      whole.push_back({factor / divisor, atom});
    else
      rest.push_back({factor, atom});
  }
  int64_t quotient = divideFloorSigned(value.offset(), divisor);
  return {value.context().sum(whole, quotient),
          value.context().sum(rest, value.offset() - quotient * divisor)};
}

/// Looks for a factor of `divisor` below which `value` never carries. With
/// `lane` in [0, 3], `4 * t + lane` has the digits t and lane for a divisor of
/// 12, so its quotient is t / 3 and its remainder 4 * (t % 3) + lane.
static std::optional<Digits> findDigits(IndexExpr value, int64_t divisor) {
  llvm::SmallVector<int64_t> factors = {divisor};
  int64_t common = divisor;
  for (IndexTerm term : value.terms()) {
    factors.push_back(std::gcd(divisor, term.factor));
    common = std::gcd(common, term.factor);
  }
  factors.push_back(common);
  llvm::sort(factors, std::greater<>());
  for (int64_t factor : factors) {
    if (factor == 1)
      break;
    auto [whole, rest] = split(value, factor);
    int64_t carry = divideFloorSigned(rest.min(), factor);
    if (carry == divideFloorSigned(rest.max(), factor))
      return Digits{factor, whole + carry, rest - carry * factor};
  }
  return std::nullopt;
}

/// Rewrites `c * d * (x / d) + c * (x % d)` within `sum` as `c * x`.
static IndexExpr rejoinDigits(IndexExpr sum) {
  for (auto [factor, atom] : sum.terms()) {
    if (atom.kind() != IndexKind::Mod || !atom.rhs().asConstant())
      continue;
    int64_t divisor = *atom.rhs().asConstant();
    int64_t scale = factor * divisor;
    IndexExpr quotient = floorDiv(atom.lhs(), divisor);
    if (llvm::none_of(sum.terms(), [&](IndexTerm term) {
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

IndexExpr tuff::operator+(IndexExpr lhs, int64_t rhs) {
  return lhs.context().sum(lhs.terms(), lhs.offset() + rhs);
}

IndexExpr tuff::operator*(IndexExpr lhs, int64_t rhs) {
  llvm::SmallVector<IndexTerm> terms(lhs.terms());
  for (IndexTerm &term : terms)
    term.factor *= rhs;
  return lhs.context().sum(terms, lhs.offset() * rhs);
}

static IndexExpr commutative(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  return lhs.context().binary(kind, std::min(lhs, rhs), std::max(lhs, rhs));
}

IndexExpr tuff::operator*(IndexExpr lhs, IndexExpr rhs) {
  if (std::optional<int64_t> factor = lhs.asConstant())
    return rhs * *factor;
  if (std::optional<int64_t> factor = rhs.asConstant())
    return lhs * *factor;
  return commutative(IndexKind::Product, lhs, rhs);
}

IndexExpr tuff::floorDiv(IndexExpr lhs, int64_t rhs) {
  assert(rhs > 0 && "a divisor is positive");
  if (rhs == 1)
    return lhs;
  auto [whole, rest] = split(lhs, rhs);
  if (std::optional<Digits> digits = findDigits(rest, rhs))
    return whole + floorDiv(digits->whole, rhs / digits->factor);
  if (rest.kind() == IndexKind::FloorDiv)
    if (std::optional<int64_t> inner = rest.rhs().asConstant())
      return whole + floorDiv(rest.lhs(), *inner * rhs);
  IndexContext &context = lhs.context();
  return whole +
         context.binary(IndexKind::FloorDiv, rest, context.constant(rhs));
}

IndexExpr tuff::mod(IndexExpr lhs, int64_t rhs) {
  assert(rhs > 0 && "a divisor is positive");
  IndexContext &context = lhs.context();
  if (rhs == 1)
    return context.constant(0);
  IndexExpr rest = split(lhs, rhs).rest;
  if (std::optional<Digits> digits = findDigits(rest, rhs))
    return mod(digits->whole, rhs / digits->factor) * digits->factor +
           digits->rest;
  return context.binary(IndexKind::Mod, rest, context.constant(rhs));
}

IndexExpr tuff::ceilDiv(IndexExpr lhs, int64_t rhs) {
  return floorDiv(lhs + (rhs - 1), rhs);
}

IndexExpr tuff::floorDiv(IndexExpr lhs, IndexExpr rhs) {
  if (std::optional<int64_t> divisor = rhs.asConstant())
    return floorDiv(lhs, *divisor);
  assert(lhs.min() >= 0 && rhs.min() > 0 && "operands may be negative");
  return lhs.context().binary(IndexKind::FloorDiv, lhs, rhs);
}

IndexExpr tuff::mod(IndexExpr lhs, IndexExpr rhs) {
  if (std::optional<int64_t> divisor = rhs.asConstant())
    return mod(lhs, *divisor);
  assert(lhs.min() >= 0 && rhs.min() > 0 && "operands may be negative");
  return lhs.max() < rhs.min() ? lhs
                               : lhs.context().binary(IndexKind::Mod, lhs, rhs);
}

/// The minimum or maximum, which is one operand if their order is known.
static IndexExpr extremum(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  IndexExpr difference = lhs - rhs;
  if (difference.max() <= 0)
    return kind == IndexKind::Min ? lhs : rhs;
  if (difference.min() >= 0)
    return kind == IndexKind::Min ? rhs : lhs;
  return commutative(kind, lhs, rhs);
}

IndexExpr tuff::min(IndexExpr lhs, IndexExpr rhs) {
  return extremum(IndexKind::Min, lhs, rhs);
}

IndexExpr tuff::max(IndexExpr lhs, IndexExpr rhs) {
  return extremum(IndexKind::Max, lhs, rhs);
}

IndexExpr tuff::min(IndexExpr lhs, int64_t rhs) {
  return min(lhs, lhs.context().constant(rhs));
}

IndexExpr tuff::max(IndexExpr lhs, int64_t rhs) {
  return max(lhs, lhs.context().constant(rhs));
}
