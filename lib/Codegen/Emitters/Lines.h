//===- Lines.h - A tensor as lines along one axis -------------------------===//
//
// Scans, sorts and scatters treat every line along their axis alike. Lines are
// numbered in row-major order of the other axes.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_LINES_H
#define TUFF_LIB_CODEGEN_EMITTERS_LINES_H

#include "Elemental.h"

namespace tuff {

struct Lines {
  Lines(llvm::ArrayRef<Extent> shape, int64_t axis)
      : others(shape), axis(axis), length(shape[axis]),
        stride(getVolume(shape.drop_front(axis + 1))) {
    others[axis] = 1;
    count = getVolume(others);
  }

  /// The element at `position` of `line`.
  Index locate(IndexExpr line, IndexExpr position) const {
    Index index = unflatten(line, others);
    index[axis] = position;
    return index;
  }

  /// The line that the element at `index` lies on.
  IndexExpr getLine(Index index) const {
    IndexContext &context = index[axis].context();
    index[axis] = context.constant(0);
    return flatten(context, index, others);
  }

  /// The tensor's shape, with an extent of 1 on the axis.
  Extents others;
  int64_t axis;
  Extent length;
  /// The distance in memory between neighbours on a line.
  Extent stride;
  Extent count;
};

/// Records the results of `op` at `index`: a value and, if it has a second
/// result, an i32 position on the line.
inline void defineLineResults(Elemental &e, mlir::Operation *op,
                              const Index &index, Scalars elements) {
  if (elements.size() > 1 && getElementType(op->getResult(1)).isInteger(64))
    elements[1] = e.builder.apply(ScalarOp::ExtendU, elements[1]);
  e.define(op->getResults(), index, elements);
}

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_LINES_H
