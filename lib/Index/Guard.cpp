//===- Guard.cpp - Conditions on index expressions ------------------------===//
//
// Keeps guards in a normal form, so that equal ones compare equal.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/Guard.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace tuff;

Guard Guard::nonNegative(IndexExpr value) {
  Guard guard;
  if (value.isBelow(0)) {
    guard.never = true;
  } else if (!value.isNonNegative()) {
    int64_t common = 0;
    for (const IndexTerm &term : value.terms())
      common = std::gcd(common, term.factor.getKnownDivisor());
    guard.tests.push_back(common ? floorDiv(value, common) : value);
  }
  return guard;
}

Guard &Guard::operator&=(const Guard &other) {
  never |= other.never;
  llvm::append_range(tests, other.tests);
  llvm::sort(tests);
  tests.erase(llvm::unique(tests), tests.end());
  if (never)
    tests.clear();
  return *this;
}
