//===- ConvShapes.h - The shape of a convolution --------------------------===//
//
// Convolutions, their gradients and deformable convolution check their operands
// here. A check that fails has emitted an error on the op.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_CONVSHAPES_H
#define TUFF_LIB_DIALECT_CONVSHAPES_H

#include "tuff/Dialect/Interfaces.h"

namespace tuff {

/// What decides the shape of a convolution or of a transposed one.
struct ConvShape {
  mlir::RankedTensorType input, weight;
  /// Null if there is no bias.
  mlir::RankedTensorType bias;
  unsigned spatialRank;
  Window window;
  int64_t groups;
  /// Given for a transposed convolution only.
  std::optional<llvm::SmallVector<int64_t>> outputPadding;
};

/// Checks `conv`, and returns the type of its output.
mlir::FailureOr<mlir::RankedTensorType> computeConvType(mlir::Operation *op,
                                                        const ConvShape &conv);

/// Returns how many whole windows fit along `axis` of the padded input, whose
/// unpadded extent is `extent`. There must be at least one.
mlir::FailureOr<Extent> countWholeWindows(mlir::Operation *op,
                                          const Window &window, unsigned axis,
                                          const Extent &extent);

/// Returns the work of a convolution in which each element of `elements` meets
/// one slice `weight[i]`, as FlopsOpInterface counts it.
Extent countConvFlops(mlir::RankedTensorType elements,
                      mlir::RankedTensorType weight);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_CONVSHAPES_H
