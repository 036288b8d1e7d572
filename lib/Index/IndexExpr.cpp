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
using llvm::divideFloorSigned;

namespace {
struct Range {
  int64_t min, max;
};
} // namespace

/// Bounds stop here instead of overflowing. Such an expression is far beyond
/// what a kernel can compute, and is refused when it is emitted.
static int64_t saturate(__int128 value) {
  constexpr int64_t limit = int64_t{1} << 62;
  return static_cast<int64_t>(std::clamp<__int128>(value, -limit, limit));
}

static int64_t times(int64_t lhs, int64_t rhs) {
  return saturate(static_cast<__int128>(lhs) * rhs);
}

/// The range of a function that is monotonic in each operand.
template <typename Function>
static Range getCornerRange(IndexExpr lhs, IndexExpr rhs, Function function) {
  auto [min, max] = std::minmax(
      {function(lhs.min(), rhs.min()), function(lhs.min(), rhs.max()),
       function(lhs.max(), rhs.min()), function(lhs.max(), rhs.max())});
  return {min, max};
}

static Range getRange(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  switch (kind) {
  case IndexKind::Product:
    return getCornerRange(lhs, rhs, times);
  case IndexKind::FloorDiv:
    return getCornerRange(lhs, rhs, divideFloorSigned<int64_t, int64_t>);
  case IndexKind::Mod:
    return {0, lhs.min() >= 0 ? std::min(lhs.max(), rhs.max() - 1)
                              : rhs.max() - 1};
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

IndexNode &IndexContext::allocate(IndexKind kind, int64_t min, int64_t max) {
  auto id = static_cast<int64_t>(nodes.size());
  IndexNode &node = nodes.emplace_back(IndexNode{this, kind, id, min, max});
  if (kind != IndexKind::Sum)
    node.terms.push_back({1, IndexExpr(&node)});
  return node;
}

IndexExpr IndexContext::variable(int64_t min, int64_t max) {
  assert(min <= max && "a variable needs a value");
  return min == max ? constant(min)
                    : IndexExpr(&allocate(IndexKind::Variable, min, max));
}

IndexExpr IndexContext::sum(llvm::ArrayRef<IndexTerm> terms, int64_t offset) {
  llvm::SmallVector<IndexTerm> sorted(terms);
  llvm::sort(sorted, [](IndexTerm a, IndexTerm b) { return a.atom < b.atom; });
  llvm::SmallVector<IndexTerm, 2> collected;
  for (IndexTerm term : sorted) {
    if (!collected.empty() && collected.back().atom == term.atom)
      collected.back().factor += term.factor;
    else
      collected.push_back(term);
  }
  llvm::erase_if(collected, [](IndexTerm term) { return term.factor == 0; });
  if (offset == 0 && collected.size() == 1 && collected[0].factor == 1)
    return collected[0].atom;

  std::vector<int64_t> key = {static_cast<int64_t>(IndexKind::Sum), offset};
  __int128 min = offset, max = offset;
  for (auto [factor, atom] : collected) {
    key.insert(key.end(), {factor, atom.id()});
    min += times(factor, factor > 0 ? atom.min() : atom.max());
    max += times(factor, factor > 0 ? atom.max() : atom.min());
  }
  auto [entry, isNew] = unique.try_emplace(std::move(key));
  if (isNew) {
    IndexNode &node = allocate(IndexKind::Sum, saturate(min), saturate(max));
    node.offset = offset;
    node.terms = std::move(collected);
    entry->second = IndexExpr(&node);
  }
  return entry->second;
}

IndexExpr IndexContext::binary(IndexKind kind, IndexExpr lhs, IndexExpr rhs) {
  auto [min, max] = getRange(kind, lhs, rhs);
  if (min == max)
    return constant(min);
  auto [entry, isNew] =
      unique.try_emplace({static_cast<int64_t>(kind), lhs.id(), rhs.id()});
  if (isNew) {
    IndexNode &node = allocate(kind, min, max);
    node.lhs = lhs;
    node.rhs = rhs;
    entry->second = IndexExpr(&node);
  }
  return entry->second;
}
