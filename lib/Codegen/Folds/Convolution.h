//===- Convolution.h - The geometry of a transposed convolution -----------===//
//
// What its three algorithms share: sizes, and operands by their logical
// coordinates, whether or not the tensors have a batch axis.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FOLDS_CONVOLUTION_H
#define TUFF_LIB_CODEGEN_FOLDS_CONVOLUTION_H

#include "Folds/Fold.h"
#include "Folds/WindowAxis.h"

namespace tuff {

/// Each input element is a window of the output.
struct TransposedConvolution {
  explicit TransposedConvolution(ConvTransposeOpInterface op);

  /// An index into the input or the output.
  Index getIndex(IndexExpr image, IndexExpr channel,
                 llvm::ArrayRef<IndexExpr> position) const;
  /// `from` and `to` count channels within the group.
  mlir::Value readInput(Elemental &e, IndexExpr image, IndexExpr group,
                        IndexExpr from,
                        llvm::ArrayRef<IndexExpr> position) const;
  mlir::Value readWeight(Elemental &e, IndexExpr group, IndexExpr from,
                         IndexExpr to, llvm::ArrayRef<IndexExpr> taps) const;
  mlir::Value addBias(Elemental &e, mlir::Value sum, IndexExpr channel) const;

  mlir::Operation *op;
  llvm::SmallVector<WindowAxis, 3> axes;
  Extents inputExtents, kernelExtents, outputExtents;
  bool isBatched;
  Extent images;
  int64_t groups;
  /// In one group.
  Extent inputChannels, outputChannels;
};

/// Sums, for each output element, over the taps that reach it.
class TapFold : public Fold {
public:
  explicit TapFold(TransposedConvolution conv);
  Scalars finish(Elemental &e, const Scalars &state,
                 const Index &result) const final;

protected:
  /// What one step reads, if both guards hold.
  struct Source {
    IndexExpr image, channel;
    Index position, taps;
    Guard hasTap, hasInput;
  };
  /// `numbers` counts the covers of the result along each axis.
  Source getSource(Elemental &e, const Index &result,
                   llvm::ArrayRef<IndexExpr> numbers) const;

  TransposedConvolution conv;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_FOLDS_CONVOLUTION_H
