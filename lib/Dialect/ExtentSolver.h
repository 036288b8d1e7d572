//===- ExtentSolver.h - Solves equations between extents ------------------===//
//
// A symbol is an argument's, or else free. An equation defines a free symbol if
// it can. One among the arguments' symbols eliminates one of them.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_EXTENTSOLVER_H
#define TUFF_LIB_DIALECT_EXTENTSOLVER_H

#include "tuff/Index/Extent.h"
#include "llvm/ADT/StringMap.h"

namespace tuff {

class ExtentSolver {
public:
  /// Of two symbols that are equal, one that the user has named stays, or else
  /// the first.
  void addArgumentSymbol(llvm::StringRef name, bool isNamedByUser);

  /// Solves `lhs == rhs` for a symbol, if it is linear in one. The equation may
  /// still need a check: `2 * a == n` gives `a = n floordiv 2`.
  void equate(const Extent &lhs, const Extent &rhs);

  /// Goes back to the equations that had too many free symbols.
  void finish();

  /// Puts in the solutions found so far.
  Extent resolve(const Extent &extent);

  bool isFree(llvm::StringRef name) const { return !ranks.contains(name); }
  bool hasFreeSymbol(const Extent &extent) const;

private:
  /// Returns whether a symbol was eliminated.
  bool solve(const Extent &zero);

  /// The argument's symbol of the highest rank is eliminated first.
  llvm::StringMap<std::pair<bool, size_t>> ranks;
  llvm::StringMap<Extent> solutions;
  std::vector<Extent> pending;
};

} // namespace tuff

#endif // TUFF_LIB_DIALECT_EXTENTSOLVER_H
