//===- Cases.h - Forks a schedule by the size of an extent ----------------===//
//
// No one kernel suits both short and long rows. A heuristic asks for a bound on
// a dynamic extent, and is run again for each answer; the answers that it got
// become the conditions of that variant's launches.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_CASES_H
#define TUFF_LIB_CODEGEN_CASES_H

#include "tuff/Index/Extent.h"

#include <map>

namespace tuff {

class Cases {
public:
  /// Unless it `forks`, there is one case, which knows no bounds.
  explicit Cases(bool forks = false) : forks(forks) {}

  /// The least of the rising `limits` that `extent` stays within in this case,
  /// or nothing if it may pass them all. A static extent gives its value.
  std::optional<int64_t> getBound(const Extent &extent,
                                  llvm::ArrayRef<int64_t> limits);

  /// What is at least 0 just where this case holds.
  Extents getConditions() const;

  /// Moves on to the next case, if there is one.
  bool advance();

private:
  struct Fork {
    size_t taken, count;
  };
  struct Range {
    int64_t min, max;
  };

  bool forks;
  llvm::SmallVector<Fork> path;
  /// How much of the path this case has gone through.
  size_t depth = 0;
  std::map<Extent, Range, ExtentOrder> ranges;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_CASES_H
