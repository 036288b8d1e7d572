//===- Assumptions.h - What a variant may take for granted ----------------===//
//
// Writes assumptions into the extents themselves, where the index arithmetic
// finds them. If the width `w - 2` is at least 1 and a multiple of 4, it
// becomes `4 * max($0, 1)`, and the host passes `(w - 2) / 4` as `$0`.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_ASSUMPTIONS_H
#define TUFF_LIB_CODEGEN_ASSUMPTIONS_H

#include "tuff/Kernel/Ops.h"

#include <map>

namespace tuff {

class Assumptions {
public:
  /// Sets of assumptions of which just one holds whenever `fusion` has a result
  /// that is not empty. With `mayAlign`, one is that rows allow whole vectors.
  static llvm::SmallVector<Assumptions, 3> getAll(kernel::FusionOp fusion,
                                                  bool mayAlign);

  /// Rewrites the extents in and below `op`, one way or the other.
  void apply(mlir::Operation *op) const;
  void undo(mlir::Operation *op) const;
  Extent undo(const Extent &extent) const;

  /// What is at least 0 just where the assumptions hold.
  Extents conditions;
  /// The values of `$0`, `$1`, and so on.
  Extents meanings;
  /// Whether an operand is empty, so that speed does not matter.
  bool isDegenerate = false;

private:
  /// Assumes that `core + shift` is at least `least`, and a multiple.
  void rename(const Extent &core, int64_t shift, int64_t least,
              int64_t multiple);
  Extent apply(const Extent &extent) const;

  std::map<Extent, Extent, ExtentOrder> replacements;
};

/// Rewrites every extent in the types and attributes in and below `op`.
void rewriteExtents(mlir::Operation *op,
                    llvm::function_ref<Extent(const Extent &)> rewrite);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_ASSUMPTIONS_H
