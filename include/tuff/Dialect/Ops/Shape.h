//===- Shape.h - Constants and views --------------------------------------===//
//
// Declares the ops that Shape.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SHAPE_H
#define TUFF_DIALECT_OPS_SHAPE_H

#include "tuff/Dialect/OpBase.h"

namespace tuff {

/// The positions `first + i * step` of an axis, for `i` below `count`. Where
/// that is static, the step of fewer than two positions is 1, and the `first`
/// of none is 0.
struct AxisRange {
  Extent first;
  int64_t step;
  Extent count;
};

/// Coordinate `i` of a padded axis is coordinate `i - before` of the input.
struct AxisPadding {
  Extent before, after;
};

} // namespace tuff

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Shape.h.inc"

#endif // TUFF_DIALECT_OPS_SHAPE_H
