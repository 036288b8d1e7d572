//===- Extent.h - Sizes that may be known only at launch ------------------===//
//
// An Extent is an integer function of named symbols, each of which a call binds
// to an extent of its arguments. It is kept as a polynomial in a normal form,
// so `==` on two of them means that they are always equal. Extents are
// immutable, need no context, and cost no allocation while they are numbers.
//
// There is no `<`. Code that must be right for every launch asks isKnownLess()
// or isKnownAtMost(), and a heuristic asks estimate().
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_INDEX_EXTENT_H
#define TUFF_INDEX_EXTENT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace tuff {

struct ExtentAtom;
struct ExtentTerm;

/// A symbol lies in [0, kMaxSymbolValue].
constexpr int64_t kMaxSymbolValue = INT32_MAX;

class Extent {
public:
  /// MLIR's `kDynamic` gives unknown().
  Extent(int64_t value = 0) : constant(value) {}

  static Extent symbol(llvm::StringRef name);
  /// A `?` that has no name yet. All arithmetic on it gives it again.
  static Extent unknown() { return INT64_MIN; }
  /// The sum of `terms` and `offset`.
  static Extent sum(std::vector<ExtentTerm> terms, int64_t offset);

  bool isUnknown() const { return !polynomial && constant == INT64_MIN; }
  bool isStatic() const { return !polynomial && constant != INT64_MIN; }
  std::optional<int64_t> asStatic() const {
    return isStatic() ? std::optional(constant) : std::nullopt;
  }
  /// The value, which the caller has checked to be static.
  int64_t getStatic() const;
  /// The extent as the shape of an MLIR type holds it.
  int64_t getStaticOrDynamic() const {
    return polynomial ? INT64_MIN : constant;
  }
  /// The name of a symbol that stands alone, or "".
  llvm::StringRef getSymbolName() const;

  llvm::ArrayRef<ExtentTerm> terms() const;
  int64_t offset() const { return constant; }

  /// Inclusive bounds, which need not be reached and stop at 2^62.
  int64_t min() const;
  int64_t max() const;
  /// A likely value, for choices that affect only speed.
  int64_t estimate() const;
  /// The largest number that is known to divide it, or 0 for 0.
  int64_t getKnownDivisor() const;
  bool isMultipleOf(int64_t divisor) const {
    return getKnownDivisor() % divisor == 0;
  }

  /// Replaces each atom for which `replacement` gives a value, outermost first.
  Extent substitute(
      llvm::function_ref<std::optional<Extent>(const ExtentAtom &)> replacement)
      const;
  /// Calls `visit` for each use of a symbol.
  void forEachSymbol(llvm::function_ref<void(llvm::StringRef)> visit) const;

  /// As in `(h + 1) floordiv 2 * w`.
  std::string str() const;

  friend bool operator==(const Extent &lhs, const Extent &rhs) {
    return lhs.constant == rhs.constant &&
           (lhs.polynomial == rhs.polynomial || compare(lhs, rhs) == 0);
  }
  /// An order of forms, not of values, which is the same in every run.
  static std::strong_ordering compare(const Extent &lhs, const Extent &rhs);

private:
  struct Polynomial;
  int64_t constant;
  std::shared_ptr<const Polynomial> polynomial;
};

using Extents = llvm::SmallVector<Extent, 4>;

/// What a polynomial is made of.
struct ExtentAtom {
  enum class Kind : uint8_t { Symbol, FloorDiv, Mod, Min, Max };

  Extent toExtent() const;
  bool operator==(const ExtentAtom &) const = default;

  Kind kind;
  std::string name;
  Extent lhs, rhs;
};

/// A number times a product of atoms.
struct ExtentTerm {
  int64_t factor;
  std::vector<ExtentAtom> atoms;
};

/// Orders the keys of a map.
struct ExtentOrder {
  bool operator()(const Extent &lhs, const Extent &rhs) const {
    return Extent::compare(lhs, rhs) < 0;
  }
};

Extent operator+(const Extent &lhs, const Extent &rhs);
Extent operator*(const Extent &lhs, const Extent &rhs);
inline Extent operator-(const Extent &value) { return value * -1; }
inline Extent operator-(const Extent &lhs, const Extent &rhs) {
  return lhs + -rhs;
}
inline Extent &operator+=(Extent &lhs, const Extent &rhs) {
  return lhs = lhs + rhs;
}
inline Extent &operator*=(Extent &lhs, const Extent &rhs) {
  return lhs = lhs * rhs;
}

/// Division rounds down, and a remainder is never negative. A divisor is not
/// negative. Dividing by 0 is no error, so empty tensors need no case of their
/// own: it counts as 1, unless the divisor cancels, as in `(n * h) / n`.
Extent floorDiv(const Extent &lhs, const Extent &rhs);
Extent ceilDiv(const Extent &lhs, const Extent &rhs);
Extent mod(const Extent &lhs, const Extent &rhs);
Extent min(const Extent &lhs, const Extent &rhs);
Extent max(const Extent &lhs, const Extent &rhs);
/// Rounds up to a multiple of `unit`.
inline Extent alignTo(const Extent &value, int64_t unit) {
  return ceilDiv(value, unit) * unit;
}

/// Whether the order holds at every launch. False proves nothing.
bool isKnownAtMost(const Extent &lhs, const Extent &rhs);
inline bool isKnownLess(const Extent &lhs, const Extent &rhs) {
  return isKnownAtMost(lhs + 1, rhs);
}

Extent getVolume(llvm::ArrayRef<Extent> extents);
bool isStatic(llvm::ArrayRef<Extent> extents);
inline Extents toExtents(llvm::ArrayRef<int64_t> values) {
  return {values.begin(), values.end()};
}

llvm::hash_code hash_value(const Extent &extent);
llvm::raw_ostream &operator<<(llvm::raw_ostream &stream, const Extent &extent);

} // namespace tuff

#endif // TUFF_INDEX_EXTENT_H
