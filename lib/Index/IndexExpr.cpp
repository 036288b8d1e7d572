//===- IndexExpr.cpp - Uniquing and bounds --------------------------------===//
//
// Creates index expressions and works out the range of each.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/IndexExpr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cassert>

using namespace tuff;

/// Bounds stop here instead of overflowing. Such an expression is far beyond
/// what a kernel can compute, and is refused when it is emitted.
static int64_t saturate(__int128 value) {
  constexpr int64_t limit = int64_t{1} << 62;
  return static_cast<int64_t>(std::clamp<__int128>(value, -limit, limit));
}

static int64_t times(int64_t lhs, int64_t rhs) {
  return saturate(static_cast<__int128>(lhs) * rhs);
}

static int64_t divide(int64_t lhs, int64_t rhs) {
  return llvm::divideFloorSigned(lhs, std::max<int64_t>(rhs, 1));
}

/// The range of a function that is monotonic in each operand.
template <typename Lhs, typename Function>
static std::pair<int64_t, int64_t> getCornerRange(const Lhs &lhs, IndexExpr rhs,
                                                  Function function) {
  return std::minmax(
      {function(lhs.min(), rhs.min()), function(lhs.min(), rhs.max()),
       function(lhs.max(), rhs.min()), function(lhs.max(), rhs.max())});
}

static std::pair<int64_t, int64_t> getRange(IndexKind kind, IndexExpr lhs,
                                            IndexExpr rhs) {
  switch (kind) {
  case IndexKind::Product:
    return getCornerRange(lhs, rhs, times);
  case IndexKind::FloorDiv:
    return getCornerRange(lhs, rhs, divide);
  case IndexKind::Mod: {
    int64_t last = std::max<int64_t>(rhs.max() - 1, 0);
    return {0, lhs.min() >= 0 ? std::min(lhs.max(), last) : last};
  }
  case IndexKind::Min:
    return {std::min(lhs.min(), rhs.min()), std::min(lhs.max(), rhs.max())};
  case IndexKind::Max:
    return {std::max(lhs.min(), rhs.min()), std::max(lhs.max(), rhs.max())};
  case IndexKind::Sum:
  case IndexKind::Variable:
    break;
  }
  llvm_unreachable("not a binary expression");
}

using Bounds = std::pair<Extent, Extent>;

static Bounds scaleBounds(IndexExpr value, const Extent &factor) {
  Extent first = value.lower() * factor, second = value.upper() * factor;
  if (factor.min() >= 0)
    return {first, second};
  if (factor.max() <= 0)
    return {second, first};
  return {min(first, second), max(first, second)};
}

/// Also knows that `(h * w - 1) / w` is `h - 1`.
static Extent divideBound(const Extent &bound, const Extent &divisor) {
  if (divisor.min() > 0 && mod(bound + 1, divisor) == 0)
    return floorDiv(bound + 1, divisor) - 1;
  if (divisor.min() > 0 && bound.isStatic() &&
      std::abs(bound.min()) < divisor.min())
    return bound.min() < 0 ? -1 : 0;
  return floorDiv(bound, divisor);
}

static Bounds getBounds(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  switch (kind) {
  case IndexKind::Product: {
    if (lhs.min() >= 0 && rhs.min() >= 0)
      return {lhs.min() * Extent(rhs.min()), lhs.upper() * rhs.upper()};
    Bounds low = scaleBounds(lhs, rhs.lower()),
           high = scaleBounds(lhs, rhs.upper());
    return {min(low.first, high.first), max(low.second, high.second)};
  }
  case IndexKind::FloorDiv:
    if (rhs.isUniform())
      return {divideBound(lhs.lower(), rhs.offset()),
              divideBound(lhs.upper(), rhs.offset())};
    return {min(lhs.lower(), 0), max(lhs.upper(), 0)};
  case IndexKind::Mod:
    return {0, max(rhs.upper(), 1) - 1};
  case IndexKind::Min:
    return {min(lhs.lower(), rhs.lower()), min(lhs.upper(), rhs.upper())};
  case IndexKind::Max:
    return {max(lhs.lower(), rhs.lower()), max(lhs.upper(), rhs.upper())};
  case IndexKind::Sum:
  case IndexKind::Variable:
    break;
  }
  llvm_unreachable("not a binary expression");
}

