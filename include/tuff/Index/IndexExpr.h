//===- IndexExpr.h - Integer expressions for addressing -------------------===//
//
// An IndexExpr is an exact integer function of bounded variables. Expressions
// are simplified as they are built and uniqued in their context, so equal
// pointers mean equal values, and each knows bounds on its value. Factors,
// offsets, divisors and bounds are Extents, so the rules that serve static
// shapes also serve those that are known only at launch.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_INDEX_INDEXEXPR_H
#define TUFF_INDEX_INDEXEXPR_H

#include "tuff/Index/Extent.h"

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>

namespace tuff {

class IndexContext;
struct IndexNode;
struct IndexTerm;

enum class IndexKind : uint8_t {
  /// A constant plus multiples of expressions that are not sums themselves.
  Sum,
  /// A loop counter, an id, or any other value known only at run time.
  Variable,
  Product,
  FloorDiv,
  Mod,
  Min,
  Max,
};

class IndexExpr {
public:
  IndexExpr() = default;
  explicit IndexExpr(const IndexNode *node) : node(node) {}

  IndexKind kind() const;
  IndexContext &context() const;
  /// Numbers the expressions of a context in order of creation.
  int64_t id() const;

  /// Inclusive bounds, which need not be reached.
  int64_t min() const;
  int64_t max() const;
  /// Bounds for one launch, which are those above if no extent is dynamic.
  const Extent &lower() const;
  const Extent &upper() const;
  std::optional<int64_t> asConstant() const;
  /// Whether it has no variables, and so equals its offset().
  bool isUniform() const { return terms().empty(); }
  bool isNonNegative() const { return min() >= 0 || isKnownAtMost(0, lower()); }
  bool isBelow(const Extent &limit) const {
    return max() < limit.min() || isKnownLess(upper(), limit);
  }

  /// Any expression read as a sum: `x` alone is the term 1 * x with offset 0.
  llvm::ArrayRef<IndexTerm> terms() const;
  const Extent &offset() const;

  /// The operands of a product, quotient, remainder, minimum or maximum.
  IndexExpr lhs() const;
  IndexExpr rhs() const;

  const IndexNode *getNode() const { return node; }
  bool operator==(const IndexExpr &other) const = default;
  bool operator<(IndexExpr other) const { return id() < other.id(); }

private:
  const IndexNode *node = nullptr;
};

struct IndexTerm {
  Extent factor;
  IndexExpr atom;
};

struct IndexNode {
  IndexContext *context;
  IndexKind kind;
  int64_t id, min, max;
  Extent lower, upper;
  Extent offset;
  llvm::SmallVector<IndexTerm, 2> terms;
  IndexExpr lhs, rhs;
};

/// Owns expressions. Not to be shared between threads.
class IndexContext {
public:
  IndexContext() = default;
  IndexContext(const IndexContext &) = delete;
  IndexContext &operator=(const IndexContext &) = delete;

  IndexExpr constant(const Extent &value) { return sum({}, value); }

  /// A new unknown in [min, max], or a constant if only one value fits.
  IndexExpr variable(const Extent &min, const Extent &max);

  /// These two unique what they are given, and simplify no further than
  /// collecting like terms. The operators below are the way to build.
  IndexExpr sum(llvm::ArrayRef<IndexTerm> terms, const Extent &offset);
  IndexExpr binary(IndexKind kind, IndexExpr lhs, IndexExpr rhs);

private:
  /// Returns the node that equals `node`, adding it if there is none.
  IndexExpr intern(IndexNode node);
  IndexExpr add(IndexNode node);

  std::deque<IndexNode> nodes;
  std::unordered_multimap<size_t, const IndexNode *> unique;
};

IndexExpr operator+(IndexExpr lhs, IndexExpr rhs);
IndexExpr operator+(IndexExpr lhs, const Extent &rhs);
IndexExpr operator*(IndexExpr lhs, IndexExpr rhs);
IndexExpr operator*(IndexExpr lhs, const Extent &rhs);
inline IndexExpr operator-(IndexExpr value) { return value * -1; }
inline IndexExpr operator-(IndexExpr lhs, IndexExpr rhs) { return lhs + -rhs; }
inline IndexExpr operator-(IndexExpr lhs, const Extent &rhs) {
  return lhs + -rhs;
}
inline IndexExpr operator-(const Extent &lhs, IndexExpr rhs) {
  return -rhs + lhs;
}

/// Division rounds down, so a remainder is never negative. A divisor is
/// positive, though a dynamic extent of 0 counts as 1.
IndexExpr floorDiv(IndexExpr lhs, const Extent &rhs);
IndexExpr floorDiv(IndexExpr lhs, IndexExpr rhs);
IndexExpr ceilDiv(IndexExpr lhs, const Extent &rhs);
IndexExpr mod(IndexExpr lhs, const Extent &rhs);
IndexExpr mod(IndexExpr lhs, IndexExpr rhs);

IndexExpr min(IndexExpr lhs, IndexExpr rhs);
IndexExpr min(IndexExpr lhs, const Extent &rhs);
IndexExpr max(IndexExpr lhs, IndexExpr rhs);
IndexExpr max(IndexExpr lhs, const Extent &rhs);

inline IndexKind IndexExpr::kind() const { return node->kind; }
inline IndexContext &IndexExpr::context() const { return *node->context; }
inline int64_t IndexExpr::id() const { return node->id; }
inline int64_t IndexExpr::min() const { return node->min; }
inline int64_t IndexExpr::max() const { return node->max; }
inline const Extent &IndexExpr::lower() const { return node->lower; }
inline const Extent &IndexExpr::upper() const { return node->upper; }
inline const Extent &IndexExpr::offset() const { return node->offset; }
inline IndexExpr IndexExpr::lhs() const { return node->lhs; }
inline IndexExpr IndexExpr::rhs() const { return node->rhs; }
inline llvm::ArrayRef<IndexTerm> IndexExpr::terms() const {
  return node->terms;
}
inline std::optional<int64_t> IndexExpr::asConstant() const {
  return min() == max() ? std::optional(min()) : std::nullopt;
}

} // namespace tuff

#endif // TUFF_INDEX_INDEXEXPR_H
