//===- Shape.h - Constants and views --------------------------------------===//
//
// Declares the ops that Shape.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_SHAPE_H
#define TUFF_DIALECT_OPS_SHAPE_H

#include "tuff/Dialect/OpBase.h"

namespace tuff {

/// The positions `first + i * step` of an axis, for `i` below `count`. With
/// fewer than two positions the step is 1, and with none `first` is 0.
struct AxisRange {
  int64_t first, step, count;
};

/// Coordinate `i` of a padded axis is coordinate `i - before` of the input.
struct AxisPadding {
  int64_t before = 0, after = 0;
};

} // namespace tuff

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Shape.h.inc"

#endif // TUFF_DIALECT_OPS_SHAPE_H