static bool hasStaticBounds(IndexExpr value) {
  return value.lower().isStatic() && value.upper().isStatic();
}

static void setSumBounds(IndexNode &node) {
  __int128 min = node.offset.min(), max = node.offset.max();
  bool isStatic = node.offset.isStatic();
  for (const auto &[factor, atom] : node.terms) {
    auto [low, high] = getCornerRange(factor, atom, times);
    min += low;
    max += high;
    isStatic &= factor.isStatic() && hasStaticBounds(atom);
  }
  node.lower = node.min = saturate(min);
  node.upper = node.max = saturate(max);
  if (isStatic)
    return;
  node.lower = node.upper = node.offset;
  for (const auto &[factor, atom] : node.terms) {
    auto [low, high] = scaleBounds(atom, factor);
    node.lower += low;
    node.upper += high;
  }
}

static void setBounds(IndexNode &node) {
  if (node.kind == IndexKind::Sum) {
    setSumBounds(node);
  } else {
    std::tie(node.min, node.max) = getRange(node.kind, node.lhs, node.rhs);
    std::tie(node.lower, node.upper) =
        hasStaticBounds(node.lhs) && hasStaticBounds(node.rhs)
            ? Bounds(node.min, node.max)
            : getBounds(node.kind, node.lhs, node.rhs);
  }
  node.min = std::max(node.min, node.lower.min());
  node.max = std::min(node.max, node.upper.max());
}

IndexExpr IndexContext::add(IndexNode node) {
  node.context = this;
  node.id = static_cast<int64_t>(nodes.size());
  IndexNode &stored = nodes.emplace_back(std::move(node));
  if (stored.kind != IndexKind::Sum)
    stored.terms.push_back({1, IndexExpr(&stored)});
  return IndexExpr(&stored);
}

IndexExpr IndexContext::intern(IndexNode node) {
  llvm::hash_code hash = llvm::hash_combine(
      node.kind, node.offset, node.lhs.getNode(), node.rhs.getNode());
  for (const auto &[factor, atom] : node.terms)
    hash = llvm::hash_combine(hash, factor, atom.getNode());
  auto isSameTerm = [](const IndexTerm &a, const IndexTerm &b) {
    return a.atom == b.atom && a.factor == b.factor;
  };
  for (auto [key, other] : llvm::make_range(unique.equal_range(hash)))
    if (other->kind == node.kind && other->lhs == node.lhs &&
        other->rhs == node.rhs && other->offset == node.offset &&
        (node.kind != IndexKind::Sum ||
         llvm::equal(other->terms, node.terms, isSameTerm)))
      return IndexExpr(other);

  setBounds(node);
  if (node.kind != IndexKind::Sum && node.min == node.max)
    return constant(node.min);
  IndexExpr result = add(std::move(node));
  unique.emplace(hash, result.getNode());
  return result;
}

IndexExpr IndexContext::variable(const Extent &min, const Extent &max) {
  assert(min.min() <= max.max() && "a variable needs a value");
  if (min == max || min.min() == max.max())
    return constant(min);
  return add({.kind = IndexKind::Variable,
              .min = min.min(),
              .max = max.max(),
              .lower = min,
              .upper = max});
}

IndexExpr IndexContext::sum(llvm::ArrayRef<IndexTerm> terms,
                            const Extent &offset) {
  llvm::SmallVector<const IndexTerm *> sorted(llvm::make_pointer_range(terms));
  llvm::sort(sorted, [](const IndexTerm *a, const IndexTerm *b) {
    return a->atom < b->atom;
  });
  IndexNode node{.kind = IndexKind::Sum, .offset = offset};
  for (const IndexTerm *term : sorted) {
    if (!node.terms.empty() && node.terms.back().atom == term->atom)
      node.terms.back().factor += term->factor;
    else
      node.terms.push_back(*term);
  }
  llvm::erase_if(node.terms,
                 [](const IndexTerm &term) { return term.factor == 0; });
  if (offset == 0 && node.terms.size() == 1 && node.terms[0].factor == 1)
    return node.terms[0].atom;
  return intern(std::move(node));
}

IndexExpr IndexContext::binary(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  return intern({.kind = kind, .lhs = lhs, .rhs = rhs});
}
