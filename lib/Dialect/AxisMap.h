//===- AxisMap.h - A sparse linear map along one axis ---------------------===//
//
// Resizing, its gradient and `fold` treat each spatial axis on its own, by
// weights that depend only on shapes. Those become constant tables.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_AXISMAP_H
#define TUFF_LIB_DIALECT_AXISMAP_H

#include "tuff/Dialect/Builder.h"

#include <vector>

namespace tuff {

/// Makes each output a weighted sum of a few inputs.
class AxisMap {
public:
  /// The longest axis of an image that an op makes tables for.
  static constexpr int64_t kMaxExtent = int64_t{1} << 24;

  /// Starts with every output 0.
  AxisMap(int64_t inputs, int64_t outputs) : inputs(inputs), rows(outputs) {}

  void add(int64_t output, int64_t input, double weight = 1) {
    rows[output].push_back({input, weight});
  }

  /// Returns the adjoint, which takes a gradient back to the inputs.
  AxisMap transpose() const;

  /// Maps the axis `dim` of `x`, which counts from the front, by gathers alone.
  /// Where every output is one input with weight 1, `x` may have any type.
  Tensor apply(const Tensor &x, int64_t dim) const;

private:
  struct Tap {
    int64_t input;
    double weight;
  };

  bool isIdentity() const;

  int64_t inputs;
  std::vector<llvm::SmallVector<Tap, 2>> rows;
};

} // namespace tuff

#endif // TUFF_LIB_DIALECT_AXISMAP_H
